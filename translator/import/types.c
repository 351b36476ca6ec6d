/* clang's types as the IR's, with the host's layout. */
#include "translator/import/importer.h"

#include <string.h>

static Record *import_record(Importer *im, CXType type);

static Scalar scalar_for(enum CXTypeKind kind) {
    static const struct {
        enum CXTypeKind kind;
        Scalar scalar;
    } SCALARS[] = {{CXType_Void, SCALAR_VOID},
                   {CXType_Bool, SCALAR_BOOL},
                   {CXType_Char_S, SCALAR_CHAR},
                   {CXType_Char_U, SCALAR_U8},
                   {CXType_SChar, SCALAR_I8},
                   {CXType_UChar, SCALAR_U8},
                   {CXType_Short, SCALAR_I16},
                   {CXType_UShort, SCALAR_U16},
                   {CXType_Char16, SCALAR_U16},
                   {CXType_Char32, SCALAR_U32},
                   {CXType_WChar, SCALAR_I32},
                   {CXType_Int, SCALAR_I32},
                   {CXType_UInt, SCALAR_U32},
                   {CXType_Long, SCALAR_I64},
                   {CXType_ULong, SCALAR_U64},
                   {CXType_LongLong, SCALAR_LONG_LONG},
                   {CXType_ULongLong, SCALAR_ULONG_LONG},
                   {CXType_Float, SCALAR_F32},
                   {CXType_Double, SCALAR_F64}};
    for (size_t i = 0; i < COUNT_OF(SCALARS); i++)
        if (SCALARS[i].kind == kind)
            return SCALARS[i].scalar;
    return SCALAR_COUNT;
}

static Problem unsupported_type(Arena *arena, CXType type) {
    if (type.kind == CXType_VariableArray)
        return (Problem){"a variable-length array is not supported in device code",
                         "give the array a constant length"};
    if (type.kind == CXType_MemberPointer)
        return (Problem){"a pointer to a member is not supported in device code",
                         "select the member with a switch, or pass a functor"};
    return (Problem){arena_printf(arena, "the type '%s' is not supported in device code",
                                  type_spelling(arena, type)),
                     "use integers of up to 64 bits, float, double, or structs of them"};
}

/* Sets `problem`, if there is none yet, when objects of the type cannot be used. A pointer to
 * such a type is fine until it is followed. */
static Type *convert_type(Importer *im, CXType type, Problem *problem) {
    Types *types = &im->module->types;
    type = clang_getCanonicalType(type);
    if (scalar_for(type.kind) != SCALAR_COUNT)
        return type_scalar(types, scalar_for(type.kind));
    switch (type.kind) {
    case CXType_Enum:
        return convert_type(im, clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)),
                            problem);
    case CXType_NullPtr:
    case CXType_FunctionProto:
    case CXType_FunctionNoProto:
        return type_pointer(types, type_scalar(types, SCALAR_VOID));
    case CXType_Pointer:
    case CXType_LValueReference:
    case CXType_RValueReference: {
        CXType target = clang_getPointeeType(type);
        Problem inner = {0};
        Type *element = convert_type(im, target, &inner);
        if (!problem->fact && target.kind != CXType_Record)
            *problem = inner;
        bool is_opaque = target.kind == CXType_FunctionProto ||
                         (target.kind == CXType_Record && clang_Type_getSizeOf(target) < 0);
        return type_pointer(types, is_opaque ? type_scalar(types, SCALAR_VOID) : element);
    }
    case CXType_ConstantArray:
    case CXType_IncompleteArray: {
        long long length = type.kind == CXType_ConstantArray ? clang_getArraySize(type) : 0;
        return type_array(types, convert_type(im, clang_getArrayElementType(type), problem),
                          (uint64_t)length);
    }
    case CXType_Record: {
        const Record *record = import_record(im, type);
        if (!problem->fact)
            *problem = record->problem;
        return record->type;
    }
    default:
        if (!problem->fact)
            *problem = unsupported_type(im->arena, type);
        return type_scalar(types, SCALAR_U8);
    }
}

Type *supported_type(Importer *im, CXType type) {
    Problem problem = {0};
    Type *converted = convert_type(im, type, &problem);
    return problem.fact ? NULL : converted;
}

static Type *convert_type_of(Importer *im, CXCursor cursor, Problem *problem) {
    CXType type = type_of(cursor);
    if (!is_array(type) || is_array_object(cursor))
        return convert_type(im, type, problem);
    return type_pointer(&im->module->types,
                        convert_type(im, clang_getArrayElementType(type), problem));
}

static Type *checked(Frame *f, Type *type, const Problem *problem) {
    if (!problem->fact)
        return type;
    for (size_t i = 0; i < f->reported.count; i++)
        if (same_text(f->reported.at[i], problem->fact))
            abandon(f);
    PUSH(f->arena, f->reported, problem->fact);
    refuse(f, problem->remedy, "%s", problem->fact);
}

Type *import_type(Frame *f, CXType type) {
    Problem problem = {0};
    return checked(f, convert_type(f->im, type, &problem), &problem);
}

Type *type_for(Frame *f, CXCursor cursor) {
    Problem problem = {0};
    return checked(f, convert_type_of(f->im, cursor, &problem), &problem);
}

Record *record_for(Frame *f, CXType type) {
    type = innermost_element(clang_getCanonicalType(type));
    if (type.kind != CXType_Record)
        return NULL;
    Record *record = import_record(f->im, type);
    checked(f, record->type, &record->problem);
    return record;
}

bool stays_in_place(Frame *f, CXType type) {
    const Record *record = record_for(f, type);
    return record && (record->has_copy_constructor || record->has_destructor);
}

static void set_problem(Importer *im, Record *record, const char *cause, const char *remedy) {
    if (!record->problem.fact)
        record->problem = (Problem){
            arena_printf(im->arena, "'%s' %s", type_spelling(im->arena, record->source), cause),
            remedy};
}

/* `using Base::Base` is named after the class itself, or in a template after the base's type. */
static bool names_constructors(Importer *im, const Record *record, CXCursor using) {
    const char *name = cursor_name(im->arena, using);

    return same_text(name, cursor_name(im->arena, record->declaration)) ||
           (strpbrk(name, "<-:") && !starts_with(name, "operator"));
}

static void note_member(Importer *im, Record *record, CXCursor member) {
    if (member.kind == CXCursor_UsingDeclaration && names_constructors(im, record, member)) {
        record->inherits_constructors = true;
        record->is_aggregate = false;
    }
    if (clang_CXXMethod_isVirtual(member) || clang_isVirtualBase(member))
        set_problem(im, record, "has virtual functions or bases, which are not supported",
                    "pass the derived class as a template argument, or switch on a tag");
    if (member.kind == CXCursor_FieldDecl && clang_getCXXAccessSpecifier(member) > CX_CXXPublic)
        record->is_aggregate = false;
    if (clang_CXXMethod_isDefaulted(member) || clang_CXXMethod_isDeleted(member))
        return;
    bool is_template = member.kind == CXCursor_FunctionTemplate;
    if ((is_template ? clang_getTemplateCursorKind(member) : member.kind) == CXCursor_Constructor) {
        record->is_aggregate = false;
        record->has_constructor = true;
        record->has_default_constructor |= clang_CXXConstructor_isDefaultConstructor(member) != 0;
        record->has_copy_constructor |= clang_CXXConstructor_isCopyConstructor(member) ||
                                        clang_CXXConstructor_isMoveConstructor(member);
    }
    record->has_assignment |= clang_CXXMethod_isCopyAssignmentOperator(member) ||
                              clang_CXXMethod_isMoveAssignmentOperator(member);
    if (member.kind == CXCursor_Destructor)
        record->has_destructor = record->declares_destructor = true;
}

static void inherit_traits(Record *record, const Record *part) {
    record->has_constructor |= part->has_constructor;
    record->has_copy_constructor |= part->has_copy_constructor;
    record->has_assignment |= part->has_assignment;
    record->has_destructor |= part->has_destructor && !record->type->is_union;
    record->has_mutable |= part->has_mutable;
    if (!record->problem.fact)
        record->problem = part->problem;
}

typedef struct {
    Importer *im;
    Record *record;
    size_t count;
} Layout;

/* A type that is shared with another unit, or with the module, has its fields already. */
static Field *add_field(Layout *layout, Field field) {
    Type *type = layout->record->type;
    if (layout->count == type->fields.count) {
        const char *name = field.name;
        for (size_t i = 0; i < type->fields.count; i++)
            if (same_text(type->fields.at[i]->name, field.name))
                field.name = arena_printf(layout->im->arena, "%s_%zu", name, layout->count);
        *type_add_field(&layout->im->module->types, type, field.name, field.type, 0) = field;
    }
    return type->fields.at[layout->count++];
}

static bool starts_with_class(const Record *record, const Record *empty) {
    for (size_t i = 0; i < record->parts.count; i++) {
        const Part *part = &record->parts.at[i];
        if (part->offset == 0 && (same_class(part->type, empty->source) ||
                                  (part->base && starts_with_class(part->base, empty))))
            return true;
    }
    return false;
}

/* The Itanium C++ ABI: bases follow each other, and only plain C structs keep their padding. */
static void place_bases(Importer *im, Record *record) {
    uint64_t end = 0;
    for (size_t i = 0; i < record->parts.count; i++) {
        Part *part = &record->parts.at[i];
        const Record *base = part->base = import_record(im, part->type);
        inherit_traits(record, base);
        if (!base->data_size)
            continue;
        for (size_t k = 0; k < i && end == 0; k++)
            end = starts_with_class(base, record->parts.at[k].base);
        uint64_t alignment = base->type->alignment;
        part->offset = (end + alignment - 1) / alignment * alignment;
        record->data_size = part->offset + base->data_size;
        bool is_plain =
            base->is_aggregate && !base->parts.at[0].base && clang_isPODType(part->type);
        end = is_plain ? part->offset + base->type->size : record->data_size;
    }
}

/* A base whose padding holds what follows it cannot be one field. */
static void add_bases(Layout *layout, uint64_t limit) {
    Record *record = layout->record;
    if (record->data_size > limit)
        set_problem(layout->im, record, "has base classes whose layout is not supported",
                    "hold the bases as members");
    for (size_t i = 0; i < record->parts.count; i++) {
        Part *part = &record->parts.at[i];
        Type *type = part->base->type;
        uint64_t next = limit;
        for (size_t k = record->parts.count - 1; k > i; k--)
            next = record->parts.at[k].base->data_size ? record->parts.at[k].offset : next;
        if (part->base->data_size && part->offset + type->size <= next)
            part->field = add_field(layout, (Field){"base", type, part->offset});
        for (size_t k = 0; !part->field && k < type->fields.count; k++) {
            Field field = *type->fields.at[k];
            field.offset += part->offset;
            add_field(layout, field);
        }
    }
}

static void add_member(Layout *layout, Part *part) {
    Importer *im = layout->im;
    Record *record = layout->record;
    CXCursor declaration = part->declaration;
    uint64_t bit = (uint64_t)clang_Cursor_getOffsetOfField(declaration);
    const char *name = cursor_name(im->arena, record->is_closure ? part->captured : declaration);
    if (!*name || strchr(name, '('))
        name = record->is_closure ? "self" : "unnamed";
    Field field = {identifier_from(im->arena, name),
                   convert_type_of(im, declaration, &record->problem), bit / 8};
    uint64_t end = field.offset + field.type->size;
    if (clang_Cursor_isBitField(declaration)) {
        field.bit_width = (unsigned)clang_getFieldDeclBitWidth(declaration);
        field.offset -= field.offset % field.type->size;
        field.bit_offset = (unsigned)(bit - 8 * field.offset);
        end = (bit + field.bit_width + 7) / 8;
    }
    part->offset = field.offset;
    part->field = add_field(layout, field);
    record->data_size = end > record->data_size ? end : record->data_size;
    record->has_mutable |= clang_CXXField_isMutable(declaration) != 0;
    if (type_innermost(field.type)->kind == TYPE_RECORD)
        inherit_traits(record, import_record(im, innermost_element(part->type)));
}

static void lay_out(Importer *im, Record *record) {
    Layout layout = {im, record, 0};
    CursorVector fields = fields_of(im->arena, record->source);
    find_bases(im, record);
    place_bases(im, record);
    add_bases(&layout, fields.count ? (uint64_t)clang_Cursor_getOffsetOfField(fields.at[0]) / 8
                                    : record->type->size);
    size_t first = record->parts.count;
    for (size_t i = 0; i < fields.count; i++)
        if (clang_getFieldDeclBitWidth(fields.at[i]) != 0)
            PUSH(im->arena, record->parts,
                 ((Part){.declaration = fields.at[i], .type = type_of(fields.at[i])}));
    if (record->is_closure)
        find_captures(im, record);
    for (size_t i = first; i < record->parts.count; i++)
        add_member(&layout, &record->parts.at[i]);
}

static const char *header_spelling(Arena *arena, const Record *record) {
    CXCursor declaration = record->declaration;
    const char *spelling = type_spelling(arena, record->source);
    if (!is_in_user_header(declaration) || strpbrk(spelling, "(<:"))
        return NULL;
    /* A struct that only a typedef names has its location at the keyword. */
    bool has_tag = !clang_equalLocations(clang_getCursorLocation(declaration),
                                         clang_getRangeStart(clang_getCursorExtent(declaration)));
    if (!has_tag || strchr(spelling, ' '))
        return spelling;
    return arena_printf(arena, "%s %s", record->type->is_union ? "union" : "struct", spelling);
}

/* The same class as another linked unit defines it. */
static Type *linked_type(Importer *im, const Record *record, uint64_t size) {
    for (size_t i = 0; im->units.count > 1 && i < im->record_list.count; i++) {
        const Record *other = im->record_list.at[i];
        if (unit_of(im, other->declaration) != unit_of(im, record->declaration) &&
            other->type->size == size &&
            clang_getCursorLinkage(other->declaration) == CXLinkage_External &&
            same_text(type_spelling(im->arena, other->source),
                      type_spelling(im->arena, record->source)))
            return other->type;
    }
    return NULL;
}

static void make_record_type(Importer *im, Record *record) {
    long long size = clang_Type_getSizeOf(record->source);
    const char *name = class_name(im->arena, record->declaration);
    const char *file = location_of(im, record->declaration).file;
    bool is_vector = is_library(record->declaration) && strstr(file, "/vector_types.h");
    record->type = is_vector && same_text(name, "dim3") ? im->module->dim3
                                                        : linked_type(im, record, (uint64_t)size);
    if (record->type)
        return;
    record->type = type_record(&im->module->types, name, size > 0 ? (uint64_t)size : 1,
                               size > 0 ? (uint64_t)clang_Type_getAlignOf(record->source) : 1);
    record->type->is_union = record->declaration.kind == CXCursor_UnionDecl;
    record->type->is_cuda_vector = is_vector;
    record->type->header_spelling = header_spelling(im->arena, record);
}

static Record *import_record(Importer *im, CXType type) {
    CXCursor declaration = clang_getTypeDeclaration(type);
    Record *record = cursor_map_get(&im->records, declaration);
    if (record)
        return record;
    record = NEW(im->arena, Record);
    *record = (Record){.source = clang_getUnqualifiedType(type),
                       .declaration = declaration,
                       .is_closure = is_closure(im->arena, declaration),
                       .is_aggregate = true};
    make_record_type(im, record);
    cursor_map_put(&im->records, declaration, record);
    PUSH(im->arena, im->record_list, record);
    if (clang_Type_getSizeOf(type) < 0) {
        set_problem(im, record, "is an incomplete type", "define it before the kernel");
        return record;
    }
    if (im->record_depth == MAX_NESTING) {
        set_problem(im, record, "is nested too deeply in other types",
                    "use fewer levels of structs");
        return record;
    }
    CursorVector members = declared_members(im->arena, declaration);
    for (size_t i = 0; i < members.count; i++)
        note_member(im, record, members.at[i]);
    im->record_depth++;
    lay_out(im, record);
    im->record_depth--;
    return record;
}

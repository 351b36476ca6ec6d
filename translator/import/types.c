/* clang's types as the IR's, with the layout that clang gave them. */
#include "translator/import/importer.h"

#include <string.h>

static Record *name_record(Importer *im, const Entity *entity);
static Record *import_record(Importer *im, const Entity *entity);

static Problem unsupported_type(Arena *arena, const SourceType *type) {
    if (type->kind == SOURCE_VARIABLE_ARRAY)
        return (Problem){"a variable-length array is not supported in device code",
                         "give the array a constant length"};
    if (type->kind == SOURCE_MEMBER_POINTER)
        return (Problem){"a pointer to a member is not supported in device code",
                         "select the member with a switch, or pass a functor"};
    return (Problem){arena_printf(arena, "the type '%s' is not supported in device code",
                                  source_type_spelling(type)),
                     "use integers of up to 64 bits, float, double, or structs of them"};
}

static void keep_first(Problem *problem, Problem another) {
    if (!problem->fact)
        *problem = another;
}

/* Sets `problem`, if there is none yet, when objects of the type cannot be used. A pointer to
 * such a class is fine until it is followed. */
static Type *convert_type(Importer *im, const SourceType *type, Problem *problem) {
    Types *types = &im->module->types;
    Type *opaque = type_pointer(types, type_scalar(types, SCALAR_VOID));
    switch (type->kind) {
    case SOURCE_SCALAR:
        return type_scalar(types, type->scalar);
    case SOURCE_FUNCTION: /* see dispatch.c */
        return type_scalar(types, SCALAR_U64);
    case SOURCE_POINTER:
    case SOURCE_REFERENCE:
        if (type->element->kind == SOURCE_CLASS) {
            const Record *record = im->record_depth ? name_record(im, type->element->entity)
                                                    : import_record(im, type->element->entity);
            return record->layout ? type_pointer(types, record->type) : opaque;
        }
        return type->element->kind == SOURCE_FUNCTION
                   ? convert_type(im, type->element, problem)
                   : type_pointer(types, convert_type(im, type->element, problem));
    case SOURCE_ARRAY:
        return type_array(types, convert_type(im, type->element, problem), type->length);
    case SOURCE_CLASS:
        keep_first(problem, import_record(im, type->entity)->problem);
        return import_record(im, type->entity)->type;
    case SOURCE_VARIABLE_ARRAY:
    case SOURCE_MEMBER_POINTER:
    case SOURCE_OTHER:
        break;
    }
    keep_first(problem, unsupported_type(im->arena, type));
    return type_scalar(types, SCALAR_U8);
}

Type *supported_type(Importer *im, const SourceType *type) {
    Problem problem = {0};
    Type *converted = convert_type(im, type, &problem);
    return problem.fact ? NULL : converted;
}

Type *import_type(Frame *f, const SourceType *type) {
    Problem problem = {0};
    Type *converted = convert_type(f->im, type, &problem);
    if (!problem.fact)
        return converted;
    if (!add_new_text(f->arena, &f->reported, problem.fact))
        abandon(f);
    refuse(f, problem.remedy, "%s", problem.fact);
}

Record *record_for(Frame *f, const SourceType *type) {
    type = innermost_element(type);
    if (type->kind != SOURCE_CLASS)
        return NULL;
    import_type(f, type);
    return import_record(f->im, type->entity);
}

Type *pointer_type(const Frame *f, Type *element) {
    return type_pointer(&f->im->module->types, element);
}

bool stays_in_place(Frame *f, const SourceType *type) {
    const Record *record = record_for(f, type);
    return record && (!record->layout->is_trivial_for_calls || record->layout->destructor);
}

typedef struct {
    Importer *im;
    Type *type;
    size_t count;
} Fields;

/* A type that is shared with another unit, or with the module, has its fields already. */
static Field *add_field(Fields *fields, Field field, bool is_base) {
    Type *type = fields->type;
    if (fields->count == type->fields.count) {
        const char *name = field.name;
        for (size_t i = 0; i < type->fields.count; i++)
            if (same_text(type->fields.at[i]->name, field.name))
                field.name = arena_printf(fields->im->arena, "%s_%zu", name, fields->count);
        *type_add_field(&fields->im->module->types, type, field.name, field.type, 0) = field;
    }
    if (is_base)
        set_add(&fields->im->bases, type->fields.at[fields->count]);
    return type->fields.at[fields->count++];
}

/* A class whose tail padding holds what follows it, from `limit` on, cannot be one field. */
static Field *add_up_to(Fields *fields, Field field, bool is_base, uint64_t limit) {
    const Type *type = field.type;
    if (type->kind != TYPE_RECORD || field.offset + type->size <= limit)
        return add_field(fields, field, is_base);
    for (size_t i = 0; i < type->fields.count; i++) {
        Field inner = *type->fields.at[i];
        inner.offset += field.offset;
        add_up_to(fields, inner, set_has(&fields->im->bases, type->fields.at[i]), limit);
    }
    return NULL;
}

static bool is_empty_class(Importer *im, const SourceType *type) {
    const Record *record = type->kind == SOURCE_CLASS ? import_record(im, type->entity) : NULL;
    return record && record->layout && !record->layout->data_size;
}

/* Where the next part that holds data starts. */
static uint64_t limit_of(Importer *im, const ClassLayout *layout, size_t number) {
    if (layout->is_union || is_empty_class(im, layout->parts.at[number].type))
        return UINT64_MAX;
    for (size_t i = number + 1; i < layout->parts.count; i++) {
        const Subobject *next = &layout->parts.at[i];
        if (next->is_bit_field ? next->bit_width : !is_empty_class(im, next->type))
            return next->bit / 8;
    }
    return layout->size;
}

static void add_part(Fields *fields, Record *record, size_t number) {
    Importer *im = fields->im;
    const Subobject *source = &record->layout->parts.at[number];
    Part *part = &record->parts[number];
    part->type = convert_type(im, source->type, &record->problem);
    if (source->is_bit_field ? !source->bit_width
                             : source->is_base && is_empty_class(im, source->type))
        return;
    const char *name = !record->entity->is_closure ? source->name
                       : source->captured          ? source->captured->name
                                                   : "self";
    Field field = {identifier_from(im->arena, name), part->type, source->bit / 8};
    if (source->is_bit_field) {
        unsigned widest = 8 * (unsigned)field.type->size;
        field.bit_width = source->bit_width < widest ? source->bit_width : widest;
        field.offset -= field.offset % field.type->size;
        field.bit_offset = (unsigned)(source->bit - 8 * field.offset);
    }
    part->has_data = true;
    part->field = add_up_to(fields, field, source->is_base, limit_of(im, record->layout, number));
}

static const char *header_spelling(Arena *arena, const Record *record) {
    const Entity *entity = record->entity;
    if (!entity->is_in_user_header || !entity->is_at_file_scope || !*entity->name ||
        *entity_template_arguments(entity))
        return NULL;
    const char *keyword = record->type->is_union ? "union" : "struct";
    return entity->has_tag ? arena_printf(arena, "%s %s", keyword, entity->name) : entity->name;
}

/* The same class as another linked unit defines it. */
static Type *linked_type(Importer *im, const Record *record) {
    for (size_t i = 0; record->layout && im->units.count > 1 && i < im->record_list.count; i++) {
        const Record *other = im->record_list.at[i];
        if (other->entity->tree != record->entity->tree && other->layout &&
            other->type->size == record->layout->size && other->entity->has_external_linkage &&
            same_text(source_type_spelling(other->entity->type),
                      source_type_spelling(record->entity->type)))
            return other->type;
    }
    return NULL;
}

static void make_record_type(Importer *im, Record *record) {
    const ClassLayout *layout = record->layout;
    const char *name = class_name(im->arena, record->entity);
    const char *file = record->entity->is_library ? entity_location(record->entity).file : NULL;
    bool is_vector = file && strstr(file, "/vector_types.h");
    record->type =
        is_vector && same_text(name, "dim3") ? im->module->dim3 : linked_type(im, record);
    if (record->type)
        return;
    record->type = type_record(&im->module->types, name, layout && layout->size ? layout->size : 1,
                               layout ? layout->alignment : 1);
    record->type->is_union = layout && layout->is_union;
    record->type->is_cuda_vector = is_vector;
    record->type->header_spelling = header_spelling(im->arena, record);
}

static bool is_dynamic_base(const ClassLayout *layout, size_t number) {
    return number < layout->parts.count && layout->parts.at[number].is_base &&
           class_layout(layout->parts.at[number].type->entity)->is_dynamic;
}

static bool has_later_dynamic_base(const ClassLayout *layout) {
    for (size_t i = 1; layout->is_dynamic && i < layout->parts.count; i++)
        if (is_dynamic_base(layout, i))
            return true;
    return false;
}

static Problem problem_of(Importer *im, const Record *record) {
    Problem problem = {0};
    if (!record->layout)
        problem = (Problem){"is an incomplete type", "define it before its use"};
    else if (record->layout->has_virtual_base)
        problem = (Problem){"has a virtual base, which is not supported", "make it a plain base"};
    else if (has_later_dynamic_base(record->layout))
        problem =
            (Problem){"has virtual functions in a base after its first, which is not supported",
                      "derive from one class with virtual functions, and name it first"};
    else if (im->record_depth == MAX_NESTING)
        problem = (Problem){"is nested too deeply in other types", "use fewer levels of structs"};
    else if (!record->layout->size)
        problem = (Problem){"has no size, which is not supported", "give it a member"};
    if (problem.fact)
        problem.fact = arena_printf(im->arena, "'%s' %s",
                                    source_type_spelling(record->entity->type), problem.fact);
    return problem;
}

/* Its type has a size, but no fields until it is laid out. */
static Record *name_record(Importer *im, const Entity *entity) {
    Record *record = map_get(&im->records, entity);
    if (record)
        return record;
    record = NEW(im->arena, Record);
    *record = (Record){.entity = entity, .layout = class_layout(entity)};
    make_record_type(im, record);
    map_put(&im->records, entity, record);
    PUSH(im->arena, im->record_list, record);
    return record;
}

static void lay_out(Importer *im, Record *record) {
    if (record->parts || record->problem.fact)
        return;
    record->problem = problem_of(im, record);
    if (record->problem.fact)
        return;
    record->parts = NEW_ARRAY(im->arena, Part, record->layout->parts.count + 1);
    Fields fields = {im, record->type};
    if (record->layout->is_dynamic && !is_dynamic_base(record->layout, 0))
        add_field(&fields, (Field){"class_number", type_scalar(&im->module->types, SCALAR_U64)},
                  false);
    im->record_depth++;
    for (size_t i = 0; i < record->layout->parts.count; i++)
        add_part(&fields, record, i);
    im->record_depth--;
}

/* A class that another only points to waits until that one is done, since it may derive from it. */
static Record *import_record(Importer *im, const Entity *entity) {
    Record *record = name_record(im, entity);
    lay_out(im, record);
    while (!im->record_depth && im->laid_out < im->record_list.count)
        lay_out(im, im->record_list.at[im->laid_out++]);
    return record;
}

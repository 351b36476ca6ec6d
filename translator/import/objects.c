/* Constructing, copying and destroying objects. What the compiler would write for a class, which
 * libclang does not show, is rebuilt from the class's parts. */
#include "translator/import/importer.h"

CXCursor constructor_of(CXCursor cursor) {
    CXCursor callee = cursor.kind == CXCursor_CallExpr ? clang_getCursorReferenced(cursor) : cursor;
    return callee.kind == CXCursor_Constructor ? callee : clang_getNullCursor();
}

static bool is_defaulted(CXCursor method) {
    return clang_CXXMethod_isDefaulted(method) ||
           clang_CXXMethod_isDefaulted(clang_getCursorDefinition(method));
}

static CXType class_of(CXCursor method) {
    return type_of(clang_getCursorSemanticParent(method));
}

ElementLoop open_element_loop(Frame *f, Expr *count) {
    Var *counter =
        new_var(&f->b, "i", type_promoted(&f->im->module->types, count->type), STORAGE_LOCAL);
    counter->is_temporary = true;
    ElementLoop loop = {var_expr(&f->b, counter), {0}, f->b.list};
    Builder aside = builder_into(&f->b, &loop.code);
    redirect(f, &add_counted_loop(&aside, NULL, counter, count, 1)->body);
    return loop;
}

void close_element_loop(Frame *f, ElementLoop loop) {
    redirect(f, loop.outer);
    if (loop.code.last->body.first)
        stmts_splice(loop.outer, loop.code);
}

static ElementLoop loop_over(Frame *f, const Expr *array) {
    return open_element_loop(f, i32_expr(&f->b, (int32_t)array->type->length));
}

/* A derived class may keep its own fields in the padding of a base that is not a plain struct. */
void assign_object(Frame *f, Expr *target, Expr *value, const Record *record) {
    bool may_be_base = target->kind == EXPR_INDEX && target->index.base->type->kind == TYPE_POINTER;
    if (!record->data_size && may_be_base)
        return;
    if (!may_be_base || record->data_size == record->type->size || record->type->is_union ||
        (record->is_aggregate && clang_isPODType(record->source))) {
        store(f, target, value);
        return;
    }
    target = fixed_place(f, target);
    value = add_temporary(&f->b, "copy", value);
    for (size_t i = 0; i < record->type->fields.count; i++) {
        Field *field = record->type->fields.at[i];
        add_assign(&f->b, member_expr(&f->b, target, field), member_expr(&f->b, value, field));
    }
}

static void call_constructor(Frame *f, Expr *target, CXCursor constructor, ExprVector arguments) {
    const Routine *routine = routine_for(f, constructor);
    ExprVector all = one_expr(f, routine->takes_object ? address_of(f, target) : NULL);
    for (size_t i = 0; i < arguments.count; i++)
        PUSH(f->arena, all, arguments.at[i]);
    Expr *value = call_function(f, constructor, all, USE_VALUE, NULL);
    if (routine->makes_object)
        assign_object(f, target, value, record_for(f, class_of(constructor)));
}

static void initialize_member(Frame *f, Expr *member, const Part *part, CXCursor initializer) {
    Extent expression = open_full_expression(f);
    f->in.initialized = part->declaration;
    if (is_default_argument(initializer)) /* member() */
        add_assign(&f->b, member, zero_expr(&f->b, member->type));
    else
        initialize(f, member, part->type, initializer);
    close_full_expression(f, expression, NULL);
}

bool has_default_value(Frame *f, const Part *part) {
    return !part->base && has_written_initializer(f->arena, part->declaration);
}

void default_initialize_part(Frame *f, Expr *object, const Record *record, const Part *part) {
    if (!has_default_value(f, part)) {
        if (!record->type->is_union && innermost_element(part->type).kind == CXType_Record)
            default_initialize(f, part_of(f, object, part), part->type);
        return;
    }
    Nesting outer = f->in;
    f->in.object = object;
    f->in.object_record = record;
    /* In an anonymous member, `this` is the object around it. */
    while (clang_Cursor_isAnonymousRecordDecl(f->in.object_record->declaration) &&
           f->in.object->kind == EXPR_MEMBER) {
        CXCursor around = clang_getCursorSemanticParent(f->in.object_record->declaration);
        f->in.object = f->in.object->member.base;
        f->in.object_record = record_for(f, type_of(around));
    }
    initialize_member(f, part_of(f, object, part), part, last_operand(part->declaration));
    f->in = outer;
}

/* The null cursor if the class has none of its own. */
static CXCursor own_default_constructor(Frame *f, const Record *record) {
    if (!record->has_constructor)
        return clang_getNullCursor();
    CursorVector constructors = methods_of(f->im, record, CXCursor_Constructor);
    for (size_t i = 0; i < constructors.count; i++)
        if (clang_CXXConstructor_isDefaultConstructor(constructors.at[i]))
            return is_defaulted(constructors.at[i]) ? clang_getNullCursor() : constructors.at[i];
    if (record->has_default_constructor)
        refuse(f, "construct the object explicitly",
               "the default constructor of '%s' cannot be found",
               type_spelling(f->arena, record->source));
    return clang_getNullCursor();
}

void default_initialize(Frame *f, Expr *target, CXType type) {
    const Record *record = record_for(f, type);
    if (!record || target->type->kind == TYPE_POINTER)
        return;
    if (target->type->kind == TYPE_ARRAY) {
        ElementLoop loop = loop_over(f, target);
        default_initialize(f, index_expr(&f->b, target, loop.index), type);
        close_element_loop(f, loop);
        return;
    }
    CXCursor constructor = own_default_constructor(f, record);
    if (is_present(constructor))
        construct(f, target, constructor, (CursorVector){0});
    for (size_t i = 0; i < record->parts.count && !is_present(constructor); i++)
        default_initialize_part(f, target, record, &record->parts.at[i]);
}

bool has_default_code(Frame *f, CXType type) {
    if (!record_for(f, type))
        return false;
    StmtList code = {0}, *outer = redirect(f, &code);
    Var *trial = new_var(&f->b, "trial", import_type(f, innermost_element(type)), STORAGE_LOCAL);
    default_initialize(f, var_expr(&f->b, trial), type);
    redirect(f, outer);
    return code.first != NULL;
}

void value_initialize(Frame *f, Expr *target, CXType type) {
    const Record *record = record_for(f, type);
    Expr *zero = zero_expr(&f->b, target->type);
    if (target->type->kind != TYPE_RECORD)
        add_assign(&f->b, target, zero);
    else if (!record->has_default_constructor)
        assign_object(f, target, zero, record);
    default_initialize(f, target, type);
}

/* The compiler writes a move constructor only for a class that declares none of its relatives. */
static bool can_move(Frame *f, const Record *record) {
    CursorVector members = declared_members(f->arena, record->declaration);
    bool declares_relative = false;
    for (size_t i = 0; i < members.count; i++) {
        CXCursor member = members.at[i];
        if (clang_CXXConstructor_isMoveConstructor(member))
            return true;
        declares_relative |= member.kind == CXCursor_Destructor ||
                             clang_CXXConstructor_isCopyConstructor(member) ||
                             clang_CXXMethod_isCopyAssignmentOperator(member) ||
                             clang_CXXMethod_isMoveAssignmentOperator(member);
    }
    return !declares_relative;
}

/* The null cursor if the copy or the move is the compiler's. */
static CXCursor own_copy_constructor(Frame *f, const Record *record, SourceKind kind) {
    CursorVector constructors = methods_of(f->im, record, CXCursor_Constructor);
    CXCursor chosen = clang_getNullCursor();
    for (size_t i = 0; i < constructors.count; i++) {
        CXCursor constructor = constructors.at[i];
        if (!(kind == SOURCE_EXPIRING ? clang_CXXConstructor_isMoveConstructor(constructor)
                                      : clang_CXXConstructor_isCopyConstructor(constructor)))
            continue;
        CXType taken = without_reference(type_of(clang_Cursor_getArgument(constructor, 0)));
        if (!is_present(chosen) ||
            (!is_volatile(taken) && is_const(taken) == (kind == SOURCE_CONST)))
            chosen = constructor;
    }
    return is_defaulted(chosen) ? clang_getNullCursor() : chosen;
}

CXCursor greedy_constructor(Frame *f, const Record *record) {
    CursorVector all = record->has_constructor ? methods_of(f->im, record, CXCursor_Constructor)
                                               : (CursorVector){0};
    for (size_t i = 0; i < all.count; i++) {
        CXType taken = type_of(clang_Cursor_getArgument(all.at[i], 0));
        if (clang_Cursor_getNumArguments(all.at[i]) == 1 && taken.kind == CXType_LValueReference &&
            clang_equalTypes(without_reference(taken), record->source) &&
            !clang_CXXConstructor_isCopyConstructor(all.at[i]))
            return all.at[i];
    }
    return clang_getNullCursor();
}

void copy_construct(Frame *f, Expr *target, Expr *source, CXType type, SourceKind kind) {
    const Record *record = target->type->kind == TYPE_POINTER ? NULL : record_for(f, type);
    bool is_object = record && target->type->kind == TYPE_RECORD;
    CXCursor greedy =
        is_object && kind == SOURCE_MUTABLE ? greedy_constructor(f, record) : clang_getNullCursor();
    if (is_present(greedy)) {
        call_constructor(f, target, greedy, one_expr(f, address_of(f, source)));
    } else if (is_object && !record->has_copy_constructor) {
        assign_object(f, target, source, record);
    } else if (!record || !record->has_copy_constructor) {
        store(f, target, source);
    } else if (target->type->kind == TYPE_ARRAY) {
        ElementLoop loop = loop_over(f, target);
        copy_construct(f, index_expr(&f->b, target, loop.index),
                       index_expr(&f->b, source, loop.index), type, kind);
        close_element_loop(f, loop);
    } else {
        if (kind == SOURCE_EXPIRING && !can_move(f, record))
            kind = SOURCE_CONST;
        CXCursor constructor = own_copy_constructor(f, record, kind);
        if (is_present(constructor) && clang_Cursor_getNumArguments(constructor) > 1)
            refuse(f, "drop them",
                   "a copy constructor with default arguments is not supported here");
        if (is_present(constructor))
            call_constructor(f, target, constructor, one_expr(f, address_of(f, source)));
        for (size_t i = 0; i < record->parts.count && !is_present(constructor); i++) {
            const Part *part = &record->parts.at[i];
            bool moves = kind == SOURCE_EXPIRING && !is_const(part->type);
            copy_construct(f, part_of(f, target, part), part_of(f, source, part), part->type,
                           moves ? SOURCE_EXPIRING : SOURCE_CONST);
        }
    }
}

/* The compiler puts the empty body of an inherited constructor where its name is. */
static bool is_inherited(CXCursor constructor) {
    return !is_defaulted(constructor) &&
           clang_equalLocations(clang_getCursorLocation(body_of(constructor)),
                                clang_getCursorLocation(constructor));
}

static bool same_parameters(CXCursor a, CXCursor b) {
    int count = clang_Cursor_getNumArguments(a);
    for (int i = 0; i < count; i++)
        if (!clang_equalTypes(clang_getArgType(type_of(a), (unsigned)i),
                              clang_getArgType(type_of(b), (unsigned)i)))
            return false;
    return count == clang_Cursor_getNumArguments(b);
}

static CXCursor inherited_from(Frame *f, const Record *base, CXCursor constructor) {
    CursorVector candidates = methods_of(f->im, base, CXCursor_Constructor);
    for (size_t i = 0; i < candidates.count; i++)
        if (same_parameters(candidates.at[i], constructor) &&
            starts_with(cursor_name(f->arena, constructor),
                        cursor_name(f->arena, base->declaration)))
            return candidates.at[i];
    return clang_getNullCursor();
}

static bool construct_inherited(Frame *f, Expr *target, const Record *record, CXCursor constructor,
                                CursorVector arguments) {
    bool is_done = false;
    for (size_t i = 0; i < record->parts.count; i++) {
        const Part *part = &record->parts.at[i];
        CXCursor original = part->base && !is_done ? inherited_from(f, part->base, constructor)
                                                   : clang_getNullCursor();
        if (is_present(original))
            construct(f, part_of(f, target, part), original, arguments);
        else
            default_initialize_part(f, target, record, part);
        is_done |= is_present(original);
    }
    return is_done;
}

void construct(Frame *f, Expr *target, CXCursor constructor, CursorVector arguments) {
    CXType type = class_of(constructor);
    if (is_defaulted(constructor) && !arguments.count) {
        value_initialize(f, target, type);
    } else if (is_defaulted(constructor)) {
        Expr *source = stays_in_place(f, type)
                           ? deref_expr(&f->b, bind_reference(f, arguments.at[0]))
                           : lower(f, arguments.at[0], USE_VALUE);
        copy_construct(f, target, source, type,
                       clang_CXXConstructor_isMoveConstructor(constructor) ? SOURCE_EXPIRING
                                                                           : SOURCE_CONST);
    } else if (target->type->kind == TYPE_ARRAY) {
        ElementLoop loop = loop_over(f, target);
        Extent expression = open_full_expression(f);
        construct(f, index_expr(&f->b, target, loop.index), constructor, arguments);
        close_full_expression(f, expression, NULL);
        close_element_loop(f, loop);
    } else if (!is_inherited(constructor)) {
        call_constructor(f, target, constructor,
                         lower_arguments(f, constructor, arguments, (ExprVector){0}));
    } else if (!construct_inherited(f, target, record_for(f, type), constructor, arguments)) {
        refuse(f, "write a constructor that calls the base's",
               "this inherited constructor is not supported");
    }
}

Expr *constructed_value(Frame *f, CXCursor constructor, CursorVector arguments) {
    CXType type = class_of(constructor);
    if (is_defaulted(constructor) && arguments.count)
        return lower(f, arguments.at[0], USE_VALUE);
    if (is_defaulted(constructor))
        return has_default_code(f, type) ? NULL : zero_expr(&f->b, import_type(f, type));
    if (is_inherited(constructor) || !routine_for(f, constructor)->makes_object)
        return NULL;
    ExprVector values = lower_arguments(f, constructor, arguments, (ExprVector){0});
    return finish_call(f, call_expr(&f->b, routine_for(f, constructor)->function, values),
                       USE_VALUE);
}

void destroy(Frame *f, Expr *object, CXType type) {
    const Record *record = object->type->kind == TYPE_POINTER ? NULL : record_for(f, type);
    if (!record || !record->has_destructor)
        return;
    if (object->type->kind == TYPE_ARRAY) {
        ElementLoop loop = loop_over(f, object);
        Expr *last = i32_expr(&f->b, (int32_t)object->type->length - 1);
        destroy(f, index_expr(&f->b, object, binary_expr(&f->b, OP_SUB, last, loop.index)), type);
        close_element_loop(f, loop);
    } else if (record->declares_destructor) {
        CursorVector destructors = methods_of(f->im, record, CXCursor_Destructor);
        if (!destructors.count)
            refuse(f, "define it in the class", "the destructor of '%s' cannot be found",
                   type_spelling(f->arena, record->source));
        call_function(f, destructors.at[0], one_expr(f, address_of(f, object)), USE_EFFECTS, NULL);
    } else {
        size_t level = f->cleanups.count;
        destroy_parts_later(f, object, record);
        unwind(f, level, NULL);
        f->cleanups.count = level;
    }
}

void destroy_parts_later(Frame *f, Expr *object, const Record *record) {
    for (size_t i = 0; i < record->parts.count && !record->type->is_union; i++) {
        const Part *part = &record->parts.at[i];
        Cleanup cleanup = {part_of(f, object, part), NULL, part->type, f->in.scope};
        if (cleanup.object->type->kind != TYPE_POINTER && stays_in_place(f, part->type))
            PUSH(f->arena, f->cleanups, cleanup);
    }
}

/* Among a constructor's children, a member's initializer follows its name. */
static CXCursor written_initializer(CursorVector children, CXCursor field, CXType base) {
    CXCursor found = clang_getNullCursor();
    for (size_t i = 1; i < children.count; i++) {
        bool is_member = children.at[i - 1].kind == CXCursor_MemberRef;
        if (is_expression(children.at[i]) && is_member == is_present(field) &&
            (is_member ? clang_equalCursors(clang_getCursorReferenced(children.at[i - 1]), field)
                       : same_class(type_of(children.at[i]), base)))
            found = children.at[i];
    }
    return found;
}

static bool is_anonymous_member(const Part *part) {
    return !part->base && clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(part->type));
}

static bool is_written(Frame *f, CursorVector children, const Record *record) {
    for (size_t i = 0; i < record->parts.count; i++) {
        const Part *part = &record->parts.at[i];
        if (is_anonymous_member(part)
                ? is_written(f, children, record_for(f, part->type))
                : is_present(written_initializer(children, part->declaration, part->type)))
            return true;
    }
    return false;
}

static void initialize_parts(Frame *f, CursorVector children, Expr *object, const Record *record) {
    bool takes_defaults = !record->type->is_union || !is_written(f, children, record);
    for (size_t i = 0; i < record->parts.count; i++) {
        const Part *part = &record->parts.at[i];
        CXCursor initializer = written_initializer(children, part->declaration, part->type);
        if (is_present(initializer))
            initialize_member(f, part_of(f, object, part), part, initializer);
        else if (is_anonymous_member(part) && is_written(f, children, record_for(f, part->type)))
            initialize_parts(f, children, part_of(f, object, part), record_for(f, part->type));
        else if (takes_defaults)
            default_initialize_part(f, object, record, part);
    }
}

void run_member_initializers(Frame *f, CXCursor constructor) {
    CursorVector children = children_of(f->arena, constructor);
    const Record *record = f->in.object_record;
    CXCursor delegation = written_initializer(children, clang_getNullCursor(), record->source);
    if (is_present(delegation))
        initialize_member(f, f->in.object, &(Part){.type = record->source}, delegation);
    else
        initialize_parts(f, children, f->in.object, record);
}

/* Local variables, references and structured bindings. */
#include "translator/import/importer.h"

#include <string.h>

enum { LARGEST_LOCAL_CONSTANT = 16 };

void bind_variable(Frame *f, CXCursor declaration, Expr *place) {
    cursor_map_put(&f->variables, declaration, place);
}

Var *new_local(Frame *f, CXCursor declaration, Type *type) {
    const char *name = cursor_name(f->arena, declaration);
    if (starts_with(name, "__range") || starts_with(name, "__begin"))
        name = name[2] == 'r' ? "range" : "position";
    Var *var = new_var(&f->b, identifier_from(f->arena, name), type, STORAGE_LOCAL);
    Location at = location_of(f->im, declaration);
    var->at = at.file ? at : var->at;
    var->alignment = declared_alignment(f->im, declaration, type);
    return var;
}

Expr *variable_place(Frame *f, CXCursor declaration) {
    Expr *place = cursor_map_get(&f->variables, declaration);
    if (!place)
        return static_place(f, declaration);
    if (!place->type) /* its declaration was refused */
        abandon(f);
    if (place->kind == EXPR_VAR)
        map_put(&f->removable, place->var, NULL);
    return place;
}

/* A parameter's initializer is only its default. */
static Expr *constant_value(Frame *f, CXCursor declaration) {
    CXType type = type_of(declaration);
    if (declaration.kind == CXCursor_ParmDecl || !is_const(type) || is_volatile(type) ||
        clang_Cursor_hasVarDeclGlobalStorage(declaration) < 0 || is_array(type) ||
        type.kind == CXType_Record || type.kind == CXType_Pointer)
        return NULL;
    CXCursor definition = clang_getCursorDefinition(declaration);
    bool has_value = is_present(clang_Cursor_getVarDeclInitializer(declaration));
    Expr *value = evaluated(f, has_value || !is_present(definition) ? declaration : definition);
    if (value && value->kind == EXPR_FLOAT && cursor_map_get(&f->variables, declaration))
        return NULL;
    if (value && value->type->kind == TYPE_INT && declaration.kind == CXCursor_VarDecl &&
        !is_in_std(f->arena, declaration))
        value->integer.name = identifier_from(f->arena, cursor_name(f->arena, declaration));
    return value;
}

Expr *variable_value(Frame *f, CXCursor declaration) {
    Expr *constant = constant_value(f, declaration);
    return constant ? constant : variable_place(f, declaration);
}

static void find_place(Frame *f, CXCursor declaration, void *place) {
    *(Expr **)place = variable_place(f, declaration);
}

Expr *look_up_variable(void *frame, CXCursor declaration) {
    Expr *place = NULL;
    attempt(frame, find_place, declaration, (void *)&place);
    return place;
}

/* A constant array, or a large constant object, becomes a table if its value can be found. */
static Expr *as_table(Frame *f, CXCursor declaration, StmtList code, Expr *place) {
    CXType type = without_reference(type_of(declaration));
    const Record *record = record_for(f, type);
    bool is_large = place->type->kind == TYPE_ARRAY || place->type->size > LARGEST_LOCAL_CONSTANT;
    if (!is_const(type) || is_volatile(type) || !is_large || is_recursive(f) ||
        (record && (record->has_mutable || record->has_destructor)))
        return NULL;
    Expr *value = run_constant_code(&f->b, code, place);
    return value ? add_table(f, declaration, value) : NULL;
}

/* Its initializer never runs, so it may use what a target lacks, such as recursion. */
static Expr *constexpr_value(Frame *f, CXCursor declaration) {
    if (!is_const(type_of(declaration)) ||
        !descendants_of(f->arena, declaration, CXCursor_CallExpr).count ||
        !starts_with(printed_declaration(f->arena, declaration, PRINT_WITHOUT_INITIALIZER),
                     "constexpr "))
        return NULL;
    return evaluated(f, declaration);
}

/* Gives the object. It is declared in the current list, and set by `code`. */
static Expr *declare_object(Frame *f, CXCursor declaration, CXType type, CXCursor initializer) {
    bool is_result = clang_equalCursors(declaration, f->named_result);
    Var *var = new_local(f, declaration,
                         is_reference(type_of(declaration)) ? import_type(f, type)
                                                            : type_for(f, declaration));
    Expr *place = is_result ? f->result : var_expr(&f->b, var);
    bind_variable(f, declaration, place);
    CXCursor constructor = constructor_of(initializer);
    bool is_default = is_present(constructor) && !clang_Cursor_getNumArguments(initializer) &&
                      clang_CXXMethod_isDefaulted(constructor) && var->type->size > 1 &&
                      !is_reference(type_of(declaration)) &&
                      !has_written_initializer(f->arena, declaration);
    Expr *value = constexpr_value(f, declaration);
    if (!value && is_present(initializer) && !is_default)
        value = initial_value(f, type, initializer);
    if (!is_result)
        declare_with(f, var, value);
    if (is_default)
        default_initialize(f, place, type);
    else if (!value && is_present(initializer))
        initialize(f, place, type, initializer);
    if (value && value->kind == EXPR_INT && is_const(type))
        set_add(&f->removable, var);
    return place;
}

static void declare_reference(Frame *f, CXCursor declaration, CXCursor initializer) {
    Var *pointer = new_local(f, declaration, import_type(f, type_of(declaration)));
    declare_with(f, pointer, cast_expr(&f->b, pointer->type, bind_reference(f, initializer)));
    bind_variable(f, declaration, deref_expr(&f->b, var_expr(&f->b, pointer)));
}

static bool is_tuple_like(Frame *f, const Record *record) {
    const char *name = cursor_name(f->arena, record->declaration);
    if (is_in_std(f->arena, record->declaration))
        return !same_text(name, "pair");
    CursorVector functions = unit_of(f->im, record->declaration)->functions;
    for (size_t i = 0; i < functions.count; i++) {
        CXCursor get = functions.at[i];
        CXCursor subject = takes_object(get) ? clang_getCursorSemanticParent(get)
                                             : clang_Cursor_getArgument(get, 0);
        if (same_text(cursor_name(f->arena, get), "get") &&
            clang_Cursor_getTemplateArgumentKind(get, 0) == CXTemplateArgumentKind_Integral &&
            same_class(without_reference(type_of(subject)), record->source))
            return true;
    }
    return false;
}

static void collect_members(Frame *f, Expr *object, const Record *record, ExprVector *members) {
    for (size_t i = 0; i < record->parts.count; i++) {
        const Part *part = &record->parts.at[i];
        if (part->base && part->base->data_size)
            collect_members(f, part_of(f, object, part), part->base, members);
        if (part->base || !*cursor_name(f->arena, part->declaration)) /* or padding */
            continue;
        Expr *member = part_of(f, object, part);
        PUSH(f->arena, *members, is_reference(part->type) ? deref_expr(&f->b, member) : member);
    }
}

static void bind_names(Frame *f, CXCursor declaration) {
    CXType type = without_reference(type_of(declaration));
    Expr *object = variable_place(f, declaration);
    ExprVector members = {0};
    if (type.kind == CXType_Record && is_in_std(f->arena, clang_getTypeDeclaration(type)) &&
        starts_with(object->type->name, "array_")) {
        const Part *elements = &record_for(f, type)->parts.at[0];
        object = part_of(f, object, elements);
        type = elements->type;
    }
    if (type.kind == CXType_Record && is_tuple_like(f, record_for(f, type)))
        refuse(f, "call get<>() for each element",
               "a structured binding to a tuple is not supported in device code");
    if (type.kind == CXType_Record)
        collect_members(f, object, record_for(f, type), &members);
    CursorVector children = children_of(f->arena, declaration);
    for (size_t i = 0, count = 0; i < children.count; i++) {
        if (children.at[i].kind != CXCursor_UnexposedDecl)
            continue;
        if (type.kind == CXType_Record && count >= members.count)
            refuse_node(f, declaration);
        bind_variable(f, children.at[i],
                      type.kind == CXType_Record
                          ? members.at[count]
                          : index_expr(&f->b, object, i32_expr(&f->b, (int32_t)count)));
        count++;
    }
}

/* The temporary whose life a reference extends: all of it, if only a part is bound. */
static CXCursor extended_temporary(CXCursor initializer) {
    CXCursor core = initializer_core(initializer);
    if (core.kind == CXCursor_InitListExpr && is_present(last_operand(core)) &&
        type_of(core).kind != CXType_Record && !is_array(type_of(core)))
        core = last_operand(core);
    return is_glvalue(core) ? clang_getNullCursor() : core;
}

static bool is_part_of_temporary(CXCursor cursor) {
    for (;;) {
        CXCursor inner = cursor.kind == CXCursor_MemberRefExpr ? member_base(cursor)
                         : cursor.kind == CXCursor_ParenExpr   ? last_operand(cursor)
                                                               : implicit_operand(cursor);
        if (!is_present(inner) || type_of(inner).kind != CXType_Record)
            return false;
        if (!is_glvalue(inner) && !same_class(type_of(inner), type_of(cursor)))
            return true;
        cursor = inner;
    }
}

void declare_variable(Frame *f, CXCursor declaration) {
    if (clang_Cursor_hasVarDeclGlobalStorage(declaration) != 0 ||
        has_keyword(declaration, KEYWORD_SHARED))
        return;
    Location outer = enter_node(f, declaration);
    bind_variable(f, declaration, NEW(f->arena, Expr));
    CXType type = type_of(declaration);
    CXCursor initializer = clang_Cursor_getVarDeclInitializer(declaration);
    StmtList code = {0}, *list = redirect(f, &code);
    Extent expression = open_full_expression(f);
    Expr *object = NULL;
    f->in.initialized = declaration;
    extend_lifetime(f, initializer);
    if (is_reference(type) &&
        (is_part_of_temporary(initializer) || !is_present(extended_temporary(initializer))))
        declare_reference(f, declaration, initializer);
    else
        object = declare_object(f, declaration, without_reference(type), initializer);
    close_initializer(f, expression);
    redirect(f, list);
    Expr *table = object ? as_table(f, declaration, code, object) : NULL;
    if (table)
        bind_variable(f, declaration, table);
    else
        stmts_splice(list, code);
    note_statement_end(f);
    if (object && object != f->result)
        destroy_later(f, object, without_reference(type));
    if (declaration.kind == CXCursor_UnexposedDecl)
        bind_names(f, declaration);
    leave_node(f, outer);
}

void declare_anonymous_union(Frame *f, CXCursor type) {
    CursorVector uses = descendants_of(f->arena, f->routine->definition, CXCursor_DeclRefExpr);
    for (size_t i = 0; i < uses.count; i++) {
        CXCursor variable = clang_getCursorReferenced(uses.at[i]);
        if (same_class(type_of(variable), type_of(type))) {
            declare_variable(f, variable);
            return;
        }
    }
}

/* Scopes, full expressions, temporaries, and the destructors that run when each ends. */
#include "translator/import/importer.h"

Expr *unwind(Frame *f, size_t level, Expr *value) {
    StmtList code = {0}, *outer = redirect(f, &code);
    for (size_t i = f->cleanups.count; i > level; i--) {
        Cleanup cleanup = f->cleanups.at[i - 1];
        if (cleanup.flag)
            redirect(f, &add_if(&f->b, cleanup.flag)->body);
        destroy(f, cleanup.object, cleanup.type);
        redirect(f, &code);
    }
    redirect(f, outer);
    if (value)
        value = keep_value(f, value, code);
    stmts_splice(outer, code);
    return value;
}

Extent open_scope(Frame *f, CXCursor scope) {
    Extent extent = {f->cleanups.count, f->in};
    f->in.scope = scope;
    return extent;
}

static void unwind_scope(Frame *f, CXCursor cursor, void *scope) {
    (void)cursor;
    unwind(f, ((Extent *)scope)->level, NULL);
}

void close_scope(Frame *f, Extent scope) {
    const Stmt *last = f->b.list->last;
    if (f->cleanups.count > scope.level && !(last && stmt_is_jump(last)))
        attempt(f, unwind_scope, f->in.scope, &scope);
    f->cleanups.count = scope.level;
    f->in = scope.outer;
}

Extent open_full_expression(Frame *f) {
    Extent extent = {f->cleanups.count, f->in};
    f->in.expression_list = f->b.list;
    f->in.is_conditional = false;
    return extent;
}

Expr *close_full_expression(Frame *f, Extent expression, Expr *value) {
    value = unwind(f, expression.level, value);
    f->cleanups.count = expression.level;
    f->in = expression.outer;
    return value;
}

/* The operand that gives `cursor` its object, or a larger one; the null cursor if none does. */
static CXCursor whole_of(Frame *f, CXCursor cursor) {
    if (cursor.kind == CXCursor_MemberRefExpr) {
        CXCursor field = clang_getCursorReferenced(cursor);
        return field.kind == CXCursor_FieldDecl && !is_reference(type_of(field))
                   ? member_base(cursor)
                   : clang_getNullCursor();
    }
    if (cursor.kind == CXCursor_ArraySubscriptExpr) {
        CXCursor array = implicit_operand(operands_of(f->arena, cursor).at[0]);
        return is_present(array) && is_array_object(array) ? array : clang_getNullCursor();
    }
    if (is_cast(cursor) || cursor.kind == CXCursor_ParenExpr ||
        cursor.kind == CXCursor_ConditionalOperator ||
        clang_getCursorBinaryOperatorKind(cursor) == CXBinaryOperator_Comma)
        return last_operand(cursor);
    CXCursor core = initializer_core(cursor);
    return clang_equalCursors(core, cursor) ? implicit_operand(cursor) : core;
}

void extend_lifetime(Frame *f, CXCursor cursor) {
    for (; is_present(cursor); cursor = whole_of(f, cursor)) {
        if (type_of(cursor).kind != CXType_Record && !is_array_object(cursor) &&
            !is_glvalue(cursor))
            return;
        cursor_map_put(&f->extended, cursor, f);
        if (cursor.kind == CXCursor_ConditionalOperator)
            extend_lifetime(f, operands_of(f->arena, cursor).at[1]);
    }
}

void note_temporary(Frame *f, CXCursor cursor, const Expr *object) {
    Cleanup *last = f->cleanups.count ? &f->cleanups.at[f->cleanups.count - 1] : NULL;
    if (last && last->object == object && cursor_map_get(&f->extended, cursor))
        last->is_extended = true;
}

void close_initializer(Frame *f, Extent expression) {
    for (size_t i = expression.level; i < f->cleanups.count; i++) {
        Cleanup cleanup = f->cleanups.at[i];
        if (!cleanup.is_extended)
            continue;
        for (size_t k = i; k > expression.level; k--)
            f->cleanups.at[k] = f->cleanups.at[k - 1];
        f->cleanups.at[expression.level++] = cleanup;
    }
    close_full_expression(f, expression, NULL);
}

static Expr *declare_for_expression(Frame *f, const char *name, Type *type, Expr *value) {
    Var *var = new_var(&f->b, name, type, STORAGE_LOCAL);
    var->is_temporary = true;
    Builder b = builder_into(&f->b, f->in.is_conditional ? f->in.expression_list : f->b.list);
    add_declare(&b, var, value);
    return var_expr(&b, var);
}

Expr *new_temporary(Frame *f, const char *name, Type *type) {
    return declare_for_expression(f, name, type, NULL);
}

void destroy_later(Frame *f, Expr *object, CXType type) {
    const Record *record = record_for(f, type);
    if (!record || !record->has_destructor || object->type->kind == TYPE_POINTER)
        return;
    Cleanup cleanup = {object, NULL, type, f->in.scope};
    if (f->in.is_conditional) {
        Expr *no = bool_expr(&f->b, false);
        cleanup.flag = declare_for_expression(f, "is_live", no->type, no);
        add_assign(&f->b, cleanup.flag, bool_expr(&f->b, true));
    }
    PUSH(f->arena, f->cleanups, cleanup);
}

Expr *stored_temporary(Frame *f, Expr *value) {
    if (f->in.is_conditional) {
        Expr *temporary = new_temporary(f, "temporary", value->type);
        store(f, temporary, value);
        return temporary;
    }
    Var *var = new_var(&f->b, "temporary", value->type, STORAGE_LOCAL);
    var->is_temporary = true;
    declare_with(f, var, value);
    return var_expr(&f->b, var);
}

Expr *materialize(Frame *f, CXCursor cursor) {
    CXType type = type_of(cursor);
    Expr *value = initial_value(f, type, cursor);
    if (value)
        return stored_temporary(f, value);
    Expr *temporary = new_temporary(f, "temporary", type_for(f, cursor));
    initialize(f, temporary, type, cursor);
    destroy_later(f, temporary, type);
    note_temporary(f, cursor, temporary);
    return temporary;
}

/* A trivial copy is lowered to the object that it copies. */
Expr *own_object(Frame *f, CXCursor cursor, Expr *object) {
    const Var *owner = expr_is_lvalue(object) ? lvalue_owner(object) : NULL;
    bool has_place =
        is_glvalue(cursor) || stays_in_place(f, type_of(cursor)) || (owner && owner->is_temporary);
    return has_place ? object : stored_temporary(f, object);
}

Expr *address_of(Frame *f, Expr *place) {
    if (!expr_is_lvalue(place) ||
        (place->kind == EXPR_VAR && place->var->storage == STORAGE_BUILTIN))
        place = stored_temporary(f, place);
    if (lvalue_owner(place))
        set_add(&f->escaped, lvalue_owner(place));
    return address_expr(&f->b, place);
}

Expr *bind_reference(Frame *f, CXCursor cursor) {
    CXCursor core = initializer_core(cursor);
    if (core.kind == CXCursor_InitListExpr && operands_of(f->arena, core).count == 1 &&
        is_glvalue(last_operand(core)) && !is_array(type_of(core)) &&
        (type_of(core).kind != CXType_Record ||
         same_class(type_of(core), type_of(last_operand(core)))))
        return bind_reference(f, last_operand(core));
    if (is_glvalue(cursor))
        return address_of(f, lower(f, cursor, USE_PLACE));
    /* A base of a temporary lives in the whole of it. */
    bool is_base = type_of(cursor).kind == CXType_Record && is_present(implicit_operand(core));
    return address_of(f, is_base ? lower(f, core, USE_PLACE) : materialize(f, cursor));
}

/* Makes each field of a local record a variable, so that later passes follow each on its own.
 *
 *   Matrix m = {a, n}; m.data[i]    =>    float *m_data = a; int m_width = n; m_data[i]
 *
 * It does so for a record that holds a pointer or a dim3, or that is a few integers as an iterator
 * is, if no address reaches a second field. */
#include "ir/query.h"
#include "passes/analysis/uses.h"
#include "passes/transform/inline/tidy.h"

static bool holds_extent(const Type *type) {
    if (type->is_cuda_vector)
        return type->fields.count == AXES && type->fields.at[0]->type->scalar == SCALAR_U32;
    FOR_EACH(Field, field, type->fields)
        if (holds_extent(field->type))
            return true;
    return false;
}

bool is_few_integers(const Type *type) {
    enum { MAX_FIELDS = 4 };
    FOR_EACH(Field, field, type->fields)
        if (!(field->type->kind == TYPE_INT && field->type->size >= sizeof(int32_t)) &&
            !is_few_integers(field->type))
            return false;
    return type->kind == TYPE_RECORD && type->fields.count && type->fields.count <= MAX_FIELDS;
}

/* A few integers that move as a whole are better left so. */
static bool is_worth_splitting(const Type *type, bool is_transferred) {
    if (type->kind != TYPE_RECORD || type->is_union)
        return false;
    FOR_EACH(Field, field, type->fields)
        if (field->bit_width)
            return false;
    return type_holds_pointer(type) || holds_extent(type) ||
           (is_few_integers(type) && !is_transferred);
}

/* Whether taking each field of `value` in turn repeats no call. */
static bool is_divisible(const Expr *value) {
    if (value->kind == EXPR_SELECT)
        return is_divisible(value->select.then) && is_divisible(value->select.otherwise);
    return value->kind == EXPR_AGGREGATE || expr_is_lvalue(value);
}

static Expr *make_parts(const Builder *b, const Var *var) {
    Arena *arena = b->module->arena;
    Expr *parts = new_expr(b, EXPR_AGGREGATE, var->type);
    FOR_EACH(Field, field, var->type->fields) {
        const char *name = arena_printf(arena, "%s_%s", var->name, field->name);
        Var *part = new_var(b, name, field->type, STORAGE_LOCAL);
        part->is_temporary = true;
        PUSH(arena, parts->items, var_expr(b, part));
    }
    return parts;
}

static bool holds_array(const Type *type) {
    FOR_EACH(Field, field, type->fields)
        if (holds_array(field->type))
            return true;
    return type->kind == TYPE_ARRAY;
}

/* The value may read the target, by name or through a pointer into an array of it. Then each field
 * is saved first. Needless copies are propagated. */
static void assign_parts(const Builder *b, const Expr *parts, Expr *value, bool is_declaration) {
    ExprVector fields = {0};
    for (size_t i = 0; i < parts->items.count; i++)
        PUSH(b->module->arena, fields, part_expr(b, value, i));
    bool reads_target =
        !is_declaration && holds_array(parts->type) && expr_effects(value) & EFFECT_READ;
    FOR_EACH(Expr, item, parts->items)
        reads_target |= expr_mentions(value, item->var);
    for (size_t i = 0; reads_target && i < fields.count; i++)
        fields.at[i] = add_temporary(b, parts->items.at[i]->var->name, fields.at[i]);
    for (size_t i = 0; i < fields.count; i++) {
        if (is_declaration)
            add_declare(b, parts->items.at[i]->var, fields.at[i]);
        else
            add_assign(b, parts->items.at[i], fields.at[i]);
    }
}

static bool split_stmt(const Builder *b, Stmt *stmt, void *parts_of) {
    if (stmt->kind == STMT_ASSIGN && stmt->assign.target->kind == EXPR_AGGREGATE) {
        assign_parts(b, stmt->assign.target, stmt->assign.value, false);
        return true;
    }
    Expr *parts = stmt->kind == STMT_DECLARE ? map_get(parts_of, stmt->declare.var) : NULL;
    if (parts && stmt->declare.value)
        assign_parts(b, parts, stmt->declare.value, true);
    else
        for (size_t i = 0; parts && i < parts->items.count; i++)
            add_declare(b, parts->items.at[i]->var, NULL);
    return parts != NULL;
}

Expr *listed_elements(const Builder *b, Expr *value) {
    if (value->type->kind != TYPE_ARRAY || value->kind == EXPR_AGGREGATE)
        return value;
    Expr *list = new_expr(b, EXPR_AGGREGATE, value->type);
    for (uint64_t i = 0; i < value->type->length; i++)
        PUSH(b->module->arena, list->items, listed_elements(b, element_expr(b, value, i)));
    return list;
}

static Expr *list_item(const Builder *b, Expr *item, void *context) {
    (void)context;
    return listed_elements(b, item);
}

static Expr *list_operands(const Builder *b, Expr *expr, void *context) {
    (void)context;
    if (expr->kind == EXPR_SELECT)
        return listed_elements(b, expr);
    return expr->kind == EXPR_AGGREGATE ? rewrite_operands(b, expr, list_item, NULL) : expr;
}

void list_array_values(Module *module, StmtList body) {
    rewrite_exprs(&(Builder){module}, body, list_operands, NULL);
}

/* The variables of each record that is loaded, stored, passed or returned whole. */
static Map find_transferred(Arena *arena, StmtList body) {
    Usages usages = no_usages(arena);
    FOR_ALL_STMTS(stmt, body)
        if (stmt_input(stmt) && stmt_input(stmt)->type->kind == TYPE_RECORD &&
            (stmt->kind == STMT_RETURN || stmt_effects(stmt) & (EFFECT_READ | EFFECT_WRITE)))
            add_stmt_usages(&usages, stmt);
    FOR_ALL_EXPRS(expr, body)
        if (callee_of(expr))
            FOR_EACH(Expr, argument, expr->call.arguments)
                if (argument->type->kind == TYPE_RECORD)
                    add_expr_usages(&usages, argument);
    return usages.by_var;
}

/* The variable that an lvalue is, or is a field of; NULL if it is inside an array. */
static Var *record_of(const Expr *lvalue) {
    return lvalue->kind == EXPR_MEMBER ? record_of(lvalue->member.base)
           : lvalue->kind == EXPR_VAR  ? lvalue->var
                                       : NULL;
}

bool split_records(Module *module, Function *function) {
    Map whole = {module->arena}; /* variables that must stay in one piece */
    Map parts = {module->arena}; /* Var to an AGGREGATE of its fields' variables */
    FOR_ALL_STMTS(stmt, function->body)
        if (defined_var(stmt) && stmt_input(stmt) && !is_divisible(stmt_input(stmt)))
            set_add(&whole, defined_var(stmt));
    FOR_ALL_EXPRS(expr, function->body)
        if (expr->kind == EXPR_ADDRESS && record_of(expr->unary.operand))
            set_add(&whole, record_of(expr->unary.operand));
    Map transferred = find_transferred(module->arena, function->body);
    FOR_EACH(Usage, usage, list_usages(module->arena, function->body).all) {
        Var *var = usage->var;
        if (var->storage == STORAGE_LOCAL && !set_has(&whole, var) &&
            is_worth_splitting(var->type, set_has(&transferred, var)))
            map_put(&parts, var, make_parts(&(Builder){module, NULL, var->at}, var));
    }
    if (parts.count == 0)
        return false;
    substitute_stmts(&(Builder){module, NULL, function->at}, function->body, &parts);
    expand_stmts(module, &function->body, split_stmt, &parts);
    list_array_values(module, function->body);
    return true;
}

/* Removes what has no effect, and the detours in addresses. */
#include "passes/transform/inline/tidy.h"

#include "ir/query.h"
#include "passes/analysis/uses.h"

bool stmts_have_entry(StmtList list) {
    return has_loose(list, STMT_CASE) || list_contains_kind(list, STMT_LABEL);
}

/* (Derived *)&d.base is &d. */
static Expr *simplify_cast(const Builder *b, Expr *cast) {
    if (cast->unary.operand->kind != EXPR_ADDRESS)
        return cast;
    Expr *part = cast->unary.operand->unary.operand;
    while (part->kind == EXPR_MEMBER && part->member.field->offset == 0) {
        part = part->member.base;
        if (part->type == cast->type->element)
            return address_expr(b, part);
    }
    return cast;
}

/* *(float *)&a is a[0]. */
static Expr *simplify_first_element(const Builder *b, Expr *access) {
    Expr *pointer = access->index.base;
    if (pointer->kind != EXPR_CAST || pointer->unary.operand->type->kind != TYPE_POINTER ||
        !expr_is_int(access->index.index, 0) ||
        type_innermost(pointer->unary.operand->type->element) != access->type)
        return access;
    Expr *part = deref_expr(b, pointer->unary.operand);
    while (part->type != access->type)
        part = index_expr(b, part, i32_expr(b, 0));
    return access->is_volatile ? volatile_expr(b, part) : part;
}

/* &s.a[i] + k is &s.a[i + k]. Not so for a row, from which a pointer may go on to the next. */
static Expr *move_within_field(const Builder *b, Expr *pointer, BinaryOp op, Expr *distance) {
    Expr *element = pointer->kind == EXPR_ADDRESS ? pointer->unary.operand : NULL;
    if (!element || element->kind != EXPR_INDEX || element->index.base->kind != EXPR_MEMBER ||
        element->index.base->type->kind != TYPE_ARRAY)
        return NULL;
    Type *i32 = scalar_type(b, SCALAR_I32);
    Expr *index =
        binary_expr(b, op, cast_expr(b, i32, element->index.index), cast_expr(b, i32, distance));
    return address_expr(b, index_expr(b, element->index.base, index));
}

static Expr *simplify_access(const Builder *b, Expr *access) {
    Expr *moved = move_within_field(b, access->index.base, OP_ADD, access->index.index);
    if (!moved)
        return simplify_first_element(b, access);
    return access->is_volatile ? volatile_expr(b, deref_expr(b, moved)) : deref_expr(b, moved);
}

static bool is_choice_of_constants(const Expr *expr) {
    return expr->kind == EXPR_INT ||
           (expr->kind == EXPR_SELECT && expr->select.then->kind == EXPR_INT &&
            is_choice_of_constants(expr->select.otherwise));
}

/* (c ? 1 : 2) == 1 is c. */
static Expr *is_chosen(const Builder *b, Expr *choice, int64_t value) {
    if (choice->kind == EXPR_INT)
        return bool_expr(b, choice->integer.value == value);
    Expr *condition = choice->select.condition,
         *later = is_chosen(b, choice->select.otherwise, value);
    if (expr_is_int(choice->select.then, value))
        return binary_expr(b, OP_LOGICAL_OR, condition, later);
    return binary_expr(b, OP_LOGICAL_AND, unary_expr(b, UNARY_NOT, condition), later);
}

static Expr *simplify_expr(const Builder *b, Expr *expr, void *changed) {
    Expr *simpler = expr;
    if (expr->kind == EXPR_CAST && expr->type->kind == TYPE_POINTER)
        simpler = simplify_cast(b, expr);
    else if (expr->kind == EXPR_INDEX)
        simpler = simplify_access(b, expr);
    else if (expr->kind == EXPR_BINARY && expr->type->kind == TYPE_POINTER)
        simpler = move_within_field(b, expr->binary.left, expr->binary.op, expr->binary.right);
    else if (expr->kind == EXPR_BINARY && expr->binary.op == OP_EQ &&
             expr->binary.right->kind == EXPR_INT && is_choice_of_constants(expr->binary.left))
        simpler = is_chosen(b, expr->binary.left, expr->binary.right->integer.value);
    *(bool *)changed |= simpler && simpler != expr;
    return simpler ? simpler : expr;
}

typedef struct {
    Usages usages;
    bool changed;
} Pruning;

/* The user's own variables stay, since pragmas may name them. */
static bool is_dead(const Pruning *pass, const Var *var) {
    return var && var->storage == STORAGE_LOCAL &&
           !(uses_of(&pass->usages, var) & (USE_READ | USE_LEND)) &&
           (var->is_temporary || type_is_empty(var->type) || type_holds_pointer(var->type));
}

static bool prune_branch(const Builder *b, Stmt *stmt) {
    Expr *condition = stmt->branch.condition;
    if (!stmt->body.first && !stmt->branch.otherwise.first)
        return !(expr_effects(condition) & EFFECT_ORDER);
    if (condition->kind != EXPR_INT)
        return false;
    bool holds = condition->integer.value;
    if (stmts_have_entry(holds ? stmt->branch.otherwise : stmt->body))
        return false;
    stmts_splice(b->list, holds ? stmt->body : stmt->branch.otherwise);
    return true;
}

static bool is_needless(const Pruning *pass, const Stmt *stmt) {
    if (stmt->kind == STMT_DECLARE)
        return is_dead(pass, stmt->declare.var);
    if (stmt->kind != STMT_ASSIGN)
        return stmt->kind == STMT_BLOCK && !stmt->body.first;
    return type_is_empty(stmt->assign.target->type) ||
           is_dead(pass, lvalue_owner(stmt->assign.target));
}

static bool prune_stmt(const Builder *b, Stmt *stmt, void *context) {
    Pruning *pass = context;
    Expr *result = stmt->kind == STMT_CALL ? stmt->call.target : NULL;
    if (result && is_dead(pass, lvalue_owner(result))) {
        stmt->call.target = NULL;
        pass->changed = true;
    }
    if (stmt->kind == STMT_DECLARE && stmt->declare.value &&
        type_is_empty(stmt->declare.var->type) && stmt->declare.value->kind != EXPR_AGGREGATE) {
        stmt->declare.value = zero_expr(b, stmt->declare.var->type);
        pass->changed = true;
    }
    bool is_gone = stmt->kind == STMT_IF ? prune_branch(b, stmt) : is_needless(pass, stmt);
    pass->changed |= is_gone;
    return is_gone;
}

static bool prune_dead_code(Module *module, Function *function) {
    Pruning pass = {0};
    rewrite_exprs(&(Builder){module}, function->body, simplify_expr, &pass.changed);
    pass.usages = list_usages(module->arena, function->body);
    expand_stmts(module, &function->body, prune_stmt, &pass);
    return pass.changed;
}

void simplify_function(Module *module, Function *function) {
    for (bool changed = true; changed;) {
        changed = prune_dead_code(module, function);
        changed |= propagate_definitions(module, function);
        changed |= split_records(module, function);
    }
}

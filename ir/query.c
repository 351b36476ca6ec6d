#include "ir/query.h"

#include "ir/walk.h"

#include <math.h>
#include <string.h>

bool expr_is_int(const Expr *expr, int64_t value) {
    return expr->kind == EXPR_INT && expr->integer.value == value;
}

bool expr_is_var(const Expr *expr, const Var *var) {
    return expr->kind == EXPR_VAR && expr->var == var;
}

bool expr_is_lvalue(const Expr *expr) {
    if (expr->kind == EXPR_MEMBER)
        return expr_is_lvalue(expr->member.base);
    if (expr->kind == EXPR_INDEX)
        return expr->index.base->type->kind == TYPE_POINTER || expr_is_lvalue(expr->index.base);
    return expr->kind == EXPR_VAR;
}

bool expr_is_operator(const Expr *expr, BinaryOp first, BinaryOp last) {
    return expr->kind == EXPR_BINARY && expr->binary.op >= first && expr->binary.op <= last;
}

bool expr_short_circuits(const Expr *expr) {
    return expr->kind == EXPR_SELECT || expr_is_operator(expr, OP_LOGICAL_AND, OP_LOGICAL_OR);
}

bool expr_calls(const Expr *expr, BuiltinOp op) {
    return expr->kind == EXPR_CALL && expr->call.builtin && expr->call.builtin->op == op;
}

Expr *without_casts(const Expr *expr) {
    return expr->kind == EXPR_CAST ? without_casts(expr->unary.operand) : (Expr *)expr;
}

Expr *without_pointer_casts(const Expr *pointer) {
    while (pointer->kind == EXPR_CAST && pointer->unary.operand->type->kind == TYPE_POINTER)
        pointer = pointer->unary.operand;
    return (Expr *)pointer;
}

/* Compares all but the operands. */
static bool same_node(const Expr *a, const Expr *b) {
    switch (a->kind) {
    case EXPR_INT:
        return a->integer.value == b->integer.value;
    case EXPR_FLOAT:
        return a->real == b->real && signbit(a->real) == signbit(b->real);
    case EXPR_STRING:
        return a->string.length == b->string.length &&
               memcmp(a->string.bytes, b->string.bytes, a->string.length) == 0;
    case EXPR_VAR:
        return a->var == b->var;
    case EXPR_MEMBER:
        return a->member.field == b->member.field;
    case EXPR_UNARY:
        return a->unary.op == b->unary.op;
    case EXPR_BINARY:
        return a->binary.op == b->binary.op;
    case EXPR_CALL:
        return a->call.function == b->call.function && a->call.builtin == b->call.builtin;
    case EXPR_INDEX:
    case EXPR_ADDRESS:
    case EXPR_SELECT:
    case EXPR_CAST:
    case EXPR_BITCAST:
    case EXPR_AGGREGATE:
        break;
    }
    return true;
}

bool expr_equal(const Expr *a, const Expr *b) {
    if (a == b)
        return true;
    size_t count = expr_operand_count(a);
    if (a->kind != b->kind || a->type != b->type || a->is_volatile != b->is_volatile ||
        count != expr_operand_count(b) || !same_node(a, b))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!expr_equal(expr_operand(a, i), expr_operand(b, i)))
            return false;
    return true;
}

typedef struct {
    const Var *var;
    bool found;
} Search;

static bool search_expr(Expr *expr, void *context) {
    Search *search = context;
    search->found |= expr_is_var(expr, search->var);
    return !search->found;
}

static bool search_stmt(Stmt *stmt, void *context) {
    Search *search = context;
    search->found |= stmt->kind == STMT_DECLARE && stmt->declare.var == search->var;
    return !search->found;
}

bool has_equal_expr(ExprVector exprs, const Expr *expr) {
    FOR_EACH(Expr, known, exprs)
        if (expr_equal(known, expr))
            return true;
    return false;
}

Function *callee_of(const Expr *expr) {
    return expr->kind == EXPR_CALL ? expr->call.function : NULL;
}

bool expr_mentions(Expr *expr, const Var *var) {
    Search search = {var};
    visit_expr(expr, (Visitor){NULL, search_expr, &search});
    return search.found;
}

bool stmt_mentions(Stmt *stmt, const Var *var) {
    Search search = {var};
    visit_stmt(stmt, (Visitor){search_stmt, search_expr, &search});
    return search.found;
}

Var *lvalue_owner(const Expr *lvalue) {
    if (lvalue->kind == EXPR_MEMBER)
        return lvalue_owner(lvalue->member.base);
    if (lvalue->kind == EXPR_INDEX && lvalue->index.base->type->kind == TYPE_ARRAY)
        return lvalue_owner(lvalue->index.base);
    return lvalue->kind == EXPR_VAR ? lvalue->var : NULL;
}

Var *bankable_array(const Expr *element, int *dimension) {
    const Expr *base = element->index.base;
    for (*dimension = 0; base->kind == EXPR_INDEX; base = base->index.base)
        ++*dimension;
    bool is_array = base->kind == EXPR_VAR && base->type->kind == TYPE_ARRAY;
    return is_array && *dimension < MAX_BANKED_DIMENSIONS ? base->var : NULL;
}

static Var *pointer_root(const Expr *pointer);

static Var *lvalue_root(const Expr *lvalue) {
    if (lvalue->kind == EXPR_MEMBER)
        return lvalue_root(lvalue->member.base);
    if (lvalue->kind != EXPR_INDEX)
        return lvalue->kind == EXPR_VAR ? lvalue->var : NULL;
    const Expr *base = lvalue->index.base;
    return base->type->kind == TYPE_ARRAY ? lvalue_root(base) : pointer_root(base);
}

/* A pointer that is loaded from memory has no root. */
static Var *pointer_root(const Expr *pointer) {
    if (pointer->type->kind != TYPE_POINTER)
        return NULL;
    if (pointer->kind == EXPR_ADDRESS)
        return lvalue_root(pointer->unary.operand);
    if (pointer->kind == EXPR_CAST || pointer->kind == EXPR_BINARY)
        return pointer_root(expr_operand(pointer, 0));
    return pointer->kind == EXPR_VAR ? pointer->var : NULL;
}

Var *access_root(const Expr *expr) {
    return expr_is_lvalue(expr) ? lvalue_root(expr) : pointer_root(expr);
}

Expr *stmt_target(const Stmt *stmt) {
    if (stmt->kind == STMT_ASSIGN)
        return stmt->assign.target;
    return stmt->kind == STMT_CALL ? stmt->call.target : NULL;
}

const Builtin *stmt_builtin(const Stmt *stmt) {
    return stmt->kind == STMT_CALL ? stmt->call.call->call.builtin : NULL;
}

bool stmt_is_builtin(const Stmt *stmt, BuiltinOp op) {
    return stmt_builtin(stmt) && stmt_builtin(stmt)->op == op;
}

bool stmt_is_jump(const Stmt *stmt) {
    return stmt->kind == STMT_BREAK || stmt->kind == STMT_CONTINUE || stmt->kind == STMT_RETURN ||
           stmt->kind == STMT_GOTO;
}

bool has_loose(StmtList list, StmtKind kind) {
    FOR_STMTS(stmt, list) {
        if (stmt->kind == kind)
            return true;
        bool owns_them =
            stmt->kind == STMT_SWITCH || (stmt->kind == STMT_LOOP && kind == STMT_BREAK);
        FOR_OWN_LISTS(inner, stmt)
            if (!owns_them && has_loose(*inner, kind))
                return true;
    }
    return false;
}

bool ends_in_return(StmtList list) {
    const Stmt *last = list.last;
    if (last && last->kind == STMT_IF)
        return ends_in_return(last->body) && ends_in_return(last->branch.otherwise);
    if (last && last->kind == STMT_BLOCK)
        return ends_in_return(last->body);
    return last && last->kind == STMT_RETURN;
}

BinaryOp mirrored_comparison(BinaryOp op) {
    static const BinaryOp MIRRORED[] = {[OP_EQ] = OP_EQ, [OP_NE] = OP_NE, [OP_LT] = OP_GT,
                                        [OP_LE] = OP_GE, [OP_GT] = OP_LT, [OP_GE] = OP_LE};
    return MIRRORED[op];
}

BinaryOp opposite_comparison(BinaryOp op) {
    static const BinaryOp OPPOSITE[] = {[OP_EQ] = OP_NE, [OP_NE] = OP_EQ, [OP_LT] = OP_GE,
                                        [OP_LE] = OP_GT, [OP_GT] = OP_LE, [OP_GE] = OP_LT};
    return OPPOSITE[op];
}

bool list_mentions(StmtList list, const Var *var) {
    FOR_STMTS(stmt, list)
        if (stmt_mentions(stmt, var))
            return true;
    return false;
}

Expr *returned_expr(const Function *function) {
    const Stmt *only = function ? function->body.first : NULL;
    return only && only->kind == STMT_RETURN && !only->next ? only->value : NULL;
}

bool stmt_needs_system(const Stmt *stmt) {
    return stmt_is_builtin(stmt, BUILTIN_PRINTF) || stmt_is_builtin(stmt, BUILTIN_TRAP) ||
           stmt_is_builtin(stmt, BUILTIN_ASSERT_FAIL);
}

/* Settles a guard on the thread index for a whole gang, from its first lane and its last.
 *
 *   i < n in every lane    <=    i + 31 < n, and i + 31 has not wrapped round */
#include "passes/cpu/guards.h"

#include "ir/query.h"
#include "passes/analysis/affine.h"
#include "passes/analysis/definitions.h"
#include "passes/analysis/guards.h"
#include "passes/analysis/loops.h"

static bool varies_in_gang(const GuardReader *reader, Expr *expr) {
    return !is_uniform(reader->context, expr);
}

static Expr *test_end_lanes(const GuardReader *reader, Expr *so_far, Expr *linear, BinaryOp op,
                            Expr *bound) {
    const Builder *b = reader->b;
    Shapes *s = reader->context;
    Type *compared = linear->type;
    if (is_widening(linear) && shape_of(s, linear).kind == SHAPE_ADDRESS)
        linear = linear->unary.operand;
    Shape shape = shape_of(s, linear);
    if (shape.kind != SHAPE_LINEAR || op == OP_EQ || shape.stride->kind != EXPR_INT ||
        shape.stride->integer.value > INT32_MAX / 64 ||
        shape.stride->integer.value < INT32_MIN / 64)
        return NULL;
    int64_t span = shape.stride->integer.value * (s->lanes - 1);
    Type *wraps = unsigned_like(b, linear->type);
    Expr *last =
        cast_expr(b, linear->type,
                  binary_expr(b, OP_ADD, cast_expr(b, wraps, linear), int_expr(b, wraps, span)));
    Expr *low = span > 0 ? linear : last, *high = span > 0 ? last : linear;
    bool may_wrap = !shape.limit || shape.assumes & ASSUMES_SMALL_GRID;
    Expr *in_order = may_wrap ? binary_expr(b, OP_LT, low, high) : bool_expr(b, true), *test;
    low = cast_expr(b, compared, low);
    high = cast_expr(b, compared, high);
    if (linear->type->is_signed && !compared->is_signed)
        in_order = binary_expr(b, OP_LOGICAL_AND, in_order, binary_expr(b, OP_LT, low, high));
    if (op == OP_NE)
        test = binary_expr(b, OP_LOGICAL_OR, binary_expr(b, OP_GT, low, bound),
                           binary_expr(b, OP_LT, high, bound));
    else
        test = binary_expr(b, op, op == OP_LT || op == OP_LE ? high : low, bound);
    return binary_expr(b, OP_LOGICAL_AND, so_far, binary_expr(b, OP_LOGICAL_AND, test, in_order));
}

Expr *surely(Shapes *s, Expr *condition, bool value) {
    GuardReader reader = {&s->b, varies_in_gang, test_end_lanes, .may_lose_threads = true, s};
    Expr *test = read_guard(&reader, bool_expr(&s->b, true), condition, value);
    return test ? test : bool_expr(&s->b, false);
}

static bool is_fixed_bound(const Shapes *s, Expr *bound, const Var *first) {
    FOR_ALL_EXPRS(expr, bound)
        if (expr->kind == EXPR_VAR && (expr->var == first || set_has(&s->privates, expr->var) ||
                                       uses_of(&s->flow->usages, expr->var) & USE_LEND))
            return false;
    return is_invariant(bound, &s->flow->usages) && !may_fault(bound);
}

/* The conjuncts of `guard` that put an upper bound on `first`. */
static Expr *upper_bounds(const Shapes *s, Expr *guard, const Var *first) {
    const Builder *b = &s->b;
    if (expr_is_operator(guard, OP_LOGICAL_AND, OP_LOGICAL_AND))
        return binary_expr(b, OP_LOGICAL_AND, upper_bounds(s, guard->binary.left, first),
                           upper_bounds(s, guard->binary.right, first));
    for (size_t side = 0; side < 2 && expr_is_operator(guard, OP_EQ, OP_GE); side++) {
        Expr *index = expr_operand(guard, side), *bound = expr_operand(guard, !side);
        BinaryOp op = side ? mirrored_comparison(guard->binary.op) : guard->binary.op;
        if ((op == OP_EQ || op == OP_LT || op == OP_LE) && index->type->kind == TYPE_INT &&
            expr_is_var(low_part(index, sizeof(int32_t)), first) && is_fixed_bound(s, bound, first))
            return binary_expr(b, op == OP_LT ? OP_LT : OP_LE, index, bound);
    }
    return bool_expr(b, true);
}

Expr *may_have_work(Shapes *s, StmtList body, Var *first) {
    FOR_STMTS(stmt, body) {
        if (stmt->kind == STMT_IF && !stmt->next && !stmt->branch.otherwise.first) {
            Definitions definitions = definitions_in(s->b.module, s->flow, NULL);
            return upper_bounds(s, forward_substituted(&definitions, stmt->branch.condition),
                                first);
        }
        if (stmt->kind == STMT_CALL || !set_has(&s->privates, defined_var(stmt)))
            break;
    }
    return bool_expr(&s->b, true);
}

#include "passes/analysis/conditions.h"

#include "ir/query.h"

enum { MAX_BOUND_DEPTH = 6 };

static Known knowing_invariant(Algebra *a, Known known, Expr *test, bool truth,
                               const Usages *code) {
    if (is_invariant(test, code))
        return knowing(a, known, test, truth);
    if (test->kind == EXPR_UNARY)
        return knowing_invariant(a, known, test->unary.operand, !truth, code);
    if (test->kind != EXPR_BINARY || test->binary.op != (truth ? OP_LOGICAL_AND : OP_LOGICAL_OR))
        return known;
    known = knowing_invariant(a, known, test->binary.left, truth, code);
    return knowing_invariant(a, known, test->binary.right, truth, code);
}

/* A counter that rises without wrapping round stays at or above its start. */
static Known knowing_start(Algebra *a, Known known, StmtList list, Stmt *loop) {
    Counting counting;
    if (!is_counting_loop(a->arena, list, loop, &counting) || !counting.start ||
        counting.counts_down || counting.test == OP_NE || counting.test > OP_LE ||
        !steps_var(loop, counting.counter))
        return known;
    const Expr *tested = counting.tested;
    const Type *type = counting.counter->type;
    Usages whole = stmt_usages(a->arena, loop);
    if (!expr_is_var(tested->kind == EXPR_CAST ? tested->unary.operand : tested,
                     counting.counter) ||
        !is_invariant(counting.start, &whole))
        return known;
    Polynomial start = exact_value_of(a, known, counting.start);
    Polynomial stride = exact_value_of(a, known, counting.stride);
    if (!is_at_most(a, known, (Polynomial){0}, stride) ||
        (tested->type != type && !is_in_range(a, known, start, type_range(tested->type))))
        return known;
    if (tested->type != type || counting.test != OP_LT || !expr_is_int(counting.stride, 1)) {
        Polynomial last =
            plus_constant(a, exact_value_of(a, known, counting.limit), -(counting.test == OP_LT));
        ExactInt most = type_range(type).high, tested_most = type_range(tested->type).high;
        if (!is_or_assume_within(a, known, plus_times(a, last, 1, stride),
                                 (Range){-INT64_MAX, most < tested_most ? most : tested_most}))
            return known;
    }
    return knowing_at_most(a, known, start, var_polynomial(a, counting.counter));
}

Known known_within(Algebra *a, Known known, StmtList list, Stmt *stmt, const StmtList *inner) {
    bool is_loop_body = stmt->kind == STMT_LOOP && inner == &stmt->body && stmt->loop.condition &&
                        !stmt->loop.test_last;
    if ((stmt->kind != STMT_IF && !is_loop_body) || !inner->first || contains_entry(stmt))
        return known;
    Usages code = list_usages(a->arena, *inner);
    if (stmt->kind == STMT_IF)
        return knowing_invariant(a, known, stmt->branch.condition, inner == &stmt->body, &code);
    return knowing_invariant(a, knowing_start(a, known, list, stmt), stmt->loop.condition, true,
                             &code);
}

void visit_knowing(Algebra *a, Known known, StmtList *list, KnownVisitor *visit, void *context) {
    FOR_STMTS(stmt, *list) {
        StmtList *lists[MAX_STMT_PARTS];
        size_t count = visit(stmt, list, known, context) ? stmt_lists(stmt, lists) : 0;
        for (size_t i = 0; i < count; i++)
            visit_knowing(a, known_within(a, known, *list, stmt, lists[i]), lists[i], visit,
                          context);
    }
}

static void add_conjuncts(Arena *arena, ExprVector *parts, Expr *condition) {
    if (condition->kind != EXPR_BINARY || condition->binary.op != OP_LOGICAL_AND) {
        PUSH(arena, *parts, condition);
        return;
    }
    add_conjuncts(arena, parts, condition->binary.left);
    add_conjuncts(arena, parts, condition->binary.right);
}

ExprVector conjunct_list(Arena *arena, Expr *condition) {
    ExprVector parts = {0};
    add_conjuncts(arena, &parts, condition);
    return parts;
}

static Polynomial bound_at(Algebra *a, Known known, Polynomial p, bool is_upper, int depth);

static Polynomial atom_bound(Algebra *a, Known known, unsigned number, bool is_upper, int depth) {
    Polynomial value = term_polynomial(a, (Summand){number, 1}), lost = {.is_lost = true};
    Atom atom = *atom_numbered(a, number);
    if ((atom.kind == ATOM_OPAQUE || atom.kind == ATOM_QUOTIENT) && is_fixed_by_launch(a, value))
        return value;
    if (atom.kind == ATOM_QUOTIENT || atom.kind == ATOM_REMAINDER)
        return is_upper ? bound_at(a, known, atom.kind == ATOM_QUOTIENT ? atom.left : atom.right,
                                   true, depth)
                        : (Polynomial){0};
    if (atom.kind != ATOM_OPAQUE) {
        bool is_clamped = is_upper == (atom.kind == ATOM_MINIMUM);
        Polynomial first = bound_at(a, known, is_clamped ? atom.right : atom.left, is_upper, depth);
        return first.is_lost && is_clamped ? bound_at(a, known, atom.left, is_upper, depth) : first;
    }
    for (; known; known = known->earlier) {
        if (coefficient_of(known->value, number) != (is_upper ? -1 : 1))
            continue;
        Polynomial bound =
            bound_at(a, known->earlier, plus_times(a, value, is_upper ? 1 : -1, known->value),
                     is_upper, depth + 1);
        if (!bound.is_lost)
            return bound;
    }
    return lost;
}

static Polynomial bound_at(Algebra *a, Known known, Polynomial p, bool is_upper, int depth) {
    Polynomial bound = {.is_lost = p.is_lost || depth > MAX_BOUND_DEPTH};
    for (size_t i = 0; i < p.count && !bound.is_lost; i++) {
        unsigned atoms[MAX_DEGREE];
        Polynomial product = constant_polynomial(a, p.terms[i].factor);
        for (size_t j = monomial_atoms(p.terms[i].monomial, atoms); j--;)
            product = multiplied(
                a, product,
                atom_bound(a, known, atoms[j], is_upper == (p.terms[i].factor > 0), depth));
        bound = plus_times(a, bound, 1, product);
    }
    return bound;
}

Polynomial likely_bound(Algebra *a, Known known, Polynomial p, bool is_upper) {
    return bound_at(a, known, p, is_upper, 0);
}

Polynomial own_bound(Algebra *a, Known known, Var *var, bool is_upper) {
    Polynomial value = var_polynomial(a, var), best = {.is_lost = true};
    for (Known fact = known; fact; fact = fact->earlier) {
        Polynomial bound = plus_times(a, value, is_upper ? 1 : -1, fact->value);
        if (is_fixed_by_launch(a, bound) &&
            (best.is_lost ||
             (is_upper ? is_at_most(a, known, bound, best) : is_at_most(a, known, best, bound))))
            best = bound;
    }
    return best;
}

/* Loop rotation. A loop's test goes to its head and its update to its step, wherever the source has
 * them, or the importer had to put them to keep a side effect in order.
 *
 *   for (;;) { if (k >= n) break; B }        =>    while (k < n) B
 *   if (k < n) do B while (k < n);           =>    while (k < n) B */
#include "ir/query.h"
#include "passes/analysis/loops.h"
#include "passes/analysis/values.h"
#include "passes/transform/canonical/canonical.h"
#include "passes/transform/finish/finish.h"

enum { MAX_ROTATED_STATEMENTS = 3 };

static bool is_exit_test(const Stmt *stmt) {
    return stmt->kind == STMT_IF && stmt->body.first && stmt->body.first->kind == STMT_BREAK &&
           !stmt->body.first->next && !stmt->branch.otherwise.first &&
           !expr_effects(stmt->branch.condition);
}

/* A value cannot stand for a variable there. */
static bool takes_address(const Expr *expr) {
    return expr->kind == EXPR_ADDRESS && expr->unary.operand->kind == EXPR_VAR;
}

/* P, which may be empty, is a few integer assignments.
 *
 *   loop { P; if (!c) break; B }    =>    while (c after P) { P; B }  P */
static bool rotate_loop(const Builder *b, Stmt *loop) {
    Map values = {b->module->arena};
    StmtList prelude = {0};
    Stmt *stmt = loop->body.first;
    for (int i = 0; stmt && !is_exit_test(stmt); stmt = stmt->next, i++) {
        if (i == MAX_ROTATED_STATEMENTS || stmt->kind != STMT_ASSIGN || !defined_var(stmt) ||
            stmt->assign.target->type->kind != TYPE_INT || stmt_effects(stmt) ||
            find_stmt_expr(stmt, takes_address))
            return false;
        map_put(&values, defined_var(stmt), substitute(b, stmt->assign.value, &values));
        stmts_append(&prelude, copy_stmt(b, stmt));
    }
    if (!stmt || find_stmt_expr(stmt, takes_address) ||
        (prelude.first && (loop->loop.step.first || has_loose((StmtList){stmt->next}, STMT_BREAK))))
        return false;
    loop->loop.condition = unary_expr(b, UNARY_NOT, substitute(b, stmt->branch.condition, &values));
    loop->loop.test_last = false;
    StmtList rest = stmt->next ? (StmtList){stmt->next, loop->body.last} : (StmtList){0};
    loop->body = copy_stmts(b, prelude);
    stmts_splice(&loop->body, rest);
    stmts_append(b->list, loop);
    stmts_splice(b->list, prelude);
    return true;
}

/* The new test comes after the step, so it takes the step back, and so does the loop's end.
 *
 *   for (;; k++) { B; if (c(k)) break; }    =>    do { B; k++; } while (!c(k - 1));  k-- */
static bool test_after_body(const Builder *b, Stmt *loop) {
    Stmt *last = loop->body.last, *step = loop->loop.step.first;
    Counting counting;
    if (!last || !is_exit_test(last) || find_stmt_expr(last, takes_address) ||
        contains_kind(loop, STMT_CONTINUE) ||
        (step &&
         (step->next || !is_increment(step, &counting) || counting.stride->kind != EXPR_INT)))
        return false;
    Usages usages = list_usages(b->module->arena, loop->body);
    if (uses_of_any(&usages, own_usages(b->module->arena, last)) & USE_DECLARE)
        return false;
    stmts_remove(&loop->body, last);
    if (step && has_loose(loop->body, STMT_BREAK)) {
        stmts_append(&loop->body, last);
        return false;
    }
    loop->loop.condition = unary_expr(b, UNARY_NOT, last->branch.condition);
    loop->loop.test_last = true;
    stmts_append(b->list, loop);
    if (step) {
        Expr *counter = var_expr(b, counting.counter);
        Expr *before =
            add_update(b, counter, counting.counts_down ? OP_ADD : OP_SUB, counting.stride)
                ->assign.value;
        loop->loop.condition = with_value(b, loop->loop.condition, counting.counter, before);
    }
    return true;
}

/* do ... while (++k < n) ends its step with `again = k < n`. */
static void inline_last_test(Stmt *loop) {
    const Stmt *last = loop->loop.step.last;
    if (last && last->kind == STMT_ASSIGN && defined_var(last) &&
        expr_is_var(loop->loop.condition, defined_var(last)) &&
        !expr_mentions(last->assign.value, defined_var(last)) && !expr_effects(last->assign.value))
        loop->loop.condition = last->assign.value;
}

static bool add_test(const Builder *b, Stmt *loop, void *context) {
    (void)context;
    if (loop->kind != STMT_LOOP || contains_entry(loop))
        return false;
    bool is_replaced = !loop->loop.condition && (rotate_loop(b, loop) || test_after_body(b, loop));
    if (loop->loop.condition && loop->loop.test_last)
        inline_last_test(loop);
    Expr *test = loop->loop.condition;
    if (test && test->kind == EXPR_CAST && test->unary.operand->type->kind == TYPE_INT)
        loop->loop.condition = binary_expr(b, OP_NE, test->unary.operand, i32_expr(b, 0));
    return is_replaced;
}

typedef struct {
    const Flow *flow;
    const ValueAnalysis *values; /* NULL if no loop tests last */
} Rotator;

/* The statement, if it sets a register to a constant; else NULL. */
static Stmt *as_start(const Rotator *r, Stmt *stmt) {
    return stmt && stmt->kind == STMT_ASSIGN && register_of(r->flow, defined_var(stmt)) &&
                   stmt->assign.value->kind == EXPR_INT
               ? stmt
               : NULL;
}

static Expr *after_start(const Builder *b, const Stmt *start, Expr *test) {
    return start ? with_value(b, test, defined_var(start), start->assign.value) : test;
}

/* Another variable that the loop sets may have no value yet, whatever its range is. */
static bool passes_first_test(const Rotator *r, const Builder *b, Stmt *loop) {
    const Stmt *start = as_start(r, b->list->last);
    if (!start || find_expr(loop->loop.condition, takes_address))
        return false;
    Expr *test = after_start(b, start, loop->loop.condition);
    Usages usages = stmt_usages(r->flow->arena, loop);
    if (!expr_is_operator(test, OP_EQ, OP_GE) || test->binary.left->type->kind != TYPE_INT ||
        expr_effects(test) || !is_invariant(test, &usages))
        return expr_is_int(test, 1);
    const Place *place = place_of(r->flow, start);
    return !has_values(integer_given(facts_at(r->values, place, test->binary.left),
                                     opposite_comparison(test->binary.op),
                                     facts_at(r->values, place, test->binary.right)));
}

/* The integer that the statement halves or doubles, say, if the loop tests it; else NULL. */
static Var *scaled_counter(const Rotator *r, const Stmt *loop, Stmt *stmt) {
    Var *var = stmt && stmt->kind == STMT_ASSIGN ? defined_var(stmt) : NULL;
    bool is_scaled = var && var->type->kind == TYPE_INT && register_of(r->flow, var) &&
                     !is_increment(stmt, &(Counting){0}) && !stmt_effects(stmt) &&
                     own_usages(r->flow->arena, stmt).all.count == 1;
    return is_scaled && expr_mentions(loop->loop.condition, var) ? var : NULL;
}

/* An induction variable's update moves later, when its loop is respelled.
 *
 *   while (h) { B; h /= 2; }        =>    for (; h; h /= 2) B
 *   while (h > 1) { h /= 2; B }     =>    for (old = h; old > 1; old /= 2) { h = old / 2; B } */
static void scale_in_step(const Rotator *r, const Builder *b, Stmt *loop) {
    Stmt *first = loop->body.first, *last = loop->body.last;
    if (scaled_counter(r, loop, last) && !contains_kind(loop, STMT_CONTINUE)) {
        stmts_remove(&loop->body, last);
        stmts_append(&loop->loop.step, last);
        return;
    }
    const Stmt *start = as_start(r, b->list->last);
    Var *var = scaled_counter(r, loop, first);
    if (!var || !start || defined_var(start) != var || !first->next)
        return;
    Usages rest = list_usages(r->flow->arena, (StmtList){first->next, last});
    if (uses_of(&rest, var) & (USE_WRITE | USE_DECLARE))
        return;
    Expr *old =
        add_local(b, arena_printf(b->module->arena, "%s_before", var->name), start->assign.value);
    loop->loop.condition = with_value(b, loop->loop.condition, var, old);
    first->assign.value = with_value(b, first->assign.value, var, old);
    add_assign(&(Builder){b->module, &loop->loop.step, b->at}, old, first->assign.value);
}

static bool is_same_test(const Builder *b, const Expr *one, const Expr *other) {
    return expr_equal(one, other) || (expr_is_operator(one, OP_EQ, OP_GE) &&
                                      expr_equal(binary_expr(b, mirrored_comparison(one->binary.op),
                                                             one->binary.right, one->binary.left),
                                                 other));
}

/* An `if` that is only the first test of the loop in it. The counter may start inside it or just
 * before it. */
static bool drop_guard(const Rotator *r, const Builder *b, Stmt *guard) {
    Stmt *loop = guard->body.last, *inner = as_start(r, guard->body.first);
    if (!loop || loop->kind != STMT_LOOP || !loop->loop.condition ||
        guard->branch.otherwise.first || (inner ? inner->next : guard->body.first) != loop ||
        contains_entry(loop) || expr_effects(loop->loop.condition) & ~EFFECT_PER_THREAD ||
        find_expr(loop->loop.condition, takes_address) ||
        find_expr(guard->branch.condition, takes_address) ||
        (inner && is_live_at(place_of(r->flow, guard)->after, defined_var(inner))))
        return false;
    const Stmt *outer = as_start(r, b->list->last);
    if (!is_same_test(b, after_start(b, outer, guard->branch.condition),
                      after_start(b, outer, after_start(b, inner, loop->loop.condition))))
        return false;
    loop->loop.test_last = false;
    stmts_splice(b->list, guard->body);
    return true;
}

static bool move_to_header(const Builder *b, Stmt *stmt, void *rotator) {
    if (stmt->kind == STMT_IF)
        return drop_guard(rotator, b, stmt);
    if (stmt->kind != STMT_LOOP || !stmt->loop.condition || contains_entry(stmt))
        return false;
    if (stmt->loop.test_last)
        stmt->loop.test_last = !passes_first_test(rotator, b, stmt);
    if (!stmt->loop.step.first)
        scale_in_step(rotator, b, stmt);
    return false;
}

static bool tests_last(const Stmt *stmt) {
    return stmt->kind == STMT_LOOP && stmt->loop.test_last;
}

void rotate_loops(Module *module, Kernel *kernel) {
    StmtList *body = &kernel->function->body;
    expand_stmts(module, body, add_test, NULL);
    Flow *flow = flow_analyze(body);
    Rotator r = {flow,
                 find_list_stmt(*body, tests_last) ? analyze_values(module, kernel, flow) : NULL};
    expand_stmts(module, body, move_to_header, &r);
    flow_destroy(flow);
    remove_dead_code(module, body);
}

/* Loop interchange for grid-stride and block-stride loops.
 *
 *   for (i = start + t; i < n; i += s) body
 *   =>  for (base = start; base + blockDim.x - 1 < n; base += s) { i = base + t; body; barrier }
 *       for (i = base + t; i < n; i += s) body
 *
 * A gang that made all of its trips before the next began would visit a cache line or two of each
 * of many pages. The barrier has the whole block make each trip, so memory is read in long runs. */
#include "ir/query.h"
#include "passes/analysis/affine.h"
#include "passes/analysis/dependences.h"
#include "passes/analysis/loops.h"
#include "passes/analysis/variance.h"
#include "passes/cpu/cpu.h"
#include "passes/transform/finish/finish.h"

enum { MAX_BODY_NODES = 300, LEAST_CONSTANT_LIMIT = 2 * CUDA_MAX_THREADS };

typedef struct {
    Builder b;
    const Flow *flow;
    const Variance *variance;
    Definitions definitions;
    Map replacements;
} Interchanger;

static bool is_reached_by_all(const Interchanger *x, const Place *loop) {
    FOR_EACH(const Divergence, divergence, x->variance->divergences)
        if (!place_covers(loop, divergence->cause->before) &&
            divergence->first <= loop->work->index && loop->work->index <= divergence->last)
            return false;
    return !enclosing(loop, STMT_TASK) && !enclosing(loop, STMT_BURST);
}

static bool is_light(Arena *arena, StmtList body) {
    return count_nodes(body) <= MAX_BODY_NODES && !list_contains_kind(body, STMT_LOOP) &&
           !find_list_stmt(body, is_sync_stmt) && are_self_contained(arena, body) &&
           !(list_effects(body) & EFFECT_EXTERNAL) && find_list_expr(body, is_off_chip_element);
}

static bool strides_upwards(const Interchanger *x, const Stmt *loop, const Counting *c) {
    const Stmt *step = loop->loop.step.first;
    return c->inductions.count == 1 && step && !step->next && defined_var(step) == c->counter &&
           !c->counts_down && c->test == OP_LT && c->counter->type->size >= 4 &&
           c->tested->type->size >= c->counter->type->size &&
           expr_is_var(c->tested->kind == EXPR_CAST ? c->tested->unary.operand : c->tested,
                       c->counter) &&
           !expr_variance(x->variance, c->stride) && !expr_variance(x->variance, c->limit) &&
           (c->limit->kind != EXPR_INT || c->limit->integer.value >= LEAST_CONSTANT_LIMIT);
}

/* The assignment that starts the counter, if its value rises by 1 with threadIdx.x alone. */
static Stmt *find_start(Interchanger *x, const Place *loop, const Var *counter, Expr **value) {
    const Register *reg = register_of(x->flow, counter);
    const Place *start = reg && reg->definitions.count == 2 ? reg->definitions.at[0] : NULL;
    if (!start || start->list != loop->list || start->stmt->kind != STMT_ASSIGN ||
        start->work->index > loop->work->index || !is_reached_by_all(x, start) ||
        map_get(&x->replacements, start->stmt))
        return NULL;
    Var *thread = x->b.module->thread_index[0];
    *value = forward_substituted(&x->definitions, start->stmt->assign.value);
    size_t mentions = 0;
    FOR_ALL_EXPRS(expr, *value)
        mentions += expr_is_var(expr, thread);
    return mentions == 1 && affine_steps_by_one(&x->b, *value, thread) &&
                   !expr_variance(x->variance,
                                  with_value(&x->b, *value, thread, u32_expr(&x->b, 0)))
               ? start->stmt
               : NULL;
}

static Builder replace(Interchanger *x, Stmt *stmt) {
    return (Builder){x->b.module, MAP_ENTRY(&x->replacements, stmt, StmtList), stmt->at};
}

/* No thread's counter wraps round, and the last thread's passes the test. */
static Expr *all_go_on(const Builder *b, const Stmt *loop, Var *counter, Expr *base, Expr *span) {
    Expr *last = binary_expr(b, OP_ADD, base, span);
    Expr *in_order = binary_expr(b, OP_GE, last, base);
    if (base->type->is_signed)
        in_order = binary_expr(b, OP_LOGICAL_AND,
                               binary_expr(b, OP_GE, base, zero_expr(b, base->type)), in_order);
    return binary_expr(b, OP_LOGICAL_AND, in_order,
                       with_value(b, loop->loop.condition, counter, last));
}

static void interchange(Interchanger *x, Stmt *loop, Var *counter, Stmt *start, Expr *value) {
    Builder b = replace(x, start);
    Var *thread = b.module->thread_index[0];
    Expr *index = var_expr(&b, counter);
    Expr *last_thread =
        binary_expr(&b, OP_SUB, block_extent(&b, x->variance->kernel, 0), u32_expr(&b, 1));
    Expr *span = cast_expr(&b, counter->type, last_thread);
    Expr *first = add_local(&b, "first", with_value(&b, value, thread, u32_expr(&b, 0)));
    Expr *is_run = add_local(&b, "is_run",
                             binary_expr(&b, OP_EQ, with_value(&b, value, thread, last_thread),
                                         binary_expr(&b, OP_ADD, first, span)));
    stmts_append(b.list, copy_stmt(&b, start));

    b = replace(x, loop);
    Expr *base = add_local(&b, "base", first);
    Stmt *together = add_loop(
        &b, binary_expr(&b, OP_LOGICAL_AND, is_run, all_go_on(&b, loop, counter, base, span)));
    together->loop.name = "strides";
    add_assign(&(Builder){b.module, &together->loop.step, b.at}, base,
               with_value(&b, loop->loop.step.first->assign.value, counter, base));
    Builder trip = builder_into(&b, &together->body);
    Expr *own = add_local(
        &trip, counter->name,
        binary_expr(&b, OP_ADD, base, cast_expr(&b, counter->type, var_expr(&b, thread))));
    StmtList body = copy_stmts(&b, loop->body);
    substitute_var(&b, body, counter, own);
    stmts_splice(trip.list, body);
    add_barrier(&trip);
    add_update(&b, index, OP_ADD, binary_expr(&b, OP_SUB, base, first));
    stmts_append(b.list, copy_stmt(&b, loop));
}

void interchange_strided_loops(Module *module, Kernel *kernel, const PassOptions *options) {
    (void)options;
    StmtList *body = &kernel->function->body;
    if (!list_contains_kind(*body, STMT_LOOP))
        return;
    Flow *flow = flow_analyze(body);
    Interchanger x = {{module, NULL, kernel->function->at},
                      flow,
                      classify_variance(module, kernel, flow),
                      definitions_in(module, flow, NULL),
                      {flow->arena}};
    FOR_EACH(Place, place, flow->places) {
        Stmt *loop = place->stmt, *start;
        Counting counting;
        Expr *value;
        if (loop->kind == STMT_LOOP && is_light(flow->arena, loop->body) &&
            is_counting_loop(flow->arena, *place->list, loop, &counting) &&
            strides_upwards(&x, loop, &counting) && is_reached_by_all(&x, place) &&
            (start = find_start(&x, place, counting.counter, &value)))
            interchange(&x, loop, counting.counter, start, value);
    }
    if (x.replacements.count) {
        replace_stmts(module, body, &x.replacements);
        remove_dead_code(module, body);
        function_update_effects(kernel->function);
    }
    flow_destroy(flow);
}

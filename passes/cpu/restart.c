/* Rematerialization of an index, before the loop that steps it.
 *
 *   i = threadIdx.x; barrier; while (i < n) ...    =>    barrier; i = threadIdx.x; while (i < n)
 * ...
 *
 * A value that crosses a barrier in memory is no longer known to rise with threadIdx.x. The
 * serializer itself recomputes only the variables that are set once. */
#include "ir/query.h"
#include "passes/analysis/definitions.h"
#include "passes/cpu/cpu.h"
#include "passes/transform/finish/finish.h"

/* What the statement stores, if that depends only on the thread and the launch. */
static Expr *thread_constant(Definitions *definitions, const Stmt *stmt) {
    if (stmt->kind != STMT_ASSIGN || !type_is_integer(stmt->assign.target->type))
        return NULL;
    Expr *value = forward_substituted(definitions, stmt->assign.value);
    FOR_ALL_EXPRS(expr, value)
        if (expr->kind == EXPR_VAR && expr->var->storage != STORAGE_BUILTIN &&
            expr->var->storage != STORAGE_PARAMETER)
            return NULL;
    return expr_effects(value) == EFFECT_PER_THREAD && !may_fault(value) ? value : NULL;
}

/* The value that every definition of `var` which reaches `node` gives it; or NULL. */
static Expr *reaching_constant(Definitions *definitions, FlowNode *node, const Var *var) {
    Arena *arena = definitions->flow->arena;
    Map seen = {arena};
    FlowNodes pending = {0};
    Expr *common = NULL;
    PUSH(arena, pending, node);
    while (pending.count)
        for (size_t i = (node = pending.at[--pending.count])->previous.count; i--;) {
            FlowNode *previous = node->previous.at[i];
            if (!previous->place || defined_var(previous->place->stmt) != var) {
                if (set_add(&seen, previous))
                    PUSH(arena, pending, previous);
                continue;
            }
            Expr *value = thread_constant(definitions, previous->place->stmt);
            if (!value || (common && !expr_equal(common, value)))
                return NULL;
            common = value;
        }
    return common;
}

static bool is_set_just_before(const Place *loop, const Var *var) {
    FOR_STMTS(stmt, *loop->list)
        if (stmt->next == loop->stmt)
            return defined_var(stmt) == var;
    return false;
}

static bool add_restarts(const Builder *b, Stmt *loop, void *restarts) {
    const StmtList *list = map_get(restarts, loop);
    if (list)
        stmts_splice(b->list, *list);
    return false;
}

void restart_indices(Module *module, Kernel *kernel, const PassOptions *options) {
    (void)options;
    StmtList *body = &kernel->function->body;
    if (!(list_effects(*body) & EFFECT_SYNC) || !list_contains_kind(*body, STMT_LOOP))
        return;
    Flow *flow = flow_analyze(body);
    Definitions definitions = definitions_in(module, flow, NULL);
    Map restarts = {flow->arena};
    FOR_EACH(Place, place, flow->places) {
        if (place->stmt->kind != STMT_LOOP || stmt_effects(place->stmt) & EFFECT_SYNC)
            continue;
        Builder b = {module, NEW(flow->arena, StmtList), place->stmt->at};
        FOR_EACH(Usage, usage, stmt_usages(flow->arena, place->stmt).all) {
            Var *var = usage->var;
            Expr *value = usage->uses & USE_WRITE && is_live_at(place->before, var) &&
                                  !is_set_just_before(place, var)
                              ? reaching_constant(&definitions, place->before, var)
                              : NULL;
            if (value)
                add_assign(&b, var_expr(&b, var), value);
        }
        if (b.list->first)
            map_put(&restarts, place->stmt, b.list);
    }
    if (restarts.count) {
        expand_stmts(module, body, add_restarts, &restarts);
        remove_dead_code(module, body);
    }
    flow_destroy(flow);
}

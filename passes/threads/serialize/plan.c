/* Starts from the barriers, and closes under these rules:
 * - a statement that holds a block-level one is block-level;
 * - a uniform variable that crosses a barrier, or that block-level code reads, is the block's;
 * - setting such a variable is block-level;
 * - a uniform jump over or out of block-level code is block-level. */
#include "passes/threads/serialize/plan.h"

#include "ir/query.h"

/* In expression nodes, with those of the values that it needs. */
enum { MAX_RECIPE_COST = 96 };

typedef struct {
    Plan *plan;
    Map candidates; /* Var to Recipe; one with no definition cannot be recomputed */
    Places unexplored;
} Planner;

bool is_block_level(const Plan *plan, const Place *place) {
    return set_has(&plan->block_places, place);
}

bool is_parting_jump(const Plan *plan, const Place *place) {
    return place->destination && is_block_level(plan, place->target) &&
           divergence_of(plan->variance, place);
}

static const Recipe *candidate(Planner *p, Var *var, int depth);

/* Adds what `expr` needs to `recipe`. False if it cannot be evaluated again later. */
static bool add_ingredients(Planner *p, Recipe *recipe, Expr *expr, int depth) {
    const Flow *flow = p->plan->flow;
    FOR_ALL_EXPRS(part, expr)
        recipe->cost += part->kind == EXPR_CALL ? MAX_RECIPE_COST : 1;
    if (expr_effects(expr) & ~EFFECT_PER_THREAD || recipe->cost > MAX_RECIPE_COST)
        return false;
    FOR_EACH(Usage, usage, expr_usages(flow->arena, expr).all) {
        Var *var = usage->var;
        if (var->storage != STORAGE_LOCAL)
            continue;
        if (!var_variance(p->plan->variance, var)) {
            PUSH(flow->arena, recipe->inputs, var);
            continue;
        }
        const Recipe *part = depth < MAX_RECIPE_COST ? candidate(p, var, depth + 1) : NULL;
        if (!part)
            return false;
        recipe->cost += part->cost;
        PUSH_ALL(flow->arena, recipe->inputs, part->inputs);
    }
    return recipe->cost <= MAX_RECIPE_COST;
}

static bool changes_between(const Flow *flow, const Recipe *recipe, size_t first, size_t last) {
    FOR_EACH(Var, input, recipe->inputs)
        FOR_EACH(Place, definition, register_of(flow, input)->definitions)
            if (first <= definition->work->index && definition->work->index <= last)
                return true;
    return false;
}

/* No input may change while a thread holds the value, be it running or waiting. */
static bool inputs_hold_still(const Plan *plan, const Recipe *recipe, const Var *var) {
    FOR_EACH(Var, input, recipe->inputs)
        FOR_EACH(Place, definition, register_of(plan->flow, input)->definitions)
            if (is_live_at(definition->after, var))
                return false;
    if (recipe->inputs.count)
        FOR_EACH(Divergence, divergence, plan->variance->divergences)
            FOR_EACH(FlowNode, wait, divergence->waits)
                if (is_live_at(wait, var) &&
                    changes_between(plan->flow, recipe, divergence->first, divergence->last))
                    return false;
    return true;
}

static const Recipe *candidate(Planner *p, Var *var, int depth) {
    Recipe *recipe = map_get(&p->candidates, var);
    if (!recipe) {
        recipe = NEW(p->plan->flow->arena, Recipe);
        map_put(&p->candidates, var, recipe);
        Stmt *definition = only_assignment(p->plan->flow, var);
        if (definition && add_ingredients(p, recipe, definition->assign.value, depth) &&
            inputs_hold_still(p->plan, recipe, var))
            recipe->definition = definition;
    }
    return recipe->definition ? recipe : NULL;
}

static void raise_place(Planner *p, Place *place) {
    for (; place && set_add(&p->plan->block_places, place); place = place->parent)
        PUSH(p->plan->flow->arena, p->unexplored, place);
}

static void keep_inputs(Planner *p, Expr *expr);

/* Makes `var` available beyond its thread loop without a slot, if that can be done. */
static void keep(Planner *p, Var *var) {
    Plan *plan = p->plan;
    const Register *reg = register_of(plan->flow, var);
    if (!reg)
        return;
    if (!var_variance(plan->variance, var)) {
        if (set_add(&plan->block_vars, var))
            FOR_EACH(Place, definition, reg->definitions)
                raise_place(p, definition);
    } else if (!map_get(&plan->recipes, var) && candidate(p, var, 0)) {
        Recipe *recipe = map_get(&p->candidates, var);
        map_put(&plan->recipes, var, recipe);
        keep_inputs(p, recipe->definition->assign.value);
    }
}

static void keep_inputs(Planner *p, Expr *expr) {
    FOR_EACH(Usage, usage, expr_usages(p->plan->flow->arena, expr).all)
        keep(p, usage->var);
}

static void keep_live(Planner *p, const FlowNode *node) {
    FOR_EACH(Var, var, node->live)
        keep(p, var);
}

static bool is_guard(Planner *p, const Place *place) {
    Recipe recipe = {0};
    return place->stmt->kind == STMT_IF &&
           add_ingredients(p, &recipe, place->stmt->branch.condition, 0) &&
           !changes_between(p->plan->flow, &recipe, place->before->index, place->after->index) &&
           !enclosing(place, STMT_BURST);
}

static void explore(Planner *p, Place *place) {
    Stmt *stmt = place->stmt;
    Expr *condition = controlling_expr(stmt);
    if (is_sync_stmt(stmt)) {
        keep_live(p, place->before);
        keep_live(p, place->after);
    } else if (stmt->kind == STMT_ASSIGN) {
        keep_inputs(p, stmt->assign.value);
    } else if (condition && !divergence_of(p->plan->variance, place)) {
        keep_inputs(p, condition);
    } else if (condition && is_guard(p, place)) {
        set_add(&p->plan->guards, place);
        keep_inputs(p, condition);
    }
}

static size_t *count_block_nodes(const Plan *plan) {
    const Flow *flow = plan->flow;
    size_t *before = NEW_ARRAY(flow->arena, size_t, flow->nodes.count + 1);
    FOR_EACH(const Place, place, flow->places) {
        if (!is_block_level(plan, place))
            continue;
        before[place->before->index + 1] = before[place->after->index + 1] = 1;
        if (place->middle)
            before[place->middle->index + 1] = 1;
    }
    for (size_t i = 1; i <= flow->nodes.count; i++)
        before[i] += before[i - 1];
    return before;
}

static bool crosses_block_code(const size_t *block_nodes_before, const Place *jump) {
    size_t from = jump->work->index, to = jump->destination->index;
    return block_nodes_before[from] != block_nodes_before[to];
}

static void raise_jumps(Planner *p) {
    const Plan *plan = p->plan;
    const size_t *block_nodes_before = count_block_nodes(plan);
    FOR_EACH(Place, place, plan->flow->places) {
        if (place->stmt->kind == STMT_GOTO && crosses_block_code(block_nodes_before, place))
            raise_place(p, place->target);
        if (place->target && is_block_level(plan, place->target) &&
            !divergence_of(plan->variance, place))
            raise_place(p, place);
    }
}

static bool refuse(const Plan *plan, const Place *place, const char *cause, const char *remedy) {
    diag_error(plan->module->diag, place->stmt->at, "%s", cause);
    diag_note(plan->module->diag, "%s", remedy);
    return false;
}

static bool check_place(const Plan *plan, const Place *place) {
    const Stmt *stmt = place->stmt;
    if (stmt->kind == STMT_GOTO && is_block_level(plan, place->target)) {
        if (place->destination->index < place->work->index)
            return refuse(plan, place, "a backward 'goto' across a task cannot be serialized",
                          "write the repetition as a loop");
        if (!ancestor_in(place, place->target->list))
            return refuse(plan, place,
                          "a 'goto' into a statement that holds a task cannot be "
                          "serialized",
                          "move the label out of that statement, and test a flag inside it");
    }
    if (!is_block_level(plan, place))
        return true;
    if (stmt->kind == STMT_CASE && place->parent != place->target)
        return refuse(plan, place,
                      "a nested 'case' in a 'switch' that holds a task cannot be serialized",
                      "put each 'case' directly inside the switch's braces");
    if (place->parent && place->parent->stmt->kind == STMT_BURST)
        return refuse(plan, place, "a burst's statement cannot synchronize threads",
                      "move the barrier out of the statement, or use a COMPUTE task");
    if (stmt->kind == STMT_BURST && expr_variance(plan->variance, stmt->burst.size))
        return refuse(plan, place, "the size of this burst differs between threads",
                      "give 'size' a value that does not depend on threadIdx");
    return true;
}

static void find_waiters(Plan *plan) {
    const Flow *flow = plan->flow;
    plan->waiters = NEW_ARRAY(flow->arena, size_t, flow->nodes.count);
    FOR_EACH(const Divergence, divergence, plan->variance->divergences) {
        const Place *cause = divergence->cause;
        if (is_parting_jump(plan, cause))
            set_add(&plan->awaited, cause->destination);
        else if (!is_block_level(plan, cause) || set_has(&plan->guards, cause) ||
                 cause->stmt->kind == STMT_BURST)
            continue;
        plan->waiters[divergence->first + 1]++;
        plan->waiters[divergence->last]--;
    }
    for (size_t i = 1; i < flow->nodes.count; i++)
        plan->waiters[i] += plan->waiters[i - 1];
}

Plan *plan_serialization(Module *module, const Variance *variance) {
    const Flow *flow = variance->flow;
    Arena *arena = flow->arena;
    Plan *plan = NEW(arena, Plan);
    *plan = (Plan){module, flow, variance, {arena}, {arena}, {arena}, {arena}, {arena}};
    Planner p = {plan, {arena}};
    FOR_EACH(Place, place, flow->places)
        if (is_sync_stmt(place->stmt))
            raise_place(&p, place);
    while (p.unexplored.count) {
        while (p.unexplored.count)
            explore(&p, p.unexplored.at[--p.unexplored.count]);
        raise_jumps(&p);
    }
    bool is_possible = true;
    FOR_EACH(Place, other, flow->places)
        is_possible &= check_place(plan, other);
    if (!is_possible)
        return NULL;
    find_waiters(plan);
    return plan;
}

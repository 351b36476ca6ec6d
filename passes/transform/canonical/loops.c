/* Loop canonicalization. Once its test is at its head, each counted loop is respelled, or has its
 * induction variables substituted:
 *
 *   while (n > k) { ...; k++; }       =>    for (; k < n; k++) ...
 *   for (j = i; j != i + 9; j++) B    =>    for (trip = 0; trip < 9; trip++) { j = i + trip; B } */
#include "ir/query.h"
#include "passes/analysis/dependences.h"
#include "passes/transform/canonical/canonical.h"
#include "passes/transform/finish/finish.h"
#include "passes/transform/induction.h"

typedef struct {
    const Flow *flow;
    Definitions definitions;
    const ValueAnalysis *values;
    bool prepares_for_tiles;
    Map plans; /* a loop to its Plan */
} Canonicalizer;

typedef struct {
    Counting counting;
    Expr *trips; /* NULL if it is only respelled */
    Expr *guard; /* under which it makes that many; or NULL */
} Plan;

static bool is_out_of_reach_of_pointers(const Flow *flow, Stmt *loop, const Counting *counting) {
    Usages usages = own_usages(flow->arena, loop);
    FOR_ITEMS(Induction, induction, counting->inductions)
        add_stmt_usages(&usages, induction->update);
    return !(uses_of_any(&flow->usages, usages) & USE_LEND);
}

static bool is_entered_or_left_by_jump(const Flow *flow, const Place *loop) {
    if (!is_self_contained(flow->arena, loop->stmt) || has_loose(loop->stmt->body, STMT_BREAK))
        return true;
    if (!contains_entry(loop->stmt))
        return false;
    FOR_EACH(Place, place, flow->places)
        if (place->target &&
            place_covers(loop, place->work) != place_covers(loop, place->target->work))
            return true;
    return false;
}

static bool is_worth_tiling(Arena *arena, Stmt *loop, const Counting *counting, bool is_plain) {
    Usages usages = stmt_usages(arena, loop);
    /* Shared memory gets no tile, but its banks follow from its subscripts too. */
    bool reaches_memory = false;
    FOR_EACH(Usage, usage, usages.all)
        reaches_memory |= memory_uses(usage) ||
                          (usage->var->storage == STORAGE_SHARED && counting->inductions.count > 1);
    bool is_unit = expr_is_int(counting->stride, 1) || expr_is_int(counting->stride, -1);
    bool is_ready = is_plain && counting->inductions.count == 1 && counting->test <= OP_LE &&
                    !counting->counts_down;
    return reaches_memory && !is_ready && (is_unit || counting->test == OP_NE);
}

/* Makes `!=` an inequality where the counter is known to start on the right side of its limit. */
static void order_test(const Canonicalizer *c, Counting *counting) {
    if (counting->test != OP_NE || !expr_is_int(counting->stride, 1) || !counting->start ||
        counting->tested->kind != EXPR_VAR)
        return;
    Range start = range_of(c->values, counting->start),
          limit = range_of(c->values, counting->limit);
    if (counting->counts_down ? start.low >= limit.high : start.high <= limit.low)
        counting->test = counting->counts_down ? OP_GT : OP_LT;
}

/* The counter's update, if that can go from the end of the body to the step. */
static Stmt *movable_update(const Stmt *loop, const Counting *counting) {
    Stmt *last = loop->body.last;
    for (size_t i = 0; i < counting->inductions.count && !loop->loop.step.first; i++)
        if (counting->inductions.at[i].update == last && defined_var(last) == counting->counter)
            return last;
    return NULL;
}

static void plan_loop(Canonicalizer *c, const Place *place) {
    Arena *arena = c->flow->arena;
    Stmt *loop = place->stmt;
    Plan *plan = NEW(arena, Plan);
    Counting *counting = &plan->counting;
    if (!is_counting_loop(arena, *place->list, loop, counting) ||
        !is_out_of_reach_of_pointers(c->flow, loop, counting) || contains_kind(loop, STMT_PRAGMA))
        return;
    bool is_regular = !is_entered_or_left_by_jump(c->flow, place);
    if (is_regular)
        order_test(c, counting);
    map_put(&c->plans, loop, plan);
    TripCount trips;
    bool is_plain = counting->tested->kind == EXPR_VAR && counting->test != OP_NE &&
                    (steps_var(loop, counting->counter) || movable_update(loop, counting));
    if (!is_regular || !counting->steps_only_inductions || stmt_effects(loop) & EFFECT_SYNC ||
        !count_trips(counting, &c->definitions, c->values, &trips) || trips.may_resume)
        return;
    if (trips.is_relative && trips.count->kind == EXPR_INT && trips.runs->kind != EXPR_INT) {
        plan->trips = trips.count;
        plan->guard = trips.runs;
    } else if ((trips.is_relative && trips.runs->kind == EXPR_INT) ||
               (c->prepares_for_tiles && is_worth_tiling(arena, loop, counting, is_plain))) {
        plan->trips = all_trips(&(Builder){c->definitions.module, NULL, loop->at}, &trips);
    }
}

static void respell(const Builder *b, Stmt *loop, const Counting *counting) {
    loop->loop.condition = binary_expr(b, counting->test, counting->tested, counting->limit);
    Stmt *update = movable_update(loop, counting);
    if (update) {
        stmts_remove(&loop->body, update);
        stmts_append(&loop->loop.step, update);
    }
}

static bool rewrite_loop(const Builder *b, Stmt *loop, void *plans) {
    const Plan *plan = map_get(plans, loop);
    if (plan && !plan->trips)
        respell(b, loop, &plan->counting);
    if (!plan || !plan->trips)
        return false;
    const char *name = arena_printf(b->module->arena, "%s_trips", plan->counting.counter->name);
    Expr *trips = plan->trips->kind == EXPR_INT ? plan->trips : add_local(b, name, plan->trips);
    Builder guarded = plan->guard ? builder_under(b, plan->guard) : *b;
    add_trip_loop(&guarded, loop, &plan->counting, trips);
    return true;
}

static void canonicalize(Module *module, Kernel *kernel, bool prepares_for_tiles) {
    StmtList *body = &kernel->function->body;
    if (!list_contains_kind(*body, STMT_LOOP))
        return;
    rotate_loops(module, kernel);
    Flow *flow = flow_analyze(body);
    ValueAnalysis *values = analyze_values(module, kernel, flow);
    if (prepares_for_tiles)
        allow_small_grid(values, kernel);
    Canonicalizer c = {
        flow, definitions_in(module, flow, NULL), values, prepares_for_tiles, {flow->arena}};
    FOR_EACH(Place, place, flow->places)
        if (place->stmt->kind == STMT_LOOP)
            plan_loop(&c, place);
    expand_stmts(module, body, rewrite_loop, &c.plans);
    flow_destroy(flow);
    remove_dead_code(module, body);
}

void canonicalize_loops(Module *module, Kernel *kernel, const PassOptions *options) {
    (void)options;
    canonicalize(module, kernel, false);
}

/* The user's own tasks get no tiles. */
void canonicalize_memory_loops(Module *module, Kernel *kernel, const PassOptions *options) {
    (void)options;
    canonicalize(module, kernel, !list_contains_kind(kernel->function->body, STMT_TASK));
}

/* Strip-mining. A loop of run-time length can have no tile, but each strip of it can. A barrier
 * makes the block take the strips together, so that each gets a fetch of its own:
 *
 *   for (k = s; k < n; k++) body
 *   =>  for (strip...) { barrier; for (i = 0; i < 16; i++) if (i < left) { k = ...; body } }
 *
 * Sound because threads that have no race cannot tell that they have met. It is done only where
 * some access then gets a tile. */
#include "ir/query.h"
#include "passes/analysis/costs.h"
#include "passes/analysis/loops.h"
#include "passes/analysis/variance.h"
#include "passes/hls/hls.h"
#include "passes/hls/infer/infer.h"
#include "passes/hls/infer/tiling.h"
#include "passes/transform/finish/finish.h"
#include "passes/transform/induction.h"

/* A pipeline unrolls a strip, unless its copies would take most of a small device. */
enum { UNROLLED_STRIP = 16, ROLLED_STRIP = 32, MOST_DSPS = 160, MOST_LUTS = 24000 };
enum { SHORT_LOOP = 64 }; /* gets one tile, uncut */

typedef struct {
    Inference in;
    const Flow *flow;
    const Variance *variance;
    Definitions definitions;
    Map arms;   /* each `if` that has strips, to the arm that they are in */
    Map strips; /* loops to their replacements */
} Cutter;

static bool is_uniform(Cutter *c, Expr *expr) {
    return expr_variance(c->variance, forward_substituted(&c->definitions, expr)) == UNIFORM;
}

static bool is_long_loop(Cutter *c, const Place *place, Counting *counting) {
    Stmt *loop = place->stmt;
    uint64_t trips;
    if (loop->kind != STMT_LOOP || loop->loop.hints.unroll == UNROLL_FULLY || contains_jump(loop) ||
        contains_kind(loop, STMT_PRAGMA) || stmt_effects(loop) & (EFFECT_SYNC | EFFECT_ORDER) ||
        !is_counting_loop(c->flow->arena, *place->list, loop, counting))
        return false;
    Usages usages = stmt_usages(c->flow->arena, loop);
    return counting->start && is_invariant(counting->start, &usages) &&
           counts_up_by_one(counting) && !loop->loop.step.first->next &&
           !(constant_trips(counting, &trips) && trips <= SHORT_LOOP) &&
           is_uniform(c, counting->start) && is_uniform(c, counting->limit);
}

/* Threads should have only plain guards and common loops between them and the barrier. */
static bool can_meet_at(const Cutter *c, const Place *place) {
    for (const Place *parent; (parent = place->parent); place = parent) {
        Stmt *stmt = parent->stmt;
        const StmtList *taken = map_get(&c->arms, stmt);
        if (stmt->kind == STMT_IF
                ? (taken && taken != place->list) ||
                      list_effects(place->list == &stmt->body ? stmt->branch.otherwise
                                                              : stmt->body) &
                          EFFECT_SYNC
                : stmt->kind != STMT_LOOP || place->list != &stmt->body || contains_jump(stmt) ||
                      divergence_of(c->variance, parent) || map_get(&c->strips, stmt))
            return false;
    }
    return true;
}

/* Addresses are left out, since tiles replace them. A scalar that its value can stand for counts
 * where it is used, which may be in an address. */
static bool is_worth_unrolling(Module *module, Stmt *loop) {
    Flow *flow = flow_analyze(&loop->body);
    Definitions definitions = definitions_in(module, flow, NULL);
    Cost total = {0};
    FOR_ALL_STMTS(stmt, loop->body) {
        const Var *var = defined_var(stmt);
        if (!stmt_input(stmt) ||
            (var && var->type->kind == TYPE_INT && defining_value(&definitions, var)))
            continue;
        FOR_ALL_EXPRS(expr, forward_substituted(&definitions, stmt_input(stmt))) {
            total.luts += cost_of(expr, false).luts;
            total.dsps += cost_of(expr, false).dsps;
            if (expr->kind == EXPR_INDEX)
                SKIP_CHILDREN(expr);
        }
    }
    flow_destroy(flow);
    return !list_contains_kind(loop->body, STMT_LOOP) && loop->loop.hints.unroll != 1 &&
           total.dsps * UNROLLED_STRIP <= MOST_DSPS && total.luts * UNROLLED_STRIP <= MOST_LUTS;
}

static Expr *folded_local(const Builder *b, const char *name, Expr *value) {
    return value->kind == EXPR_INT ? value : add_local(b, name, value);
}

/* A copy of the loop's body, for one trip of the strip that has `done` trips before it. The counter
 * does not wrap round, so an unsigned one is widened in two parts, which shows that. */
static void add_trip(const Builder *b, const Stmt *loop, const Counting *counting, Expr *done,
                     Expr *within) {
    Var *counter = counting->counter;
    Expr *before = binary_expr(b, OP_ADD, done, within);
    Expr *index = cast_expr(b, counter->type, binary_expr(b, OP_ADD, counting->start, before));
    StmtList body = copy_stmts(b, loop->body);
    if (counter->type == scalar_type(b, SCALAR_U32)) {
        Expr *first = cast_expr(b, counter->type, binary_expr(b, OP_ADD, counting->start, done));
        Type *wide[] = {scalar_type(b, SCALAR_I64), scalar_type(b, SCALAR_U64)};
        for (size_t i = 0; i < COUNT_OF(wide); i++)
            replace_expr(b, body, cast_expr(b, wide[i], var_expr(b, counter)),
                         binary_expr(b, OP_ADD, cast_expr(b, wide[i], first),
                                     cast_expr(b, wide[i], within)));
    }
    substitute_var(b, body, counter, folded_local(b, counter->name, index));
    stmts_splice(b->list, body);
}

static bool stays_rolled(const Cutter *c, Stmt *loop) {
    return c->in.options->tool.lacks_pipelines ? loop->loop.hints.unroll == 1
                                               : !is_worth_unrolling(c->in.b.module, loop);
}

static int strip_length(const Cutter *c, Stmt *loop) {
    return stays_rolled(c, loop) ? ROLLED_STRIP : UNROLLED_STRIP;
}

/* A pipeline takes a guard on each trip for free. Without one that is a branch, so there the strips
 * are whole, and the old loop makes the trips that remain. */
static StmtList cut_loop(const Cutter *c, Stmt *loop, const Counting *counting, Expr *trips) {
    StmtList strips = {0};
    Builder b = {c->in.b.module, &strips, loop->at};
    bool is_guarded = !c->in.options->tool.lacks_pipelines;
    Expr *counter = var_expr(&b, counting->counter);
    trips = folded_local(&b, arena_printf(b.module->arena, "%s_trips", counter->var->name), trips);
    Expr *length = int_expr(&b, trips->type, strip_length(c, loop));
    Expr *count = binary_expr(&b, OP_DIV, trips, length),
         *rest = binary_expr(&b, OP_REM, trips, length);
    if (is_guarded)
        count = binary_expr(&b, OP_ADD, count, binary_expr(&b, OP_NE, rest, u32_expr(&b, 0)));
    count = folded_local(&b, "strips", count);
    Var *strip = new_var(&b, "strip", trips->type, STORAGE_LOCAL);
    Builder inner = builder_into(&b, &add_counted_loop(&b, "strips", strip, count, 1)->body);
    add_assign(&b, counter,
               binary_expr(&b, OP_ADD, counting->start,
                           is_guarded ? trips : binary_expr(&b, OP_SUB, trips, rest)));
    if (!is_guarded && !expr_is_int(rest, 0))
        stmts_append(b.list, copy_stmt(&b, loop));

    Expr *done = folded_local(&inner, "done", binary_expr(&b, OP_MUL, var_expr(&b, strip), length));
    Expr *left = folded_local(&inner, "left", binary_expr(&b, OP_SUB, trips, done));
    add_barrier(&inner);
    Var *within = new_var(&b, arena_printf(b.module->arena, "%s_in_strip", counter->var->name),
                          trips->type, STORAGE_LOCAL);
    Stmt *one_strip = add_counted_loop(&inner, loop->loop.name, within, length, 1);
    one_strip->loop.hints.unroll = stays_rolled(c, loop);
    inner.list = &one_strip->body;
    if (is_guarded && !expr_is_int(rest, 0))
        inner.list = &add_if(&inner, binary_expr(&b, OP_LT, var_expr(&b, within), left))->body;
    add_trip(&inner, loop, counting, done, var_expr(&b, within));
    return strips;
}

/* If none does, the remarks stay, since they say why. */
static bool gains_a_tile(const Cutter *c, const Place *place, Var *counter) {
    size_t remarks = c->in.kernel->hls->remarks.count;
    AccessScope scope = scope_of(&c->in, c->flow, place);
    scope.variance = c->variance;
    ThreadAccesses accesses = find_strip_accesses(&scope, counter, strip_length(c, place->stmt));
    AccessRegions tiled = choose_tiled(&c->in, &scope, accesses);
    for (size_t i = 0; i < tiled.count; i++) {
        if (expr_mentions(tiled.at[i].access->index, counter)) {
            c->in.kernel->hls->remarks.count = remarks;
            return true;
        }
    }
    return false;
}

static void consider(Cutter *c, const Place *place) {
    Counting counting;
    TripCount trips;
    if (!is_long_loop(c, place, &counting) || !can_meet_at(c, place) ||
        !count_trips(&counting, &c->definitions, c->in.values, &trips) ||
        !gains_a_tile(c, place, counting.counter))
        return;
    StmtList *strips = NEW(c->flow->arena, StmtList);
    *strips = cut_loop(c, place->stmt, &counting, all_trips(&c->in.b, &trips));
    map_put(&c->strips, place->stmt, strips);
    for (; place->parent; place = place->parent)
        map_put(&c->arms, place->parent->stmt, place->list);
}

void cut_into_strips(Module *module, Kernel *kernel, const PassOptions *options) {
    StmtList *body = &kernel->function->body;
    if (!takes_tiles(kernel) || kernel->threads_communicate ||
        list_contains_kind(*body, STMT_TASK) || list_contains_kind(*body, STMT_GOTO))
        return;
    Flow *flow = flow_analyze(body);
    Arena *arena = flow->arena;
    Cutter c = {
        start_inference(module, kernel, options), flow,    classify_variance(module, kernel, flow),
        definitions_in(module, flow, NULL),       {arena}, {arena}};
    FOR_EACH(Place, place, flow->places)
        consider(&c, place);
    replace_stmts(module, body, &c.strips);
    flow_destroy(flow);
    remove_dead_code(module, body);
}

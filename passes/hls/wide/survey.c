/* What one thread's share of a phase costs: its operators, its delays and its accesses. */
#include "ir/query.h"
#include "passes/analysis/costs.h"
#include "passes/analysis/dependences.h"
#include "passes/hls/wide/phases.h"
#include "passes/hls/wide/shapes.h"
#include "passes/threads/sync/warps.h"
#include "passes/transform/finish/finish.h"
#include "passes/transform/inline/expand.h"

#include <math.h>

enum { MAX_DEPTH = 8, UNKNOWN_TRIPS = 4, SHARED_LUTS = 150, DSP_BITS = 18, DSP_WIDE_BITS = 25 };
enum { HANDSHAKE_CYCLES = 4 }; /* of a request and of its answer */

/* Of a value. `carried` is the time since a slot that the phase updates was read, or negative. */
typedef struct {
    unsigned axes;
    double ready, carried;
} Timing;

static const Timing AT_START = {0, 0, -1};

typedef struct {
    Design *d;
    Phase *phase;
    Usages usages;
    const ValueAnalysis *values;
    Map timings; /* of the locals */
    double copies;
    Timing control;
    Definitions definitions;
    Map cached_reads; /* of each port that has a cache */
    unsigned depth;   /* of unrolled loops, each of which is one more axis */
    double trips[MAX_DEPTH];
} Surveyor;

static Timing later_of(Timing one, Timing other) {
    return (Timing){one.axes | other.axes, fmax(one.ready, other.ready),
                    fmax(one.carried, other.carried)};
}

static Timing after(Timing timing, double delay) {
    return (Timing){timing.axes, timing.ready + delay,
                    timing.carried < 0 ? -1 : timing.carried + delay};
}

static int bits_of(const Surveyor *s, const Expr *expr) {
    Range range = range_of(s->values, expr);
    int bits = 1;
    while (bits < 64 &&
           (range.low < -((ExactInt)1 << (bits - 1)) || range.high >= (ExactInt)1 << (bits - 1)))
        bits++;
    return bits;
}

/* The tool gives an integer operator only the width that its values need. */
static Cost narrowed_cost(const Surveyor *s, const Expr *expr) {
    Cost cost = cost_of(expr, false);
    if (expr->type->kind != TYPE_INT || (expr->kind != EXPR_BINARY && expr->kind != EXPR_SELECT))
        return cost;
    if (expr->kind == EXPR_BINARY && expr->binary.op == OP_MUL && cost.dsps) {
        int left = bits_of(s, expr->binary.left), right = bits_of(s, expr->binary.right);
        if (left <= DSP_BITS || right <= DSP_BITS)
            cost.dsps = left <= DSP_WIDE_BITS && right <= DSP_WIDE_BITS ? 1 : 2;
    } else if (expr->kind == EXPR_BINARY && expr->binary.right->kind == EXPR_INT &&
               expr->binary.op >= OP_AND && expr->binary.op <= OP_XOR) {
        cost.luts = 0;
    }
    cost.luts = (unsigned)ceil(cost.luts * fmin(1, bits_of(s, expr) / (8.0 * expr->type->size)));
    return cost;
}

static double copies_of(const Surveyor *s, unsigned axes) {
    double copies = s->copies;
    for (unsigned i = 0; i < s->depth && i < MAX_DEPTH; i++)
        copies *= axes & AXIS_SETS << i ? s->trips[i] : 1;
    return copies;
}

static void add_cost(Surveyor *s, Cost cost, unsigned axes) {
    bool is_unit = cost.dsps || cost.luts >= SHARED_LUTS;
    double copies = copies_of(s, axes);
    Area *area = &(is_unit ? s->phase->units : s->phase->logic)[axes % AXIS_SETS];
    area->luts += cost.luts * copies;
    area->dsps += cost.dsps * copies;
    s->phase->unit_count[axes % AXIS_SETS] += is_unit ? copies : 0;
}

static Timing time_expr(Surveyor *s, Expr *expr);

/* A subscript on chip is narrow, and mostly wiring. */
static Timing time_subscripts(Surveyor *s, Expr *lvalue) {
    double copies = s->copies;
    s->copies *= is_off_chip(access_root(lvalue)) ? 1 : 0.05;
    Timing timing = AT_START;
    for (; lvalue->kind == EXPR_INDEX || lvalue->kind == EXPR_MEMBER;
         lvalue = expr_operand(lvalue, 0))
        if (lvalue->kind == EXPR_INDEX)
            timing = later_of(timing, time_expr(s, lvalue->index.index));
    s->copies = copies;
    return timing;
}

/* Gives its latency. A cache gives an element on each cycle, and asks the memory only for their
 * bytes. */
static double count_read(Surveyor *s, const Expr *lvalue, double copies) {
    double latency = s->d->options->platform.memory_latency + 8;
    const Var *root = access_root(lvalue);
    FOR_EACH(Port, port, s->d->ports) {
        if (port->memory != root || !port->is_cached)
            continue;
        double *own = MAP_ENTRY(&s->cached_reads, root, double);
        s->phase->cached_reads = fmax(s->phase->cached_reads, *own += copies);
        copies *= 8.0 * (double)lvalue->type->size / s->d->options->platform.memory_bits;
        latency += CACHE_LATENCY;
    }
    s->phase->reads += copies;
    return latency;
}

static Timing time_load(Surveyor *s, Expr *lvalue) {
    Var *root = access_root(lvalue);
    Timing timing = time_subscripts(s, lvalue);
    const Timing *own = map_get(&s->timings, root);
    if (is_off_chip(root)) {
        double latency = count_read(s, lvalue, copies_of(s, timing.axes));
        /* Unlike a load on chip, it waits for its guards. */
        Timing guards = after((Timing){0, s->control.ready, s->control.carried}, HANDSHAKE_CYCLES);
        return after(later_of(timing, guards), latency);
    }
    if (own)
        return later_of(timing, *own);
    for (int axis = 0; axis < GANG_AXES; axis++)
        timing.axes |= root == axis_var(s->d, s->phase, axis) ? 1u << axis : 0;
    if (!root || root->type->kind != TYPE_ARRAY)
        return timing;
    timing = after(timing, 1);
    if (uses_of(&s->usages, root) & USE_WRITE) {
        timing.axes |= s->phase->owns_loop << TRIPS;
        timing.carried = fmax(timing.carried, 0);
    }
    return timing;
}

static Timing time_expr(Surveyor *s, Expr *expr) {
    if (expr_is_lvalue(expr))
        return time_load(s, expr);
    Timing timing = AT_START, control = s->control;
    for (size_t i = 0, count = expr_operand_count(expr); i < count; i++) {
        timing = later_of(timing, time_expr(s, expr_operand(expr, i)));
        if (i == 0 && expr_short_circuits(expr))
            s->control = later_of(control, timing);
    }
    s->control = control;
    Cost cost = narrowed_cost(s, expr);
    add_cost(s, cost, timing.axes);
    return after(timing, cost.delay);
}

static void time_store(Surveyor *s, Expr *target, Timing value) {
    Phase *phase = s->phase;
    Var *root = access_root(target);
    value = later_of(later_of(value, s->control), time_subscripts(s, target));
    if (is_off_chip(root)) {
        phase->writes += copies_of(s, ~0u);
        value = after(value, s->d->options->platform.memory_latency + 8);
    }
    if (target->is_volatile && is_off_chip(root))
        phase->turns_taken += s->copies * ceil(value.ready);
    phase->depth = fmax(phase->depth, value.ready);
    if (!root || is_off_chip(root) ||
        (root->type->kind == TYPE_ARRAY && !root->is_slots && root->storage != STORAGE_LOCAL))
        return;
    Timing *own = map_get(&s->timings, root);
    if (own && s->control.axes && target->type->kind != TYPE_FLOAT)
        add_cost(s, (Cost){0, (unsigned)(4 * target->type->size)}, value.axes);
    if (!own)
        map_put(&s->timings, root, own = NEW(arena_of(s->d), Timing));
    *own = target->kind == EXPR_VAR && !s->control.axes ? value : later_of(value, *own);
    own->carried = value.carried;
    if (root->is_slots)
        phase->recurrence = fmax(phase->recurrence, value.carried);
}

static void time_list(Surveyor *s, StmtList list);

/* Two trips show how much longer each further one makes the chain. The second one counts the
 * operators, since by then it is known which values differ from trip to trip. */
static void time_loop(Surveyor *s, StmtList list, Stmt *loop) {
    Arena *arena = arena_of(s->d);
    const Unrolled *unrolled = as_unrolled(arena, list, loop, NULL);
    double copies = s->copies, trips = unrolled ? (double)unrolled->trips : UNKNOWN_TRIPS;
    unsigned own_axis = s->depth < MAX_DEPTH ? AXIS_SETS << s->depth : 0;
    s->trips[s->depth++ % MAX_DEPTH] = trips;
    Usages usages = stmt_usages(arena, loop);
    FOR_EACH(Usage, usage, usages.all) {
        Timing *own = map_get(&s->timings, usage->var);
        if (own && usage->uses & USE_WRITE)
            own->axes |= own_axis;
    }
    s->copies = 0;
    time_list(s, loop->body);
    Timing *before = NEW_ARRAY(arena, Timing, usages.all.count + 1);
    for (size_t i = 0; i < usages.all.count; i++)
        if (map_get(&s->timings, usages.all.at[i]->var))
            before[i] = *(Timing *)map_get(&s->timings, usages.all.at[i]->var);
    s->copies = copies;
    time_list(s, loop->body);
    for (size_t i = 0; i < usages.all.count; i++) {
        Timing *own = map_get(&s->timings, usages.all.at[i]->var);
        if (own) {
            *own = after(*own, (trips - 2) * fmax(0, own->ready - before[i].ready));
            own->axes &= ~own_axis;
        }
    }
    s->depth--;
}

/* In a warp's phase each lane's number is a constant, and a test of it costs nothing. */
static double share_of_lanes(Surveyor *s, Expr *test) {
    test = forward_substituted(&s->definitions, test);
    double passing = 0;
    for (int64_t lane = 0, value; lane < WARP_SIZE; lane++)
        passing +=
            !s->phase->is_warp ||
            !evaluate(test, &(Bindings){{s->d->b.module->thread_index[0]}, {lane}, 1}, &value) ||
            value;
    return passing / WARP_SIZE;
}

static void time_list(Surveyor *s, StmtList list) {
    FOR_STMTS(stmt, list) {
        Timing control = s->control;
        if (stmt->kind == STMT_LOOP) {
            time_loop(s, list, stmt);
        } else if (stmt->kind == STMT_IF || stmt->kind == STMT_SWITCH) {
            Expr *test = stmt->kind == STMT_IF ? stmt->branch.condition : stmt->value;
            s->control = later_of(control, time_expr(s, test));
            double copies = s->copies;
            s->copies *= stmt->kind == STMT_IF ? share_of_lanes(s, test) : 1;
            time_list(s, stmt->body);
            s->copies = copies;
            time_list(s, stmt->kind == STMT_IF ? stmt->branch.otherwise : (StmtList){0});
        } else if (stmt_target(stmt)) {
            time_store(
                s, stmt_target(stmt),
                time_expr(s, stmt->kind == STMT_CALL ? stmt->call.call : stmt->assign.value));
        }
        s->control = control;
    }
}

static bool any_call(const Expr *call, void *context) {
    (void)call, (void)context;
    return true;
}

static void survey_operators(Design *d, Phase *phase) {
    Function flat = *d->function;
    flat.body = (StmtList){0};
    for (size_t i = 0; i < phase->parts.count; i++)
        stmts_splice(&flat.body, copy_stmts(&d->b, phase->parts.at[i]->body));
    if (reachable_functions(arena_of(d), &flat).count > 1)
        expand_calls(d->b.module, &flat, any_call, NULL);
    flatten_scopes(d->b.module, &flat.body);
    Flow *flow = flow_analyze(&flat.body);
    Surveyor s = {d,
                  phase,
                  list_usages(arena_of(d), flat.body),
                  analyze_values(d->b.module, &d->block, flow),
                  {arena_of(d)},
                  1,
                  AT_START,
                  definitions_in(d->b.module, flow, NULL),
                  {arena_of(d)}};
    time_list(&s, flat.body);

    flow_destroy(flow);
}

/* Accesses */

typedef struct {
    Design *d;
    Phase *phase;
    Definitions definitions;
    const Unrolled *loops;
    const Expr *target;
    Expr *guard;
} UseFinder;

static void note_replica(const UseFinder *f, Replica *replica) {
    double turns = 1;
    for (const Unrolled *loop = f->loops; loop; loop = loop->outer)
        turns *= (double)loop->trips;
    f->phase->replica_turns = fmax(f->phase->replica_turns, replica->length > 1 ? turns : 1);
    if (!HOLDS(f->phase->replicas, replica))
        PUSH(arena_of(f->d), f->phase->replicas, replica);
}

static void note_use(Expr *lvalue, void *context) {
    UseFinder *f = context;
    ArrayUse use = {access_root(lvalue), .is_store = lvalue == f->target,
                    .is_atomic = lvalue->is_volatile, .loops = f->loops, .guard = f->guard};
    if (!use.array || use.array->type->kind != TYPE_ARRAY || is_off_chip(use.array) ||
        (use.array->is_exchange && f->phase->is_warp))
        return;
    const Tile *tile = tile_held_by(f->d, use.array);
    if (tile && tile->is_marked) {
        /* A mark goes with its value, and a lone cell is registers. */
        if (lvalue->member.field == lvalue->member.base->type->fields.at[CELL_MARK] ||
            tile_elements(tile) == 1)
            return;
        use.is_guarded = true;
    }
    Replica *replica = map_get(&f->d->replica_of, use.array);
    if (replica) {
        note_replica(f, replica);
        return;
    }
    /* A register stands for a slot, which is loaded or stored only if another phase has it too. */
    if (is_plain_slot(f->d, use.array)) {
        if (!(use.is_store ? uses_of(&f->phase->after, use.array) & USE_READ
                           : uses_of(&f->phase->before, use.array) & USE_WRITE))
            return;
        use.guard = NULL;
    }
    Expr *chain[16];
    size_t links = 0;
    for (Expr *link = lvalue; link->kind != EXPR_VAR && links < COUNT_OF(chain);
         link = expr_operand(link, 0))
        chain[links++] = link;
    while (links && chain[links - 1]->kind == EXPR_INDEX && use.rank < MAX_BANKED_DIMENSIONS) {
        use.element = chain[--links];
        use.subscripts[use.rank++] =
            forward_substituted(&f->definitions, chain[links]->index.index);
    }
    if (use.rank)
        PUSH(arena_of(f->d), f->phase->uses, use);
}

static void find_uses(UseFinder f, StmtList list) {
    FOR_STMTS(stmt, list) {
        UseFinder inner = f;
        if (stmt->kind == STMT_ASSIGN) {
            visit_accesses(stmt->assign.value, note_use, &inner);
            inner.target = stmt->assign.target;
            visit_accesses(stmt->assign.target, note_use, &inner);
        } else {
            inner.target = stmt_target(stmt);
            visit_own_accesses(stmt, note_use, &inner);
        }
        const Unrolled *loop = as_unrolled(arena_of(f.d), list, stmt, f.loops);
        inner.loops = loop ? loop : f.loops;
        StmtList *lists[MAX_STMT_PARTS];
        for (size_t i = 0, count = stmt_lists(stmt, lists); i < count; i++) {
            inner.guard = stmt->kind == STMT_IF && i == 0
                              ? forward_substituted(&f.definitions, stmt->branch.condition)
                              : f.guard;
            find_uses(inner, *lists[i]);
        }
    }
}

void survey_phase(Design *d, Phase *phase) {
    survey_operators(d, phase);
    for (size_t i = 0; i < phase->parts.count; i++) {
        Flow *flow = flow_analyze(&phase->parts.at[i]->body);
        UseFinder f = {d, phase, definitions_in(d->b.module, flow, NULL)};
        find_all_definitions(&f.definitions);
        flow_destroy(flow);
        find_uses(f, phase->parts.at[i]->body);
    }
}

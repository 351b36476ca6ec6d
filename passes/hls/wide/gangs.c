/* Writes each phase as one pipelined loop over its gangs, with unrolled loops over the lanes in it.
 *
 * The loop is flattened by hand, so that the distance from one trip of a thread to its next is a
 * number of its own turns. That distance is what lets a float's sum take a new term on every cycle,
 * in its own order. */
#include "ir/query.h"
#include "passes/hls/wide/phases.h"
#include "passes/threads/sync/warps.h"
#include "passes/transform/finish/finish.h"

enum { MAX_REGISTER_BYTES = 1024 };

static const char *const AXIS_NAMES[GANG_AXES] = {"x", "y", "z", "trip"};

typedef struct {
    Expr *counter; /* of the gangs; a constant if there is one */
    Expr *first, *end;
    Expr *lane;
} GangAxis;

typedef struct {
    Design *d;
    const Phase *phase;
    GangAxis axes[GANG_AXES];
    unsigned distance; /* the fewest turns in one trip */
    const Unrolled *lanes;
    Map indices;
} Ganger;

static Expr *gangs_for(const Design *d, Expr *values, unsigned lanes) {
    return operation(d, plus(d, values, number(d, lanes - 1)), OP_SHR,
                     number(d, __builtin_ctz(lanes)));
}

/* A strip at the grid's edge is short, but keeps enough gangs for the distance. */
static void count_gangs(Ganger *g, const Builder *b, int axis) {
    Design *d = g->d;
    const Phase *phase = g->phase;
    unsigned lanes = phase->gang.lanes[axis], wanted = least_turns(phase, &phase->gang);
    unsigned first = phase->start[axis] / lanes, end = (phase->end[axis] + lanes - 1) / lanes;
    const Iterator *along =
        axis == TRIPS ? (phase->owns_loop ? phase->loop->iterator : NULL) : iterator_along(d, axis);
    unsigned least = end - first;
    GangAxis *own = &g->axes[axis];
    *own = (GangAxis){number(d, first), number(d, first), number(d, end)};
    if (axis == TRIPS && along) {
        own->end = gangs_for(d, along->taken, lanes);
    } else if (along && along->kind == ITERATOR_THREAD && along->taken->kind != EXPR_INT) {
        least = least < wanted ? least : wanted;
        own->end = clamped(d, gangs_for(d, along->taken, lanes),
                           (Clamp){number(d, first + least), own->end});
    } else if (along && along->level && !(along->count && along->count % along->strip == 0) &&
               (wanted + g->distance - 1) / g->distance < least) {
        least = (wanted + g->distance - 1) / g->distance;
        own->end = gangs_for(d, along->taken, lanes);
        own->end = least > 1 ? greater(d, own->end, number(d, least)) : own->end;
    }
    g->distance *= axis == TRIPS ? 1 : least;
    own->end = in_local(b, arena_printf(arena_of(d), "gangs_%s", AXIS_NAMES[axis]), own->end);
    if (expr_is_int(own->end, first + 1))
        return;
    own->counter = add_local(b, arena_printf(arena_of(d), "gang_%s", AXIS_NAMES[axis]), own->first);
    if (axis != TRIPS || along->level == NULL || along->level->has_steps)
        own->counter->var->hardware.narrow_type =
            scalar_type(b, end < UINT8_MAX ? SCALAR_U8 : SCALAR_U16);
}

static uint64_t most_turns(const Phase *phase) {
    uint64_t turns = 1;
    for (int axis = 0; axis < GANG_AXES; axis++) {
        unsigned lanes = phase->gang.lanes[axis];
        turns *= (phase->end[axis] + lanes - 1) / lanes - phase->start[axis] / lanes;
    }
    return turns;
}

static Stmt *add_gang_loop(Ganger *g, const Builder *b) {
    const Design *d = g->d;
    int outermost = -1;
    for (int axis = 0; axis < GANG_AXES; axis++) {
        count_gangs(g, b, axis);
        outermost = g->axes[axis].counter->kind == EXPR_VAR ? axis : outermost;
    }
    GangAxis once = {outermost < 0 ? add_local(b, "gang", number(d, 0)) : NULL,
                     .end = number(d, 1)};
    const GangAxis *last = outermost < 0 ? &once : &g->axes[outermost];
    Stmt *loop = add_loop(b, operation(d, last->counter, OP_LT, last->end));
    loop->loop.name = "gangs";
    loop->loop.hints = (LoopHints){.pipeline = true, .interval = g->phase->gang.interval};
    const Loop *own = g->phase->owns_loop ? g->phase->loop : NULL;
    if (!own || !own->iterator->level || own->level->has_steps)
        loop->loop.hints.max_trips = most_turns(g->phase);
    return loop;
}

static void add_advance(const Ganger *g, Stmt *loop) {
    Builder b = builder_into(&g->d->b, &loop->body);
    Expr *outermost = loop->loop.condition->binary.left;
    bool is_alone = true;
    for (const GangAxis *axis = g->axes; axis < g->axes + GANG_AXES; axis++) {
        if (axis->counter->kind != EXPR_VAR || axis->counter == outermost)
            continue;
        is_alone = false;
        add_update(&b, axis->counter, OP_ADD, i32_expr(&b, 1));
        b = builder_under(&b, binary_expr(&b, OP_EQ, axis->counter, axis->end));
        add_assign(&b, axis->counter, axis->first);
    }
    b.list = is_alone ? &loop->loop.step : b.list;
    add_update(&b, outermost, OP_ADD, i32_expr(&b, 1));
}

static void name_lanes(Ganger *g) {
    Design *d = g->d;
    for (int axis = GANG_AXES; axis--;) {
        GangAxis *own = &g->axes[axis];
        unsigned lanes = g->phase->gang.lanes[axis];
        own->lane = number(d, 0);
        if (lanes > 1) {
            const char *name = arena_printf(arena_of(d), "lane_%s", AXIS_NAMES[axis]);
            Unrolled *loop = NEW(arena_of(d), Unrolled);
            *loop = (Unrolled){new_var(&d->b, name, own->lane->type, STORAGE_LOCAL), 0, 1, lanes,
                               g->lanes};
            own->lane = var_expr(&d->b, loop->counter);
            g->lanes = loop;
        }
        Var *index = axis_var(d, g->phase, axis);
        Expr *value = plus(d, times(d, own->counter, number(d, lanes)), own->lane);
        if (index)
            map_put(&g->indices, index, cast_expr(&d->b, index->type, value));
    }
}

static void give_replicas(Ganger *g) {
    const Phase *phase = g->phase;
    Expr *lane = number(g->d, 0);
    for (int axis = GANG_AXES; axis--;)
        lane = plus(g->d, times(g->d, lane, number(g->d, phase->gang.lanes[axis])),
                    g->axes[axis].lane);
    FOR_EACH(Replica, replica, phase->replicas) {
        map_put(&g->indices, g->d->lane->var, lane);
        replica->turns += most_turns(phase);
        if (lane_count(&phase->gang) > replica->lanes)
            replica->lanes = lane_count(&phase->gang);
    }
}

/* Puts `body` in a loop over the lanes of each of these axes, the first of them innermost. */
static void add_lane_loops(const Ganger *g, Builder b, int first, int end, StmtList body) {
    Map counters = {arena_of(g->d)};
    for (int axis = end; axis-- > first;) {
        Expr *lane = g->axes[axis].lane, *counter;
        if (lane->kind != EXPR_VAR)
            continue;
        b = add_unrolled(&b, lane->var->name, 0, g->phase->gang.lanes[axis], &counter);
        map_put(&counters, lane->var, counter);
    }
    substitute_stmts(&b, body, &counters);
    stmts_splice(b.list, body);
}

typedef struct {
    Var *array;
    Expr *element;
} SlotSearch;

static bool find_slot(Expr *expr, void *context) {
    SlotSearch *search = context;
    if (expr->kind == EXPR_INDEX && expr->type->kind != TYPE_ARRAY &&
        expr->type == type_innermost(search->array->type) && access_root(expr) == search->array)
        search->element = expr;
    return true;
}

static Expr *slot_of(const Ganger *g, Var *array, StmtList code) {
    if (!is_plain_slot(g->d, array))
        return NULL;
    SlotSearch search = {array};
    visit_stmts(code, (Visitor){NULL, find_slot, &search});
    return search.element;
}

/* A slot stays in a register while its lane runs, so that its bank is read and written once. In a
 * warp's phase, the lanes' registers are an array that lasts from part to part. */
static void hold_slots(const Ganger *g, const Builder *declarations, StmtList code,
                       const Builder *load, const Builder *store) {
    Design *d = g->d;
    Usages usages = list_usages(arena_of(d), code);
    for (size_t i = 0; i < usages.all.count; i++) {
        const Usage *usage = usages.all.at[i];
        Expr *slot = usage->mentions > 1 || g->phase->is_warp ? slot_of(g, usage->var, code) : NULL;
        if (!slot)
            continue;
        Type *type =
            g->phase->is_warp ? type_array(&d->b.module->types, slot->type, WARP_SIZE) : slot->type;
        Expr *held = var_expr(&d->b, new_registers(&d->b, usage->var->slots_of, type));
        add_declare(declarations, held->var, NULL);
        if (g->phase->is_warp)
            held = index_expr(&d->b, held, g->axes[0].lane);
        replace_expr(&d->b, code, slot, held);
        add_assign(load, held,
                   uses_of(&g->phase->before, usage->var) & USE_WRITE
                       ? slot
                       : zero_expr(&d->b, slot->type));
        if (usage->uses & USE_WRITE && uses_of(&g->phase->after, usage->var) & USE_READ)
            add_assign(store, slot, held);
    }
}

static Expr *exchange_in_registers(const Builder *b, Expr *expr, void *context) {
    Map *registers = context;
    Var *root =
        expr->kind == EXPR_INDEX && expr->type->kind != TYPE_ARRAY ? access_root(expr) : NULL;
    if (!root || !root->is_exchange)
        return expr;
    if (!map_get(registers, root)) {
        Var *own =
            new_registers(b, root->name, type_array(&b->module->types, expr->type, WARP_SIZE));
        add_declare(b, own, zero_expr(b, own->type));
        map_put(registers, root, var_expr(b, own));
    }
    return index_expr(b, map_get(registers, root),
                      binary_expr(b, OP_AND, expr->index.index, i32_expr(b, WARP_SIZE - 1)));
}

static void add_warp(const Ganger *g, const Builder *b, StmtList parts) {
    StmtList body = {0}, loads = {0}, stores = {0};
    Builder inside = builder_into(b, &body), load = builder_into(b, &loads),
            store = builder_into(b, &stores);
    rewrite_exprs(&inside, parts, exchange_in_registers, &(Map){b->module->arena});
    hold_slots(g, &inside, parts, &load, &store);
    if (loads.first)
        add_lane_loops(g, inside, 0, 1, loads);
    FOR_STMTS(part, parts)
        add_lane_loops(g, inside, 0, 1, part->body);
    if (stores.first)
        add_lane_loops(g, inside, 0, 1, stores);
    add_lane_loops(g, *b, 1, AXES, body);
}

static void add_threads(const Ganger *g, const Builder *b, StmtList work) {
    Design *d = g->d;
    StmtList body = {0}, stores = {0}, trip = {0};
    Builder inside = builder_into(b, &body), store = builder_into(b, &stores);
    hold_slots(g, &inside, work, &inside, &store);
    Expr *is_taken = bool_expr(b, true);
    if (g->phase->owns_loop && g->phase->gang.lanes[TRIPS] > 1) {
        const Iterator *iterator = g->phase->loop->iterator;
        if (!iterator->count || iterator->count % g->phase->gang.lanes[TRIPS])
            is_taken =
                operation(d, map_get(&g->indices, iterator->within->var), OP_LT, iterator->taken);
    }
    Builder taken = builder_under(&(Builder){b->module, &trip, b->at}, is_taken);
    stmts_splice(taken.list, work);
    add_lane_loops(g, inside, TRIPS, GANG_AXES, trip);
    stmts_splice(&body, stores);
    add_lane_loops(g, *b, 0, AXES, body);
}

static bool note_volatile(Expr *expr, void *roots) {
    if (expr->is_volatile && access_root(expr))
        set_add(roots, access_root(expr));
    return true;
}

/* On chip, a volatile access is in order anyway, and needs no more than that. */
static Expr *drop_volatile(const Builder *b, Expr *expr, void *context) {
    (void)context;
    const Var *root = expr->is_volatile ? access_root(expr) : NULL;
    if (!root || root->storage != STORAGE_SHARED)
        return expr;
    Expr *plain = copy_expr(b, expr);
    plain->is_volatile = false;
    return plain;
}

/* Threads that have no barrier between them are independent, except through their atomics. */
static void claim_independence(const Ganger *g, Stmt *loop) {
    Arena *arena = arena_of(g->d);
    Map ordered = {arena};
    visit_stmts(loop->body, (Visitor){NULL, note_volatile, &ordered});
    Usages usages = list_usages(arena, loop->body);
    loop->loop.hints.distance = g->phase->owns_loop ? g->distance : 0;
    for (size_t i = 0; i < usages.all.count; i++) {
        Var *var = usages.all.at[i]->var;
        unsigned uses = usages.all.at[i]->uses;
        bool is_array =
            var->is_slots || (var->storage == STORAGE_SHARED && var->type->kind == TYPE_ARRAY);
        bool is_updated =
            is_array ? uses & USE_READ && uses & USE_WRITE : uses & USE_LOAD && uses & USE_STORE;
        if (is_updated && !set_has(&ordered, var) && loop->loop.hints.distance != 1)
            PUSH(arena, loop->loop.hints.independent, var);
        if (var->storage == STORAGE_LOCAL && !var->is_slots && var->type->kind == TYPE_ARRAY &&
            var->type->size <= MAX_REGISTER_BYTES)
            var->hardware = new_registers(&g->d->b, var->name, var->type)->hardware;
    }
    rewrite_exprs(&g->d->b, loop->body, drop_volatile, NULL);
}

static StmtList gang_code(Design *d, const Phase *phase) {
    StmtList code = {0}, parts = {0};
    Builder b = {d->b.module, &code, phase->parts.at[0]->at};
    Ganger g = {d, phase, .distance = 1, .indices = {arena_of(d)}};
    Stmt *loop = add_gang_loop(&g, &b);
    name_lanes(&g);
    give_replicas(&g);
    FOR_EACH(Stmt, part, phase->parts)
        add_stmt(&(Builder){b.module, &parts, b.at}, STMT_BLOCK)->body = part->body;
    substitute_stmts(&b, parts, &g.indices);
    Builder inside = builder_into(&b, &loop->body);
    add_windows(d, phase, &inside, parts, g.lanes);
    if (phase->is_warp)
        add_warp(&g, &inside, parts);
    else
        add_threads(&g, &inside, parts.first->body);
    claim_independence(&g, loop);
    add_advance(&g, loop);
    return code;
}

void form_gangs(Design *d) {
    set_banks(d);
    FOR_EACH(Phase, phase, d->phases) {
        StmtList code = gang_code(d, phase);
        FOR_EACH(Stmt, part, phase->parts) {
            Stmt *stmt = phase->owns_loop ? phase->loop->stmt : part;
            *stmt = (Stmt){STMT_BLOCK, stmt->at, stmt->next, code};
            code = (StmtList){0};
        }
    }
}

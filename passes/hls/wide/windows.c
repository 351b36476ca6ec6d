/* A window holds, in registers, all that a gang reads of a tile. Each element is loaded once,
 * however many lanes use it, and from a copy of the tile whose bank still has a port free.
 *
 *   for lane: ... in[y][x + lane - 1] + in[y][x + lane + 1]
 *   =>  for c in [0, 6): window[c] = in[y][x + c - 1];  for lane: ... window[lane] + window[lane +
 * 2] */
#include "ir/query.h"
#include "passes/hls/wide/phases.h"

enum { MAX_WINDOW = 16384, MAX_BANKS = 512 };

typedef struct {
    Design *d;
    Tile *tile;
    size_t rank;
    Affine origin[MAX_BANKED_DIMENSIONS]; /* the part of each subscript that all lanes share */
    int64_t low[MAX_BANKED_DIMENSIONS], high[MAX_BANKED_DIMENSIONS];
    int *copy_of; /* for each element of the window: -1 if nothing reads it */
    size_t size, reads;
    Usages body;
    bool is_irregular; /* a subscript is no origin plus constant offsets */
    Var *registers;
    enum { MEASURING, MARKING, REPLACING } pass;
    const Unrolled *loops;
} Window;

Builder add_unrolled(const Builder *b, const char *name, int64_t first, int64_t end,
                     Expr **counter) {
    *counter = i32_expr(b, (int32_t)first);
    if (end == first + 1)
        return *b;
    Var *var = new_var(b, name, (*counter)->type, STORAGE_LOCAL);
    Stmt *loop = add_stepping_loop(b, NULL, var, *counter, i32_expr(b, (int32_t)end), 1);
    loop->loop.hints.unroll = UNROLL_FULLY;
    *counter = var_expr(b, var);
    return builder_into(b, &loop->body);
}

Var *new_registers(const Builder *b, const char *name, Type *type) {
    Var *var = new_var(b, name, type, STORAGE_LOCAL);
    for (int i = 0; type->kind == TYPE_ARRAY && i < MAX_BANKED_DIMENSIONS;
         i++, type = type->element)
        var->hardware.banks[i].kind = BANK_COMPLETE;
    return var;
}

const Unrolled *as_unrolled(Arena *arena, StmtList list, Stmt *loop, const Unrolled *outer) {
    Counting counting;
    uint64_t trips;
    if (loop->kind != STMT_LOOP || !is_counting_loop(arena, list, loop, &counting) ||
        !constant_trips(&counting, &trips) || counting.stride->kind != EXPR_INT)
        return NULL;
    Unrolled *unrolled = NEW(arena, Unrolled);
    *unrolled = (Unrolled){counting.counter, counting.start->integer.value,
                           counting.stride->integer.value * (counting.counts_down ? -1 : 1),
                           (int64_t)trips, outer};
    return unrolled;
}

static bool is_unrolled(const Unrolled *loops, const Expr *term) {
    for (; loops; loops = loops->outer)
        if (expr_is_var(term, loops->counter))
            return true;
    return false;
}

static bool mentions_any(const Unrolled *loops, Expr *term) {
    return loops && (expr_mentions(term, loops->counter) || mentions_any(loops->outer, term));
}

static size_t position_of(const Window *w, const int64_t *at) {
    size_t position = 0;
    for (size_t i = 0; i < w->rank; i++)
        position = position * (size_t)(w->high[i] - w->low[i] + 1) + (size_t)(at[i] - w->low[i]);
    return position;
}

static void visit_offsets(Window *w, const Affine *offsets, const Unrolled *loop,
                          const int64_t *at) {
    if (!loop) {
        for (size_t i = 0; w->pass == MEASURING && i < w->rank; i++) {
            w->low[i] = !w->reads || at[i] < w->low[i] ? at[i] : w->low[i];
            w->high[i] = !w->reads || at[i] > w->high[i] ? at[i] : w->high[i];
        }
        if (w->pass == MARKING)
            w->copy_of[position_of(w, at)] = 0;
        w->reads += w->pass == MEASURING;
        return;
    }
    for (int64_t trip = 0; trip < loop->trips; trip++) {
        int64_t next[MAX_BANKED_DIMENSIONS] = {0}, stride;
        for (size_t i = 0; i < w->rank; i++) {
            affine_stride(&offsets[i], loop->counter, &stride);
            next[i] = at[i] + stride * (loop->start + trip * loop->stride);
        }
        visit_offsets(w, offsets, loop->outer, next);
    }
}

static Expr *visit_element(const Builder *b, Expr *expr, void *context) {
    Window *w = context;
    if (expr->kind != EXPR_INDEX || expr->type != held_type(w->d, w->tile) ||
        access_root(expr) != w->tile->copies.at[0])
        return expr;
    Affine offsets[MAX_BANKED_DIMENSIONS] = {0};
    int64_t at[MAX_BANKED_DIMENSIONS] = {0};
    const Expr *link = expr;
    for (size_t i = w->rank; i--; link = link->index.base) {
        Affine form = affine_of(b, link->index.index, NULL);
        w->origin[i] = (Affine){0};
        at[i] = offsets[i].constant = (int32_t)form.constant;
        for (size_t j = 0; j < form.terms.count; j++) {
            Affine *side =
                is_unrolled(w->loops, form.terms.at[j].value) ? &offsets[i] : &w->origin[i];
            PUSH(b->module->arena, side->terms, form.terms.at[j]);
            w->is_irregular |= side == &offsets[i]
                                   ? false
                                   : !is_invariant(form.terms.at[j].value, &w->body) ||
                                         mentions_any(w->loops, form.terms.at[j].value);
        }
    }
    if (w->pass != REPLACING) {
        visit_offsets(w, offsets, w->loops, at);
        return expr;
    }
    Expr *element = var_expr(b, w->registers);
    for (size_t i = 0; i < w->rank; i++) {
        offsets[i].constant -= w->low[i];
        if (w->high[i] > w->low[i])
            element = index_expr(b, element, form_expr(w->d, &offsets[i]));
    }
    return element;
}

static void visit_list(Window *w, StmtList list, const Unrolled *loops) {
    FOR_STMTS(stmt, list) {
        w->loops = loops;
        rewrite_stmt_exprs(&w->d->b, stmt, visit_element, w);
        const Unrolled *inner = as_unrolled(arena_of(w->d), list, stmt, loops);
        StmtList *lists[MAX_STMT_PARTS];
        for (size_t i = 0, count = stmt_lists(stmt, lists); i < count; i++)
            visit_list(w, *lists[i], inner ? inner : loops);
    }
}

static void coordinates_of(const Window *w, size_t position, int64_t *at) {
    for (size_t i = w->rank; i--;) {
        size_t length = (size_t)(w->high[i] - w->low[i] + 1);
        at[i] = w->low[i] + (int64_t)(position % length);
        position /= length;
    }
}

/* Gives how many elements are read. */
static size_t deal_to_copies(Window *w, const Demand *demand, unsigned interval) {
    unsigned loads[MAX_BANKS] = {0};
    size_t count = 0;
    for (size_t position = 0; position < w->size; position++) {
        if (w->copy_of[position] < 0)
            continue;
        int64_t at[MAX_BANKED_DIMENSIONS];
        coordinates_of(w, position, at);
        unsigned bank = 0;
        for (size_t i = 0; i < w->rank; i++)
            bank = bank * demand->banks[i] + ((unsigned)at[i] & (demand->banks[i] - 1));
        w->copy_of[position] = (int)(loads[bank]++ / interval % demand->copies);
        count++;
    }
    while (w->tile->copies.count < demand->copies) {
        Var *copy = copy_var(&w->d->b, w->tile->copies.at[0]);
        copy->name = arena_printf(arena_of(w->d), "%s%zu", copy->name, w->tile->copies.count + 1);
        PUSH(arena_of(w->d), w->tile->copies, copy);
    }
    return count;
}

/* Loads the box between two positions. */
static void add_load(const Window *w, Builder b, size_t first, size_t last) {
    static const char *const NAMES[] = {"column", "row", "plane", "volume"};
    int64_t from[MAX_BANKED_DIMENSIONS], to[MAX_BANKED_DIMENSIONS];
    coordinates_of(w, first, from);
    coordinates_of(w, last, to);
    Expr *target = var_expr(&b, w->registers);
    Expr *source = var_expr(&b, w->tile->copies.at[w->copy_of[first]]);
    for (size_t i = 0; i < w->rank; i++) {
        Expr *at;
        b = add_unrolled(&b, NAMES[w->rank - 1 - i], from[i] - w->low[i], to[i] - w->low[i] + 1,
                         &at);
        if (w->high[i] > w->low[i])
            target = index_expr(&b, target, at);
        source = index_expr(
            &b, source,
            plus(w->d, form_expr(w->d, &w->origin[i]), plus(w->d, at, number(w->d, w->low[i]))));
    }
    add_assign(&b, target, source);
}

static void add_loads(const Window *w, const Builder *b) {
    size_t row = (size_t)(w->high[w->rank - 1] - w->low[w->rank - 1] + 1), first = 0;
    bool is_uniform = true;
    for (size_t position = 0; position < w->size; position++)
        is_uniform &= w->copy_of[position] == 0;
    for (size_t position = 0; position < w->size; position++) {
        size_t next = position + 1;
        if (next < w->size && (is_uniform || (next % row && w->copy_of[next] == w->copy_of[first])))
            continue;
        if (w->copy_of[first] >= 0)
            add_load(w, *b, first, position);
        first = next;
    }
}

static void add_window(Window *w, const Builder *b, StmtList body, const Unrolled *lanes,
                       const Demand *demand, unsigned interval) {
    Type *type = held_type(w->d, w->tile);
    for (const Type *array = demand->array->type; array != type; array = array->element)
        w->rank++;
    w->body = list_usages(b->module->arena, body);
    visit_list(w, body, lanes);
    w->size = w->reads > 0;
    for (size_t i = w->rank; i--;) {
        w->size *= (size_t)(w->high[i] - w->low[i] + 1);
        if (w->high[i] > w->low[i])
            type = type_array(&b->module->types, type, (uint64_t)(w->high[i] - w->low[i] + 1));
    }
    if (!w->size || w->size > MAX_WINDOW || w->is_irregular)
        return;
    w->copy_of = NEW_ARRAY(b->module->arena, int, w->size);
    for (size_t i = 0; i < w->size; i++)
        w->copy_of[i] = -1;
    w->pass = MARKING;
    visit_list(w, body, lanes);
    if (deal_to_copies(w, demand, interval) == w->reads && demand->copies == 1)
        return;
    w->registers =
        new_registers(b, arena_printf(b->module->arena, "%s_window", w->tile->memory->name), type);
    add_declare(b, w->registers, NULL);
    add_loads(w, b);
    w->pass = REPLACING;
    visit_list(w, body, lanes);
}

bool is_windowed(const Tile *tile) {
    return tile->kind == TILE_IN && !tile->is_table;
}

void add_windows(Design *d, const Phase *phase, const Builder *b, StmtList body,
                 const Unrolled *lanes) {
    for (size_t i = 0; i < phase->gang.demands.count; i++) {
        const Demand *demand = &phase->gang.demands.at[i];
        Tile *tile = tile_held_by(d, demand->array);
        if (tile && is_windowed(tile))
            add_window(&(Window){d, tile}, b, body, lanes, demand, phase->gang.interval);
    }
}

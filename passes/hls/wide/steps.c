#include "passes/hls/wide/steps.h"

#include "passes/hls/grid/parts.h"
#include "passes/hls/wide/phases.h"

static bool is_gated(const Iterator *iterator);

bool has_one_strip(const Iterator *iterator) {
    return iterator->count && iterator->count <= iterator->strip && !is_gated(iterator);
}

/* A step can take several trips of an outer loop only if it takes all trips of the loops inside.
 * Here the launch decides that. */
static bool is_gated(const Iterator *iterator) {
    if (iterator->kind != ITERATOR_LOOP || !iterator->level || iterator->strip == 1)
        return false;
    for (const Level *level = chained_child(iterator->level); level; level = chained_child(level))
        if (!has_one_strip(level->loop->iterator))
            return true;
    return false;
}

static void list_moving(const Design *d, const Level *level, Iterators *moving) {
    if (chained_child(level))
        list_moving(d, chained_child(level), moving);
    for (size_t i = 0; i < level->iterators.count; i++)
        if (!has_one_strip(level->iterators.at[i]))
            PUSH(arena_of(d), *moving, level->iterators.at[i]);
}

/* A strip is whole gangs and, where it runs along rows, whole words. */
static uint32_t grain_of(const Design *d, const Iterator *iterator) {
    uint32_t grain = 1;
    FOR_EACH(Phase, phase, d->phases) {
        bool is_trips = phase->owns_loop && phase->loop->iterator == iterator;
        unsigned lanes = is_trips                    ? phase->gang.lanes[TRIPS]
                         : iterator->axis == NO_AXIS ? 1
                                                     : phase->gang.lanes[iterator->axis];
        grain = lanes > grain ? lanes : grain;
    }
    FOR_EACH(Tile, tile, d->tiles)
        if (factor_of(tile->dimensions[0].terms, iterator) && port_of_tile(d, tile)->width > grain)
            grain = port_of_tile(d, tile)->width;
    return grain;
}

static Expr *as_unsigned(const Design *d, Expr *value) {
    return cast_expr(&d->b, scalar_type(&d->b, SCALAR_U32), value);
}

/* Stages hand over together, so a short strip among long ones takes as long as they do. Strips that
 * come round again are therefore made alike. A loop with no trips still has one, for the code round
 * it. */
static Expr *count_strips(Design *d, Iterator *iterator, bool repeats) {
    const char *name = iterator->var->name;
    Expr *values = minus(d, iterator->end, iterator->first);
    Expr *strips = operation(d, plus(d, values, number(d, iterator->strip - 1)), OP_SHR,
                             number(d, __builtin_ctz(iterator->strip)));
    strips = named_invariant(d, name, "_strips",
                             greater(d, strips, number(d, iterator->kind == ITERATOR_LOOP)));
    uint32_t grain = grain_of(d, iterator);
    iterator->stride = number(d, iterator->strip);
    if (repeats && 4 * grain <= iterator->strip &&
        !(iterator->count && iterator->count % iterator->strip == 0)) {
        Expr *less =
            operation(d, as_unsigned(d, greater(d, minus(d, values, number(d, 1)), number(d, 0))),
                      OP_DIV, as_unsigned(d, greater(d, strips, number(d, 1))));
        less = operation(d, cast_expr(&d->b, values->type, less), OP_AND,
                         number(d, iterator->strip - grain));
        iterator->stride = named_invariant(d, name, "_stride", plus(d, less, number(d, grain)));
    }
    return strips;
}

/* `inner` is the number of steps that one of its trips takes. */
static Expr *gate_strips(Design *d, Iterator *iterator, Expr *strips, Expr *inner) {
    const char *name = iterator->var->name;
    Expr *is_whole =
        named_invariant(d, name, "_has_strips", operation(d, inner, OP_EQ, number(d, 1)));
    Expr *trips = greater(d, minus(d, iterator->end, iterator->first), number(d, 1));
    iterator->stride = named_invariant(
        d, name, "_advance", select_expr(&d->b, is_whole, iterator->stride, number(d, 1)));
    return named_invariant(d, name, "_steps", select_expr(&d->b, is_whole, strips, trips));
}

/* The grid's strips along each iterator. */
typedef struct {
    Iterator *iterators[2 * AXES];
    Expr *strips[2 * AXES];
    size_t count;
} Blocking;

static Expr *product_without(const Design *d, const Blocking *grid, size_t left_out) {
    Expr *product = number(d, 1);
    for (size_t i = 0; i < grid->count; i++)
        product = i == left_out ? product : times(d, product, grid->strips[i]);
    return product;
}

static Expr *at_least_one(const Design *d, Expr *value) {
    return value->kind == EXPR_INT && value->integer.value ? value
                                                           : greater(d, value, number(d, 1));
}

/* Shortens the slowest strips that can be, until the parts have as many each. */
static void shorten_for_parts(Design *d, Blocking *grid) {
    for (size_t i = grid->count; i--;) {
        Iterator *iterator = grid->iterators[i];
        uint32_t grain = grain_of(d, iterator);
        if (iterator->count || grain >= iterator->strip)
            continue;
        const char *name = iterator->var->name;
        Expr *values = greater(d, minus(d, iterator->end, iterator->first), number(d, 0));
        Expr *rounds = ceiling_of(&d->b, product_without(d, grid, SIZE_MAX), part_count(&d->b));
        Expr *wanted = floor_of(&d->b, times(d, rounds, part_count(&d->b)),
                                at_least_one(d, product_without(d, grid, i)));
        wanted = named_invariant(d, name, "_wanted",
                                 at_least_one(d, greater(d, wanted, grid->strips[i])));
        Expr *length =
            plus(d, at_least_one(d, ceiling_of(&d->b, values, wanted)), number(d, grain - 1));
        iterator->stride = named_invariant(
            d, name, "_stride", operation(d, length, OP_AND, number(d, -(int64_t)grain)));
        grid->strips[i] =
            named_invariant(d, name, "_strips", ceiling_of(&d->b, values, iterator->stride));
        return;
    }
}

/* A part is a run of the merged blocks. Gives their number. */
static Expr *take_part(Design *d, Blocking *grid) {
    shorten_for_parts(d, grid);
    Expr *all = named_invariant(d, "blocks", "", product_without(d, grid, SIZE_MAX));
    Expr *size = named_invariant(d, "part", "_size", ceiling_of(&d->b, all, part_count(&d->b)));
    Expr *start = named_invariant(d, "part", "_start", part_start(&d->b, all, size)), *rest = start;
    for (size_t i = 0; i < grid->count; i++) {
        Iterator *iterator = grid->iterators[i];
        const char *name = iterator->var->name;
        Expr *strip = rest;
        if (i + 1 < grid->count) {
            rest = named_invariant(d, name, "_rounds",
                                   floor_of(&d->b, rest, at_least_one(d, grid->strips[i])));
            strip = minus(d, strip, times(d, rest, grid->strips[i]));
        }
        iterator->start = named_invariant(
            d, name, "_start", plus(d, iterator->first, times(d, strip, iterator->stride)));
    }
    return lesser(d, size, minus(d, all, start));
}

/* A dataflow loop's counter must be an int, with room for the strips that parts add. */
Expr *count_steps(Design *d, const Level *head, Iterators *moving) {
    bool in_parts = head == &d->grid && runs_in_parts(d->kernel, d->options);
    Type *wide = scalar_type(&d->b, SCALAR_U64);
    Expr *steps = number(d, 1), *per_block = steps, *fits = bool_expr(&d->b, true);
    Blocking grid = {0};
    list_moving(d, head, moving);
    for (size_t i = 0; i < moving->count; i++) {
        Iterator *iterator = moving->at[i];
        Expr *strips = count_strips(d, iterator, i + 1 < moving->count);
        if (is_gated(iterator))
            strips = gate_strips(d, iterator, strips, steps);
        Expr *product = times(d, cast_expr(&d->b, wide, as_unsigned(d, steps)),
                              cast_expr(&d->b, wide, as_unsigned(d, strips)));
        if (i)
            fits = operation(
                d, fits, OP_LOGICAL_AND,
                operation(d, product, OP_LE, int_expr(&d->b, wide, INT32_MAX >> in_parts)));
        steps = times(d, steps, strips);
        iterator->start = iterator->first;
        if (iterator->level == &d->grid) {
            grid.iterators[grid.count] = iterator;
            grid.strips[grid.count++] = strips;
        } else {
            per_block = steps;
        }
    }
    assume(d, fits,
           in_parts ? "the pipeline has fewer than 2^30 steps"
                    : "the pipeline has fewer than 2^31 steps");
    return named_invariant(d, "steps", "",
                           in_parts ? times(d, per_block, take_part(d, &grid)) : steps);
}

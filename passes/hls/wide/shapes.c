/*   a[clamp(y + dy) * n + x + dx + 1]
 *   =>  columns x + dx at offset 1; rows clamp(y + dy), with a pitch of n
 *
 * Subscripts are compared modulo 2^32, which is enough for arrays of under 2^31 elements. */
#include "passes/hls/wide/shapes.h"

#include "ir/basics.h"
#include "ir/query.h"

#include <stdlib.h>

enum {
    MAX_CLAMPS = 3,
    COLUMN_STRIDE = 8, /* up to which neighbours share their row, gaps and all */
    ROW_STRIDE = 2,
    COLUMN_HALO = 64,
    ROW_HALO = 8,
};

/* An iterator or a clamp moves the subscript by `multiple` times `unit`. */
typedef struct {
    Var *var;
    Affine unit;
    int64_t multiple;
} Slope;

typedef struct {
    Var *marker;
    Linear core;
    Clamp clamp;
} Clamping;

typedef struct {
    Design *d;
    Clamping clampings[MAX_CLAMPS];
    size_t clamp_count;
    VECTOR(Slope) slopes;
    Affine base;
} Shaper;

static bool is_same_form(const Design *d, const Affine *one, const Affine *other) {
    int64_t by;
    return differ_by_constant(d, one, other, &by) && !by;
}

static bool is_same_linear(const Design *d, const Linear *one, const Linear *other) {
    Linear difference = linear_difference(d, one, other);
    return !difference.terms.count && affine_is_constant(&difference.rest, 0);
}

static bool is_invariant_form(Design *d, Expr *expr, Linear *form) {
    return linear_of(d, expr, form) && !form->terms.count && assume_small(d, form);
}

static Expr *without_word_casts(Expr *expr) {
    while (expr->kind == EXPR_CAST && expr->type->kind == TYPE_INT && expr->type->size >= 4 &&
           expr->unary.operand->type->kind == TYPE_INT && expr->unary.operand->type->size >= 4)
        expr = expr->unary.operand;
    return expr;
}

/* `tested < bound ? bound : inner`, however it is spelled. `inner` is the core or a clamp of it on
 * the other side, and `tested` is the core or `inner`. */
static bool parse_clamp(Design *d, Expr *expr, Clamping *c) {
    expr = without_word_casts(expr);
    if (expr->kind != EXPR_SELECT)
        return linear_of(d, expr, &c->core) && c->core.terms.count && assume_small(d, &c->core);
    Expr *test = expr->select.condition;
    if (test->kind != EXPR_BINARY || test->binary.op < OP_LT || test->binary.op > OP_GE)
        return false;
    bool bound_is_then = is_launch_invariant(d, expr->select.then);
    bool is_mirrored = is_launch_invariant(d, test->binary.left);
    Expr *inner = expr_operand(expr, 1 + bound_is_then), *tested = expr_operand(test, is_mirrored);
    BinaryOp op = is_mirrored ? mirrored_comparison(test->binary.op) : test->binary.op;
    op = bound_is_then ? op : opposite_comparison(op);
    Linear value, bound, core;
    int64_t by;
    if (!is_invariant_form(d, expr_operand(expr, 2 - bound_is_then), &value) ||
        !is_invariant_form(d, expr_operand(test, !is_mirrored), &bound) ||
        !differ_by_constant(d, &value.rest, &bound.rest, &by) || !parse_clamp(d, inner, c) ||
        !(expr_equal(tested, inner) ||
          (linear_of(d, tested, &core) && is_same_linear(d, &core, &c->core))))
        return false;
    bool is_low = op <= OP_LE;
    Expr **side = is_low ? &c->clamp.low : &c->clamp.high;
    if (*side || (by && by != (op == OP_LT || op == OP_GE ? -1 : 1)) ||
        (!tested->type->is_signed && !is_never_negative(d, &c->core)))
        return false;
    if (!tested->type->is_signed || !expr->type->is_signed)
        assume_at_least(d, &value.rest, 0, "an array is not empty");
    *side = form_expr(d, &value.rest);
    if (c->clamp.low && c->clamp.high)
        assume(d, operation(d, c->clamp.low, OP_LE, c->clamp.high), "an array is not empty");
    return true;
}

bool is_tile_clamp(Design *d, Expr *expr) {
    return expr->kind == EXPR_SELECT && parse_clamp(d, expr, &(Clamping){0});
}

static Expr *mark_clamps(Shaper *s, Expr *expr) {
    const Builder *b = &s->d->b;
    Clamping found = {0};
    if (expr->kind == EXPR_SELECT && s->clamp_count < MAX_CLAMPS &&
        parse_clamp(s->d, expr, &found)) {
        found.marker = new_var(b, "clamp", expr->type, STORAGE_LOCAL);
        s->clampings[s->clamp_count++] = found;
        return var_expr(b, found.marker);
    }
    if (expr->kind != EXPR_BINARY && expr->kind != EXPR_CAST)
        return expr;
    Expr *operands[2] = {0};
    for (size_t i = 0; i < expr_operand_count(expr); i++)
        operands[i] = mark_clamps(s, expr_operand(expr, i));
    return rebuild_expr(b, expr, operands);
}

/* A pitch of 1 - n does, but not one of 16 - 2 * halo. */
static bool seems_negative(const Affine *pitch) {
    bool falls = pitch->terms.count;
    FOR_ITEMS(AffineTerm, term, pitch->terms)
        falls &= term->factor < 0 && pitch->constant <= -2 * term->factor;
    return falls;
}

/* Takes the variable's part out of the subscript. */
static bool take_slope(Shaper *s, Expr **index, Var *var) {
    const Design *d = s->d;
    Affine unit = expr_mentions(*index, var) ? slope_of(&d->b, *index, var) : (Affine){0};
    int64_t multiple = unit.constant = (int32_t)unit.constant;
    for (size_t i = 0; i < unit.terms.count; i++) {
        if (!is_launch_invariant(d, unit.terms.at[i].value))
            return false;
        multiple =
            (int64_t)gcd((uint64_t)llabs(multiple), (uint64_t)llabs(unit.terms.at[i].factor));
    }
    *index = with_value(&d->b, *index, var, zero_expr(&d->b, var->type));
    if (!multiple)
        return true;
    multiple *= seems_negative(&unit) ? -1 : 1;
    unit.constant /= multiple;
    for (size_t i = 0; i < unit.terms.count; i++)
        unit.terms.at[i].factor /= multiple;
    PUSH(arena_of(d), s->slopes, ((Slope){var, unit, multiple}));
    return true;
}

static int by_multiple(const void *one, const void *other) {
    int64_t a = llabs(((const Slope *)one)->multiple), b = llabs(((const Slope *)other)->multiple);
    return (a > b) - (a < b);
}

static bool is_column(const Dimension *dimension) {
    return !dimension->unit.terms.count && dimension->multiple == 1;
}

bool is_clamped(const Dimension *dimension) {
    return dimension->clamp.low || dimension->clamp.high;
}

/* Whether an iterator of that factor would leave no large gaps in the dimension. */
static bool is_close(const Dimension *dimension, int64_t factor) {
    int64_t width = 1;
    for (size_t i = 0; i < dimension->terms.count; i++) {
        Term term = dimension->terms.at[i];
        if (term.iterator->scale)
            return false;
        width += term.iterator->level ? 0 : llabs(term.factor) * (term.iterator->count - 1);
    }
    return factor <= width || factor <= (is_column(dimension) ? COLUMN_STRIDE : ROW_STRIDE);
}

static Dimension *add_dimension(Tile *tile, Affine unit, int64_t multiple) {
    if (tile->rank == MAX_TILE_DIMENSIONS)
        return NULL;
    tile->dimensions[tile->rank] = (Dimension){.unit = unit, .multiple = multiple};
    return &tile->dimensions[tile->rank++];
}

static bool add_iterator(const Design *d, Tile *tile, Iterator *iterator, const Slope *slope) {
    Dimension *home = NULL;
    for (size_t i = 0; i < tile->rank && !iterator->scale; i++) {
        Dimension *dimension = &tile->dimensions[i];
        if (!is_clamped(dimension) && is_same_form(d, &dimension->unit, &slope->unit) &&
            slope->multiple % dimension->multiple == 0 &&
            is_close(dimension, llabs(slope->multiple) / dimension->multiple))
            home = dimension;
    }
    home = home ? home : add_dimension(tile, slope->unit, llabs(slope->multiple));
    if (home)
        add_term(d, &home->terms, iterator, slope->multiple / home->multiple);
    return home;
}

static bool add_clamp(Shaper *s, Tile *tile, const Clamping *c, const Slope *slope) {
    const Design *d = s->d;
    bool is_first = !slope->unit.terms.count && slope->multiple == 1;
    Dimension *home =
        is_first ? tile->dimensions : add_dimension(tile, slope->unit, slope->multiple);
    if (!home || home->terms.count || slope->multiple < 0)
        return false;
    for (size_t i = 0; i < c->core.terms.count; i++)
        if (c->core.terms.at[i].iterator->scale)
            return false;
    Affine shift = c->core.rest;
    shift.constant = 0;
    Expr *by = form_expr(d, &shift);
    home->terms = c->core.terms;
    home->low = home->high = c->core.rest.constant;
    home->clamp = (Clamp){c->clamp.low ? minus(d, c->clamp.low, by) : NULL,
                          c->clamp.high ? minus(d, c->clamp.high, by) : NULL};
    Affine moved = polynomial_of(&d->b, times(d, by, pitch_of(d, home)));
    tile->base = form_plus(d, &tile->base, &moved, 1);
    return true;
}

static size_t position_of(const Design *d, const Dimension *dimension) {
    size_t i = 0;
    while (!factor_of(dimension->terms, d->iterators.at[i]))
        i++;
    return i;
}

/* So that accesses of one shape list their dimensions alike. */
static void sort_rows(const Design *d, Tile *tile) {
    for (size_t i = 2; i < tile->rank; i++)
        for (size_t j = i; j > 1 && position_of(d, &tile->dimensions[j]) <
                                        position_of(d, &tile->dimensions[j - 1]);
             j--) {
            Dimension moved = tile->dimensions[j];
            tile->dimensions[j] = tile->dimensions[j - 1];
            tile->dimensions[j - 1] = moved;
        }
}

Tile *tile_for(Design *d, Access *access) {
    Shaper s = {d};
    Expr *index = mark_clamps(&s, access->index);
    for (size_t i = 0; i < s.clamp_count; i++)
        if (!take_slope(&s, &index, s.clampings[i].marker) || s.slopes.count != i + 1)
            return NULL;
    for (size_t i = 0; i < d->iterators.count; i++)
        if (!take_slope(&s, &index, d->iterators.at[i]->var))
            return NULL;
    if (!is_launch_invariant(d, index))
        return NULL;
    Tile *tile = NEW(arena_of(d), Tile);
    *tile = (Tile){access->is_store ? TILE_OUT : TILE_IN, access->memory, access->level,
                   access->is_late, polynomial_of(&d->b, index)};
    add_dimension(tile, constant_form(1), 1);
    if (s.slopes.count > s.clamp_count)
        qsort(s.slopes.at + s.clamp_count, s.slopes.count - s.clamp_count, sizeof(Slope),
              by_multiple);
    for (size_t i = 0; i < s.slopes.count; i++) {
        const Slope *slope = &s.slopes.at[i];
        Iterator *iterator = map_get(&d->iterator_of, slope->var);
        if (iterator && iterator->kind == ITERATOR_THREAD && iterator->count == 1)
            continue;
        if (!(iterator ? add_iterator(d, tile, iterator, slope)
                       : add_clamp(&s, tile, &s.clampings[i], slope)))
            return NULL;
    }
    sort_rows(d, tile);
    for (size_t i = 0; i < tile->rank; i++)
        access->offsets[i] = tile->dimensions[i].low;
    PUSH(arena_of(d), tile->accesses, access);
    return tile;
}

static bool is_same_shape(const Design *d, const Dimension *one, const Dimension *other) {
    return one->multiple == other->multiple && is_same_form(d, &one->unit, &other->unit) &&
           is_same_linear(d, &(Linear){one->terms}, &(Linear){other->terms});
}

/* How many of the dimension's pitches there are in `distance`, to the nearest. */
static int64_t pitches_in(const Design *d, const Affine *distance, const Dimension *dimension) {
    if (dimension->terms.count && dimension->terms.at[0].iterator->scale)
        return 0;
    if (!dimension->unit.terms.count) {
        int64_t constant = (int32_t)distance->constant, half = dimension->multiple / 2;
        return (constant + (constant < 0 ? -half : half)) / dimension->multiple;
    }
    AffineTerm lead = dimension->unit.terms.at[0];
    for (size_t i = 0; i < distance->terms.count; i++) {
        Affine one = form_of_value(d, distance->terms.at[i].value);
        Affine other = form_of_value(d, lead.value);
        if (is_same_form(d, &one, &other))
            return distance->terms.at[i].factor / (lead.factor * dimension->multiple);
    }
    return 0;
}

/* Whether a clamp on that side would change nothing for the access. */
static bool stays_inside(Design *d, const Access *access, const Dimension *dimension,
                         int64_t offset, Expr *limit, int sign) {
    Box box;
    Interval span;
    Linear form;
    if (!box_of(d, access->scope, NULL, &box) || !span_of(&box, dimension->terms, 0, &span) ||
        !linear_of(d, limit, &form))
        return false;
    Bound bound = sign > 0 ? span.low : span.high;
    int64_t by;
    for (size_t i = 0; i < bound.count; i++)
        if (differ_by_constant(d, &bound.at[i], &form.rest, &by) && (by + offset) * sign >= 0)
            return true;
    return false;
}

static bool merge_side(Design *d, const Tile *tile, const Access *access, size_t i, Expr **side,
                       Expr *own, int sign) {
    const Dimension *dimension = &tile->dimensions[i];
    if (*side && !own)
        return stays_inside(d, access, dimension, access->offsets[i], *side, sign);
    for (size_t j = 0; own && !*side && j < tile->accesses.count; j++) {
        const Access *other = tile->accesses.at[j];
        if (!stays_inside(d, other, dimension, other->offsets[i], own, sign))
            return false;
    }
    *side = *side ? *side : own;
    return !own || expr_equal(own, *side);
}

static bool merge_dimension(Design *d, Tile *tile, const Access *access, size_t i, Clamp own) {
    Dimension *dimension = &tile->dimensions[i];
    int64_t offset = access->offsets[i];
    dimension->low = offset < dimension->low ? offset : dimension->low;
    dimension->high = offset > dimension->high ? offset : dimension->high;
    int64_t halo =
        tile->kind == TILE_IN ? (i ? ROW_HALO : COLUMN_HALO) : (i ? 0 : COLUMN_STRIDE - 1);
    if (dimension->high - dimension->low > halo ||
        !merge_side(d, tile, access, i, &dimension->clamp.low, own.low, 1) ||
        !merge_side(d, tile, access, i, &dimension->clamp.high, own.high, -1))
        return false;
    if (dimension->clamp.low && dimension->clamp.high)
        assume(d, operation(d, dimension->clamp.low, OP_LE, dimension->clamp.high),
               "an array is not empty");
    return true;
}

bool merge_tiles(Design *d, Tile *tile, const Tile *single) {
    if (tile->kind != single->kind || tile->level != single->level ||
        tile->is_late != single->is_late || tile->rank != single->rank)
        return false;
    Tile merged = *tile;
    Access access = *single->accesses.at[0];
    Affine distance = form_plus(d, &single->base, &tile->base, -1);
    for (size_t i = tile->rank; i--;) {
        const Dimension *own = &single->dimensions[i];
        if (!is_same_shape(d, &tile->dimensions[i], own))
            return false;
        int64_t pitches = is_clamped(own) ? 0 : pitches_in(d, &distance, own);
        distance = form_plus(d, &distance, &own->unit, -pitches * own->multiple);
        access.offsets[i] += pitches;
        if (!merge_dimension(d, &merged, &access, i, own->clamp))
            return false;
    }
    if (!is_same_form(d, &distance, &(Affine){0}))
        return false;
    *single->accesses.at[0] = access;
    *tile = merged;
    PUSH(arena_of(d), tile->accesses, single->accesses.at[0]);
    return true;
}

Expr *pitch_of(const Design *d, const Dimension *dimension) {
    Affine pitch = form_times(d, &dimension->unit, dimension->multiple);
    Expr *scale = dimension->terms.count ? dimension->terms.at[0].iterator->scale : NULL;
    return scale ? times(d, form_expr(d, &pitch), scale) : form_expr(d, &pitch);
}

uint64_t full_length(const Dimension *dimension) {
    int64_t length = dimension->high - dimension->low + 1;
    for (size_t i = 0; i < dimension->terms.count; i++)
        length += llabs(dimension->terms.at[i].factor) *
                  ((int64_t)dimension->terms.at[i].iterator->strip - 1);
    return (uint64_t)length;
}

uint64_t tile_elements(const Tile *tile) {
    uint64_t elements = 1;
    for (size_t i = 0; i < tile->rank && elements < UINT32_MAX; i++)
        elements *= full_length(&tile->dimensions[i]);
    return elements;
}

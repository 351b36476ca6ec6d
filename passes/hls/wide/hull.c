/* The least and the greatest element that a launch reaches through a tile. Both are elements that
 * the kernel itself touches, so all between them is safe to fetch. */
#include "ir/query.h"
#include "passes/hls/wide/shapes.h"

typedef VECTOR(Hull) Hulls;

static bool shares_unit(const Design *d, const Dimension *one, const Dimension *other) {
    int64_t by;
    return one == other || (!is_clamped(one) && !is_clamped(other) &&
                            differ_by_constant(d, &one->unit, &other->unit, &by) && !by);
}

/* A guard may bound a sum that runs over several dimensions of one unit, so those go together. */
static bool terms_of_unit(const Design *d, const Tile *tile, size_t leader, Terms *terms) {
    const Dimension *first = &tile->dimensions[leader];
    for (size_t i = 0; i < tile->rank; i++) {
        const Dimension *dimension = &tile->dimensions[i];
        if (!shares_unit(d, first, dimension))
            continue;
        if (i < leader)
            return false;
        for (size_t j = 0; j < dimension->terms.count; j++)
            add_term(d, terms, dimension->terms.at[j].iterator,
                     dimension->terms.at[j].factor * (is_clamped(first) ? 1 : dimension->multiple));
    }
    return true;
}

static bool hull_in(Design *d, const Tile *tile, const Access *access, const Scope *scope,
                    Hull *hull) {
    Box box;
    box_of(d, scope, NULL, &box);
    Affine start = tile->base;
    for (size_t i = 0; i < tile->rank; i++)
        if (!is_clamped(&tile->dimensions[i]))
            start = form_plus(d, &start, &tile->dimensions[i].unit,
                              access->offsets[i] * tile->dimensions[i].multiple);
    *hull = (Hull){{number(d, 0), number(d, 0)}, box.is_reached};
    for (size_t i = tile->rank; i--;) {
        const Dimension *dimension = &tile->dimensions[i];
        Terms terms = {0};
        Interval span;
        if (!terms_of_unit(d, tile, i, &terms))
            continue;
        if (!span_of(&box, terms, 0, &span))
            return false;
        for (int end = 0; end < 2; end++) {
            Expr *at = end ? high_expr(d, &span) : low_expr(d, &span);
            if (is_clamped(dimension))
                at = times(d,
                           clamped(d, plus(d, at, number(d, access->offsets[i])), dimension->clamp),
                           number(d, dimension->multiple));
            hull->ends[end] =
                plus(d, hull->ends[end], times(d, at, form_expr(d, &dimension->unit)));
        }
    }
    for (int end = 0; end < 2; end++)
        hull->ends[end] = plus(d, hull->ends[end], form_expr(d, &start));
    return true;
}

/* One for each case of the access's guards; or none. */
static Hulls hulls_of(Design *d, const Tile *tile, const Access *access) {
    Hulls hulls = {0};
    if (access->bounds) {
        PUSH(arena_of(d), hulls, *access->bounds);
        return hulls;
    }
    FOR_EACH(const Scope, scope,
             cases_of(d, access->fetched_in ? access->fetched_in : access->scope, NULL)) {
        Hull hull;
        if (!hull_in(d, tile, access, scope, &hull))
            return (Hulls){0};
        PUSH(arena_of(d), hulls, hull);
    }
    return hulls;
}

bool has_exact_hull(Design *d, const Tile *tile, const Access *access) {
    return hulls_of(d, tile, access).count;
}

bool with_exact_hull(Design *d, const Tile *tile, Tile *whole) {
    *whole = *tile;
    if (tile->kind != TILE_OUT)
        return true;
    if (tile->is_marked && has_int_subscripts(tile))
        return false;
    whole->accesses = (Accesses){0};
    FOR_EACH(Access, access, tile->accesses) {
        Access *sure = NEW(arena_of(d), Access);
        *sure = *access;
        sure->scope = tile->stored_in;
        if (!has_exact_hull(d, tile, sure))
            return false;
        PUSH(arena_of(d), whole->accesses, sure);
    }
    return true;
}

bool has_int_subscript(const Access *access) {
    const Type *type = before_widening(access->element->index.index)->type;
    return type->size < sizeof(int32_t) || type->scalar == SCALAR_I32;
}

bool has_int_subscripts(const Tile *tile) {
    FOR_EACH(Access, access, tile->accesses)
        if (!has_int_subscript(access))
            return false;
    return true;
}

static bool encloses(const Scope *outer, const Scope *inner) {
    while (inner && inner != outer)
        inner = inner->outer;
    return inner;
}

/* Whether another access, which runs whenever this one does, reaches as far towards that end. */
static bool is_passed(const Tile *tile, size_t index, int end) {
    const Access *access = tile->accesses.at[index];
    for (size_t j = 0; j < tile->accesses.count; j++) {
        const Access *other = tile->accesses.at[j];
        bool passes = encloses(other->scope, access->scope),
             differs = other->scope != access->scope;
        for (size_t i = 0; i < tile->rank; i++) {
            passes &= (other->offsets[i] - access->offsets[i]) * (end ? 1 : -1) >= 0;
            differs |= other->offsets[i] != access->offsets[i];
        }
        if (passes && (differs || j < index))
            return true;
    }
    return false;
}

void find_hull(Design *d, const Tile *tile, Expr **first, Expr **last) {
    for (size_t i = 0; i < tile->rank; i++)
        assume_at_least(d, &tile->dimensions[i].unit, 0, "rows follow each other upwards");
    for (int end = 0; end < 2; end++) {
        Expr *extreme = NULL;
        for (size_t i = 0; i < tile->accesses.count; i++) {
            Hulls hulls =
                is_passed(tile, i, end) ? (Hulls){0} : hulls_of(d, tile, tile->accesses.at[i]);
            FOR_ITEMS(Hull, hull, hulls) {
                Expr *at = select_expr(
                    &d->b, named_invariant(d, tile->memory->name, "_is_used", hull->is_reached),
                    hull->ends[end], number(d, end ? INT32_MIN : INT32_MAX));
                extreme = !extreme ? at : end ? greater(d, extreme, at) : lesser(d, extreme, at);
            }
        }
        *(end ? last : first) = extreme;
    }
}

bool stored_box(Design *d, const Tile *tile, const Scope *scope,
                Interval spans[MAX_TILE_DIMENSIONS], Expr **is_reached) {
    Box box;
    box_of(d, scope, tile->level, &box);
    for (size_t i = 0; i < tile->rank; i++) {
        const Dimension *dimension = &tile->dimensions[i];
        Interval offsets =
            interval_between(d, constant_form(dimension->low), constant_form(dimension->high));
        if (is_clamped(dimension) ||
            !span_of(&box, dimension->terms, dimension->high - dimension->low + 1, &spans[i]))
            return false;
        spans[i] = interval_plus(d, &offsets, &spans[i], 1);
    }
    *is_reached = box.is_reached;
    return true;
}

Expr *is_read_in_step(Design *d, const Tile *tile) {
    Expr *is_read = bool_expr(&d->b, false);
    ExprVector seen = {0};
    FOR_EACH(Access, access, tile->accesses) {
        Box box;
        if (!access->is_choice || !box_of(d, access->scope, tile->level, &box))
            return bool_expr(&d->b, true);
        if (!has_equal_expr(seen, box.is_reached))
            is_read = operation(d, is_read, OP_LOGICAL_OR, box.is_reached);
        PUSH(arena_of(d), seen, box.is_reached);
    }
    return is_read;
}

/* Guards that make no box may still bound each part of a subscript.
 *
 *   x = step * blockIdx.x + threadIdx.x;  if (x >= 0 && x < w && y < h) ... a[y * w + x]
 *   =>  it lies in [0, (h - 1) * w + w - 1]
 *
 * The launch need not reach those ends, so each is checked to have that many elements. */
#include "ir/query.h"
#include "passes/hls/wide/shapes.h"

enum { MOST = 1 << 30 };

/* The least and the greatest value, as int64. */
typedef struct {
    Expr *ends[2];
} Ends;

/* A sum that guards bound. It grows by 1 with its pivot. */
typedef struct {
    Expr *value;
    Iterator *pivot;
    Ends range;
} Part;

typedef struct {
    Design *d;
    Expr *index;
    VECTOR(Part) parts;
    Expr *is_reached, *fits;
} Bounder;

static Expr *as_int(const Design *d, Expr *value) {
    return cast_expr(&d->b, scalar_type(&d->b, SCALAR_I32), value);
}

static Expr *as_long(const Design *d, Expr *value) {
    return cast_expr(&d->b, scalar_type(&d->b, SCALAR_I64), as_int(d, value));
}

static void require(Bounder *f, Expr *left, BinaryOp op, int64_t right) {
    Expr *holds = operation(f->d, left, op, int_expr(&f->d->b, left->type, right));
    f->fits = operation(f->d, f->fits, OP_LOGICAL_AND, holds);
}

static void require_small(Bounder *f, Ends range) {
    for (int end = 0; end < 2; end++) {
        require(f, range.ends[end], OP_GE, -MOST);
        require(f, range.ends[end], OP_LE, MOST);
    }
}

/* NULL unless it is the same for the whole launch. */
static Expr *fixed_slope(const Design *d, Expr *sum, const Iterator *iterator) {
    Affine slope = slope_of(&d->b, sum, iterator->var);
    Expr *value = form_expr(d, &slope);
    return is_launch_invariant(d, value) ? value : NULL;
}

static bool moves_with(const Design *d, Expr *sum, const Iterator *iterator) {
    Expr *slope = fixed_slope(d, sum, iterator);
    return !slope || !expr_is_int(slope, 0);
}

static void add_product(Bounder *f, Ends *sum, Expr *slope, Ends range) {
    const Design *d = f->d;
    bool falls = slope->kind == EXPR_INT && slope->integer.value < 0;
    if (slope->kind != EXPR_INT)
        require(f, slope, OP_GE, 0);
    for (int end = 0; end < 2; end++)
        sum->ends[end] =
            plus(d, sum->ends[end], times(d, as_long(d, slope), range.ends[end != falls]));
    require_small(f, *sum);
}

/* Adds the range that the sum has over all values of the iterators. */
static bool add_iterators(Bounder *f, Ends *range, Expr *sum) {
    Design *d = f->d;
    FOR_EACH(Iterator, iterator, d->iterators) {
        Expr *slope = fixed_slope(d, sum, iterator);
        Linear alone = {0};
        add_term(d, &alone.terms, iterator, 1);
        if (!slope || (!expr_is_int(slope, 0) && !assume_small(d, &alone)))
            return false;
        sum = with_value(&d->b, sum, iterator->var, zero_expr(&d->b, iterator->var->type));
        if (!expr_is_int(slope, 0))
            add_product(f, range, slope,
                        (Ends){{as_long(d, low_expr(d, &iterator->range)),
                                as_long(d, high_expr(d, &iterator->range))}});
    }
    if (!is_launch_invariant(d, sum))
        return false;
    add_product(f, range, number(d, 1), (Ends){{as_long(d, sum), as_long(d, sum)}});
    return true;
}

static Ends only_zero(const Design *d) {
    return (Ends){{as_long(d, number(d, 0)), as_long(d, number(d, 0))}};
}

static Part *part_for(Bounder *f, Expr *value) {
    Design *d = f->d;
    for (size_t i = 0; i < f->parts.count; i++) {
        int64_t by;
        if (constant_distance(&d->b, value, f->parts.at[i].value, &by) && !by)
            return &f->parts.at[i];
    }
    Part part = {value, .range = only_zero(d)};
    FOR_EACH(Iterator, iterator, d->iterators) {
        Expr *slope = fixed_slope(d, value, iterator);
        part.pivot = !part.pivot && slope && expr_is_int(slope, 1) ? iterator : part.pivot;
    }
    if (!part.pivot || !add_iterators(f, &part.range, value))
        return NULL;
    PUSH(arena_of(d), f->parts, part);
    return &f->parts.at[f->parts.count - 1];
}

/* `value` is below the limit if `end` is 1, and else above it. */
static bool add_limit(Bounder *f, Expr *value, int end, Expr *limit, bool is_strict) {
    const Design *d = f->d;
    Part *part = value->type->is_signed || end ? part_for(f, as_int(d, value)) : NULL;
    if (!part)
        return false;
    Expr *bound = plus(d, as_long(d, limit), as_long(d, number(d, is_strict ? 1 - 2 * end : 0)));
    Expr **own = &part->range.ends[end];
    *own = select_expr(&d->b, operation(d, *own, end ? OP_LT : OP_GT, bound), *own, bound);
    if (!value->type->is_signed)
        require(f, as_int(d, limit), OP_GE, 0);
    return true;
}

static bool shares_iterators(const Design *d, Expr *one, Expr *other) {
    FOR_EACH(Iterator, iterator, d->iterators)
        if (expr_mentions(one, iterator->var) && moves_with(d, other, iterator))
            return true;
    return false;
}

/* False if the guard may keep the subscript from the ends in some other way. */
static bool add_guard(Bounder *f, Expr *guard, bool truth) {
    const Design *d = f->d;
    if (is_launch_invariant(d, guard)) {
        f->is_reached = operation(d, f->is_reached, OP_LOGICAL_AND,
                                  truth ? guard : unary_expr(&d->b, UNARY_NOT, guard));
        return true;
    }
    if (guard->kind == EXPR_UNARY)
        return add_guard(f, guard->unary.operand, !truth);
    if (guard->kind != EXPR_BINARY)
        return false;
    Expr *left = guard->binary.left, *right = guard->binary.right;
    if (guard->binary.op == (truth ? OP_LOGICAL_AND : OP_LOGICAL_OR))
        return add_guard(f, left, truth) && add_guard(f, right, truth);
    if (follows_from_iterators(d, guard) && !shares_iterators(d, guard, f->index))
        return true;
    if (!expr_is_operator(guard, OP_LT, OP_GE) || left->type->kind != TYPE_INT ||
        left->type->size != sizeof(int32_t))
        return false;
    BinaryOp op = truth ? guard->binary.op : opposite_comparison(guard->binary.op);
    bool is_mirrored = is_launch_invariant(d, left);
    op = is_mirrored ? mirrored_comparison(op) : op;
    return is_launch_invariant(d, is_mirrored ? left : right) &&
           add_limit(f, is_mirrored ? right : left, op <= OP_LE, is_mirrored ? left : right,
                     op == OP_LT || op == OP_GT);
}

static bool find_ends(Bounder *f, const Scope *scope, Ends *range) {
    const Design *d = f->d;
    for (; scope; scope = scope->outer)
        if (scope->is_opaque || (scope->guard && !add_guard(f, scope->guard, true)))
            return false;
    Expr *rest = f->index;
    FOR_ITEMS(Part, part, f->parts) {
        Expr *slope = fixed_slope(d, rest, part->pivot);
        if (!slope)
            return false;
        rest = minus(d, rest, times(d, slope, part->value));
        require_small(f, part->range);
        add_product(f, range, slope, part->range);
        f->is_reached = operation(d, f->is_reached, OP_LOGICAL_AND,
                                  operation(d, part->range.ends[0], OP_LE, part->range.ends[1]));
    }
    FOR_ITEMS(Part, part, f->parts)
        if (shares_iterators(d, part->value, rest))
            return false;
    return add_iterators(f, range, rest);
}

bool guess_ends(Design *d, Port *port, Access *load) {
    Expr *index = before_widening(load->index), *yes = bool_expr(&d->b, true);
    Bounder f = {d, as_int(d, index), .is_reached = yes, .fits = yes};
    Ends range = only_zero(d);
    if (index->type->size != sizeof(int32_t) || !find_ends(&f, load->scope, &range))
        return false;
    assume(d, f.fits,
           arena_printf(arena_of(d), "each part of a subscript of '%s' is within 2^30",
                        port->memory->name));
    load->bounds = NEW(arena_of(d), Hull);
    *load->bounds = (Hull){{as_int(d, range.ends[0]), as_int(d, range.ends[1])}, f.is_reached};
    return port->is_guessed = true;
}

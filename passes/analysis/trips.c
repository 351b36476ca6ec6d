/* How many trips a counted loop makes. */
#include "passes/analysis/trips.h"

#include "ir/query.h"
#include "passes/analysis/affine.h"

/* By how much the counter grows on each trip; 0 unless `stride` is a constant. */
static ExactInt constant_step(const Counting *counting, const Expr *stride) {
    if (stride->kind != EXPR_INT)
        return 0;
    const Type same_size = {TYPE_INT, counting->counter->type->size, .is_signed = true};
    ExactInt step = type_wrapped(&same_size, stride->integer.value);
    return counting->counts_down ? -step : step;
}

bool counts_up_by_one(const Counting *counting) {
    return counting->is_canonical && counting->test <= OP_LE &&
           constant_step(counting, counting->stride) == 1;
}

static bool approaches_limit(BinaryOp test, ExactInt step) {
    return step && (test == OP_NE || (step > 0) == (test <= OP_LE));
}

static bool is_inclusive(BinaryOp test) {
    return test == OP_LE || test == OP_GE;
}

/* The value of a part of `tested` when the counter has this one. False unless it is a constant. */
static bool fold_tested(const Expr *expr, const Var *counter, ExactInt given, ExactInt *value) {
    ExactInt left = given, right = 0;
    bool is_sum = expr->kind == EXPR_BINARY && expr->binary.op <= OP_SUB;
    if (expr->kind == EXPR_INT)
        left = exact_value(expr);
    else if (!expr_is_var(expr, counter) &&
             !((is_sum || expr->kind == EXPR_CAST) && expr->type->kind == TYPE_INT &&
               fold_tested(expr_operand(expr, 0), counter, given, &left) &&
               (!is_sum || fold_tested(expr->binary.right, counter, given, &right))))
        return false;
    ExactInt sum = is_sum && expr->binary.op == OP_SUB ? left - right : left + right;
    int64_t bits = type_wrapped(expr->type, (int64_t)sum);
    *value = expr->type->is_signed ? (ExactInt)bits : (ExactInt)(uint64_t)bits;
    return true;
}

bool constant_trips(const Counting *counting, uint64_t *trips) {
    ExactInt step = constant_step(counting, counting->stride), first, last;
    if (!counting->start || counting->start->kind != EXPR_INT ||
        counting->limit->kind != EXPR_INT || !approaches_limit(counting->test, step) ||
        !fold_tested(counting->tested, counting->counter, exact_value(counting->start), &first))
        return false;
    ExactInt size = step < 0 ? -step : step, limit = exact_value(counting->limit);
    ExactInt span = (step < 0 ? first - limit : limit - first) + is_inclusive(counting->test);
    ExactInt count = span > 0 ? (span - 1) / size + 1 : 0;
    fold_tested(counting->tested, counting->counter, exact_value(counting->start) + count * step,
                &last);
    *trips = (uint64_t)count;
    return last == first + count * step && (counting->test != OP_NE || last == limit);
}

uint64_t known_trips(Arena *arena, StmtList list, Stmt *loop) {
    Counting counting;
    uint64_t trips;
    return is_counting_loop(arena, list, loop, &counting) && constant_trips(&counting, &trips)
               ? trips
               : 0;
}

/* The limit, in the counter's width. A loop that ends reaches it there too, unless a negative `int`
 * is compared as an `unsigned long`: that passes any limit in the gap at once. */
static Expr *narrow_limit(const Builder *b, const Counting *counting, Type *narrow) {
    Expr *limit = cast_expr(b, narrow, counting->limit);
    Type *own = before_widening(counting->tested)->type;
    if (own == counting->tested->type || !own->is_signed || counting->tested->type->is_signed)
        return limit;
    Expr *back = cast_expr(b, counting->limit->type, cast_expr(b, own, limit));
    return select_expr(b, binary_expr(b, OP_EQ, back, counting->limit), limit,
                       int_expr(b, narrow, (int64_t)type_range(own).low));
}

static bool has_term_of(const Affine *form, const Affine *other) {
    for (size_t i = 0; i < form->terms.count; i++)
        for (size_t j = 0; j < other->terms.count; j++)
            if (expr_equal(form->terms.at[i].value, other->terms.at[j].value))
                return true;
    return false;
}

/* The start is from an earlier statement, so an input of its definitions may have changed since. */
static bool still_holds(const Flow *flow, Expr *start, Expr *expanded) {
    FOR_EACH(Usage, usage, expr_usages(flow->arena, expanded).all) {
        const Var *var = usage->var;
        if (register_of(flow, var) && !only_assignment(flow, var) && !expr_mentions(start, var))
            return false;
    }
    return true;
}

/* `limit - first` as a signed value, if all that `first` depends on cancels; else NULL. */
static Expr *relative_limit(const Builder *b, Definitions *definitions, Expr *written,
                            Expr *limit) {
    Expr *first = forward_substituted(definitions, written);
    if (!still_holds(definitions->flow, written, first))
        return NULL;
    limit = forward_substituted(definitions, limit);
    Affine start = exact_polynomial_of(b, first);
    Affine distance = exact_polynomial_of(b, binary_expr(b, OP_SUB, limit, first));
    if (!start.terms.count || has_term_of(&distance, &start) ||
        distance.terms.count >= exact_polynomial_of(b, limit).terms.count)
        return NULL;
    return affine_expr(b, &distance, type_integer(&b->module->types, first->type->size, true));
}

bool count_trips(const Counting *counting, Definitions *definitions, const ValueAnalysis *values,
                 TripCount *trips) {
    Builder *b = &(Builder){definitions->module, NULL, counting->limit->at};
    uint64_t constant;
    if (constant_trips(counting, &constant) && constant <= UINT32_MAX) {
        *trips = (TripCount){bool_expr(b, true), u32_expr(b, (uint32_t)constant)};
        return true;
    }
    ExactInt step = constant_step(counting, forward_substituted(definitions, counting->stride));
    ExactInt size = step < 0 ? -step : step;
    BinaryOp test = counting->test;
    bool is_widened = is_widening(counting->tested), is_power = !(size & (size - 1));
    if (!approaches_limit(test, step) || counting->counter->type->size < sizeof(int32_t) ||
        ((is_widened || test == OP_NE) && !is_power) ||
        (is_widened && test != OP_LT && test != OP_NE && !counting->tested->type->is_signed))
        return false;

    Expr *start = counting->start ? counting->start : var_expr(b, counting->counter);
    Expr *first = with_value(b, counting->tested, counting->counter, start);
    Expr *distance = is_widened ? NULL : relative_limit(b, definitions, first, counting->limit);
    bool compares_distance =
        distance && test != OP_NE && fits_with_offsets(values, first, range_of(values, distance));
    if (start->kind != EXPR_INT &&
        (start->kind != EXPR_VAR || start->var->storage == STORAGE_LOCAL))
        first = counting->tested;
    trips->is_relative = distance;
    trips->runs = test == OP_NE       ? bool_expr(b, true)
                  : compares_distance ? binary_expr(b, test, i32_expr(b, 0), distance)
                                      : binary_expr(b, test, first, counting->limit);

    /* `j < i + 9` passes at first unless the sum wraps round, which is a bound on `i` alone. */
    if (!compares_distance && distance && distance->kind == EXPR_INT &&
        distance->integer.value > 0 && test <= OP_LE && test != OP_NE)
        trips->runs = binary_expr(
            b, OP_LE, first,
            int_expr(b, first->type,
                     (int64_t)(type_range(first->type).high - distance->integer.value)));

    Type *type = unsigned_like(b, counting->counter->type);
    Expr *from = distance ? int_expr(b, type, 0) : cast_expr(b, type, first);
    Expr *to = distance ? cast_expr(b, type, distance) : narrow_limit(b, counting, type);
    Expr *span = step > 0 ? binary_expr(b, OP_SUB, to, from) : binary_expr(b, OP_SUB, from, to);
    Expr *divisor = int_expr(b, type, (int64_t)size), *one = int_expr(b, type, 1);
    if (test == OP_NE || (size == 1 && !is_inclusive(test))) {
        trips->count = binary_expr(b, OP_DIV, span, divisor);
    } else {
        Expr *last = is_inclusive(test) ? span : binary_expr(b, OP_SUB, span, one);
        trips->count = binary_expr(b, OP_ADD, binary_expr(b, OP_DIV, last, divisor), one);
    }
    /* A power of two keeps the counter's residue, so a loop that wraps round would never end. */
    ExactInt past = step > 0 ? step - !is_inclusive(test) : step + !is_inclusive(test);
    trips->may_resume =
        !is_power && !fits_with_offsets(values, counting->limit, (Range){past, past});
    return true;
}

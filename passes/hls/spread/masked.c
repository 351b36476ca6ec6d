/* Predication of loads and stores: each is made under a mask.
 *
 * Lanes that a condition turns off still compute, but change nothing. A branch for each lane would
 * cost cycles, so off chip they repeat the access of a lane that is on, and on chip they store what
 * was there. Failing that, an access gets a straight version and a guarded one. */
#include "passes/analysis/affine.h"
#include "passes/hls/spread/lanes.h"

/* Assigns in the lanes that are on. `otherwise`, if not NULL, is what the others get. */
static void add_guarded(const Spreader *s, const Builder *b, const Lanes *targets,
                        const Lanes *values, const Lanes *mask, Expr *otherwise) {
    Builder full = *b, partial = *b;
    if (!is_certain_mask(s, mask)) {
        Stmt *branch = add_if(b, combined_lanes(s, b, mask, OP_LOGICAL_AND));
        full.list = &branch->body;
        partial.list = &branch->branch.otherwise;
        FOR_ACTIVE_LANES(lane, s, mask) {
            Builder on = otherwise ? partial : builder_under(&partial, mask->at[lane]);
            add_assign(&on, targets->at[lane],
                       otherwise ? select_expr(b, mask->at[lane], values->at[lane], otherwise)
                                 : values->at[lane]);
        }
    }
    FOR_ACTIVE_LANES(lane, s, mask)
        add_assign(&full, targets->at[lane], values->at[lane]);
}

/* The subscript's constants are gathered first, so that `(x - 2) + 3` does not seem to wrap. */
static bool is_within(const Spreader *s, const Builder *b, Expr *index, uint64_t length) {
    Affine form = affine_of(b, index, NULL);
    Expr *sum = index->type->size > 4 ? index : affine_expr(b, &form, scalar_type(b, SCALAR_I64));
    return range_within(range_of(s->position.counters, sum), (Range){0, (ExactInt)length - 1});
}

/* An index that is right if the lane is on, and within the array if it is not. */
static Expr *confined(const Spreader *s, const Builder *b, Expr *index, uint64_t length, Expr *on) {
    if (is_within(s, b, index, length))
        return index;
    if ((length & (length - 1)) == 0)
        return binary_expr(b, OP_AND, index, i32_expr(b, (int32_t)length - 1));
    return select_expr(b, on, index, zero_expr(b, index->type));
}

static Lanes evaluated_if_on(const Spreader *s, const Builder *b, Expr *expr, const Lanes *mask) {
    Lanes values = in_each_lane(s, b, expr, mask), result = {0};
    FOR_ACTIVE_LANES(lane, s, mask)
        result.at[lane] = lane_temporary(b, "loaded", lane, expr->type);
    add_guarded(s, b, &result, &values, mask, zero_expr(b, expr->type));
    return result;
}

/* What some lane in [from, to) that is on has. `any` says whether there is one. */
static Expr *of_some_lane(const Builder *b, const Lanes *values, const Lanes *mask, unsigned from,
                          unsigned to, Expr **any) {
    if (to - from == 1) {
        *any = mask->at[from];
        return values->at[from];
    }
    Expr *any_low, *any_high;
    Expr *low = of_some_lane(b, values, mask, from, (from + to) / 2, &any_low),
         *high = of_some_lane(b, values, mask, (from + to) / 2, to, &any_high);
    *any = binary_expr(b, OP_LOGICAL_OR, any_low, any_high);
    return !low ? high : !high ? low : select_expr(b, any_low, low, high);
}

/* Gives the lanes that are off the value of one that is on: the same one for every call. */
static Lanes with_stand_in(const Spreader *s, const Builder *b, const char *name, Lanes values,
                           const Lanes *mask) {
    Expr *any;
    values = saved_in_lanes(s, b, name, &values);
    Expr *chosen = of_some_lane(b, &values, mask, 0, s->position.lanes, &any);
    Expr *stand_in = add_local(b, arena_printf(b->module->arena, "some_%s", name), chosen);
    FOR_ACTIVE_LANES(lane, s, mask)
        values.at[lane] = select_expr(b, mask->at[lane], values.at[lane], stand_in);
    return values;
}

static bool is_plain_off_chip(const Spreader *s, const Expr *expr) {
    return is_off_chip_element(expr) && !expr->is_volatile && type_is_arithmetic(expr->type) &&
           expr->index.base->kind == EXPR_VAR && !differs_by_lane(s->group, expr->index.base);
}

/* In each lane, the element of that lane or of one that is on. */
static Lanes off_chip_elements(const Spreader *s, const Builder *b, Expr *element,
                               const Lanes *mask) {
    Lanes lanes =
        with_stand_in(s, b, "index", evaluated_in_lanes(s, b, element->index.index, mask), mask);
    FOR_ACTIVE_LANES(lane, s, mask)
        lanes.at[lane] = index_expr(b, element->index.base, lanes.at[lane]);
    return lanes;
}

Lanes evaluated_in_lanes(const Spreader *s, const Builder *b, Expr *expr, const Lanes *mask) {
    enum { MAX_OPERANDS = 3 };
    if (is_certain_mask(s, mask) || !differs_by_lane(s->group, expr) || is_harmless(expr))
        return in_each_lane(s, b, expr, mask);
    if (is_plain_off_chip(s, expr)) {
        Lanes elements = off_chip_elements(s, b, expr, mask);
        return saved_in_lanes(s, b, "loaded", &elements);
    }
    size_t count = expr_operand_count(expr);
    bool is_element =
        expr->kind == EXPR_INDEX && is_on_chip_element(expr) && expr->index.base->type->length;
    if (!is_element &&
        (!is_harmless_operation(expr) || expr_short_circuits(expr) || expr->kind == EXPR_ADDRESS ||
         expr->kind == EXPR_AGGREGATE || count > MAX_OPERANDS ||
         (expr_is_lvalue(expr) && !is_on_chip_element(expr))))
        return evaluated_if_on(s, b, expr, mask);
    Lanes parts[MAX_OPERANDS], result = {0};
    for (size_t i = 0; i < count; i++)
        parts[i] = evaluated_in_lanes(s, b, expr_operand(expr, i), mask);
    FOR_ACTIVE_LANES(lane, s, mask) {
        Expr *operands[MAX_OPERANDS];
        for (size_t i = 0; i < count; i++)
            operands[i] = parts[i].at[lane];
        if (is_element && differs_by_lane(s->group, expr->index.index))
            operands[1] =
                confined(s, b, operands[1], expr->index.base->type->length, mask->at[lane]);
        result.at[lane] = rebuild_expr(b, expr, operands);
    }
    return result;
}

/* Whether one subscript is a different distance from its first lane's in every lane. */
static bool are_apart(const Spreader *s, const Builder *b, Lanes elements, const Lanes *mask) {
    const Expr *first = NULL;
    int64_t last_distance = 0;
    bool rises = true;
    FOR_ACTIVE_LANES(lane, s, mask) {
        const Expr *element = elements.at[lane];
        if (element->kind != EXPR_INDEX)
            return false;
        int64_t distance;
        if (first) {
            rises &= constant_distance(b, element->index.index, first->index.index, &distance) &&
                     distance > last_distance && distance <= INT32_MAX;
            last_distance = distance;
        } else {
            first = element;
        }
        elements.at[lane] = element->index.base;
    }
    return rises || are_apart(s, b, elements, mask);
}

static bool has_harmless_subscripts(const Expr *element) {
    for (; element->kind == EXPR_INDEX; element = element->index.base)
        if (!element->index.base->type->length || !is_harmless(element->index.index))
            return false;
    return element->kind == EXPR_VAR;
}

/* Where each lane has an on-chip element to itself, those that are off can store it again. */
static bool add_blended_store(const Spreader *s, const Builder *b, Expr *target,
                              const Lanes *values, const Lanes *mask) {
    if (!is_on_chip_element(target) || !has_harmless_subscripts(target) ||
        (target->type->kind != TYPE_INT && target->type->kind != TYPE_FLOAT))
        return false;
    Lanes safe = evaluated_in_lanes(s, b, target, mask), targets = in_each_lane(s, b, target, mask);
    if (!are_apart(s, b, safe, mask))
        return false;
    Arms all_on = add_arms(b, combined_lanes(s, b, mask, OP_LOGICAL_AND));
    Lanes kept = saved_in_lanes(s, &all_on.otherwise, "kept", &safe);
    FOR_ACTIVE_LANES(lane, s, mask) {
        add_assign(&all_on.then, targets.at[lane], values->at[lane]);
        add_assign(&all_on.otherwise, safe.at[lane],
                   select_expr(b, mask->at[lane], values->at[lane], kept.at[lane]));
    }
    return true;
}

void add_lane_stores(Spreader *s, const Builder *b, const Stmt *stmt, const Lanes *mask) {
    Expr *target = stmt->assign.target, *value = stmt->assign.value;
    if (!differs_by_lane(s->group, target) && !differs_by_lane(s->group, value)) {
        add_assign(b, in_lane(s, b, target, 0), in_lane(s, b, value, 0));
        return;
    }
    Lanes targets = in_each_lane(s, b, target, mask);
    if (value->type->kind == TYPE_ARRAY) {
        Lanes arrays = in_each_lane(s, b, value, mask);
        add_guarded(s, b, &targets, &arrays, mask, NULL);
        return;
    }
    Lanes values = evaluated_in_lanes(s, b, value, mask);
    if (value->kind != EXPR_VAR || !is_lane_private(s->group->flow, value->var))
        values = saved_in_lanes(s, b, "value", &values);
    if (!is_certain_mask(s, mask) && is_plain_off_chip(s, target)) {
        targets = off_chip_elements(s, b, target, mask);
        values = with_stand_in(s, b, "stored", values, mask);
        FOR_ACTIVE_LANES(lane, s, mask)
            add_assign(b, targets.at[lane], values.at[lane]);
    } else if (is_certain_mask(s, mask) || !add_blended_store(s, b, target, &values, mask)) {
        add_guarded(s, b, &targets, &values, mask, NULL);
    }
}

#include "passes/hls/wide/order.h"

#include "ir/query.h"
#include "passes/analysis/dependences.h"

const Scope *common_scope(const Scope *one, const Scope *other) {
    for (;; one = one->outer)
        for (const Scope *scope = other; scope; scope = scope->outer)
            if (scope == one)
                return one;
}

Loop *loop_round(const Scope *scope) {
    while (scope && !scope->loop)
        scope = scope->outer;
    return scope ? scope->loop : NULL;
}

bool may_precede(const Access *first, const Access *second) {
    return first->order < second->order || loop_round(common_scope(first->scope, second->scope));
}

bool has_barrier_between(const Access *one, const Access *other) {
    for (const Scope *scope = common_scope(one->scope, other->scope); scope; scope = scope->outer)
        if (scope->loop && scope->loop->has_barrier)
            return true;
    return one->barriers != other->barriers;
}

/* Whether the subscript follows from the iterators alone. */
static bool is_known(const Design *d, const Access *access) {
    return follows_from_iterators(d, access->index) && access->memory->type->kind == TYPE_POINTER;
}

static bool distance_between(const Design *d, const Access *one, const Access *other, int64_t *by) {
    Affine left = polynomial_of(&d->b, one->index), right = polynomial_of(&d->b, other->index);
    return is_known(d, one) && is_known(d, other) && differ_by_constant(d, &left, &right, by);
}

bool has_same_subscript(const Design *d, const Access *one, const Access *other) {
    int64_t by;
    return distance_between(d, one, other, &by) && !by;
}

bool never_meet(const Design *d, const Access *one, const Access *other) {
    int64_t by;
    for (const Scope *scope = one->scope; scope; scope = scope->outer)
        if (scope->loop && scope->loop->iterator &&
            expr_mentions(one->index, scope->loop->iterator->var))
            return false;
    return !has_barrier_between(one, other) && distance_between(d, one, other, &by) && by;
}

/* A cell reaches memory at its home, outside the loops that use it. NULL stands for the grid. */
static const Level *level_of_transfer(const Access *access) {
    if (!access->cell)
        return access->level;
    return access->cell->home ? access->cell->home->level : NULL;
}

bool are_in_sequence(const Access *one, const Access *other) {
    const Level *first = level_of_transfer(one), *second = level_of_transfer(other);
    return first && second && !is_within(first, second) && !is_within(second, first) &&
           !loop_round(common_scope(one->scope, other->scope));
}

/* Whether each trip of the one loop round `scope` has an element of its own. */
static bool moves_every_trip(Design *d, const Scope *scope, Expr *index) {
    Loop *loop = loop_round(scope);
    if (!loop)
        return true;
    if (!loop->iterator || loop_round(loop->inside->outer))
        return false;
    Affine slope = slope_of(&d->b, index, loop->iterator->var);
    Expr *step = form_expr(d, &slope);
    if (!is_launch_invariant(d, step) || expr_is_int(step, 0))
        return false;
    assume(d, operation(d, step, OP_NE, number(d, 0)), "each trip of a loop has its own element");
    return true;
}

/* The member of the element that the access keeps within, or NULL. */
static const Field *member_of(const Access *access) {
    const Expr *part = access->part;
    while (part != access->element && expr_operand(part, 0) != access->element)
        part = expr_operand(part, 0);
    return part != access->element && part->kind == EXPR_MEMBER ? part->member.field : NULL;
}

/* A cell moves its whole element. */
static bool are_of_other_members(const Access *one, const Access *other) {
    const Field *first = one->cell ? NULL : member_of(one);
    const Field *second = other->cell ? NULL : member_of(other);
    return first && second &&
           (first->offset + first->type->size <= second->offset ||
            second->offset + second->type->size <= first->offset);
}

bool may_read_back(Design *d, const Access *store, const Access *load) {
    if (are_of_other_members(store, load) || !may_precede(store, load) ||
        are_in_sequence(store, load) || never_meet(d, store, load))
        return false;
    if (has_barrier_between(store, load) || !has_same_subscript(d, store, load))
        return true;
    if (store->cell && store->cell == load->cell)
        return store->cell->home && !moves_every_trip(d, store->cell->home->inside, store->index);
    return store->order < load->order ||
           !moves_every_trip(d, common_scope(store->scope, load->scope), store->index);
}

/* Ports keep no order between them, but tiles are fetched before the code and written after it. */
static bool needs_order(const Port *written, const Port *other) {
    for (size_t i = 0; i < written->accesses.count; i++) {
        const Access *store = written->accesses.at[i];
        for (size_t j = 0; store->is_store && j < other->accesses.count; j++) {
            const Access *access = other->accesses.at[j];
            if (may_precede(store, access) || store->is_volatile || access->is_volatile ||
                (!store->tile && !access->tile))
                return true;
        }
    }
    return false;
}

static bool is_listed(const Design *d, const Var *one, const Var *other) {
    for (size_t i = 0; i < d->source.apart.count; i++) {
        PointerPair pair = d->source.apart.at[i];
        if ((pair.one == one && pair.other == other) || (pair.one == other && pair.other == one))
            return true;
    }
    return false;
}

void assume_apart(Design *d, Var *one, Var *other) {
    if (one != other && is_aliasable(one, d->options) && is_aliasable(other, d->options) &&
        !is_listed(d, one, other))
        PUSH(arena_of(d), d->source.apart, ((PointerPair){one, other}));
}

void publish_apart(Design *d) {
    for (size_t i = 0; i < d->ports.count; i++) {
        for (size_t j = 0; j < i; j++) {
            const Port *one = d->ports.at[j], *other = d->ports.at[i];
            if (needs_order(one, other) || needs_order(other, one))
                assume_apart(d, one->memory, other->memory);
        }
    }
    for (size_t i = 0; i < d->source.apart.count; i++)
        PUSH(arena_of(d), d->kernel->hls->apart, d->source.apart.at[i]);
}

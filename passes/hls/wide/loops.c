#include "passes/hls/wide/loops.h"

#include "ir/query.h"
#include "passes/analysis/dependences.h"

/* A longer loop stays, and its gang may take several of its trips at once. */
enum { SHORT_TRIPS = 9, SHORT_COPIES = 81, ON_CHIP_COPIES = 32, REGISTER_COPIES = 256 };

uint64_t unrolled_copies(Arena *arena, StmtList list) {
    uint64_t most = 1;
    FOR_STMTS(stmt, list) {
        Counting counting;
        uint64_t trips = 1;
        if (stmt->kind == STMT_LOOP && !(is_counting_loop(arena, list, stmt, &counting) &&
                                         constant_trips(&counting, &trips) && trips <= UINT16_MAX))
            return 0;
        StmtList *lists[MAX_STMT_PARTS];
        for (size_t i = 0, count = stmt_lists(stmt, lists); i < count; i++) {
            uint64_t copies = unrolled_copies(arena, *lists[i]);
            if (!copies || copies > UINT16_MAX)
                return 0;
            most = copies * trips > most ? copies * trips : most;
        }
    }
    return most;
}

typedef struct {
    const Var *counter;
    bool reaches_memory, indexes_registers;
} Survey;

static bool survey_element(Expr *expr, void *context) {
    Survey *survey = context;
    const Var *root = expr->kind == EXPR_INDEX ? access_root(expr) : NULL;
    if (root && expr_mentions(expr, survey->counter))
        survey->indexes_registers |= root->storage == STORAGE_LOCAL;
    survey->reaches_memory |= root && is_global_memory(root) && !root->is_constant;
    return true;
}

bool is_short_loop(Arena *arena, Stmt *loop, const Var *counter, uint64_t trips) {
    uint64_t copies = trips * unrolled_copies(arena, loop->body);
    Survey survey = {counter};
    visit_stmt(loop, (Visitor){NULL, survey_element, &survey});
    if (!copies || stmt_effects(loop) & EFFECT_SYNC)
        return false;
    return (trips <= SHORT_TRIPS && copies <= SHORT_COPIES) ||
           (!survey.reaches_memory && copies <= ON_CHIP_COPIES) ||
           (survey.indexes_registers && copies <= REGISTER_COPIES);
}

static Iterator *add_iterator(Design *d, Loop *loop, const char *suffix, Interval range) {
    const char *name = arena_printf(arena_of(d), "%s%s", loop->counter->name, suffix);
    Var *var = new_var(&d->b, name, scalar_type(&d->b, SCALAR_I32), STORAGE_LOCAL);
    return loop->iterator = new_iterator(d, ITERATOR_LOOP, var, range);
}

/* The counter takes every value that it has in any thread. */
static void count_by_one(Design *d, Loop *loop, LoopBounds bounds, const Linear *start,
                         const Linear *last) {
    Interval range = {range_of_linear(d, start).low, range_of_linear(d, last).high};
    Expr *value = var_expr(&d->b, add_iterator(d, loop, "", range)->var);
    loop->value = cast_expr(&d->b, loop->counter->type, value);
    loop->test = bool_expr(&d->b, true);
    if (start->terms.count)
        loop->test = operation(d, loop->value, OP_GE, bounds.start);
    if (last->terms.count)
        loop->test = operation(d, loop->test, OP_LOGICAL_AND,
                               operation(d, loop->value, bounds.test, bounds.limit));
}

static Expr *trips_of(Design *d, const Loop *loop, const Linear *distance, Expr *stride) {
    Interval range = range_of_linear(d, distance);
    Expr *reach = greater(d, plus(d, high_expr(d, &range), stride), number(d, 0));
    Type *word = scalar_type(&d->b, SCALAR_U32);
    Expr *trips =
        operation(d, cast_expr(&d->b, word, reach), OP_DIV, cast_expr(&d->b, word, stride));
    return named_invariant(d, loop->counter->name, "_trips", cast_expr(&d->b, reach->type, trips));
}

static void set_value(Design *d, Loop *loop, LoopBounds bounds, int64_t factor) {
    Type *type = loop->counter->type;
    Expr *advance = times(d, cast_expr(&d->b, type, var_expr(&d->b, loop->iterator->var)),
                          int_expr(&d->b, type, factor));
    loop->value = plus(d, bounds.start, advance);
    loop->test = operation(d, loop->value, bounds.test, bounds.limit);
}

static void count_trips_of(Design *d, Loop *loop, LoopBounds bounds, const Linear *distance,
                           int64_t stride) {
    Affine last = form_of_value(d, trips_of(d, loop, distance, number(d, stride)));
    last.constant--;
    add_iterator(d, loop, "_trip", interval_between(d, constant_form(0), last))->spacing =
        (double)stride;
    set_value(d, loop, bounds, stride);
    if (!distance->terms.count)
        loop->test = bool_expr(&d->b, true);
}

/* A stride that is not a constant. It may be the count of one of the start's iterators, times that
 * iterator's factor: the trips then leave no gaps. */
static void count_strides(Design *d, Loop *loop, LoopBounds bounds, const Linear *start,
                          const Linear *distance, const Affine *stride) {
    Affine scale = *stride;
    Term filled = {NULL, 1};
    for (size_t i = 0; i < start->terms.count; i++) {
        Term term = start->terms.at[i];
        const Interval *range = &term.iterator->range;
        Affine count = form_plus(d, range->high.at, range->low.at, -1);
        count.constant++;
        Affine excess = form_plus(d, stride, &count, -term.factor);
        if (range->low.count == 1 && range->high.count == 1 && term.factor > 0 &&
            affine_is_constant(&excess, 0)) {
            filled = term;
            scale = count;
        }
    }
    assume_at_least(d, stride, 1, "a loop's stride is positive");
    const char *name = loop->counter->name;
    Expr *trips = trips_of(d, loop, distance, form_expr(d, stride));
    Expr *size = named_invariant(d, name, "_scale", form_expr(d, &scale));
    Expr *last = named_invariant(d, name, "_last", times(d, minus(d, trips, number(d, 1)), size));
    Iterator *iterator = add_iterator(
        d, loop, "_trip", interval_between(d, constant_form(0), form_of_value(d, last)));
    iterator->scale = size;
    iterator->fills = filled.iterator;
    iterator->first = number(d, 0);
    iterator->end = trips;
    iterator->spacing = UINT16_MAX;
    set_value(d, loop, bounds, filled.factor);
}

static bool is_small(Design *d, Expr *expr, bool is_signed, Linear *form) {
    if (!linear_of(d, expr, form) || !assume_small(d, form))
        return false;
    if (is_signed || is_never_negative(d, form))
        return true;
    if (form->terms.count || !form->rest.terms.count)
        return false;
    assume_at_least(d, &form->rest, 0, "a loop's bound is not negative");
    return true;
}

void find_iterator(Design *d, Loop *loop, LoopBounds bounds) {
    bool is_signed = loop->counter->type->is_signed && bounds.limit->type->is_signed;
    Linear start, last, stride;
    if (!is_small(d, bounds.start, is_signed, &start) ||
        !is_small(d, bounds.limit, is_signed, &last) ||
        !is_small(d, bounds.stride, true, &stride) || stride.terms.count ||
        (!stride.rest.terms.count && stride.rest.constant < 1))
        return;
    last.rest.constant -= bounds.test == OP_LT;
    Linear distance = linear_difference(d, &last, &start);
    if (stride.rest.terms.count)
        count_strides(d, loop, bounds, &start, &distance, &stride.rest);
    else if (stride.rest.constant == 1 && (!start.terms.count || distance.terms.count))
        count_by_one(d, loop, bounds, &start, &last);
    else
        count_trips_of(d, loop, bounds, &distance, stride.rest.constant);
}

#include "passes/hls/wide/rows.h"

#include "ir/query.h"

#include <stdlib.h>

Expr *tile_origin(const Design *d, const Dimension *dimension) {
    Affine origin = constant_form(dimension->low);
    for (size_t i = 0; i < dimension->terms.count; i++) {
        Term term = dimension->terms.at[i];
        Affine first = form_of_value(d, term.iterator->origin);
        first.constant += term.factor < 0 ? term.iterator->strip - 1 : 0;
        origin = form_plus(d, &origin, &first, term.factor);
    }
    return form_expr(d, &origin);
}

Expr *tile_count(const Design *d, const Dimension *dimension) {
    Affine count = constant_form(dimension->high - dimension->low + 1);
    for (size_t i = 0; i < dimension->terms.count; i++) {
        Term term = dimension->terms.at[i];
        bool is_whole = term.factor < 0 || term.iterator->strip == 1;
        Affine steps =
            form_of_value(d, is_whole ? number(d, term.iterator->strip) : term.iterator->taken);
        steps.constant--;
        count = form_plus(d, &count, &steps, llabs(term.factor));
    }
    return form_expr(d, &count);
}

Expr *with_trips(const Design *d, const Tile *tile, Expr *condition) {
    for (const Level *level = tile->level; level->loop; level = level->parent)
        condition = operation(d, condition, OP_LOGICAL_AND,
                              operation(d, level->loop->iterator->taken, OP_GT, number(d, 0)));
    return condition;
}

Expr *whole_words(const Transfer *t, Expr *elements) {
    return operation(t->d, elements, OP_SHR, number(t->d, __builtin_ctzll((uint64_t)t->width)));
}

Expr *within_word(const Transfer *t, Expr *subscript) {
    return operation(t->d, subscript, OP_AND, number(t->d, t->width - 1));
}

Expr *row_pitch(const Transfer *t, size_t i) {
    return named_invariant(t->d, t->tile->memory->name, "_pitch",
                           pitch_of(t->d, &t->tile->dimensions[i]));
}

void find_start(Transfer *t, const Builder *b) {
    Design *d = t->d;
    Expr *start = named_invariant(d, t->tile->memory->name, "_base", form_expr(d, &t->tile->base));
    for (size_t i = t->tile->rank; i--;)
        if (i == 0 || !is_clamped(&t->tile->dimensions[i]))
            start = plus(d, start, times(d, t->origin[i], row_pitch(t, i)));
    t->start = in_local(b, "start", start);
}

Expr *if_rows_agree(const Transfer *t, Expr *aligned, Expr *worst) {
    Expr *bits = number(t->d, 0);
    for (size_t i = 1; i < t->tile->rank; i++)
        if (full_length(&t->tile->dimensions[i]) > 1 || is_clamped(&t->tile->dimensions[i]))
            bits = operation(t->d, bits, OP_OR, row_pitch(t, i));
    return select_expr(&t->d->b, operation(t->d, within_word(t, bits), OP_EQ, number(t->d, 0)),
                       aligned, worst);
}

Expr *add_bounded_loop(Builder *b, const char *loop_name, const char *name, Expr *end,
                       uint64_t most, Stmt **loop) {
    Var *counter = new_var(b, name, end->type, STORAGE_LOCAL);
    /* The limit is cut to the bits that it needs, so that the tool makes the counter as narrow.
     * With only one bit, the loop would become a branch, and its nest would not be flattened. */
    uint64_t mask = ((uint64_t)2 << (63 - __builtin_clzll(most | 2))) - 1;
    *loop = add_counted_loop(b, loop_name, counter,
                             binary_expr(b, OP_AND, end, i32_expr(b, (int32_t)mask)), 1);
    (*loop)->loop.hints.max_trips = most;
    b->list = &(*loop)->body;
    return var_expr(b, counter);
}

Row add_rows(const Transfer *t, const Builder *b, const char *name, Expr *trips, uint64_t most) {
    static const char *const LOOPS[] = {NULL, "rows", "planes", "volumes"};
    static const char *const COUNTERS[] = {NULL, "row", "plane", "volume"};
    Design *d = t->d;
    Row row = {*b, t->start};
    Stmt *loop = NULL;
    for (size_t i = t->tile->rank; --i;) {
        const Dimension *dimension = &t->tile->dimensions[i];
        Expr *at = full_length(dimension) == 1 || expr_is_int(t->count[i], 1)
                       ? number(d, 0)
                       : add_bounded_loop(&row.b, LOOPS[i], COUNTERS[i], t->count[i],
                                          full_length(dimension), &loop);
        row.at[i] = plus(d, t->skipped[i], at);
        if (is_clamped(dimension))
            at = clamped(d, plus(d, t->origin[i], at), dimension->clamp);
        row.start = plus(d, row.start, times(d, at, row_pitch(t, i)));
    }
    /* A loop of one trip would keep the nest from being flattened. */
    row.at[0] = loop && expr_is_int(trips, 1)
                    ? number(d, 0)
                    : add_bounded_loop(&row.b, arena_printf(arena_of(d), "%ss", name), name, trips,
                                       most, &loop);
    loop->loop.hints.pipeline = true;
    row.start = in_local(&row.b, "row_start", row.start);
    return row;
}

Expr *tile_cell(const Transfer *t, const Row *row, Var *copy, Expr *column) {
    Expr *element = var_expr(&row->b, copy);
    for (size_t i = t->tile->rank; --i;)
        if (full_length(&t->tile->dimensions[i]) > 1)
            element = index_expr(&row->b, element, row->at[i]);
    int64_t fold = (int64_t)t->tile->fold;
    if (fold) {
        element = index_expr(
            &row->b, element,
            operation(t->d, column, OP_SHR, number(t->d, __builtin_ctzll(t->tile->fold))));
        column = operation(t->d, column, OP_AND, number(t->d, fold - 1));
    }
    return index_expr(&row->b, element, column);
}

Expr *stored_value(const Transfer *t, const Row *row, Expr *column) {
    Expr *cell = tile_cell(t, row, t->tile->copies.at[0], column);
    return t->tile->is_marked ? part_expr(&row->b, cell, CELL_VALUE) : cell;
}

Expr *port_element(const Transfer *t, Expr *subscript) {
    const Builder *b = &t->d->b;
    Expr *array = var_expr(b, t->tile->memory);
    if (held_type(t->d, t->tile) != array->type->element)
        array = cast_expr(b, type_pointer(&b->module->types, held_type(t->d, t->tile)), array);
    return index_expr(b, array, subscript);
}

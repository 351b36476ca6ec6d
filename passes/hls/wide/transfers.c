/* A row is one burst of aligned words. It may start anywhere in its first word, so a rotator sends
 * each element to the bank of its column.
 *
 * A fetch moves each row's burst to within the words that the kernel reads; columns that this
 * leaves unset are ones that no thread uses. A write must change nothing else, so the ends of its
 * rows go singly. */
#include "passes/hls/wide/transfers.h"

#include "ir/query.h"
#include "passes/hls/wide/marks.h"

static void store_copies(const Transfer *t, const Row *row, const Builder *b, Expr *column,
                         Expr *value) {
    if (t->tile->copies.count > 1 || t->tile->as_fetched)
        value = add_local(b, "element", value);
    FOR_EACH(Var, copy, t->tile->copies)
        add_assign(b, tile_cell(t, row, copy, column), value);
    if (t->tile->as_fetched)
        add_assign(b, tile_cell(t, row, t->tile->as_fetched, column), value);
}

static Expr *add_word(const Transfer *t, const Builder *b) {
    Type *type = type_array(&b->module->types, held_type(t->d, t->tile), (uint64_t)t->width);
    return var_expr(b, add_declare(b, new_registers(b, "data", type), NULL)->declare.var);
}

/* Of the word's columns, which start at `column`, the one in that bank. */
static Expr *column_in_bank(const Transfer *t, Expr *column, Expr *bank) {
    Design *d = t->d;
    Expr *last = plus(d, column, minus(d, number(d, t->width - 1), bank));
    return plus(d, times(d, whole_words(t, last), number(d, t->width)), bank);
}

static void fetch_words(const Transfer *t, const Builder *b) {
    Design *d = t->d;
    const Tile *tile = t->tile;
    int64_t width = t->width, length = (int64_t)full_length(tile->dimensions);
    const char *name = tile->memory->name;
    Expr *lowest = named_invariant(d, name, "_first_word", whole_words(t, tile->first));
    Expr *past =
        named_invariant(d, name, "_end_word", plus(d, whole_words(t, tile->last), number(d, 1)));
    Expr *lead = if_rows_agree(t, within_word(t, t->start), number(d, width - 1));
    Expr *needed = whole_words(t, plus(d, plus(d, t->count[0], lead), number(d, width - 1)));
    Expr *words = add_local(b, "words", lesser(d, needed, minus(d, past, lowest)));
    Expr *highest = add_local(b, "last_start", minus(d, past, words));

    Row row = add_rows(t, b, "word", words, (uint64_t)((length + 2 * width - 2) / width));
    Expr *first = add_local(&row.b, "first_word",
                            clamped(d, whole_words(t, row.start), (Clamp){lowest, highest}));
    Expr *at = add_local(&row.b, "at", times(d, plus(d, first, row.at[0]), number(d, width)));
    Expr *shift = add_local(&row.b, "shift", minus(d, at, row.start));
    Expr *data = add_word(t, &row.b), *lane, *bank;
    Builder lanes = add_unrolled(&row.b, "lane", 0, width, &lane);
    add_assign(&lanes, index_expr(b, data, lane), port_element(t, plus(d, at, lane)));
    Builder banks = add_unrolled(&row.b, "bank", 0, width, &bank);
    Expr *column = in_local(&banks, "column", column_in_bank(t, shift, bank));
    Expr *unsigned_column = cast_expr(b, scalar_type(b, SCALAR_U32), column);
    Builder inside =
        builder_under(&banks, operation(d, unsigned_column, OP_LT, u32_expr(b, (uint32_t)length)));
    store_copies(t, &row, &inside, column,
                 index_expr(b, data, within_word(t, minus(d, bank, shift))));
}

/* The columns beyond a clamp repeat the element at its limit. */
static void fetch_borders(const Transfer *t, const Builder *b) {
    Design *d = t->d;
    Clamp clamp = t->tile->dimensions[0].clamp, within = {number(d, 0), t->count[0]};
    Expr *left = clamp.low ? clamped(d, minus(d, clamp.low, t->origin[0]), within) : number(d, 0);
    Expr *inner =
        clamp.high ? clamped(d, plus(d, minus(d, clamp.high, t->origin[0]), number(d, 1)), within)
                   : t->count[0];
    left = in_local(b, "left", left);
    inner = in_local(b, "inner", minus(d, inner, left));
    Expr *borders = in_local(b, "borders", minus(d, t->count[0], inner));
    Builder any = builder_under(b, operation(d, borders, OP_GT, number(d, 0)));
    Row row = add_rows(t, &any, "border", borders, full_length(t->tile->dimensions));
    Expr *is_left = add_local(&row.b, "is_left", operation(d, row.at[0], OP_LT, left));
    Expr *column =
        add_local(&row.b, "column", select_expr(b, is_left, row.at[0], plus(d, row.at[0], inner)));
    Expr *limit = !clamp.low || !clamp.high ? (clamp.low ? clamp.low : clamp.high)
                                            : select_expr(b, is_left, clamp.low, clamp.high);
    Expr *at = plus(d, row.start, minus(d, limit, t->origin[0]));
    store_copies(t, &row, &row.b, column,
                 port_element(t, clamped(d, at, (Clamp){t->tile->first, t->tile->last})));
}

void add_fetch(Design *d, const Builder *b, const Tile *tile) {
    Transfer t = {d, tile, port_of_tile(d, tile)->width};
    Expr *is_used = named_invariant(d, tile->memory->name, "_is_read",
                                    operation(d, tile->first, OP_LE, tile->last));
    if (!tile->is_resident)
        is_used =
            operation(d, with_trips(d, tile, is_used), OP_LOGICAL_AND, is_read_in_step(d, tile));
    Builder used = builder_under(b, is_used);
    for (size_t i = 0; i < tile->rank; i++) {
        t.origin[i] = tile_origin(d, &tile->dimensions[i]);
        t.count[i] = tile_count(d, &tile->dimensions[i]);
        t.skipped[i] = number(d, 0);
        if (i || is_clamped(tile->dimensions))
            t.count[i] = in_local(&used, i ? "rows" : "columns", t.count[i]);
    }
    find_start(&t, &used);
    fetch_words(&t, &used);
    if (is_clamped(tile->dimensions))
        fetch_borders(&t, &used);
}

static Expr *elements_before(const Transfer *t, Expr *start) {
    return within_word(t, unary_expr(&t->d->b, UNARY_NEGATE, start));
}

/* The whole words that every row has, wherever it starts. */
static Expr *count_words(const Transfer *t, const Builder *b) {
    Design *d = t->d;
    if (t->width == 1 || full_length(t->tile->dimensions) < (uint64_t)t->width)
        return t->width == 1 ? t->count[0] : number(d, 0);
    Expr *head = if_rows_agree(t, elements_before(t, t->start), number(d, t->width - 1));
    return add_local(b, "words",
                     whole_words(t, greater(d, minus(d, t->count[0], head), number(d, 0))));
}

static void write_words(const Transfer *t, const Builder *b, Expr *words) {
    Design *d = t->d;
    Builder any = builder_under(b, operation(d, words, OP_GT, number(d, 0)));
    Row row =
        add_rows(t, &any, "word", words, full_length(t->tile->dimensions) / (uint64_t)t->width + 1);
    Expr *head = in_local(&row.b, "head", elements_before(t, row.start));
    Expr *width = number(d, t->width), *bank, *lane;
    Expr *first = in_local(&row.b, "first_word", whole_words(t, plus(d, row.start, head)));
    Expr *at = add_local(&row.b, "at", times(d, plus(d, first, row.at[0]), width));
    Expr *shift = in_local(&row.b, "shift",
                           plus(d, plus(d, t->skipped[0], head), times(d, row.at[0], width)));
    if (t->width == 1) {
        add_assign(&row.b, port_element(t, at), stored_value(t, &row, shift));
        return;
    }
    Expr *data = add_word(t, &row.b);
    Builder banks = add_unrolled(&row.b, "bank", 0, t->width, &bank);
    add_assign(&banks, index_expr(b, data, bank),
               stored_value(t, &row, in_local(&banks, "column", column_in_bank(t, shift, bank))));
    Builder lanes = add_unrolled(&row.b, "lane", 0, t->width, &lane);
    add_assign(&lanes, port_element(t, plus(d, at, lane)),
               index_expr(b, data, within_word(t, plus(d, shift, lane))));
}

/* The elements on both sides of the words. */
static void write_ends(const Transfer *t, const Builder *b, Expr *words) {
    Design *d = t->d;
    Expr *covered = in_local(b, "covered", times(d, words, number(d, t->width)));
    Expr *ends = in_local(b, "ends", minus(d, t->count[0], covered));
    Builder any = builder_under(b, operation(d, ends, OP_GT, number(d, 0)));
    Row row = add_rows(t, &any, "end", ends, 2 * (uint64_t)t->width);
    Expr *is_left = operation(d, row.at[0], OP_LT, elements_before(t, row.start));
    Expr *column = add_local(&row.b, "column",
                             select_expr(b, is_left, row.at[0], plus(d, row.at[0], covered)));
    add_assign(&row.b, port_element(t, add_local(&row.b, "at", plus(d, row.start, column))),
               stored_value(t, &row, plus(d, t->skipped[0], column)));
}

static void write_changes(const Transfer *t, const Builder *b) {
    Design *d = t->d;
    Row row = add_rows(t, b, "element", t->count[0], full_length(t->tile->dimensions));
    Expr *column = in_local(&row.b, "column", plus(d, t->skipped[0], row.at[0]));
    Expr *values[2] = {
        add_local(&row.b, "value", tile_cell(t, &row, t->tile->copies.at[0], column)),
        tile_cell(t, &row, t->tile->as_fetched, column)};
    Expr *bits[2];
    for (size_t i = 0; i < 2; i++)
        bits[i] = values[i]->type->kind == TYPE_FLOAT
                      ? bitcast_expr(b, unsigned_like(b, values[i]->type), values[i])
                      : values[i];
    Builder changed = builder_under(&row.b, operation(d, bits[0], OP_NE, bits[1]));
    add_assign(&changed, port_element(t, plus(d, row.start, row.at[0])), values[0]);
}

void write_box(Transfer *t, const Builder *b) {
    find_start(t, b);
    if (t->tile->writes_changes) {
        write_changes(t, b);
        return;
    }
    Expr *words = count_words(t, b);
    if (!expr_is_int(words, 0))
        write_words(t, b, words);
    if (t->width > 1)
        write_ends(t, b, words);
}

static void write_case(Design *d, const Builder *b, const Tile *tile, const Scope *scope) {
    Transfer t = {d, tile, port_of_tile(d, tile)->width};
    Interval spans[MAX_TILE_DIMENSIONS];
    Expr *is_reached;
    stored_box(d, tile, scope, spans, &is_reached);
    Builder reached = builder_under(b, with_trips(d, tile, is_reached));
    for (size_t i = 0; i < tile->rank; i++) {
        t.origin[i] = low_expr(d, &spans[i]);
        Affine skipped =
            polynomial_of(b, minus(d, t.origin[i], tile_origin(d, &tile->dimensions[i])));
        Affine count = polynomial_of(b, minus(d, high_expr(d, &spans[i]), t.origin[i]));
        count.constant++;
        t.skipped[i] = in_local(&reached, "skipped", form_expr(d, &skipped));
        t.count[i] = in_local(&reached, i ? "rows" : "columns", form_expr(d, &count));
    }
    write_box(&t, &reached);
}

void add_write(Design *d, const Builder *b, const Tile *tile) {
    if (tile->is_marked)
        write_marked(d, b, tile);
    FOR_EACH(const Scope, scope, tile->stored_cases)
        write_case(d, b, tile, scope);
}

#include "passes/hls/wide/marks.h"

#include "ir/query.h"
#include "passes/hls/wide/transfers.h"

static const char *const AXIS_NAMES[MAX_TILE_DIMENSIONS] = {"column", "row", "plane", "volume"};

/* The loops with iterators that are round the scope, and nothing else. */
static const Scope *unguarded(const Design *d, const Scope *scope) {
    if (!scope)
        return NULL;
    Scope *open = NEW(arena_of(d), Scope);
    *open = (Scope){unguarded(d, scope->outer), .loop = scope->is_opaque ? NULL : scope->loop};
    return open;
}

/* Of positive sizes. */
static bool stays_above_zero(const Tile *tile) {
    bool stays = tile->base.constant + tile->dimensions[0].low >= 0;
    FOR_ITEMS(const AffineTerm, term, tile->base.terms)
        stays &= term->factor > 0;
    for (size_t i = 0; i < tile->rank; i++) {
        stays &= i == 0 || tile->dimensions[i].low >= 0;
        FOR_ITEMS(const Term, term, tile->dimensions[i].terms)
            stays &= term->factor > 0;
    }
    return stays;
}

bool give_marks(Design *d, Tile *tile) {
    const Scope *open = unguarded(d, tile->stored_in),
                *bounded = scope_without_data(d, tile->stored_in);
    bool has_rows = tile->dimensions[0].terms.count || tile->rank == 1;
    Interval spans[MAX_TILE_DIMENSIONS];
    if (!has_rows || !stored_box(d, tile, open, spans, &(Expr *){0}))
        return false;
    tile->is_marked = true;
    tile->stored_cases = (Cases){0};
    tile->stored_in = bounded;
    if (has_int_subscripts(tile) || with_exact_hull(d, tile, &(Tile){0}))
        return true;
    /* Each launch is checked by this hull, so the usual one must pass. */
    tile->stored_in = open;
    return stays_above_zero(tile) && with_exact_hull(d, tile, &(Tile){0});
}

Type *marked_cell_type(const Design *d, const Tile *tile) {
    Types *types = &d->b.module->types;
    Type *value = held_type(d, tile);
    Type *cell = type_record(types, arena_printf(arena_of(d), "%s_cell", tile->memory->name),
                             value->size + value->alignment, value->alignment);
    type_add_field(types, cell, "value", value, 0);
    type_add_field(types, cell, "is_stored", scalar_type(&d->b, SCALAR_BOOL), value->size);
    return cell;
}

static Transfer whole_step(Design *d, const Tile *tile) {
    Transfer t = {d, tile, port_of_tile(d, tile)->width, .start = number(d, 0)};
    for (size_t i = 0; i < tile->rank; i++) {
        t.origin[i] = tile_origin(d, &tile->dimensions[i]);
        t.count[i] = tile_count(d, &tile->dimensions[i]);
        t.skipped[i] = number(d, 0);
    }
    return t;
}

static uint64_t most_words(const Transfer *t) {
    return (full_length(t->tile->dimensions) + t->width - 1) / t->width;
}

/* These words are the tile's own: the first starts at its first column. */
static Row add_words(const Transfer *t, const Builder *b) {
    Expr *words = whole_words(t, plus(t->d, t->count[0], number(t->d, t->width - 1)));
    return add_rows(t, b, "word", in_local(b, "words", words), most_words(t));
}

static Expr *column_of(const Transfer *t, const Row *row, Expr *bank) {
    return plus(t->d, times(t->d, row->at[0], number(t->d, t->width)), bank);
}

static Expr *mark_of(const Transfer *t, const Row *row, Expr *bank) {
    return part_expr(&row->b, tile_cell(t, row, t->tile->copies.at[0], column_of(t, row, bank)),
                     CELL_MARK);
}

static void name_counts(Transfer *t, const Builder *b) {
    for (size_t i = 1; i < t->tile->rank; i++)
        t->count[i] = in_local(b, arena_printf(arena_of(t->d), "%ss", AXIS_NAMES[i]), t->count[i]);
}

void clear_marks(Design *d, const Builder *b, const Tile *tile) {
    Transfer t = whole_step(d, tile);
    Builder used = builder_under(b, with_trips(d, tile, bool_expr(b, true)));
    name_counts(&t, &used);
    Row row = add_words(&t, &used);
    Expr *bank;
    Builder banks = add_unrolled(&row.b, "bank", 0, t.width, &bank);
    add_assign(&banks, mark_of(&t, &row, bank), bool_expr(b, false));
}

/* What a search has found. The dimensions that have one coordinate have no variables. */
typedef struct {
    Expr *marks, *listed;
    Expr *first[MAX_TILE_DIMENSIONS], *last[MAX_TILE_DIMENSIONS];
    Expr *lists[MAX_TILE_DIMENSIONS]; /* the place of each word that has a mark */
    uint64_t most_listed;
} Marks;

static Marks start_search(const Transfer *t, const Builder *b) {
    Design *d = t->d;
    Arena *arena = arena_of(d);
    Marks found = {add_local(b, "marks", number(d, 0)), add_local(b, "listed", number(d, 0)),
                   .most_listed = most_words(t)};
    for (size_t i = 0; i < t->tile->rank; i++) {
        uint64_t length = full_length(&t->tile->dimensions[i]);
        if (i && (length == 1 || expr_is_int(t->count[i], 1)))
            continue;
        found.most_listed *= i ? length : 1;
        found.first[i] = add_local(b, arena_printf(arena, "first_%s", AXIS_NAMES[i]),
                                   number(d, (int64_t)length));
        found.last[i] = add_local(b, arena_printf(arena, "last_%s", AXIS_NAMES[i]), number(d, 0));
    }
    for (size_t i = 0; i < t->tile->rank; i++) {
        if (!found.first[i])
            continue;
        bool is_long = full_length(&t->tile->dimensions[i]) > UINT16_MAX;
        Type *type =
            type_array(&b->module->types, scalar_type(b, is_long ? SCALAR_I32 : SCALAR_U16),
                       found.most_listed);
        const char *name = arena_printf(arena, "marked_%ss", i ? AXIS_NAMES[i] : "word");
        found.lists[i] = add_unset_temporary(b, name, type);
    }
    return found;
}

static Marks find_marks(const Transfer *t, const Builder *b) {
    Design *d = t->d;
    Marks found = start_search(t, b);
    Row row = add_words(t, b);
    Expr *own = add_local(&row.b, "in_word", number(d, 0)), *bank;
    Expr *low = add_local(&row.b, "low", number(d, 0)), *high = add_local(&row.b, "high", low);
    Builder banks = add_unrolled(&row.b, "bank", 0, t->width, &bank);
    Builder marked = builder_under(&banks, mark_of(t, &row, bank));
    add_assign(&marked, low, select_expr(b, operation(d, own, OP_EQ, number(d, 0)), bank, low));
    add_assign(&marked, high, bank);
    add_update(&marked, own, OP_ADD, number(d, 1));

    Builder any = builder_under(&row.b, operation(d, own, OP_GT, number(d, 0)));
    for (size_t i = 0; i < t->tile->rank; i++) {
        if (!found.first[i])
            continue;
        add_assign(&any, found.first[i],
                   lesser(d, found.first[i], i ? row.at[i] : column_of(t, &row, low)));
        add_assign(&any, found.last[i],
                   greater(d, found.last[i], i ? row.at[i] : column_of(t, &row, high)));
        add_assign(&any, index_expr(b, found.lists[i], found.listed), row.at[i]);
    }
    add_update(&any, found.marks, OP_ADD, own);
    add_update(&any, found.listed, OP_ADD, number(d, 1));
    return found;
}

static void write_listed(Transfer *t, const Builder *b, const Marks *found) {
    Design *d = t->d;
    find_start(t, b);
    Row row = {*b, t->start};
    Stmt *loop;
    Expr *entry = add_bounded_loop(&row.b, t->width == 1 ? "marked" : "listed", "entry",
                                   found->listed, found->most_listed, &loop);
    Expr *bank = t->width == 1 ? number(d, 0)
                               : add_bounded_loop(&row.b, "marked", "bank", number(d, t->width),
                                                  (uint64_t)t->width, &loop);
    loop->loop.hints.pipeline = true;
    for (size_t i = 0; i < t->tile->rank; i++) {
        row.at[i] =
            !found->lists[i]
                ? t->skipped[i]
                : add_local(&row.b, i ? AXIS_NAMES[i] : "word",
                            cast_expr(b, entry->type, index_expr(b, found->lists[i], entry)));
        if (i && found->lists[i])
            row.start = plus(d, row.start, times(d, row.at[i], row_pitch(t, i)));
    }
    Expr *column = column_of(t, &row, bank);
    Builder marked = builder_under(&row.b, mark_of(t, &row, bank));
    add_assign(&marked, port_element(t, plus(d, row.start, column)), stored_value(t, &row, column));
}

/* The blocks of a batch seldom agree at their borders, so each has a box of its own. */
static void take_blocks_in_turn(Transfer *t, Builder *b) {
    const Iterator *batch = iterator_along(t->d, AXES - 1);
    for (size_t i = 1; batch && batch->kind == ITERATOR_BLOCK && i < t->tile->rank; i++) {
        const Dimension *dimension = &t->tile->dimensions[i];
        if (dimension->terms.count != 1 || !factor_of(dimension->terms, batch) || batch->strip == 1)
            continue;
        t->skipped[i] = add_bounded_loop(b, "blocks", "block", t->count[i], full_length(dimension),
                                         &(Stmt *){0});
        t->origin[i] = plus(t->d, t->origin[i], t->skipped[i]);
        t->count[i] = number(t->d, 1);
    }
}

void write_marked(Design *d, const Builder *b, const Tile *tile) {
    Transfer t = whole_step(d, tile);
    Builder used = builder_under(b, with_trips(d, tile, bool_expr(b, true)));
    name_counts(&t, &used);
    take_blocks_in_turn(&t, &used);
    Marks found = find_marks(&t, &used);
    Builder any = builder_under(&used, operation(d, found.marks, OP_GT, number(d, 0)));
    Transfer box = t;
    Expr *volume = number(d, 1);
    for (size_t i = 0; i < tile->rank; i++) {
        if (!found.first[i])
            continue;
        box.origin[i] = plus(d, t.origin[i], found.first[i]);
        box.skipped[i] = found.first[i];
        box.count[i] = add_local(&any, arena_printf(arena_of(d), "box_%ss", AXIS_NAMES[i]),
                                 plus(d, minus(d, found.last[i], found.first[i]), number(d, 1)));
        volume = times(d, volume, box.count[i]);
    }
    Arms fills = add_arms(&any, operation(d, found.marks, OP_EQ, volume));
    write_box(&box, &fills.then);
    write_listed(&t, &fills.otherwise, &found);
}

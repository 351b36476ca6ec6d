/* For each batch of rows:
 *
 *   begin each row, and note its range; rows whose ranges follow each other closely form a run
 *   for each run, for each chunk of its positions:  fetch each stream  |  take turns at the trips
 *   end each row
 *
 * Rows may be in any order, and may overlap: each that does not follow the last starts a run. A
 * chunk lies between two elements that the kernel reads, so it is within their array. */
#include "passes/hls/ragged/ragged.h"

#include "ir/query.h"
#include "passes/analysis/dependences.h"
#include "passes/hls/grid/parts.h"
#include "passes/hls/infer/steps.h"
#include "passes/hls/ragged/turns.h"
#include "passes/hls/wide/phases.h"
#include "passes/threads/grid/grid.h"
#include "passes/transform/finish/finish.h"

/* Fetching across a longer gap would take more than starting a run does. */
enum { LONGEST_GAP = 128, MOST_WORD_ELEMENTS = 16 };

typedef struct {
    Batch batch;
    const PassOptions *options;
    Expr *row_count;
    Expr *heads, *runs; /* the entry of the list with which each run starts, and their number */
} Ragged;

static void add_task(const Builder *b, TaskKind kind, const char *name, const char *comment,
                     StmtList code) {
    Stmt *task = new_inferred_task(b, kind, name, code);
    task->task->inline_hint = INLINE_NEVER;
    task->task->comment = comment;
    stmts_append(b->list, task);
}

/* Appends a loop over the batch's rows that will hold `code`, and moves `b` into it. */
static Expr *enter_rows(const Ragged *r, Builder *b, StmtList code) {
    Expr *row = new_local_expr(b, "row", scalar_type(b, SCALAR_I32));
    Stmt *loop = add_counted_loop(b, "rows", row->var, r->row_count, 1);
    loop->loop.hints =
        (LoopHints){.pipeline = !list_contains_kind(code, STMT_LOOP), .max_trips = BATCH_ROWS};
    b->list = &loop->body;
    add_assign(b, var_expr(b, r->batch.rows.index),
               binary_expr(b, OP_ADD, r->batch.first_row, row));
    return row;
}

/* How far the list has got. */
typedef struct {
    Expr *entries, *runs, *reach;
} Listing;

static void add_to_list(const Ragged *r, const Builder *outer, Listing list, Expr *row) {
    const Batch *batch = &r->batch;
    Expr *start = batch->rows.start, *zero = i32_expr(outer, 0), *one = i32_expr(outer, 1);
    Builder b = builder_under(outer, binary_expr(outer, OP_GT, batch->rows.length, zero));
    Expr *gap =
        cast_expr(&b, unsigned_like(&b, start->type), binary_expr(&b, OP_SUB, start, list.reach));
    Builder anew =
        builder_under(&b, binary_expr(&b, OP_LOGICAL_OR, binary_expr(&b, OP_EQ, list.entries, zero),
                                      binary_expr(&b, OP_GT, gap, u32_expr(&b, LONGEST_GAP))));
    add_assign(&anew, index_expr(&b, r->heads, list.runs), list.entries);
    add_update(&anew, list.runs, OP_ADD, one);
    add_assign(&b, list.reach, binary_expr(&b, OP_ADD, start, batch->rows.length));
    add_assign(&b, index_expr(&b, batch->starts, list.entries), start);
    add_assign(&b, index_expr(&b, batch->ends, list.entries), list.reach);
    add_assign(&b, index_expr(&b, batch->places, list.entries), row);
    add_update(&b, list.entries, OP_ADD, one);
}

static void add_beginnings(const Ragged *r, const Builder *top) {
    const Batch *batch = &r->batch;
    const Rows *rows = &batch->rows;
    StmtList code = {0};
    Builder task = builder_into(top, &code), b = task;
    Expr *none = int_expr(&b, r->runs->type, 0);
    Listing list;
    list.entries = add_local(&b, "entries", none);
    list.runs = add_local(&b, "runs_so_far", none);
    list.reach = add_local(&b, "reach", zero_expr(&b, rows->start->type));
    add_assign(&b, var_expr(&b, rows->index), batch->first_row);
    stmts_splice(&code, rows->first);
    Expr *row = enter_rows(r, &b, rows->begin);
    for (size_t i = 0; i < rows->values.count; i++)
        add_assign(&b, var_expr(&b, rows->values.at[i].var),
                   zero_expr(&b, rows->values.at[i].var->type));
    stmts_splice(b.list, rows->begin);
    for (size_t i = 0; i < rows->values.count; i++) {
        Expr *value = var_expr(&b, rows->values.at[i].var);
        add_assign(&b, index_expr(&b, batch->before.at[i], row), value);
        if (rows->values.at[i].is_carried)
            add_assign(&b, index_expr(&b, batch->after.at[i], row), value);
    }
    add_to_list(r, &b, list, row);
    add_assign(&task, index_expr(&b, r->heads, list.runs), list.entries);
    add_assign(&task, r->runs, list.runs);
    add_task(top, TASK_GROUP, "begin_rows",
             "Runs each row up to its loop, and lists those that have trips.", code);
}

static void add_endings(const Ragged *r, const Builder *top) {
    const Rows *rows = &r->batch.rows;
    if (!rows->end.first)
        return;
    StmtList code = {0};
    Builder b = builder_into(top, &code);
    Expr *row = enter_rows(r, &b, rows->end);
    for (size_t i = 0; i < rows->values.count; i++)
        add_assign(&b, var_expr(&b, rows->values.at[i].var),
                   index_expr(&b, r->batch.after.at[i], row));
    stmts_splice(b.list, rows->end);
    add_task(top, TASK_GROUP, "end_rows", "Runs each row on from its loop.", code);
}

/* The elements in a word of the port. */
static int32_t word_of(const Ragged *r, const Var *memory) {
    uint64_t size = memory->type->element->size, width = 1;
    while (!(size & (size - 1)) && width < MOST_WORD_ELEMENTS &&
           16 * width * size <= r->options->platform.memory_bits)
        width *= 2;
    return (int32_t)width;
}

/* Each stage works out the chunk's bounds for itself. */
static Chunk locate_chunk(const Builder *b, Expr *number, Expr *first, Expr *end) {
    Chunk chunk = {add_local(
        b, "chunk_start",
        binary_expr(b, OP_ADD, first, binary_expr(b, OP_MUL, number, i32_expr(b, CHUNK))))};
    Expr *left = add_local(b, "left", binary_expr(b, OP_SUB, end, chunk.first));
    chunk.end = add_local(
        b, "chunk_end", binary_expr(b, OP_ADD, chunk.first, min_expr(b, left, i32_expr(b, CHUNK))));
    return chunk;
}

static void add_fetch_of(const Ragged *r, const Builder *b, const RowStream *stream, Chunk chunk,
                         Expr *tile) {
    int32_t width = word_of(r, stream->memory);
    Expr *bits = i32_expr(b, __builtin_ctz((unsigned)width)), *size = i32_expr(b, width), *lane;
    Expr *first = add_local(
        b, "first_word",
        binary_expr(b, OP_SHR, binary_expr(b, OP_ADD, chunk.first, stream->offset), bits));
    Expr *past = binary_expr(b, OP_ADD, binary_expr(b, OP_ADD, chunk.end, stream->offset),
                             i32_expr(b, width - 1));
    Expr *words =
        add_local(b, "words", binary_expr(b, OP_SUB, binary_expr(b, OP_SHR, past, bits), first));
    Expr *word = new_local_expr(b, "word", words->type);
    Stmt *loop =
        add_counted_loop(b, "words", word->var,
                         binary_expr(b, OP_AND, words, i32_expr(b, 2 * CHUNK / width - 1)), 1);
    loop->loop.hints =
        (LoopHints){.pipeline = true, .max_trips = (uint64_t)(CHUNK / width + (width > 1))};
    Builder each = builder_into(b, &loop->body);
    Expr *at =
        add_local(&each, "at", binary_expr(b, OP_MUL, binary_expr(b, OP_ADD, first, word), size));
    Builder lanes = add_unrolled(&each, "lane", 0, width, &lane);
    add_assign(
        &lanes,
        index_expr(b, tile, binary_expr(b, OP_ADD, binary_expr(b, OP_MUL, word, size), lane)),
        index_expr(b, var_expr(b, stream->memory), binary_expr(b, OP_ADD, at, lane)));
    if (width > 1) {
        tile->var->hardware.banks[0] = (Banking){BANK_CYCLIC, (unsigned)width};
        stream->memory->hardware.port_bits =
            (unsigned)(8 * tile->type->element->size * (uint64_t)width);
    }
}

static void add_chunks(Ragged *r, const Builder *run, Expr *first, Expr *end) {
    const Rows *rows = &r->batch.rows;
    Arena *arena = run->module->arena;
    Expr *last = binary_expr(run, OP_SUB, binary_expr(run, OP_SUB, end, first), i32_expr(run, 1));
    Expr *count = add_local(run, "chunks",
                            binary_expr(run, OP_ADD,
                                        binary_expr(run, OP_SHR, last, i32_expr(run, CHUNK_BITS)),
                                        i32_expr(run, 1)));
    StmtList pipeline = {0}, work = {0};
    Expr *number = new_local_expr(run, "chunk", count->type);
    Stmt *loop = add_counted_loop(&(Builder){run->module, &pipeline, run->at}, "chunks",
                                  number->var, count, 1);
    loop->loop.hints = (LoopHints){.dataflow = true,
                                   .max_trips = INT32_MAX / CHUNK + 1,
                                   .usual_trips = BATCH_ROWS * USUAL_ROW / CHUNK};
    Builder region = builder_into(run, &loop->body), compute = builder_into(run, &work);
    Chunk chunk = locate_chunk(&compute, number, first, end);
    FOR_ITEMS(const RowStream, stream, rows->streams) {
        int32_t width = word_of(r, stream->memory);
        Expr *tile = add_array(&region, stream->memory->name, "_in", stream->element->type,
                               CHUNK + (uint64_t)(width > 1 ? width : 0));
        Expr *origin =
            binary_expr(run, OP_AND, binary_expr(run, OP_ADD, chunk.first, stream->offset),
                        i32_expr(run, width - 1));
        origin = in_local(&compute, arena_printf(arena, "%s_lead", stream->memory->name), origin);
        PUSH(arena, chunk.tiles, tile);
        PUSH(arena, chunk.origins, origin);
    }
    for (size_t i = 0; i < rows->streams.count; i++) {
        StmtList code = {0};
        Builder fetch = builder_into(run, &code);
        add_fetch_of(r, &fetch, &rows->streams.at[i], locate_chunk(&fetch, number, first, end),
                     chunk.tiles.at[i]);
        add_task(&region, TASK_TRANSFER,
                 arena_printf(arena, "fetch_%s", rows->streams.at[i].memory->name), NULL, code);
    }
    add_turns(&compute, &r->batch, &chunk);
    add_task(&region, TASK_COMPUTE, "compute", NULL, work);
    add_task(run, TASK_GROUP, "pipeline",
             "Fetches each chunk of a run while its rows take turns at the chunk before.",
             pipeline);
}

static void add_runs(Ragged *r, const Builder *top) {
    Batch *batch = &r->batch;
    Expr *number = new_local_expr(top, "run", scalar_type(top, SCALAR_I32));
    Stmt *loop = add_counted_loop(top, "runs", number->var, r->runs, 1);
    loop->loop.hints = (LoopHints){.max_trips = BATCH_ROWS, .usual_trips = 1};
    Builder b = builder_into(top, &loop->body);
    Expr *head = add_local(&b, "head", index_expr(&b, r->heads, number));
    Expr *one = i32_expr(&b, 1);
    Expr *past = index_expr(&b, r->heads, binary_expr(&b, OP_ADD, number, one));
    batch->last =
        add_local(&b, "last", cast_expr(&b, head->type, binary_expr(&b, OP_SUB, past, one)));
    batch->cursor = add_array(&b, "cursor", "", head->type, 1);
    add_assign(&b, element_expr(&b, batch->cursor, 0), head);
    Expr *first = add_local(&b, "run_start", index_expr(&b, batch->starts, head));
    add_chunks(r, &b, first, add_local(&b, "run_end", index_expr(&b, batch->ends, batch->last)));
}

static StmtList build_batches(Ragged *r, const Builder *outer, bool in_parts) {
    Batch *batch = &r->batch;
    const Rows *rows = &batch->rows;
    StmtList whole = {0};
    Builder b = builder_into(outer, &whole);
    Type *plain = scalar_type(&b, SCALAR_I32), *narrow = scalar_type(&b, SCALAR_I16);
    Expr *count = add_local(&b, "all_rows", rows->count), *start = i32_expr(&b, 0);
    if (in_parts) {
        Expr *size = add_local(&b, "part_rows", ceiling_of(&b, count, part_count(&b)));
        start = add_local(&b, "part_start", part_start(&b, count, size));
        count = add_local(&b, "part_end",
                          binary_expr(&b, OP_ADD, start,
                                      min_expr(&b, size, binary_expr(&b, OP_SUB, count, start))));
    }
    batch->first_row = new_local_expr(&b, "first_row", plain);
    b.list =
        &add_stepping_loop(&b, "batches", batch->first_row->var, start, count, BATCH_ROWS)->body;
    Expr *left = add_local(&b, "rows_left", binary_expr(&b, OP_SUB, count, batch->first_row));
    r->row_count = add_local(&b, "row_count", min_expr(&b, left, i32_expr(&b, BATCH_ROWS)));
    batch->starts = add_array(&b, "row_starts", "", rows->start->type, BATCH_ROWS);
    batch->ends = add_array(&b, "row_ends", "", rows->start->type, BATCH_ROWS);
    batch->places = add_array(&b, "row_places", "", narrow, BATCH_ROWS);
    r->heads = add_array(&b, "run_heads", "", narrow, BATCH_ROWS + 1);
    r->runs = new_local_expr(&b, "runs", narrow);
    for (size_t i = 0; i < rows->values.count; i++) {
        RowValue value = rows->values.at[i];
        Expr *before = add_array(&b, value.var->name, value.is_carried ? "_before" : "_of_row",
                                 value.var->type, BATCH_ROWS);
        Expr *after = value.is_carried
                          ? add_array(&b, value.var->name, "_after", value.var->type, BATCH_ROWS)
                          : before;
        PUSH(b.module->arena, batch->before, before);
        PUSH(b.module->arena, batch->after, after);
    }
    add_beginnings(r, &b);
    add_runs(r, &b);
    add_endings(r, &b);
    return whole;
}

/* Each pointer has a port of its own, so none that is written may overlap another. */
static void publish_facts(Module *module, Kernel *kernel, const Reshaped *source,
                          const PassOptions *options) {
    HlsKernel *hls = kernel->hls;
    for (size_t i = 0; i < source->assumptions.count; i++)
        PUSH(module->arena, hls->assumptions, source->assumptions.at[i]);
    Usages usages = list_usages(module->arena, kernel->function->body);
    for (size_t i = 0; i < usages.all.count; i++) {
        for (size_t j = 0; j < i; j++) {
            const Usage *one = usages.all.at[j], *other = usages.all.at[i];
            if (memory_uses(one) && memory_uses(other) &&
                (memory_uses(one) | memory_uses(other)) & USE_STORE &&
                is_aliasable(one->var, options) && is_aliasable(other->var, options))
                PUSH(module->arena, hls->apart, ((PointerPair){one->var, other->var}));
        }
    }
}

static bool loads_an_integer(const Expr *expr) {
    const Var *memory =
        expr->kind == EXPR_INDEX || expr->kind == EXPR_MEMBER ? access_root(expr) : NULL;
    return memory && is_global_memory(memory) && expr->type->kind == TYPE_INT;
}

void build_ragged_design(Module *module, Kernel *kernel, const PassOptions *options) {
    StmtList *body = &kernel->function->body;
    if (!may_be_redesigned(kernel, options) || !list_contains_kind(*body, STMT_LOOP) ||
        !find_list_expr(*body, loads_an_integer))
        return;
    Reshaped source = reshape_kernel(module, kernel, options);
    Ragged r = {.options = options};
    if (!find_rows(module, &source, &r.batch.rows))
        return;
    Builder b = {module, NULL, r.batch.rows.streams.at[0].element->at};
    if (source.needs_exact_block)
        assume_block_extents(module, kernel, kernel->bound.extent, &source);
    publish_facts(module, kernel, &source, options);
    *body = build_batches(&r, &b, runs_in_parts(kernel, options));
    resolve_sizes(&b, *body);
    flatten_scopes(module, body);
    remove_dead_code(module, body);
    kernel->hls->is_wide = true;
}

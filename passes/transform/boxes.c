#include "passes/transform/boxes.h"

#include "ir/query.h"

/* Some neighbouring threads along one axis, among which no index wraps round. */
typedef struct {
    int axis;
    Expr *from, *length;
} ThreadRun;

static Expr *axis_local(const Builder *b, const char *name, int axis, Expr *value) {
    return in_local(b, arena_printf(b->module->arena, "%s_%c", name, "xyz"[axis]), value);
}

static Expr *at_start(const Builder *b, const ThreadRun *run, Expr *index) {
    return with_value(b, index, b->module->thread_index[run->axis], run->from);
}

static Expr *gap_between(const Builder *b, Expr *low, Expr *high) {
    Type *type = unsigned_like(b, low->type);
    return binary_expr(b, OP_SUB, cast_expr(b, type, high), cast_expr(b, type, low));
}

/* How many threads of the run have `index < limit`, or `<=`. */
static Expr *threads_below(const Builder *b, const ThreadRun *run, const ThreadBound *bound,
                           BinaryOp test) {
    Expr *start = at_start(b, run, bound->index), *gap = gap_between(b, start, bound->limit);
    Expr *count = select_expr(b, binary_expr(b, OP_LT, gap, run->length),
                              binary_expr(b, OP_ADD, gap, i32_expr(b, test == OP_LE)), run->length);
    return select_expr(b, binary_expr(b, test, start, bound->limit),
                       cast_expr(b, run->length->type, count), u32_expr(b, 0));
}

static void apply_bounds(const Builder *b, const ThreadRun *run, const ThreadBound *bound,
                         Expr **first, Expr **end) {
    if (!bound)
        return;
    apply_bounds(b, run, bound->earlier, first, end);
    BinaryOp test = bound->test;
    if (bound->axis == run->axis && test != OP_GT && test != OP_GE) {
        Expr *below = threads_below(b, run, bound, test == OP_LT ? OP_LT : OP_LE);
        *end = expr_equal(*end, run->length) ? below : min_expr(b, *end, below);
    }
    if (bound->axis == run->axis && test != OP_LT && test != OP_LE) {
        Expr *skipped = threads_below(b, run, bound, test == OP_GT ? OP_LE : OP_LT);
        *first = expr_is_int(*first, 0) ? skipped : max_expr(b, *first, skipped);
    }
}

static ExprVector wrapping_indices(Arena *arena, const ThreadBox *box, int axis) {
    ExprVector indices = {0};
    for (const ThreadBound *bound = box->last_bound; bound; bound = bound->earlier)
        FOR_EACH(Expr, index, bound->may_wrap)
            if (bound->axis == axis && !has_equal_expr(indices, index))
                PUSH(arena, indices, index);
    return indices;
}

/* Opens the loop over an axis's runs, if there can be more than one. */
static ThreadRun enter_runs(Builder *b, const ThreadBox *box, int axis, Expr *extent) {
    ExprVector indices = wrapping_indices(b->module->arena, box, axis);
    ThreadRun run = {axis, u32_expr(b, 0), extent};
    if (!indices.count)
        return run;
    Expr *done = add_local(b, "threads_done", run.from);
    Stmt *loop = add_loop(b, binary_expr(b, OP_LT, done, extent));
    loop->loop.name = "between_wraps";
    loop->loop.hints = (LoopHints){.unroll = 1, .max_trips = indices.count + 1};
    b->list = &loop->body;
    run.from = add_local(b, "run_start", done);
    run.length = binary_expr(b, OP_SUB, extent, run.from);
    for (size_t i = 0; i < indices.count; i++) {
        Expr *index = at_start(b, &run, indices.at[i]);
        Expr *top = int_expr(b, index->type, (int64_t)type_range(index->type).high);
        Expr *room = add_local(b, "room", gap_between(b, index, top));
        Expr *to_wrap = cast_expr(b, extent->type, binary_expr(b, OP_ADD, room, u32_expr(b, 1)));
        run.length =
            add_local(b, "run_length",
                      select_expr(b, binary_expr(b, OP_LT, room, run.length), to_wrap, run.length));
    }
    add_assign(b, done, binary_expr(b, OP_ADD, run.from, run.length));
    return run;
}

BoxCorners enter_box(Builder *b, const ThreadSpace *space, const ThreadBox *box) {
    BoxCorners corners = {0};
    Expr *condition = box->condition;
    for (int axis = 0; axis < AXES; axis++) {
        if (!space->extent[axis])
            continue;
        ThreadRun run = enter_runs(b, box, axis, space->extent[axis]);
        Expr *first = u32_expr(b, 0), *end = run.length;
        apply_bounds(b, &run, box->last_bound, &first, &end);
        bool is_whole = expr_is_int(first, 0) && expr_equal(end, run.length);
        corners.first[axis] = axis_local(b, "first", axis, binary_expr(b, OP_ADD, run.from, first));
        corners.end[axis] = axis_local(b, "end", axis, binary_expr(b, OP_ADD, run.from, end));
        if (!is_whole)
            condition = binary_expr(b, OP_LOGICAL_AND, condition,
                                    binary_expr(b, OP_LT, corners.first[axis], corners.end[axis]));
    }
    *b = builder_under(b, condition);
    return corners;
}

/* A thread loop becomes a loop for each axis of the block, with x innermost. `unroll=U` runs U
 * neighbours along y (or x, in a flat block) side by side, and idles the lanes past the edge:
 *
 *   for first in [0, blockDim.y) by U: for x: for lane in [0, U): if (first + lane < blockDim.y) */
#include "ir/query.h"
#include "passes/analysis/uses.h"
#include "passes/tasks/schedule.h"
#include "passes/tasks/tasks.h"

typedef struct {
    Module *module;
    const Kernel *kernel;
    bool for_hardware;
    const Task *task; /* NULL outside any */
} Expander;

static const char *const LOOP_NAMES[AXES] = {"threads_x", "threads_y", "threads_z"};

static Var *new_index(const Builder *b, const char *name) {
    return new_var(b, name, scalar_type(b, SCALAR_U32), STORAGE_LOCAL);
}

static Expr *extent_of(const Expander *e, const Builder *b, const Stmt *threads, int axis) {
    if (axis == 0 && threads->threads.width)
        return threads->threads.width;
    return e->kernel->bound.extent[axis] > 1 ? var_expr(b, e->module->block_size[axis])
                                             : u32_expr(b, 1);
}

static int lane_axis(const Expander *e) {
    return e->kernel->bound.extent[1] > 1;
}

static unsigned lane_count(const Expander *e, const Stmt *threads) {
    /* A burst is as fast as its port, however many lanes ask. */
    if (!e->task || !e->for_hardware || threads->threads.is_burst)
        return 1;
    uint32_t extent = e->kernel->bound.extent[lane_axis(e)];
    return e->task->unroll < extent ? e->task->unroll : extent;
}

static Builder add_lanes(const Builder *b, unsigned lanes, Var *first, Var *index, Expr *extent) {
    Var *lane = new_index(b, "lane");
    Stmt *loop = add_counted_loop(b, "lanes", lane, u32_expr(b, lanes), 1);
    loop->loop.is_lanes = true;
    loop->loop.hints.unroll = UNROLL_FULLY;
    Builder inner = builder_into(b, &loop->body);
    add_assign(&inner, var_expr(b, index),
               binary_expr(b, OP_ADD, var_expr(b, first), var_expr(b, lane)));
    return builder_into(b,
                        &add_if(&inner, binary_expr(b, OP_LT, var_expr(b, index), extent))->body);
}

static void expand_threads(const Expander *e, Builder b, Stmt *threads) {
    unsigned lanes = lane_count(e, threads);
    Map indices = {e->module->arena};
    Var *lane_index = NULL, *first_lane = NULL;
    Stmt *innermost = NULL;
    for (int axis = AXES; axis--;) {
        Var *builtin = e->module->thread_index[axis];
        Expr *extent = extent_of(e, &b, threads, axis);
        if (expr_is_int(extent, 1)) {
            map_put(&indices, builtin, u32_expr(&b, 0));
            continue;
        }
        Var *index = new_index(&b, builtin->name), *counter = index;
        map_put(&indices, builtin, var_expr(&b, index));
        unsigned stride = axis == lane_axis(e) ? lanes : 1;
        if (stride > 1) {
            lane_index = index;
            counter = first_lane = new_index(&b, "first_lane");
        }
        innermost = add_counted_loop(&b, LOOP_NAMES[axis], counter, extent, (int)stride);
        if (extent->kind != EXPR_INT)
            innermost->loop.hints.max_trips = (e->kernel->bound.extent[axis] + stride - 1) / stride;
        b = builder_into(&b, &innermost->body);
    }
    if (lane_index)
        b = add_lanes(&b, lanes, first_lane, lane_index, extent_of(e, &b, threads, lane_axis(e)));
    if (e->task && e->for_hardware)
        bank_split_arrays(e->module, e->task, threads->body, e->module->thread_index[lane_axis(e)]);
    substitute_stmts(&b, threads->body, &indices);
    stmts_splice(b.list, threads->body);
    if (innermost && e->for_hardware)
        pipeline_nest(e->module, innermost);
}

static void expand_list(Expander e, StmtList *list) {
    StmtList old = *list;
    *list = (StmtList){0};
    DRAIN_STMTS(stmt, old) {
        if (stmt->kind == STMT_THREADS) {
            expand_threads(&e, (Builder){e.module, list, stmt->at}, stmt);
            continue;
        }
        stmts_append(list, stmt);
        Expander inner = e;
        if (stmt->kind == STMT_TASK)
            inner.task = stmt->task;
        StmtList *lists[MAX_STMT_PARTS];
        for (size_t i = 0, count = stmt_lists(stmt, lists); i < count; i++)
            expand_list(inner, lists[i]);
    }
}

void expand_thread_loops(Module *module, Kernel *kernel, const PassOptions *options) {
    expand_list((Expander){module, kernel, options->target == TARGET_HLS}, &kernel->function->body);
}

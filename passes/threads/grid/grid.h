/* From thread loops to plain loops, and from one block's code to the whole grid's: the parts that
 * the hls and cpu targets share. */
#ifndef PASSES_THREADS_GRID_GRID_H
#define PASSES_THREADS_GRID_GRID_H

#include "ir/walk.h"
#include "passes/analysis/uses.h"
#include "passes/options.h"

/* nest.c */

/* The loops that stand for one thread loop: one for each axis of the block, with x innermost. */
typedef struct {
    Builder inside;
    Map indices;     /* threadIdx to the counters; on the lane axis, to the group's first thread */
    Stmt *innermost; /* NULL if every axis has one thread */
} ThreadNest;

/* Along `axis`, the threads [start, end) in groups of `lanes`. */
typedef struct {
    int axis;
    Expr *start, *end;
    unsigned lanes;
} LaneRange;

Expr *thread_loop_extent(const Builder *b, const Kernel *kernel, const Stmt *threads, int axis);
ThreadNest add_thread_nest(Builder b, const Kernel *kernel, const Stmt *threads, LaneRange range);

/* Gives: each thread loop is a nest of plain loops. */
KernelPass expand_thread_loops;

/* blocks.c */

/* The blocks that one call runs: first, first + stride, ... below end. */
typedef struct {
    Expr *first, *end, *stride;
} BlockRange;

/* Maps each variable that only one task of `block` uses to that task. Unless `looks_inside`, it
 * leaves out nested tasks, which a loop could run again. */
Map find_sole_tasks(Arena *arena, StmtList block, const Usages *all, bool looks_inside);
/* Shared variables and slots become locals of the block, or of the one task that uses them. */
void declare_on_chip(Module *module, const Kernel *kernel, StmtList *block);
Expr *grid_extent(const Builder *b, const Kernel *kernel, int axis);
Var *new_block_index(const Builder *b, int axis, const char *suffix);
/* Works out the indices of the block with this number, and maps blockIdx to them in `indices`. */
void locate_block(const Builder *b, const Kernel *kernel, Expr *number, Map *indices,
                  const char *suffix);
void add_block_loop(Builder b, const Kernel *kernel, BlockRange range, StmtList block);
/* blockDim and gridDim as the entry's parameters give them: a map, and its use on some code. */
Map launch_sizes(const Builder *b);
void resolve_sizes(const Builder *b, StmtList body);

/* entry.c */

/* The codes that the output's header documents. */
enum {
    LAUNCH_OK,
    LAUNCH_BAD_SHAPE,
    LAUNCH_TOO_MUCH_SHARED_MEMORY,
    LAUNCH_BAD_VALUE,
    LAUNCH_BAD_ALIGNMENT,
    LAUNCH_BAD_GRID_SYNC = 6
};

/* Makes the kernel's function its entry, and gives it the parameters that describe a launch. */
void make_entry(Module *module, Kernel *kernel, const PassOptions *options);
Expr *block_count(const Builder *b);
Expr *is_shape_refused(const Builder *b, const Kernel *kernel);
/* Returns a code if the launch is beyond the kernel's bound. */
void check_launch(const Builder *b, const Kernel *kernel);

#endif

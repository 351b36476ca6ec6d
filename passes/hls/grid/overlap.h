/* The ways in which tasks run at the same time. In C they still run one after another. */
#ifndef PASSES_HLS_GRID_OVERLAP_H
#define PASSES_HLS_GRID_OVERLAP_H

#include "passes/analysis/uses.h"

/* Rewrites each innermost loop that holds several tasks, where it can, as
 * `for (trip = 0; trip < trips; trip++)` with no scalar carried from one trip to the next, and
 * marks it for dataflow. Adds to `common`, unless it is NULL, the counters of those whose trips are
 * the same in all blocks. */
void count_task_loops(Module *module, const Kernel *kernel, StmtList *body, Map *common);

/* One block's share of `interleave_cores`. */
typedef struct {
    Map variables; /* Var to the Expr of this core's copy; it gains the block's locals */
    Expr *enabled;
} Core;

/* Appends `body` once for each core, task by task, so that like tasks are neighbours. A condition
 * round tasks moves into them. */
void interleave_cores(const Builder *b, StmtList body, Core *cores, size_t count,
                      const Map *common);

/* Makes the body of a counted loop a chain of stages joined by ping-pong buffers. `function` holds
 * the loop. `outermost` is the block's outermost loop round it, or itself; NULL if its trips are
 * different blocks. Gives NULL, or why the stages cannot overlap, having changed nothing. */
const char *build_dataflow(Module *module, const Function *function, Stmt *loop, Stmt *outermost);

/* Whether each run of `code` writes the same elements of `array` and reads none, although the
 * variables in `changing` differ from run to run. */
bool overwrites_same_elements(Module *module, StmtList code, const Var *array,
                              const Usages *changing);

#endif

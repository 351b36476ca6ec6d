/* Grid-wide barriers. The device library spells one as an arrival between two block barriers, so
 * the passes on threads need only keep the arrival in its place. */
#ifndef PASSES_THREADS_COOPERATIVE_COOPERATIVE_H
#define PASSES_THREADS_COOPERATIVE_COOPERATIVE_H

#include "ir/build.h"
#include "passes/options.h"

bool is_grid_barrier(const Stmt *stmt);

/* Needs: inlining. Each gives: whether the launch is cooperative is a parameter or a constant, and
 * `has_grid_barriers` is set. The first is for hardware, the second for blocks that the runtime
 * runs on threads, and the third for a target whose blocks cannot wait for each other. */
KernelPass accept_grid_barriers, accept_hosted_grid_barriers, refuse_grid_barriers;

/* Needs: thread loops. Gives: the block waits for the grid once, after each thread loop in which
 * any thread arrived. */
KernelPass hoist_grid_barriers;

/* A block's code as a coroutine, for one core that runs all blocks in turn. */
typedef struct {
    StmtList *turn; /* in the loop over phases, where the loop over blocks must go */
    Expr *failed;   /* at the end: some block still waits */
} Phases;

/* Needs: plain loops, and `block` with its on-chip variables declared. Appends the loop over
 * phases, rewrites `block` to run up to its next grid barrier, and sets `bound.resident_blocks`. */
Phases add_phases(const Builder *b, Kernel *kernel, const PassOptions *options, StmtList *block);

#endif

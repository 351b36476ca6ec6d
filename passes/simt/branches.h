/* Which expressions a compiler turns into branches on RV32, or into calls of code that has them. */
#ifndef PASSES_SIMT_BRANCHES_H
#define PASSES_SIMT_BRANCHES_H

#include "passes/analysis/variance.h"

/* Whether the lanes of a warp can part while they compute `expr`. `branching` is the set of
 * functions in which they can. With no `variance`, every value may differ between them. */
bool splits_warp(const Variance *variance, const Map *branching, Expr *expr);

/* The functions that hold a branch. `functions` has callees first. */
Map find_branching(Arena *arena, FunctionVector functions);

#endif

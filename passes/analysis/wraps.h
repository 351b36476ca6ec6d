/* Whether an index can wrap round between neighbouring threads.
 *
 * `start + threadIdx.x < n` is a range of threads, unless `start` is an unsigned -1, as it is in a
 * halo. A "natural" value is never that: it is made of indices, sizes and positive constants, with
 * no subtraction. It is taken not to overflow. */
#ifndef PASSES_ANALYSIS_WRAPS_H
#define PASSES_ANALYSIS_WRAPS_H

#include "ir/build.h"
#include "ir/map.h"

/* The set of the locals that `body` only ever sets to natural values. */
Map find_naturals(Arena *arena, StmtList body);
/* Whether `expr` grows by 1 with `var`, and cannot start below zero and wrap round. */
bool rises_by_one(const Builder *b, Expr *expr, const Var *var, const Map *naturals);
/* Such as from `unsigned` to `long`. */
bool is_widening(const Expr *expr);

#endif

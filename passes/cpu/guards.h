#ifndef PASSES_CPU_GUARDS_H
#define PASSES_CPU_GUARDS_H

#include "passes/cpu/shapes.h"

/* A scalar test that passes only if `condition` is `value` in every lane. It may also fail then,
 * and is the constant false if nothing is known. */
Expr *surely(Shapes *shapes, Expr *condition, bool value);

/* A test of `first`, a threadIdx.x. If it fails, `body` does nothing for that thread or any later
 * one of its row. */
Expr *may_have_work(Shapes *shapes, StmtList body, Var *first);

#endif

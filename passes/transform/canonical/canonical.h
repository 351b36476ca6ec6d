/* Gives one form to what can be written in many, so that later passes and tools see no difference.
 */
#ifndef PASSES_TRANSFORM_CANONICAL_CANONICAL_H
#define PASSES_TRANSFORM_CANONICAL_CANONICAL_H

#include "passes/options.h"

/* Gives: a backward goto is a loop, if no other jump enters the code that it repeats. */
KernelPass form_goto_loops;

/* Gives: where that costs nothing, a counted loop is `for (...; counter < limit; counter +=
 * stride)` or its like. One whose limit is its start plus a distance counts its trips from 0. */
KernelPass canonicalize_loops;

/* The same. A loop over global memory also counts up by 1, with no other induction variable, since
 * that is the form which can be strip-mined and tiled. */
KernelPass canonicalize_memory_loops;

/* The first step of both. */
void rotate_loops(Module *module, Kernel *kernel);

/* Needs: canonical loops. Gives: a short loop whose subscripts come from a constant table is
 * unrolled. */
KernelPass unroll_table_loops;

/* Gives: a flat index that was taken apart and put together again is the flat index. */
KernelPass rejoin_indices;
/* Gives: no `if` bounds the greater or the lesser of two thread indices, and tests that read no
 * memory are joined by && and ||, not & and |. */
KernelPass split_guards;

#endif

#ifndef PASSES_CPU_JAM_H
#define PASSES_CPU_JAM_H

#include "passes/analysis/uses.h"

/* `body` is the vector code of one gang, in the row threadIdx.y of `height`. If it gains by it, it
 * becomes that of several rows from there on. Gives how many.
 * `outside` has the variables that are not the gang's own. */
unsigned jam_rows(const Builder *b, StmtList *body, const Usages *outside, const Var *first,
                  uint32_t height);

#endif

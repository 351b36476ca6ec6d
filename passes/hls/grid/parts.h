/* In a system, a core runs one part of a launch: its entry takes `part` and `parts`, and each value
 * of the first below the second runs a different share of the grid. */
#ifndef PASSES_HLS_GRID_PARTS_H
#define PASSES_HLS_GRID_PARTS_H

#include "ir/build.h"
#include "passes/options.h"

/* Blocks that communicate stay together, in order, on one core. */
bool runs_in_parts(const Kernel *kernel, const PassOptions *options);

/* These take and give ints that are not negative. */
Expr *part_count(const Builder *b);
Expr *floor_of(const Builder *b, Expr *dividend, Expr *divisor);
Expr *ceiling_of(const Builder *b, Expr *dividend, Expr *divisor);
/* Where the part starts among `total` pieces of work, if each part has `size`. */
Expr *part_start(const Builder *b, Expr *total, Expr *size);

#endif

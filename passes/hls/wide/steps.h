/* How many steps a level's pipeline takes, and by how much each moves the iterators. */
#ifndef PASSES_HLS_WIDE_STEPS_H
#define PASSES_HLS_WIDE_STEPS_H

#include "passes/hls/wide/design.h"

bool has_one_strip(const Iterator *iterator);
/* Lists the iterators that have several strips, the fastest first, and sets their strides and
 * starts. */
Expr *count_steps(Design *d, const Level *head, Iterators *moving);

#endif

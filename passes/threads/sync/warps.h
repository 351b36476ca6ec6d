/* A thread's place among the block's warps, and the shared variables through which they talk. */
#ifndef PASSES_THREADS_SYNC_WARPS_H
#define PASSES_THREADS_SYNC_WARPS_H

#include "ir/build.h"

enum { WARP_SIZE = 32, LOG_WARP_SIZE = 5 };

Expr *warp_index(const Builder *b, const Kernel *kernel);
Expr *lane_bit(const Builder *b, const Kernel *kernel); /* as in a mask */
/* A shuffle's result. CUDA leaves it open for a source lane outside the mask, but sums over part of
 * a warp count on a GPU's zero. */
Expr *zero_outside_mask(const Builder *b, Expr *mask, Expr *lane, Expr *value);

/* Each makes a shared variable. The first gives it, and the second this warp's element of it. */
Expr *new_block_cell(const Builder *b, const char *name, Type *type);
Expr *new_warp_cell(const Builder *b, const Kernel *kernel, const char *name, Type *type);
/* An array with an element for each lane of each warp, indexed by the thread's number. */
Expr *new_lane_array(const Builder *b, const Kernel *kernel, const char *name, Type *type);
/* That array's element for a lane of this warp. */
Expr *lane_element(const Builder *b, const Kernel *kernel, Expr *array, Expr *lane);

#endif

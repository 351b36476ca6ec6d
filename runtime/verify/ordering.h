/* Whether an earlier access is ordered before what the running thread does now.
 *
 * The epoch grows at each block, barrier, warp operation and fence, and every access is
 * stamped with it. So most of "happens before" is a comparison with the epoch of the last barrier.
 *
 * A fence releases what its thread has done or has seen done. That is ordered before another thread
 * only if it has reached that thread through a signal: see signals.h. */
#ifndef RUNTIME_VERIFY_ORDERING_H
#define RUNTIME_VERIFY_ORDERING_H

#include "runtime/verify/memory.h"

/* An access is ordered by one of these events if its epoch is below the event's. */
typedef struct {
    uint32_t epoch;
    uint32_t grid_barrier; /* at least 1, so that it follows the lack of any access */
    uint32_t block_start, barrier;
    uint32_t warp_barriers[MAX_WARPS];
    bool has_more_than_barriers;
    bool has_finer_order; /* there has been a fence, or a warp operation of only some lanes */
} Ordering;

extern Ordering cudac2c_ordering;

void cudac2c_order_begin_launch(void);
void cudac2c_order_begin_block(uint64_t block);
void cudac2c_order_barrier(void);
void cudac2c_order_grid_barrier(void);
void cudac2c_order_warp(unsigned warp, uint32_t lanes);
void cudac2c_order_release(FenceScope scope);
/* The running thread writes, or reads, the atomic or volatile word at `address`. */
void cudac2c_order_signal(const void *address, bool is_shared);
void cudac2c_order_acquire(const void *address, bool is_shared);

bool cudac2c_is_finely_ordered(Record earlier);
/* The number of the block that was running at `epoch`. */
uint64_t cudac2c_block_at(uint32_t epoch);

static inline bool is_in_this_warp(Record earlier) {
    return earlier.epoch >= cudac2c_ordering.block_start &&
           earlier.thread / WARP_SIZE == cudac2c_reference.thread / WARP_SIZE;
}

/* Each block has its own shared memory, so what earlier blocks did there does not count. */
static inline bool is_ordered(Record earlier, bool is_shared) {
    const Ordering *now = &cudac2c_ordering;
    if (earlier.epoch < now->block_start) {
        if (is_shared || earlier.epoch < now->grid_barrier)
            return true;
    } else if (earlier.thread == cudac2c_reference.thread || earlier.epoch < now->barrier ||
               (is_in_this_warp(earlier) &&
                earlier.epoch < now->warp_barriers[earlier.thread / WARP_SIZE])) {
        return true;
    }
    return now->has_finer_order && cudac2c_is_finely_ordered(earlier);
}

#endif

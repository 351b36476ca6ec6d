#include "runtime/verify/ordering.h"

#include <string.h>

Ordering cudac2c_ordering;

typedef struct {
    uint64_t number;
    uint32_t start;
    uint32_t *released; /* for each thread, what it did before this epoch; NULL if nothing */
    uint32_t all_released;
} BlockHistory;

static BlockHistory *blocks; /* in the order that they ran */
static size_t block_count, block_capacity;

/* For each thread, and each lane of its warp, the epoch before which it has seen that lane's work.
 */
static uint32_t seen[MAX_THREADS][WARP_SIZE];
static uint32_t last_meetings[MAX_WARPS];
static bool is_seen_used;

static uint32_t acquired[MAX_THREADS], acquired_by_any, acquired_by_all;

static uint32_t later(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

/* Past the last epoch, the events that follow all count as after everything. */
static uint32_t next_epoch(void) {
    if (cudac2c_ordering.epoch == UINT32_MAX - 1)
        return UINT32_MAX;
    return ++cudac2c_ordering.epoch;
}

void cudac2c_order_begin_launch(void) {
    cudac2c_ordering = (Ordering){0};
    block_count = 0;
    if (is_seen_used)
        memset(seen, 0, sizeof seen);
    is_seen_used = false;
}

void cudac2c_order_begin_block(uint64_t block) {
    if (block_count == block_capacity) {
        block_capacity = 2 * block_capacity + 64;
        blocks = cudac2c_resize(blocks, block_capacity, sizeof *blocks);
    }
    cudac2c_ordering.block_start = next_epoch();
    blocks[block_count++] = (BlockHistory){block, cudac2c_ordering.block_start};
    if (acquired_by_any)
        memset(acquired, 0, sizeof acquired);
    acquired_by_any = acquired_by_all = 0;
}

void cudac2c_order_barrier(void) {
    cudac2c_ordering.barrier = next_epoch();
    acquired_by_all = acquired_by_any;
}

/* Each of the lanes comes to know all that any of them knew. */
static void share_among(unsigned warp, uint32_t lanes, uint32_t now) {
    uint32_t(*known)[WARP_SIZE] = &seen[warp * WARP_SIZE], joined[WARP_SIZE] = {0};
    /* The lanes that met last all know the same, so one of them can stand for the others. */
    uint32_t alike = lanes & last_meetings[warp];
    FOR_LANES(lane, lanes & ~(alike & (alike - 1))) {
        for (unsigned other = 0; other < WARP_SIZE; other++)
            joined[other] = later(joined[other], known[lane][other]);
    }
    FOR_LANES(lane, lanes) {
        joined[lane] = now;
    }
    FOR_LANES(lane, lanes) {
        memcpy(known[lane], joined, sizeof joined);
    }
    last_meetings[warp] = lanes;
    is_seen_used = cudac2c_ordering.has_finer_order = true;
}

void cudac2c_order_warp(unsigned warp, uint32_t lanes) {
    uint32_t now = next_epoch();
    cudac2c_ordering.has_more_than_barriers = true;
    if (lanes == UINT32_MAX)
        cudac2c_ordering.warp_barriers[warp] = now;
    else
        share_among(warp, lanes, now);
    if (!acquired_by_any)
        return;
    uint32_t *own = &acquired[warp * WARP_SIZE], latest = 0;
    FOR_LANES(lane, lanes) {
        latest = later(latest, own[lane]);
    }
    FOR_LANES(lane, lanes) {
        own[lane] = latest;
    }
}

void cudac2c_order_release(void) {
    BlockHistory *block = &blocks[block_count - 1];
    const Cudac2cExtent *shape = &cudac2c_reference.launch->block;
    if (!block->released)
        block->released =
            cudac2c_scratch((shape->x * shape->y * shape->z + WARP_SIZE) * sizeof(uint32_t));
    unsigned thread = cudac2c_reference.thread, warp = thread / WARP_SIZE;
    uint32_t *lanes = &block->released[warp * WARP_SIZE];
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        lanes[lane] =
            later(lanes[lane], later(seen[thread][lane], cudac2c_ordering.warp_barriers[warp]));
    block->released[thread] = next_epoch();
    block->all_released = cudac2c_ordering.barrier;
    cudac2c_ordering.has_more_than_barriers = cudac2c_ordering.has_finer_order = true;
}

/* Each release has begun a new epoch, so all that is released is below the current one. */
void cudac2c_order_acquire(void) {
    acquired_by_any = acquired[cudac2c_reference.thread] = cudac2c_ordering.epoch;
}

static const BlockHistory *history_at(uint32_t epoch) {
    size_t low = 0, high = block_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(blocks[middle].start <= epoch ? &low : &high) = middle;
    }
    return &blocks[low];
}

uint64_t cudac2c_block_at(uint32_t epoch) {
    return history_at(epoch)->number;
}

bool cudac2c_is_finely_ordered(Record earlier) {
    unsigned thread = cudac2c_reference.thread;
    if (is_in_this_warp(earlier) && earlier.epoch < seen[thread][earlier.thread % WARP_SIZE])
        return true;
    if (earlier.epoch >= later(acquired[thread], acquired_by_all))
        return false;
    const BlockHistory *block = history_at(earlier.epoch);
    return earlier.epoch < block->all_released ||
           (block->released && earlier.epoch < block->released[earlier.thread]);
}

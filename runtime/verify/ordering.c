#include "runtime/verify/ordering.h"

#include "runtime/verify/signals.h"

#include <string.h>

Ordering cudac2c_ordering;

typedef struct {
    uint64_t number;
    uint32_t start;
    uint32_t *released; /* for each thread, what it did before this epoch; NULL if nothing */
    uint32_t all_released;
    uint32_t device_fence; /* the epoch of its last; other blocks see nothing later */
} BlockHistory;

static BlockHistory *blocks; /* in the order that they ran */
static size_t block_count, block_capacity;

/* For each thread, and each lane of its warp, the epoch before which it has seen that lane's work.
 */
static uint32_t seen[MAX_THREADS][WARP_SIZE];
static uint32_t last_meetings[MAX_WARPS];
static bool is_seen_used;

/* The epochs of the running block's last fence, and of the last by any lane of each warp. */
static uint32_t block_fence, warp_fences[MAX_WARPS];
/* What each thread has received since the last barrier, and what all had by then. */
static Receipts received[MAX_THREADS], received_by_all;
static bool has_received;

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
    cudac2c_ordering = (Ordering){.grid_barrier = 1};
    block_count = 0;
    cudac2c_forget_signals();
    if (is_seen_used)
        memset(seen, 0, sizeof seen);
    is_seen_used = false;
}

static void pool_receipts(void) {
    for (unsigned thread = 0; has_received && thread < MAX_THREADS; thread++) {
        cudac2c_merge_receipts(&received_by_all, &received[thread]);
        received[thread].count = received[thread].blanket = 0;
    }
    has_received = false;
}

void cudac2c_order_begin_block(uint64_t block) {
    if (block_count == block_capacity) {
        block_capacity = 2 * block_capacity + 64;
        blocks = cudac2c_resize(blocks, block_capacity, sizeof *blocks);
    }
    cudac2c_ordering.barrier = cudac2c_ordering.block_start = next_epoch();
    blocks[block_count++] = (BlockHistory){block, cudac2c_ordering.block_start};
    pool_receipts();
    received_by_all = (Receipts){0};
    if (block_fence)
        memset(warp_fences, 0, sizeof warp_fences);
    block_fence = 0;
}

void cudac2c_order_barrier(void) {
    cudac2c_ordering.barrier = next_epoch();
    pool_receipts();
}

void cudac2c_order_grid_barrier(void) {
    cudac2c_ordering.grid_barrier = next_epoch();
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
    if (!has_received)
        return;
    Receipts *own = &received[warp * WARP_SIZE], joined = {0};
    FOR_LANES(lane, lanes) {
        cudac2c_merge_receipts(&joined, &own[lane]);
    }
    FOR_LANES(lane, lanes) {
        own[lane] = joined;
    }
}

void cudac2c_order_release(FenceScope scope) {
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
    block_fence = warp_fences[warp] = block->released[thread] = next_epoch();
    block->all_released = cudac2c_ordering.barrier;
    if (scope == FENCE_DEVICE)
        block->device_fence = block_fence;
    cudac2c_ordering.has_more_than_barriers = cudac2c_ordering.has_finer_order = true;
}

static uint32_t sooner(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

/* Each block has signals of its own in shared memory. */
static SignalName name_signal(const void *address, bool is_shared) {
    return (SignalName){(uintptr_t)address >> WORD_SHIFT,
                        is_shared ? cudac2c_ordering.block_start : 0};
}

/* The work of a whole block or warp counts up to its last fence or its last meeting, whichever was
 * first. It is only released if a fence has followed it, which is tested when it is asked for. */
void cudac2c_order_signal(const void *address, bool is_shared) {
    const Ordering *now = &cudac2c_ordering;
    unsigned thread = cudac2c_reference.thread, warp = thread / WARP_SIZE;
    if (!block_fence && !received[thread].count && !received_by_all.count)
        return;
    Signal *signal = cudac2c_add_signal(name_signal(address, is_shared));
    cudac2c_relay(signal, &received[thread]);
    cudac2c_relay(signal, &received_by_all);
    if (!block_fence)
        return;
    uint32_t meeting = later(now->warp_barriers[warp], seen[thread][thread % WARP_SIZE]);
    uint32_t ends[SENDER_KINDS] = {[BY_THREAD] = blocks[block_count - 1].released[thread],
                                   [BY_WARP] = sooner(warp_fences[warp], meeting),
                                   [BY_BLOCK] = sooner(block_fence, now->barrier)};
    cudac2c_send(signal, now->block_start, thread, ends);
}

/* Each release has begun a new epoch, so all that is released is below the current one. */
void cudac2c_order_acquire(const void *address, bool is_shared) {
    has_received |= cudac2c_receive(&received[cudac2c_reference.thread],
                                    name_signal(address, is_shared), cudac2c_ordering.epoch);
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
    const BlockHistory *block = history_at(earlier.epoch);
    if (block != &blocks[block_count - 1] && earlier.epoch >= block->device_fence)
        return false;
    bool is_released = earlier.epoch < block->all_released ||
                       (block->released && earlier.epoch < block->released[earlier.thread]);
    return is_released && (cudac2c_has_received(&received[thread], block->start, earlier) ||
                           cudac2c_has_received(&received_by_all, block->start, earlier));
}

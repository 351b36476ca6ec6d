/* What the lanes of a warp do together: exchanges under a mask, and running in lock step. */
#include "runtime/reference/block.h"

#include "driver_types.h"

Bits cudac2c_reference_warp(const Site *site, Bits operation, Bits mask, Bits value, Bits lane) {
    Thread *thread = current_thread();
    thread->operation = (WarpOperation)operation;
    thread->mask = (uint32_t)mask;
    thread->value = value;
    thread->source_lane = lane % WARP_SIZE;
    cudac2c_wait_in(&current_warp()->exchanging, site);
    return thread->result;
}

/* CUDA leaves a shuffle from a lane outside the group undefined. A spoiled value has the other sign
 * or is huge, as a float and as an integer, so that a minimum or a maximum shows it too. */
static Bits read_absent_lane(const Thread *thread) {
    const ReferenceRun *run = &cudac2c_reference;
    unsigned reader = thread - cudac2c_block.threads;
    bool is_in_mask = thread->mask >> thread->source_lane & 1;
    if (run->events)
        run->events->reads_absent_lane(thread->site, reader, thread->source_lane, is_in_mask);
    const Site *spoiled = run->variation.spoiled_site;
    const Bits values[SPOILED_VALUES + 1] = {is_in_mask ? thread->value : 0, ~thread->value,
                                             0x7e7e7e7e7e7e7e7e};
    return values[!spoiled || spoiled == thread->site ? run->variation.spoiled_value : 0];
}

static void exchange(Thread *lanes, uint32_t group, uint32_t mask) {
    uint32_t ballot = 0;
    FOR_LANES(lane, group & mask) {
        ballot |= (uint32_t)(lanes[lane].value != 0) << lane;
    }
    FOR_LANES(lane, group) {
        Thread *thread = &lanes[lane];
        thread->result = thread->operation != WARP_SHUFFLE  ? ballot
                         : group >> thread->source_lane & 1 ? lanes[thread->source_lane].value
                                                            : read_absent_lane(thread);
    }
}

/* An operation completes when each live lane that its mask names waits with that same mask. */
bool cudac2c_complete_exchanges(unsigned number) {
    Warp *warp = &cudac2c_block.warps[number];
    Thread *lanes = &cudac2c_block.threads[number * WARP_SIZE];
    for (uint32_t unseen = warp->exchanging; unseen;) {
        uint32_t mask = lanes[__builtin_ctz(unseen)].mask, group = 0;
        FOR_LANES(lane, unseen) {
            group |= (uint32_t)(lanes[lane].mask == mask) << lane;
        }
        unseen &= ~group;
        if (mask & warp->live & ~group)
            continue;
        exchange(lanes, group, mask);
        warp->exchanging &= ~group;
        warp->ready |= group;
        if (cudac2c_reference.events)
            cudac2c_reference.events->warp_meets(number, mask);
    }
    return warp->ready != 0;
}

Bits cudac2c_reference_enter(Bits position) {
    Thread *thread = current_thread();
    if (thread->depth < MAX_PATH)
        thread->path[thread->depth] = (uint32_t)position;
    thread->depth++;
    return 0;
}

Bits cudac2c_reference_leave(void) {
    current_thread()->depth--;
    return 0;
}

Bits cudac2c_reference_step(Bits position) {
    cudac2c_reference_enter(position);
    current_thread()->slices_waited = 0;
    cudac2c_wait_in(&current_warp()->stepping, NULL);
    cudac2c_reference_leave();
    return current_thread()->result;
}

/* Negative if `a` is behind `b`. */
static int compare_positions(const Thread *a, const Thread *b) {
    for (unsigned i = 0; i < a->depth && i < b->depth && i < MAX_PATH; i++)
        if (a->path[i] != b->path[i])
            return a->path[i] < b->path[i] ? -1 : 1;
    return (int)b->depth - (int)a->depth;
}

bool cudac2c_advance_step(unsigned number) {
    Warp *warp = &cudac2c_block.warps[number];
    Thread *lanes = &cudac2c_block.threads[number * WARP_SIZE];
    uint32_t group = 0;
    FOR_LANES(lane, warp->stepping) {
        int order = group ? compare_positions(&lanes[lane], &lanes[__builtin_ctz(group)]) : -1;
        if (order <= 0)
            group = (order == 0 ? group : 0) | 1u << lane;
    }
    FOR_LANES(lane, group) {
        lanes[lane].result = group;
    }
    warp->stepping &= ~group;
    warp->ready |= group;
    return group != 0;
}

enum {
    POLLS_BEFORE_YIELDING = 64, /* fewer would break the lock step of code that is not waiting */
    IDLE_POLLS_IN_DEADLOCK = 1 << 24,
};

/* When blocks run out of order, a wait for an earlier one is to be expected, and `verify` then runs
 * them in order. So that run gives up as soon as every thread has had its turn. */
static uint64_t most_idle_polls(void) {
    return cudac2c_reference.variation.block_order == ORDER_ASCENDING
               ? IDLE_POLLS_IN_DEADLOCK
               : 4 * POLLS_BEFORE_YIELDING * (uint64_t)cudac2c_block.thread_count;
}

static Poll *find_poll(Thread *thread, Bits address, Bits seen, Bits operand) {
    for (unsigned i = 0; i < thread->poll_count && i < RECENT_POLLS; i++) {
        Poll *poll = &thread->polls[i];
        if (poll->address == address && poll->seen == seen && poll->operand == operand)
            return poll;
    }
    return NULL;
}

void cudac2c_poll(const Site *site, Bits address, Bits seen, Bits operand) {
    Thread *thread = current_thread();
    Poll *poll = find_poll(thread, address, seen, operand);
    if (!poll) {
        thread->polls[thread->poll_count++ % RECENT_POLLS] = (Poll){address, seen, operand, 0};
        cudac2c_block.idle_polls = 0;
    } else if (++cudac2c_block.idle_polls > most_idle_polls()) {
        cudac2c_fail(cudaErrorLaunchFailure, site,
                     "deadlocks: it waits for a value that no running thread writes (blocks run "
                     "one after another, so none may wait for a later one)");
    } else if (++poll->repeats >= POLLS_BEFORE_YIELDING) {
        cudac2c_wait_in(&current_warp()->spinning, site);
    }
}

/* A wait need not see the same value twice, so fairness cannot rest on polls alone. A preempted
 * warp takes no step, which keeps its lanes together. */
enum { READS_PER_SLICE = 1 << 14, SLICES_BEFORE_STARVING = 64 };

void cudac2c_count_ordered_read(const Site *site) {
    Warp *warp = current_warp();
    if (++warp->ordered_reads % READS_PER_SLICE == 0) {
        warp->is_preempted = true;
        cudac2c_wait_in(&warp->spinning, site);
    }
}

void cudac2c_end_slice(unsigned number) {
    Warp *warp = &cudac2c_block.warps[number];
    warp->is_preempted = false;
    FOR_LANES(lane, warp->stepping) {
        Thread *thread = &cudac2c_block.threads[number * WARP_SIZE + lane];
        if (++thread->slices_waited < SLICES_BEFORE_STARVING)
            continue;
        thread->result = 1u << lane;
        warp->stepping &= ~(1u << lane);
        warp->spinning |= 1u << lane;
    }
}

Bits cudac2c_reference_polled(const Site *site, Bits address, Bits value) {
    cudac2c_poll(site, address, value, 0);
    cudac2c_count_ordered_read(site);
    return 0;
}

/* Runs one block: a fiber for each thread, a warp at a time, each as far as it can go. */
#include "runtime/reference/block.h"

#include "driver_types.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Block cudac2c_block;

/* The last fiber to be freed is the next to be used, so threads that never wait share one stack. */
static Fiber scheduler, fibers[MAX_COOPERATING_THREADS];
static Fiber *free_fibers[MAX_COOPERATING_THREADS];
static unsigned free_count;

void cudac2c_prepare_blocks(const Cudac2cExtent *shape) {
    Block *block = &cudac2c_block;
    unsigned count = 0;
    for (uint32_t z = 0; z < shape->z; z++)
        for (uint32_t y = 0; y < shape->y; y++)
            for (uint32_t x = 0; x < shape->x; x++) {
                block->threads[count].index = (Cudac2cExtent){x, y, z};
                block->threads[count++].fiber = NULL;
            }
    block->thread_count = count;
    block->warp_count = (count + WARP_SIZE - 1) / WARP_SIZE;
    if (cudac2c_reference.launch->is_cooperative)
        count = MAX_COOPERATING_THREADS;
    else if (cudac2c_is_interleaved(cudac2c_reference.variation.block_order))
        count = MAX_RESIDENT_THREADS;
    for (free_count = 0; free_count < count; free_count++)
        free_fibers[free_count] = &fibers[count - 1 - free_count];
}

__attribute__((format(printf, 1, 2))) static void add_to_failure(const char *format, ...) {
    char *text = cudac2c_reference.failure;
    size_t used = strlen(text);
    va_list args;
    va_start(args, format);
    vsnprintf(text + used, sizeof cudac2c_reference.failure - used, format, args);
    va_end(args);
}

static void set_failure(int error, const Site *site, const char *what) {
    cudac2c_reference.error = error;
    if (site)
        add_to_failure("%s:%u: ", site->file, site->line);
    add_to_failure("error: kernel '%s' %s\n", cudac2c_reference.program->name, what);
}

static ThreadName name_of(unsigned thread) {
    return cudac2c_thread_name(cudac2c_reference.launch, cudac2c_block.number, thread);
}

void cudac2c_fail(int error, const Site *site, const char *format, ...) {
    char what[512];
    va_list args;
    va_start(args, format);
    vsnprintf(what, sizeof what, format, args);
    va_end(args);
    set_failure(error, site, what);
    add_to_failure("note: in %s\n", name_of(cudac2c_reference.thread).text);
    cudac2c_fiber_switch(current_thread()->fiber, &scheduler);
    abort();
}

/* The lanes of a warp take turns at this distance. */
static unsigned lane_stride;

enum { NO_THREAD = MAX_THREADS };

/* The thread whose turn follows `number`'s, if it is ready. */
static inline unsigned successor(unsigned number) {
    unsigned warp = number / WARP_SIZE, lane = (number + lane_stride) % WARP_SIZE;
    return cudac2c_block.warps[warp].ready >> lane & 1 ? warp * WARP_SIZE + lane : NO_THREAD;
}

/* Makes a ready thread the running one. */
static inline void give_turn(unsigned number, const Fiber *fiber) {
    cudac2c_reference.thread = number;
    cudac2c_reference.stack_base = (uintptr_t)fiber->stack;
    cudac2c_reference_threadIdx = cudac2c_block.threads[number].index;
    cudac2c_block.warps[number / WARP_SIZE].ready &= ~(1u << number % WARP_SIZE);
}

static void adopt_fiber(Thread *thread, Fiber *fiber) {
    thread->fiber = fiber;
    thread->depth = thread->poll_count = 0;
}

static void end_thread(unsigned number) {
    cudac2c_block.threads[number].fiber = NULL;
    cudac2c_block.warps[number / WARP_SIZE].live &= ~(1u << number % WARP_SIZE);
    cudac2c_block.live_count--;
    cudac2c_block.idle_polls = 0;
    if (cudac2c_reference.observer)
        cudac2c_reference.observer->progress();
    if (cudac2c_reference.events)
        cudac2c_reference.events->thread_ends();
}

/* A thread that has not begun runs on its predecessor's fiber, with no switch. */
static void run_threads(void) {
    Fiber *fiber = current_thread()->fiber;
    for (unsigned number = cudac2c_reference.thread;;) {
        cudac2c_reference.program->thread(cudac2c_reference.launch->arguments);
        end_thread(number);
        number = successor(number);
        if (number == NO_THREAD || cudac2c_block.threads[number].fiber)
            break;
        adopt_fiber(&cudac2c_block.threads[number], fiber);
        give_turn(number, fiber);
    }
    free_fibers[free_count++] = fiber;
    cudac2c_fiber_switch(fiber, &scheduler);
}

static void resume(unsigned number) {
    Thread *thread = &cudac2c_block.threads[number];
    if (!thread->fiber) {
        adopt_fiber(thread, free_fibers[--free_count]);
        if (!cudac2c_fiber_start(thread->fiber, run_threads)) {
            set_failure(cudaErrorMemoryAllocation, NULL, "has no memory for its threads' stacks");
            return;
        }
    }
    give_turn(number, thread->fiber);
    cudac2c_fiber_switch(&scheduler, thread->fiber);
}

/* Going straight to the next thread halves the switches, and its returns are then predicted. */
void cudac2c_wait_in(uint32_t *lanes, const Site *site) {
    Thread *thread = current_thread();
    unsigned next = successor(cudac2c_reference.thread);
    thread->site = site;
    *lanes |= 1u << cudac2c_reference.thread % WARP_SIZE;
    Fiber *fiber = next == NO_THREAD ? NULL : cudac2c_block.threads[next].fiber;
    if (fiber)
        give_turn(next, fiber);
    cudac2c_fiber_switch(thread->fiber, fiber ? fiber : &scheduler);
}

/* Of three shuffled orders, one changes threads at every atomic, one at half, and one at none. */
enum { AT_EVERY_ATOMIC, AT_HALF, AT_NONE, WAYS };

static unsigned way_of(unsigned order) {
    return order < ORDER_SHUFFLED ? AT_NONE : (order - ORDER_SHUFFLED) % WAYS;
}

bool cudac2c_is_interleaved(unsigned order) {
    return way_of(order) != AT_NONE;
}

/* Threads that keep undoing each other's attempts would never end, so the turns are counted. */
void cudac2c_interleave(const Site *site) {
    enum { MAX_TURNS = 1 << 18 };
    unsigned order = cudac2c_reference.variation.thread_order;
    if (!cudac2c_is_interleaved(order) || cudac2c_block.turns == MAX_TURNS)
        return;
    uint64_t turn = (uint64_t)order << 32 | cudac2c_block.turns++;
    if (way_of(order) == AT_EVERY_ATOMIC || cudac2c_scramble(turn) % 2)
        cudac2c_wait_in(&current_warp()->spinning, site);
}

/* Returns when each live lane spins, or waits for something outside the warp. */
static void run_warp(unsigned number, const Order *lanes) {
    Warp *warp = &cudac2c_block.warps[number];
    warp->ready |= warp->spinning;
    warp->spinning = 0;
    lane_stride = lanes->stride;
    do {
        for (unsigned lane = lanes->first; warp->ready; lane = (lane + lanes->stride) % WARP_SIZE) {
            if (!(warp->ready >> lane & 1))
                continue;
            resume(number * WARP_SIZE + lane);
            if (cudac2c_reference.error)
                return;
            lane = cudac2c_reference.thread % WARP_SIZE;
        }
    } while (cudac2c_complete_exchanges(number) ||
             (!warp->is_preempted && cudac2c_advance_step(number)));
    if (warp->is_preempted)
        cudac2c_end_slice(number);
}

Bits cudac2c_reference_barrier(const Site *site, Bits kind, Bits predicate) {
    Block *block = &cudac2c_block;
    block->votes += predicate != 0;
    if (cudac2c_reference.events)
        cudac2c_reference.events->arrives(site);
    cudac2c_wait_in(&current_warp()->at_barrier, site);
    switch ((BarrierKind)kind) {
    case BARRIER_COUNT:
        return block->last_votes;
    case BARRIER_AND:
        return block->last_votes == block->last_voters;
    case BARRIER_OR:
        return block->last_votes != 0;
    case BARRIER_PLAIN:
        break;
    }
    return 0;
}

Bits cudac2c_reference_is_cooperative(const Site *site) {
    (void)site;
    return cudac2c_reference.launch->is_cooperative != 0;
}

Bits cudac2c_reference_grid_barrier(const Site *site) {
    if (!cudac2c_reference.launch->is_cooperative)
        cudac2c_fail(cudaErrorLaunchFailure, site,
                     "reached a grid barrier, but its launch is not cooperative\nnote: launch it "
                     "with cudaLaunchCooperativeKernel");
    cudac2c_block.grid_barrier = site;
    return 0;
}

void cudac2c_fail_at_grid_barrier(uint64_t ended) {
    set_failure(cudaErrorLaunchFailure, cudac2c_block.grid_barrier,
                "deadlocks: a block has ended while others wait at a grid barrier");
    add_to_failure("note: %s has ended\n",
                   cudac2c_thread_name(cudac2c_reference.launch, ended, 0).text);
}

static void release_barrier(Block *block) {
    block->last_votes = block->votes;
    block->last_voters = block->live_count;
    block->votes = 0;
    for (unsigned w = 0; w < block->warp_count; w++) {
        block->warps[w].ready = block->warps[w].at_barrier;
        block->warps[w].at_barrier = 0;
    }
    if (cudac2c_reference.events)
        cudac2c_reference.events->barrier();
}

/* Nothing can run, and this warp has a lane in a warp operation that cannot complete. */
static void report_deadlock(const Block *block, unsigned number) {
    const Warp *warp = &block->warps[number];
    const Thread *lanes = &block->threads[number * WARP_SIZE];
    unsigned waiter = __builtin_ctz(warp->exchanging), missing = waiter;
    uint32_t mask = lanes[waiter].mask;
    for (unsigned lane = WARP_SIZE; lane-- > 0;)
        if ((mask & warp->live) >> lane & 1 &&
            (!(warp->exchanging >> lane & 1) || lanes[lane].mask != mask))
            missing = lane;
    set_failure(cudaErrorLaunchFailure, lanes[waiter].site,
                "deadlocks: a warp operation waits for a lane that never joins it");
    add_to_failure("note: %s waits with the mask 0x%08x\n",
                   name_of(number * WARP_SIZE + waiter).text, mask);
    add_to_failure("%s:%u: note: %s waits here instead\n", lanes[missing].site->file,
                   lanes[missing].site->line, name_of(number * WARP_SIZE + missing).text);
}

/* Called when every warp has gone as far as it can. Threads that have exited hold nothing up.
 * Says whether a barrier has opened. */
static bool unblock(Block *block) {
    for (unsigned w = 0; w < block->warp_count; w++)
        if (block->warps[w].spinning)
            return false;
    for (unsigned w = 0; w < block->warp_count; w++)
        if (block->warps[w].exchanging) {
            report_deadlock(block, w);
            return false;
        }
    release_barrier(block);
    return true;
}

void cudac2c_begin_block(uint64_t number) {
    Block *block = &cudac2c_block;
    block->number = number;
    block->live_count = block->thread_count;
    block->votes = block->turns = 0;
    block->idle_polls = 0;
    block->grid_barrier = NULL;
    for (unsigned w = 0; w < block->warp_count; w++) {
        unsigned count = block->thread_count - w * WARP_SIZE;
        uint32_t lanes = count < WARP_SIZE ? (1u << count) - 1 : UINT32_MAX;
        block->warps[w] = (Warp){.live = lanes, .ready = lanes};
    }
}

bool cudac2c_advance_block(void) {
    Block *block = &cudac2c_block;
    uint64_t number = block->number;
    const Variation *variation = &cudac2c_reference.variation;
    Order warps = cudac2c_order(variation->thread_order, block->warp_count, number);
    Order lanes = cudac2c_order(variation->thread_order, WARP_SIZE, ~number);
    if (variation->has_leader) {
        warps.first = variation->leading_thread / WARP_SIZE;
        lanes.first = variation->leading_thread % WARP_SIZE;
    }
    uint64_t w = warps.first;
    for (unsigned i = 0; i < block->warp_count && !cudac2c_reference.error; i++) {
        run_warp(w, &lanes);
        w = order_after(&warps, w);
    }
    if (block->live_count && !cudac2c_reference.error && unblock(block) && block->grid_barrier)
        return false;
    return block->live_count && !cudac2c_reference.error;
}

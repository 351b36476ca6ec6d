/* The threads of the running block, and what each is waiting for. */
#ifndef RUNTIME_REFERENCE_BLOCK_H
#define RUNTIME_REFERENCE_BLOCK_H

#include "runtime/reference/fiber.h"
#include "runtime/reference/reference.h"

enum { MAX_PATH = 24, RECENT_POLLS = 4, MAX_RESIDENT_THREADS = 8 * MAX_THREADS };
enum { MAX_COOPERATING_THREADS = 16 * MAX_THREADS };

/* A volatile read or an atomic that a thread has made, and how often in a row it saw the same. */
typedef struct {
    Bits address, seen, operand;
    unsigned repeats;
} Poll;

typedef struct {
    Fiber *fiber; /* NULL until it first runs */
    Cudac2cExtent index;
    const Site *site; /* where it waits */

    /* A warp operation. */
    WarpOperation operation;
    uint32_t mask;
    unsigned source_lane;
    Bits value, result;

    /* Lock step: the positions of the calls that it is in, then of its step. */
    unsigned depth;
    uint32_t path[MAX_PATH];
    unsigned slices_waited; /* at this step */

    unsigned poll_count;
    Poll polls[RECENT_POLLS];
} Thread;

/* Masks of lanes. A live lane that is not running is in exactly one of the other five. */
typedef struct {
    uint32_t live;
    uint32_t ready, stepping, exchanging, spinning, at_barrier;
    unsigned ordered_reads; /* atomics, fences and volatile loads */
    bool is_preempted;      /* its time slice has run out */
} Warp;

typedef struct {
    uint64_t number;
    unsigned thread_count, warp_count, live_count;
    unsigned votes, last_votes, last_voters; /* for this barrier, and at the last one */
    uint64_t idle_polls;                     /* since anything changed */
    unsigned turns;                          /* that threads have given up after an atomic */
    const Site *grid_barrier;                /* at which it is to wait, or NULL */
    void *history;                           /* the observer's, meanwhile */
    Warp warps[MAX_WARPS];
    Thread threads[MAX_THREADS]; /* last, so that a copy can leave out those that are not used */
} Block;

extern Block cudac2c_block;

static inline Thread *current_thread(void) {
    return &cudac2c_block.threads[cudac2c_reference.thread];
}

static inline Warp *current_warp(void) {
    return &cudac2c_block.warps[cudac2c_reference.thread / WARP_SIZE];
}

/* A permutation of [0, count). */
typedef struct {
    uint64_t count, first, stride;
} Order;

uint64_t cudac2c_scramble(uint64_t bits);
/* `kind` is an ORDER_ constant. A shuffled order also varies with `salt`. */
Order cudac2c_order(unsigned kind, uint64_t count, uint64_t salt);

static inline uint64_t order_after(const Order *order, uint64_t index) {
    uint64_t room = order->count - index;
    return order->stride < room ? index + order->stride : order->stride - room;
}

/* Gets ready for the blocks of a launch, even if the last one was cut short. */
void cudac2c_prepare_blocks(const Cudac2cExtent *shape);
void cudac2c_begin_block(uint64_t number);
/* Gives each warp a turn. False once all threads have returned or wait at a grid barrier, or the
 * launch has failed. */
bool cudac2c_advance_block(void);
/* Ends the launch, as the running block waits for one that has ended. */
void cudac2c_fail_at_grid_barrier(uint64_t ended);
/* Whether this order of threads changes them after atomics. */
bool cudac2c_is_interleaved(unsigned order);

/* Adds the running thread to `lanes`, a mask of its warp, and runs others until it is ready. */
void cudac2c_wait_in(uint32_t *lanes, const Site *site);
/* Ends the launch with "file:line: error: kernel K ...". Only a thread may call it. */
_Noreturn void cudac2c_fail(int error, const Site *site, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Each makes some of a warp's waiting lanes ready, or returns false. */
bool cudac2c_complete_exchanges(unsigned warp);
bool cudac2c_advance_step(unsigned warp);

/* Follows each read by which a thread could be waiting. Every so often, it lets all others run. */
void cudac2c_count_ordered_read(const Site *site);
/* Ends a time slice. A lane that has stood at one step for many slices goes on without the rest. */
void cudac2c_end_slice(unsigned number);

/* Follows an atomic that changed memory. In some orders of threads, it lets the others run. */
void cudac2c_interleave(const Site *site);
bool cudac2c_is_shared_address(const void *address);

/* Notes that a read saw `seen` and changed nothing, and lets others run if that keeps happening. */
void cudac2c_poll(const Site *site, Bits address, Bits seen, Bits operand);

#endif

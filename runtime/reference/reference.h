/* How `verify` steers the reference and follows what it does. One launch runs at a time. */
#ifndef RUNTIME_REFERENCE_REFERENCE_H
#define RUNTIME_REFERENCE_REFERENCE_H

#include "runtime/reference/program.h"

enum { WARP_SIZE = 32, MAX_THREADS = 1024, MAX_WARPS = MAX_THREADS / WARP_SIZE };

#define FOR_LANES(lane, mask)                                                                      \
    for (uint32_t rest_ = (mask), lane; rest_ && (lane = __builtin_ctz(rest_), 1);                 \
         rest_ &= rest_ - 1)

/* Any number from ORDER_SHUFFLED up seeds another order. */
enum { ORDER_ASCENDING, ORDER_DESCENDING, ORDER_SHUFFLED };

/* The choices that CUDA leaves open. All zeros is the first run's. */
typedef struct {
    unsigned thread_order, block_order;
    /* These go first in a shuffled order. */
    bool has_leader;
    uint64_t leading_block;
    unsigned leading_thread;
    unsigned rounding; /* seeds the errors of inexact results; 0 for none */
    uint8_t unset;     /* fills variables and memory from malloc */
    /* Which of SPOILED_VALUES a shuffle from an absent lane gives, counting from 1: at one site, or
     * if that is NULL at all. With 0 it gives the reader's own value, or 0 from
     * outside the mask. */
    unsigned spoiled_value;
    const Site *spoiled_site;
} Variation;

enum { SPOILED_VALUES = 2 };

/* What a run tells of its threads. Each call is about the running thread, or its block. */
typedef struct {
    void (*block_begins)(uint64_t block);
    void (*thread_ends)(void);
    void (*arrives)(const Site *barrier);
    void (*barrier)(void);
    void (*warp_meets)(unsigned warp, uint32_t lanes);
    void (*reads_absent_lane)(const Site *site, unsigned reader, unsigned lane, bool is_in_mask);
    void (*fence)(FenceScope scope);
    /* A block that has waited at a grid barrier begins again, and then gets its history back. */
    void *(*block_suspends)(void);
    void (*grid_barrier)(void);
    void (*block_resumes)(void *history);
} Events;

typedef struct {
    Variation variation;
    const Events *events; /* may be NULL */
    void (*progress)(void);
    void *(*allocate)(size_t size);
    void (*release)(const Site *site, void *address);
} Observer;

/* The running launch. */
typedef struct {
    const Observer *observer; /* if set, failures print nothing */
    Variation variation;      /* the observer's */
    const Events *events;     /* likewise */
    const Program *program;
    const Cudac2cLaunch *launch;
    unsigned thread;       /* within its block, with x fastest */
    uintptr_t stack_base;  /* of that thread's FIBER_STACK_BYTES */
    bool depends_on_order; /* it has used an atomic or the clock */
    bool is_inexact;       /* it has called cudac2c_reference_inexact */
    uint64_t clock;
    int error;          /* a cudaError_t */
    char failure[1024]; /* if `error` is set: "file:line: error: ..." and notes, in whole lines */
} ReferenceRun;

extern ReferenceRun cudac2c_reference;

typedef struct {
    char text[96];
} ThreadName;

/* Such as "thread (1,0,0) of block (2,0,0)". */
ThreadName cudac2c_thread_name(const Cudac2cLaunch *launch, uint64_t block, unsigned thread);

#endif

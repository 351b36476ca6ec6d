/* Fibers: functions with stacks of their own, which take turns on the calling thread. */
#ifndef RUNTIME_REFERENCE_FIBER_H
#define RUNTIME_REFERENCE_FIBER_H

#include <stdbool.h>

/* CUDA gives a thread at most 512 KiB. Pages that are not touched cost nothing. */
enum { FIBER_STACK_BYTES = 1 << 20 };

#if defined(__x86_64__) && defined(__ELF__) && !defined(CUDAC2C_PORTABLE_FIBERS)
#define FIBER_X86_64
typedef void *FiberContext; /* the stack pointer */
#else
#include <ucontext.h>
typedef ucontext_t FiberContext;
#endif

typedef struct {
    FiberContext context;
    char *stack;     /* its lowest address; NULL for the thread's own */
    unsigned number; /* of that stack */
} Fiber;

/* Makes the next switch to `fiber` call `entry`, which must not return. A fiber keeps its stack
 * for its next start. False if there is no memory for one. */
bool cudac2c_fiber_start(Fiber *fiber, void (*entry)(void));

void cudac2c_fiber_switch(Fiber *from, Fiber *to);

#endif

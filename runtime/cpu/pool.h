/* A pool of threads, one for each processor that the program may use. */
#ifndef RUNTIME_CPU_POOL_H
#define RUNTIME_CPU_POOL_H

#include <stddef.h>

/* CUDAC2C_THREADS if it is set, or else the size of the affinity mask. */
size_t cudac2c_pool_size(void);

/* Calls `task` once on each of `threads` threads, at most the pool's size, with `stack_bytes` to
 * spare on each, and waits for them. The caller is one of them if its stack allows. Only one thread
 * may call this at a time. */
void cudac2c_pool_run(void (*task)(void *), void *data, size_t threads, size_t stack_bytes);

#endif

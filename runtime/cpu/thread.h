/* Threads, their stacks, and the clock. */
#ifndef RUNTIME_CPU_THREAD_H
#define RUNTIME_CPU_THREAD_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

enum { MICROSECOND = 1000, MILLISECOND = 1000 * MICROSECOND, SECOND = 1000 * MILLISECOND };

/* In nanoseconds, as all times here are. */
uint64_t cudac2c_now(void);
void cudac2c_sleep(uint64_t duration);
/* False if `duration` passed with no signal. */
bool cudac2c_wait_at_most(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t duration);

/* CUDAC2C_THREADS if it is set, or else the size of the affinity mask. */
size_t cudac2c_count_processors(void);

/* The place of this thread's processor among those that were counted. */
size_t cudac2c_processor_rank(void);

/* Keeps dlclose from unmapping the library that this static object is in. */
void cudac2c_stay_loaded(const void *within);
/* Starts a detached thread that leaves the program's signals to the program's threads. */
void cudac2c_start_thread(void *(*body)(void *));

/* Calls `body` with `stack_bytes` to spare: on this thread if it has them. */
void cudac2c_call_with_stack(void *(*body)(void *), void *data, size_t stack_bytes);

/* Starts a thread with `stack_bytes` to spare, which the caller must join. */
pthread_t cudac2c_fork_thread(void *(*body)(void *), void *data, size_t stack_bytes);

/* Lets this thread handle the overflow of its own stack. */
void cudac2c_ensure_signal_stack(void);

#endif

#include "runtime/cpu/pool.h"

#include "runtime/api/device.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 1024, LEAST_STACK_BYTES = 16 << 20 };

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t has_work, is_idle;
    pthread_t workers[MAX_THREADS];
    size_t worker_count, stack_bytes;
    void (*task)(void *);
    void *data;
    size_t unclaimed, unfinished; /* calls of the task */
    bool is_stopping;
} Pool;

#define EMPTY_POOL {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER}

static Pool pool = EMPTY_POOL;

static size_t count_processors(void) {
    const char *setting = getenv("CUDAC2C_THREADS");
    if (setting) {
        char *end;
        unsigned long count = strtoul(setting, &end, 10);
        if (*end == '\0' && count >= 1 && count <= MAX_THREADS)
            return count;
        cudac2c_print_error("CUDAC2C_THREADS must be from 1 to %d, not '%s'", MAX_THREADS, setting);
        exit(2);
    }
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

/* A child process has none of its parent's threads. */
static void forget_workers(void) {
    pool = (Pool)EMPTY_POOL;
}

size_t cudac2c_pool_size(void) {
    static size_t size;
    if (size == 0) {
        size = count_processors();
        pthread_atfork(NULL, NULL, forget_workers);
    }
    return size;
}

/* Makes calls of the task until none is left to claim. The mutex is held before and after. */
static void serve(void) {
    while (pool.unclaimed > 0) {
        pool.unclaimed--;
        pthread_mutex_unlock(&pool.mutex);
        pool.task(pool.data);
        pthread_mutex_lock(&pool.mutex);
        if (--pool.unfinished == 0)
            pthread_cond_signal(&pool.is_idle);
    }
}

static void *work(void *unused) {
    pthread_mutex_lock(&pool.mutex);
    while (!pool.is_stopping) {
        serve();
        pthread_cond_wait(&pool.has_work, &pool.mutex);
    }
    pthread_mutex_unlock(&pool.mutex);
    return unused;
}

static void stop_workers(void) {
    pthread_mutex_lock(&pool.mutex);
    pool.is_stopping = true;
    pthread_cond_broadcast(&pool.has_work);
    pthread_mutex_unlock(&pool.mutex);
    while (pool.worker_count > 0)
        pthread_join(pool.workers[--pool.worker_count], NULL);
    pool.is_stopping = false;
}

static void start_worker(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    int error = pthread_attr_setstacksize(&attributes, pool.stack_bytes + LEAST_STACK_BYTES);
    if (error == 0)
        error = pthread_create(&pool.workers[pool.worker_count++], &attributes, work, NULL);
    pthread_attr_destroy(&attributes);
    if (error != 0) {
        cudac2c_print_error("cannot start a thread with %zu bytes of stack: %s",
                            pool.stack_bytes + LEAST_STACK_BYTES, strerror(error));
        exit(EXIT_FAILURE);
    }
}

static void ensure_workers(size_t count, size_t stack_bytes) {
    if (stack_bytes > pool.stack_bytes) {
        stop_workers();
        pool.stack_bytes = 2 * stack_bytes;
    }
    while (pool.worker_count < count)
        start_worker();
}

/* 0 if it cannot be told, as on a stack that the program made itself. */
static size_t own_stack_left(void) {
    static _Thread_local void *lowest;
    static _Thread_local size_t size;
    pthread_attr_t attributes;
    if (!lowest && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
    }
    size_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest;
    return left < size ? left : 0;
}

void cudac2c_pool_run(void (*task)(void *), void *data, size_t threads, size_t stack_bytes) {
    bool caller_helps = own_stack_left() > stack_bytes;
    if (caller_helps && threads == 1) {
        task(data);
        return;
    }
    ensure_workers(caller_helps ? threads - 1 : threads, stack_bytes);
    pthread_mutex_lock(&pool.mutex);
    pool.task = task;
    pool.data = data;
    pool.unclaimed = pool.unfinished = threads;
    pthread_cond_broadcast(&pool.has_work);
    if (caller_helps)
        serve();
    while (pool.unfinished > 0)
        pthread_cond_wait(&pool.is_idle, &pool.mutex);
    pthread_mutex_unlock(&pool.mutex);
}

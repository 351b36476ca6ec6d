#include "runtime/cpu/thread.h"

#include "runtime/api/call.h"

#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_THREADS = 1024, STACK_BYTES = 32 << 20, SIGNAL_STACK_BYTES = 64 << 10 };

uint64_t cudac2c_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static struct timespec to_timespec(uint64_t time) {
    return (struct timespec){(time_t)(time / SECOND), (long)(time % SECOND)};
}

void cudac2c_sleep(uint64_t duration) {
    struct timespec time = to_timespec(duration);
    nanosleep(&time, NULL);
}

bool cudac2c_wait_at_most(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t duration) {
    struct timespec deadline = to_timespec(cudac2c_now() + duration);
    return pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &deadline) == 0;
}

/* The process's mask, since the thread that comes first may have been pinned. */
static bool get_processors(cpu_set_t *allowed) {
    return sched_getaffinity(getpid(), sizeof(*allowed), allowed) == 0;
}

static uint16_t ranks[CPU_SETSIZE];

size_t cudac2c_processor_rank(void) {
    return ranks[(unsigned)sched_getcpu() % CPU_SETSIZE];
}

static size_t rank_processors(void) {
    cpu_set_t allowed;
    uint16_t count = 0;
    if (!get_processors(&allowed))
        return 1;
    for (size_t processor = 0; processor < CPU_SETSIZE; processor++)
        if (CPU_ISSET(processor, &allowed))
            ranks[processor] = count++;
    return count;
}

size_t cudac2c_count_processors(void) {
    size_t processors = rank_processors();
    const char *setting = getenv("CUDAC2C_THREADS");
    if (setting) {
        char *end;
        unsigned long count = strtoul(setting, &end, 10);
        if (*end == '\0' && count >= 1 && count <= MAX_THREADS)
            return count;
        cudac2c_print_error("CUDAC2C_THREADS must be from 1 to %d, not '%s'", MAX_THREADS, setting);
        exit(2);
    }
    return processors;
}

static pthread_t create_thread(void *(*body)(void *), void *data, size_t stack_bytes) {
    static const int OWN_FAULTS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPIPE, SIGPROF};
    sigset_t blocked, earlier;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof(OWN_FAULTS) / sizeof(*OWN_FAULTS); i++)
        sigdelset(&blocked, OWN_FAULTS[i]);
    pthread_t thread;
    pthread_attr_t attributes;
    cpu_set_t allowed;
    pthread_attr_init(&attributes);
    if (get_processors(&allowed))
        pthread_attr_setaffinity_np(&attributes, sizeof(allowed), &allowed);
    int error = pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_sigmask(SIG_BLOCK, &blocked, &earlier);
    if (error == 0)
        error = pthread_create(&thread, &attributes, body, data);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    pthread_attr_destroy(&attributes);
    if (error == 0)
        return thread;
    /* The pool's lock may be held, so nothing that runs at exit could use the runtime. */
    cudac2c_print_error("cannot start a thread with %zu bytes of stack: %s", stack_bytes,
                        strerror(error));
    _exit(EXIT_FAILURE);
}

void cudac2c_stay_loaded(const void *within) {
    Dl_info info;
    struct link_map *file;
    if (dladdr1(within, &info, (void **)&file, RTLD_DL_LINKMAP) && file->l_name[0])
        dlopen(file->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void cudac2c_start_thread(void *(*body)(void *)) {
    pthread_detach(create_thread(body, NULL, STACK_BYTES));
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

pthread_t cudac2c_fork_thread(void *(*body)(void *), void *data, size_t stack_bytes) {
    return create_thread(body, data, stack_bytes + STACK_BYTES);
}

void cudac2c_call_with_stack(void *(*body)(void *), void *data, size_t stack_bytes) {
    if (own_stack_left() > stack_bytes)
        body(data);
    else
        pthread_join(cudac2c_fork_thread(body, data, stack_bytes), NULL);
}

static pthread_key_t signal_stack_key;

static void free_signal_stack(void *stack) {
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    free(stack);
}

static void create_signal_stack_key(void) {
    pthread_key_create(&signal_stack_key, free_signal_stack);
}

void cudac2c_ensure_signal_stack(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Thread_local bool has_one;
    if (has_one)
        return;
    has_one = true;
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && !(stack.ss_flags & SS_DISABLE))
        return;
    stack = (stack_t){.ss_sp = cudac2c_resize(NULL, SIGNAL_STACK_BYTES, 1),
                      .ss_size = SIGNAL_STACK_BYTES};
    pthread_once(&once, create_signal_stack_key);
    pthread_setspecific(signal_stack_key, stack.ss_sp);
    sigaltstack(&stack, NULL);
}

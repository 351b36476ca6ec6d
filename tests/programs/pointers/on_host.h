// Cases that run both as a kernel and, for the right answer, as host code. Each thread has ROW
// elements of `a` and of `b` to itself, starting at t * ROW.
#ifndef ON_HOST_H
#define ON_HOST_H

#include "../checks.h"

#include <stdint.h>
#include <string.h>

#define BOTH __host__ __device__

enum { THREADS = 6, ROW = 16 };

#define CASE(name, T)                                                                              \
    BOTH void name##_thread(T *a, T *b, int t);                                                    \
    __global__ void name(T *a, T *b) {                                                             \
        name##_thread(a, b, threadIdx.x);                                                          \
    }                                                                                              \
    static void check_##name() {                                                                   \
        alignas(16) Buffer<T, THREADS * ROW> a(1);                                                 \
        alignas(16) Buffer<T, THREADS * ROW> b(2);                                                 \
        name<<<1, THREADS>>>(a.device, b.device);                                                  \
        for (int t = 0; t < THREADS; t++)                                                          \
            name##_thread(a.want, b.want, t);                                                      \
        a.check(#name " a");                                                                       \
        b.check(#name " b");                                                                       \
    }                                                                                              \
    static int name##_is_listed = add_case(check_##name);                                          \
    BOTH void name##_thread(T *a, T *b, int t)

static void (*cases[64])();
static int case_count;

static int add_case(void (*check)()) {
    cases[case_count] = check;
    return ++case_count;
}

static int run_cases() {
    for (int i = 0; i < case_count; i++)
        cases[i]();
    return verdict();
}

#endif

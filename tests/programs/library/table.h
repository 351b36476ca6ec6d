// What the library's tests share: seeded inputs, and tables of a device and a host expression.
#ifndef TABLE_H
#define TABLE_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned long long Bits;

static int failures;

static inline Bits random_bits() {
    static Bits state = 0x9e3779b97f4a7c15ull;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

static inline double random_between(double low, double high) {
    return low + (high - low) * ldexp((double)(random_bits() >> 11), -53);
}

template <class T>
static T *managed(size_t count) {
    T *memory;
    if (cudaMallocManaged(&memory, count * sizeof(T)) != cudaSuccess)
        exit(2);
    memset((void *)memory, 0, count * sizeof(T));
    return memory;
}

static inline void report(bool right, const char *what, int item, long double got,
                          long double want) {
    if (!right && failures++ < 30)
        printf("%s, item %d: got %.21Lg, want %.21Lg\n", what, item, got, want);
}

static inline void expect_bits(const char *what, int item, Bits got, Bits want) {
    report(got == want, what, item, got, want);
}

// Zeros must have the same sign. Any NaN equals any other.
static inline void expect_same(const char *what, int item, double got, double want) {
    bool same = isnan(want) ? isnan(got) : got == want && signbit(got) == signbit(want);
    report(same, what, item, got, want);
}

static inline void expect_near(const char *what, int item, double got, long double want,
                               long double error) {
    report(isnan(want) ? isnan(got) : got == want || (isfinite(want) && fabsl(got - want) <= error),
           what, item, got, want);
}

static inline void wait_for_device() {
    cudaError_t launch = cudaGetLastError(), run = cudaDeviceSynchronize();
    report(!launch && !run, "the launch's status", 0, launch ? launch : run, 0);
}

static inline int verdict() {
    printf(failures ? "FAILED\n" : "PASSED\n");
    return failures != 0;
}

// A row is X(device expression, host expression). `out` walks one item's results.
#define COUNT_ROW(...) +1
#define STORE_ROW(device, ...) *out++ = device;
#define CHECK_BITS(device, host) expect_bits(#device, item, *out++, (Bits)(host));
#define CHECK_SAME(device, host) expect_same(#device, item, *out++, host);

#endif

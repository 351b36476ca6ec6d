// Host code that the benchmarks share: input data, copies, and the comparison with plain loops.
#ifndef BENCHMARK_H
#define BENCHMARK_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Tuning values for the pragmas. None of them changes a result.
#ifndef UNROLL
#define UNROLL 1
#endif
#ifndef MPART
#define MPART 1
#endif
#ifndef CORES
#define CORES 1
#endif
#ifndef PIPELINE
#define PIPELINE no
#endif

static inline void require(cudaError_t status) {
    if (status != cudaSuccess) {
        printf("FAILED: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

// The next integer in [low, high] of a sequence that is the same on every machine.
static inline int random_int(unsigned *seed, int low, int high) {
    *seed = *seed * 1664525u + 1013904223u;
    return low + (int)((*seed >> 8) % (unsigned)(high - low + 1));
}

static inline float random_float(unsigned *seed, float low, float high) {
    return low + (high - low) * (float)random_int(seed, 0, 65535) / 65535.0f;
}

static inline int blocks_for(int count, int per_block) {
    return (count + per_block - 1) / per_block;
}

// An array with a copy on the host and one on the device. Both start as zeros.
template <typename T>
struct Array {
    int count;
    T *host, *device;

    explicit Array(int count) : count(count), host((T *)calloc(count, sizeof(T))) {
        require(host ? cudaMalloc((void **)&device, count * sizeof(T)) : cudaErrorMemoryAllocation);
        upload();
    }
    Array(const Array &) = delete;
    ~Array() {
        cudaFree(device);
        free(host);
    }
    T &operator[](int i) {
        return host[i];
    }
    void upload() {
        require(cudaMemcpy(device, host, count * sizeof(T), cudaMemcpyHostToDevice));
    }
    void download() {
        require(cudaGetLastError());
        require(cudaMemcpy(host, device, count * sizeof(T), cudaMemcpyDeviceToHost));
    }
};

// Compares the device's copy of `got` with the host's copy of `want`, prints a checksum and the
// verdict, and returns the exit status. The tolerance is relative, or absolute below 1.
template <typename T, typename Exact>
static int check(Array<T> &got, Array<Exact> &want, double tolerance = 0) {
    got.download();
    int wrong = 0;
    for (int i = 0; i < got.count; i++) {
        double value = got[i], exact = want[i];
        bool close = fabs(value - exact) <= tolerance * fmax(1, fabs(exact)); // false for NaN
        if (!close && wrong++ == 0)
            printf("element %d is %.9g, not %.9g\n", i, value, exact);
    }
    unsigned checksum = 0;
    for (size_t i = 0; i < got.count * sizeof(T); i++)
        checksum = checksum * 31 + ((unsigned char *)got.host)[i];
    printf("%d of %d elements differ, checksum %08x\n", wrong, got.count, checksum);
    puts(wrong ? "FAILED" : "PASSED");
    return wrong != 0;
}

#endif

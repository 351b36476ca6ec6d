/* NoCL: CUDA-like kernels in plain C++, for SIMTight.
 *
 * A kernel is a class derived from Kernel. Its members are its parameters, and each thread runs
 * kernel() on its own copy of the object. */
#ifndef CUDAC2C_NOCL_H
#define CUDAC2C_NOCL_H

#include "nocl/arrays.h"
#include "nocl/console.h"
#include "nocl/machine.h"

template <typename T>
INLINE void swap(T &a, T &b) {
    T first = a;
    a = b;
    b = first;
}

inline unsigned log2floor(unsigned value) {
    unsigned bits = 0;
    while (value >>= 1)
        bits++;
    return bits;
}

inline unsigned firstHot(unsigned value) {
    return value & -value;
}

inline bool isOneHot(unsigned value) {
    return value != 0 && value == firstHot(value);
}

/* A warp runs its most deeply nested threads first, so a pop waits for all that made the push. */

INLINE void noclPush() {
    asm volatile(".word 0x00050009" : : : "memory");
}

INLINE void noclPop() {
    asm volatile(".word 0x00051009" : : : "memory");
}

INLINE void noclConverge() {
    noclPop();
    noclPush();
}

INLINE void __syncthreads() {
    noclConverge();
    nocl::write<nocl::WARP_COMMAND>(nocl::BARRIER);
}

/* Atomics work only on shared memory. Each gives the old value. */

#define NOCL_ATOMIC(T, name, builtin)                                                              \
    INLINE T name(volatile T *address, T value) {                                                  \
        return builtin(address, value, __ATOMIC_RELAXED);                                          \
    }
NOCL_ATOMIC(int, atomicAdd, __atomic_fetch_add)
NOCL_ATOMIC(int, atomicSwap, __atomic_exchange_n)
NOCL_ATOMIC(int, atomicAnd, __atomic_fetch_and)
NOCL_ATOMIC(int, atomicOr, __atomic_fetch_or)
NOCL_ATOMIC(int, atomicXor, __atomic_fetch_xor)
NOCL_ATOMIC(int, atomicMin, __atomic_fetch_min)
NOCL_ATOMIC(int, atomicMax, __atomic_fetch_max)
NOCL_ATOMIC(unsigned, atomicMin, __atomic_fetch_min)
NOCL_ATOMIC(unsigned, atomicMax, __atomic_fetch_max)
#undef NOCL_ATOMIC

struct Dim3 {
    int x, y, z;

    constexpr Dim3(int width = 1, int height = 1, int depth = 1) : x(width), y(height), z(depth) {}
};

namespace nocl {
/* How hardware threads stand for CUDA's. A thread's number holds these fields, lowest first: its x
 * and y in its block, and the x and y of its first block. */
struct Mapping {
    uint32_t thread_y_shift, slot_shift, block_y_shift;
    uint32_t resident_x, resident_y; /* blocks that run at once */
    uint32_t shared_bytes;           /* of each */
};
} // namespace nocl

struct Kernel {
    Dim3 gridDim, blockDim, blockIdx, threadIdx;
    nocl::Mapping noclMapping;
    /* What kernel() takes from it is given back when the block ends. */
    SharedLocalMem shared;

    /* Each thread calls this once, before its first block. */
    INLINE void init() {}

    INLINE void *allocShared(int bytes) {
        return shared.alloc(bytes);
    }
    template <typename T>
    INLINE void declareShared(T **pointer, int count) {
        *pointer = shared.alloc<T>(count);
    }
    template <typename T>
    INLINE void declareShared(Array<T> *view, int count) {
        *view = shared.array<T>(count);
    }
    template <typename T>
    INLINE void declareShared(Array2D<T> *view, int rows, int columns) {
        *view = shared.array<T>(rows, columns);
    }
};

#include "nocl/launch.h"

/* Runs the kernel to its end. Gives 0 for success, 1 for failure and 2 for an exception. */
template <typename K>
int noclRunKernel(K *kernel) {
    nocl::map_blocks(*kernel);
    return nocl::launch(*kernel, kernel, nocl::enter_thread<K>);
}

template <typename K>
int noclRunKernelAndDumpStats(K *kernel) {
    int result = noclRunKernel(kernel);
    nocl::print_outcome(result);
    return result;
}

#endif

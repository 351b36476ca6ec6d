/* Scoped atomics and fences, cache hints, and timing. Every scope is served by the widest. */
#ifndef CUDAC2C_DEVICE_MEMORY_H
#define CUDAC2C_DEVICE_MEMORY_H

#include "math_overloads.h"

namespace cudac2c {
/* Keeps an argument out of template deduction, so that it is converted instead. */
template <class T>
struct Given {
    typedef T Type;
};

/* Holds a __shared__ object, whose constructor never runs. */
template <class T, bool = __is_trivially_constructible(T)>
struct Holder {
    union Type {
        T value;
        __host__ __device__ Type() {}
        __host__ __device__ ~Type() {}
    };
};
template <class T>
struct Holder<T, true> {
    struct Type {
        T value;
    };
};
template <class T>
using Unconstructed = typename Holder<T>::Type;
} // namespace cudac2c

#define CUDAC2C_SCOPED_ATOMIC(name, scope)                                                         \
    template <class T>                                                                             \
    CUDAC2C_WRAPPER T name##scope(T *address, typename cudac2c::Given<T>::Type value) {            \
        return name(address, value);                                                               \
    }
#define CUDAC2C_SCOPE(scope)                                                                       \
    CUDAC2C_SCOPED_ATOMIC(atomicAdd, scope)                                                        \
    CUDAC2C_SCOPED_ATOMIC(atomicSub, scope)                                                        \
    CUDAC2C_SCOPED_ATOMIC(atomicExch, scope)                                                       \
    CUDAC2C_SCOPED_ATOMIC(atomicMin, scope)                                                        \
    CUDAC2C_SCOPED_ATOMIC(atomicMax, scope)                                                        \
    CUDAC2C_SCOPED_ATOMIC(atomicInc, scope)                                                        \
    CUDAC2C_SCOPED_ATOMIC(atomicDec, scope)                                                        \
    CUDAC2C_SCOPED_ATOMIC(atomicAnd, scope)                                                        \
    CUDAC2C_SCOPED_ATOMIC(atomicOr, scope)                                                         \
    CUDAC2C_SCOPED_ATOMIC(atomicXor, scope)                                                        \
    template <class T>                                                                             \
    CUDAC2C_WRAPPER T atomicCAS##scope(T *address, typename cudac2c::Given<T>::Type expected,      \
                                       typename cudac2c::Given<T>::Type value) {                   \
        return atomicCAS(address, expected, value);                                                \
    }                                                                                              \
    CUDAC2C_WRAPPER void __threadfence##scope() {                                                  \
        __threadfence();                                                                           \
    }
CUDAC2C_SCOPE(_block)
CUDAC2C_SCOPE(_system)
#undef CUDAC2C_SCOPE
#undef CUDAC2C_SCOPED_ATOMIC

/* Atomic for each element, not for the vector. */
CUDAC2C_WRAPPER float2 atomicAdd(float2 *address, float2 value) {
    value.x = atomicAdd(&address->x, value.x);
    value.y = atomicAdd(&address->y, value.y);
    return value;
}
CUDAC2C_WRAPPER float4 atomicAdd(float4 *address, float4 value) {
    value.x = atomicAdd(&address->x, value.x);
    value.y = atomicAdd(&address->y, value.y);
    value.z = atomicAdd(&address->z, value.z);
    value.w = atomicAdd(&address->w, value.w);
    return value;
}

#define CUDAC2C_LOAD(name)                                                                         \
    template <class T>                                                                             \
    CUDAC2C_WRAPPER T name(const T *address) {                                                     \
        return *address;                                                                           \
    }
CUDAC2C_LOAD(__ldg)
CUDAC2C_LOAD(__ldca)
CUDAC2C_LOAD(__ldcs)
CUDAC2C_LOAD(__ldlu)
#undef CUDAC2C_LOAD

/* These pass the caches that may be stale, so programs poll with them. */
#define CUDAC2C_LOAD(name)                                                                         \
    template <class T>                                                                             \
    CUDAC2C_WRAPPER CUDAC2C_IF(__is_scalar(T), T) name(const T *address) {                         \
        return *(const volatile T *)address;                                                       \
    }                                                                                              \
    template <class T>                                                                             \
    CUDAC2C_WRAPPER CUDAC2C_IF(!__is_scalar(T), T) name(const T *address) {                        \
        return *address;                                                                           \
    }
CUDAC2C_LOAD(__ldcg)
CUDAC2C_LOAD(__ldcv)
#undef CUDAC2C_LOAD

#define CUDAC2C_STORE(name)                                                                        \
    template <class T>                                                                             \
    CUDAC2C_WRAPPER void name(T *address, typename cudac2c::Given<T>::Type value) {                \
        *address = value;                                                                          \
    }
CUDAC2C_STORE(__stwb)
CUDAC2C_STORE(__stcg)
CUDAC2C_STORE(__stcs)
CUDAC2C_STORE(__stwt)
#undef CUDAC2C_STORE

/* A thread may sleep for anything from no time to twice what it asks. */
CUDAC2C_WRAPPER void __nanosleep(unsigned) {}
CUDAC2C_WRAPPER void __prof_trigger(int) {}
CUDAC2C_WRAPPER void __brkpt() {
    __trap();
}

#ifdef __CUDA__
CUDAC2C_WRAPPER clock_t clock() {
    return (clock_t)clock64();
}
#endif

#define CUDAC2C_ADDRESS_SPACE_TEST(name)                                                           \
    CUDAC2C_REFUSE("asking which memory a pointer names", "pass that knowledge as an argument")    \
    __device__ unsigned name(const void *pointer);
CUDAC2C_ADDRESS_SPACE_TEST(__isGlobal)
CUDAC2C_ADDRESS_SPACE_TEST(__isShared)
CUDAC2C_ADDRESS_SPACE_TEST(__isConstant)
CUDAC2C_ADDRESS_SPACE_TEST(__isLocal)
CUDAC2C_ADDRESS_SPACE_TEST(__isGridConstant)
CUDAC2C_ADDRESS_SPACE_TEST(__isCtaShared)
CUDAC2C_ADDRESS_SPACE_TEST(__isClusterShared)
#undef CUDAC2C_ADDRESS_SPACE_TEST

#define CUDAC2C_REFUSE_CVTA                                                                        \
    CUDAC2C_REFUSE("an address within one memory", "keep the pointer itself")
#define CUDAC2C_ADDRESS_SPACE(space)                                                               \
    CUDAC2C_REFUSE_CVTA __device__ size_t __cvta_generic_to_##space(const void *pointer);          \
    CUDAC2C_REFUSE_CVTA __device__ void *__cvta_##space##_to_generic(size_t address);
CUDAC2C_ADDRESS_SPACE(global)
CUDAC2C_ADDRESS_SPACE(shared)
CUDAC2C_ADDRESS_SPACE(constant)
CUDAC2C_ADDRESS_SPACE(local)
#undef CUDAC2C_ADDRESS_SPACE
#undef CUDAC2C_REFUSE_CVTA

#endif

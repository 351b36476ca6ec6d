/* The __nv_atomic functions. An order stronger than relaxed is a fence, and every scope is served
 * by the widest. */
#ifndef CUDAC2C_DEVICE_ORDERED_ATOMICS_H
#define CUDAC2C_DEVICE_ORDERED_ATOMICS_H

#include "memory.h"

/* clang-format off */
enum {
    __NV_ATOMIC_RELAXED, __NV_ATOMIC_CONSUME, __NV_ATOMIC_ACQUIRE, __NV_ATOMIC_RELEASE,
    __NV_ATOMIC_ACQ_REL, __NV_ATOMIC_SEQ_CST
};
enum {
    __NV_THREAD_SCOPE_THREAD, __NV_THREAD_SCOPE_BLOCK, __NV_THREAD_SCOPE_CLUSTER,
    __NV_THREAD_SCOPE_DEVICE, __NV_THREAD_SCOPE_SYSTEM
};
/* clang-format on */

namespace cudac2c {

template <unsigned BYTES>
struct AtomicWord {
    static_assert(BYTES == 0, "cudac2c does not support an atomic of this size: use 4 or 8 bytes");
};
template <>
struct AtomicWord<2> {
    typedef unsigned short Unsigned;
};
template <>
struct AtomicWord<4> {
    typedef unsigned Unsigned;
    typedef int Signed;
};
template <>
struct AtomicWord<8> {
    typedef unsigned long long Unsigned;
    typedef long long Signed;
};

/* The type whose atomic function serves for T: its bits; a sum; an order. */
template <class T>
using AtomicBits = typename AtomicWord<sizeof(T)>::Unsigned;
template <class T, bool = __is_floating_point(T), bool = __is_signed(T)>
struct AtomicNumber {
    typedef AtomicBits<T> Sum, Order, Bits;
};
template <class T>
struct AtomicNumber<T, false, true> {
    typedef AtomicBits<T> Sum, Bits;
    typedef typename AtomicWord<sizeof(T)>::Signed Order;
};
template <class T>
struct AtomicNumber<T, true, true> {
    typedef T Sum;
};

template <class To, class From>
CUDAC2C_WRAPPER CUDAC2C_IF(__is_arithmetic(To) && __is_arithmetic(From), To) same_bits(From from) {
    return __cudac2c_bitcast<To>(from);
}
template <class To, class From>
CUDAC2C_WRAPPER CUDAC2C_IF(!__is_arithmetic(To) || !__is_arithmetic(From), To)
    same_bits(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

CUDAC2C_WRAPPER void release(int order) {
    if (order >= __NV_ATOMIC_RELEASE)
        __threadfence();
}
template <class T>
CUDAC2C_WRAPPER T acquired(T value, int order) {
    if (order != __NV_ATOMIC_RELAXED && order != __NV_ATOMIC_RELEASE)
        __threadfence();
    return value;
}

} // namespace cudac2c

#define CUDAC2C_VALUE typename cudac2c::Given<__remove_cv(T)>::Type
#define CUDAC2C_ORDER int order, int = __NV_THREAD_SCOPE_SYSTEM

CUDAC2C_WRAPPER void __nv_atomic_thread_fence(CUDAC2C_ORDER) {
    if (order != __NV_ATOMIC_RELAXED)
        __threadfence();
}

template <class T>
CUDAC2C_WRAPPER CUDAC2C_VALUE __nv_atomic_load_n(T *address, CUDAC2C_ORDER) {
    cudac2c::release(order);
    return cudac2c::acquired(*(const volatile T *)address, order);
}
template <class T>
CUDAC2C_WRAPPER void __nv_atomic_store_n(T *address, CUDAC2C_VALUE value, CUDAC2C_ORDER) {
    cudac2c::release(order);
    *(volatile T *)address = value;
}
template <class T>
CUDAC2C_WRAPPER CUDAC2C_VALUE __nv_atomic_exchange_n(T *address, CUDAC2C_VALUE value,
                                                     CUDAC2C_ORDER) {
    typedef cudac2c::AtomicBits<T> Bits;
    cudac2c::release(order);
    Bits old = atomicExch((Bits *)address, cudac2c::same_bits<Bits>(value));
    return cudac2c::same_bits<CUDAC2C_VALUE>(cudac2c::acquired(old, order));
}
template <class T>
CUDAC2C_WRAPPER bool __nv_atomic_compare_exchange_n(T *address, CUDAC2C_VALUE *expected,
                                                    CUDAC2C_VALUE value, bool, int on_success,
                                                    CUDAC2C_ORDER) {
    typedef cudac2c::AtomicBits<T> Bits;
    Bits wanted = cudac2c::same_bits<Bits>(*expected);
    cudac2c::release(on_success);
    Bits old = atomicCAS((Bits *)address, wanted, cudac2c::same_bits<Bits>(value));
    old = cudac2c::acquired(old, order == __NV_ATOMIC_RELAXED ? on_success : order);
    if (old != wanted)
        *expected = cudac2c::same_bits<CUDAC2C_VALUE>(old);
    return old == wanted;
}

/* The same through pointers, for classes too. */
template <class T>
CUDAC2C_WRAPPER CUDAC2C_IF(__is_scalar(T), void)
    __nv_atomic_load(T *address, CUDAC2C_VALUE *result, CUDAC2C_ORDER) {
    *result = __nv_atomic_load_n(address, order);
}
template <class T>
CUDAC2C_WRAPPER CUDAC2C_IF(!__is_scalar(T), void)
    __nv_atomic_load(T *address, CUDAC2C_VALUE *result, CUDAC2C_ORDER) {
    *result = cudac2c::same_bits<CUDAC2C_VALUE>(
        __nv_atomic_load_n((const cudac2c::AtomicBits<T> *)address, order));
}
template <class T>
CUDAC2C_WRAPPER CUDAC2C_IF(__is_scalar(T), void)
    __nv_atomic_store(T *address, const CUDAC2C_VALUE *value, CUDAC2C_ORDER) {
    __nv_atomic_store_n(address, *value, order);
}
template <class T>
CUDAC2C_WRAPPER CUDAC2C_IF(!__is_scalar(T), void)
    __nv_atomic_store(T *address, const CUDAC2C_VALUE *value, CUDAC2C_ORDER) {
    typedef cudac2c::AtomicBits<T> Bits;
    __nv_atomic_store_n((Bits *)address, cudac2c::same_bits<Bits>(*value), order);
}
template <class T>
CUDAC2C_WRAPPER void __nv_atomic_exchange(T *address, const CUDAC2C_VALUE *value,
                                          CUDAC2C_VALUE *result, CUDAC2C_ORDER) {
    *result = __nv_atomic_exchange_n(address, *value, order);
}
template <class T>
CUDAC2C_WRAPPER bool __nv_atomic_compare_exchange(T *address, CUDAC2C_VALUE *expected,
                                                  const CUDAC2C_VALUE *value, bool is_weak,
                                                  int on_success, CUDAC2C_ORDER) {
    return __nv_atomic_compare_exchange_n(address, expected, *value, is_weak, on_success, order);
}

#define CUDAC2C_UPDATE(name, function, Kind, sign)                                                 \
    template <class T>                                                                             \
    CUDAC2C_WRAPPER CUDAC2C_VALUE __nv_atomic_fetch_##name(T *address, CUDAC2C_VALUE value,        \
                                                           CUDAC2C_ORDER) {                        \
        typedef typename cudac2c::AtomicNumber<CUDAC2C_VALUE>::Kind Number;                        \
        cudac2c::release(order);                                                                   \
        return (CUDAC2C_VALUE)cudac2c::acquired(function((Number *)address, sign(Number) value),   \
                                                order);                                            \
    }                                                                                              \
    template <class T>                                                                             \
    CUDAC2C_WRAPPER void __nv_atomic_##name(T *address, CUDAC2C_VALUE value, CUDAC2C_ORDER) {      \
        __nv_atomic_fetch_##name(address, value, order);                                           \
    }
CUDAC2C_UPDATE(add, atomicAdd, Sum, )
CUDAC2C_UPDATE(sub, atomicAdd, Sum, -)
CUDAC2C_UPDATE(min, atomicMin, Order, )
CUDAC2C_UPDATE(max, atomicMax, Order, )
CUDAC2C_UPDATE(and, atomicAnd, Bits, )
CUDAC2C_UPDATE(or, atomicOr, Bits, )
CUDAC2C_UPDATE(xor, atomicXor, Bits, )
#undef CUDAC2C_UPDATE
#undef CUDAC2C_ORDER
#undef CUDAC2C_VALUE

#endif

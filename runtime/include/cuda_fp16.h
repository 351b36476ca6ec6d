/* Half-precision numbers, for the host and the device. */
#ifndef CUDAC2C_CUDA_FP16_H
#define CUDAC2C_CUDA_FP16_H

#ifdef __cplusplus
#include "cudac2c/device/half_arithmetic.h"
#endif

#ifdef __CUDACC__
#include "cuda_runtime.h"

#define CUDAC2C_SHUFFLE(name, Operand)                                                             \
    CUDAC2C_WRAPPER __half name(unsigned mask, __half value, Operand operand, int width = 32) {    \
        return __ushort_as_half((unsigned short)name(mask, (unsigned)value.__x, operand, width));  \
    }                                                                                              \
    CUDAC2C_WRAPPER __half2 name(unsigned mask, __half2 value, Operand operand, int width = 32) {  \
        unsigned bits = name(mask, value.x.__x | (unsigned)value.y.__x << 16, operand, width);     \
        return __half2(__ushort_as_half((unsigned short)bits),                                     \
                       __ushort_as_half((unsigned short)(bits >> 16)));                            \
    }
CUDAC2C_SHUFFLE(__shfl_sync, int)
CUDAC2C_SHUFFLE(__shfl_up_sync, unsigned)
CUDAC2C_SHUFFLE(__shfl_down_sync, unsigned)
CUDAC2C_SHUFFLE(__shfl_xor_sync, int)
#undef CUDAC2C_SHUFFLE

/* It starts from a guess, since a plain read would race with the other threads' updates. */
CUDAC2C_FUNCTION __half atomicAdd(__half *address, __half value) {
    unsigned short seen = 0, expected;
    do {
        expected = seen;
        seen = atomicCAS(&address->__x, expected, __hadd(__ushort_as_half(expected), value).__x);
    } while (seen != expected);
    return __ushort_as_half(seen);
}

/* Atomic for each element, not for the pair. */
CUDAC2C_FUNCTION __half2 atomicAdd(__half2 *address, __half2 value) {
    value.x = atomicAdd(&address->x, value.x);
    value.y = atomicAdd(&address->y, value.y);
    return value;
}
#endif

#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)

#endif

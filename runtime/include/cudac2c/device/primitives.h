/* The built-in variables, and the functions that have no body because each target implements
 * them. The translator's list of the same functions is ir/builtins.def. */
#ifndef CUDAC2C_DEVICE_PRIMITIVES_H
#define CUDAC2C_DEVICE_PRIMITIVES_H

#include "../texture_descriptor.h"
#include "bitcast.h"

extern const __device__ uint3 threadIdx;
extern const __device__ uint3 blockIdx;
extern const __device__ dim3 blockDim;
extern const __device__ dim3 gridDim;
constexpr int warpSize = 32;

extern "C" {
__device__ void __syncthreads(void);
__device__ int __syncthreads_count(int predicate);
__device__ int __syncthreads_and(int predicate);
__device__ int __syncthreads_or(int predicate);
__device__ void __cudac2c_grid_barrier(void);
__device__ int __cudac2c_is_cooperative(void);
__device__ void __syncwarp(unsigned mask = 0xffffffffu);
__device__ unsigned __ballot_sync(unsigned mask, int predicate);
__device__ unsigned __activemask(void);
__device__ void __threadfence(void);
__device__ void __trap(void);
__device__ long long clock64(void);
}

/* Applies X to each type that a shuffle moves whole. */
#define CUDAC2C_SHUFFLE_TYPES(X)                                                                   \
    X(int)                                                                                         \
    X(unsigned) X(long) X(unsigned long) X(long long) X(unsigned long long) X(float) X(double)

/* Gives the `value` of the thread in `lane`, from 0 to 31. */
#define CUDAC2C_DECLARE(T) __device__ T __cudac2c_shuffle(unsigned mask, T value, int lane);
CUDAC2C_SHUFFLE_TYPES(CUDAC2C_DECLARE)
#undef CUDAC2C_DECLARE

#define CUDAC2C_ATOMIC(name, T) __device__ T name(T *address, T value);
#define CUDAC2C_INTEGER_ATOMIC(name)                                                               \
    CUDAC2C_ATOMIC(name, int)                                                                      \
    CUDAC2C_ATOMIC(name, unsigned)                                                                 \
    CUDAC2C_ATOMIC(name, unsigned long long)
CUDAC2C_INTEGER_ATOMIC(atomicAdd)
CUDAC2C_ATOMIC(atomicAdd, float)
CUDAC2C_ATOMIC(atomicSub, int)
CUDAC2C_ATOMIC(atomicSub, unsigned)
CUDAC2C_INTEGER_ATOMIC(atomicExch)
CUDAC2C_ATOMIC(atomicExch, float)
CUDAC2C_INTEGER_ATOMIC(atomicMin)
CUDAC2C_ATOMIC(atomicMin, long long)
CUDAC2C_INTEGER_ATOMIC(atomicMax)
CUDAC2C_ATOMIC(atomicMax, long long)
CUDAC2C_ATOMIC(atomicInc, unsigned)
CUDAC2C_ATOMIC(atomicDec, unsigned)
CUDAC2C_INTEGER_ATOMIC(atomicAnd)
CUDAC2C_ATOMIC(atomicAnd, long long)
CUDAC2C_INTEGER_ATOMIC(atomicOr)
CUDAC2C_ATOMIC(atomicOr, long long)
CUDAC2C_INTEGER_ATOMIC(atomicXor)
CUDAC2C_ATOMIC(atomicXor, long long)
/* Programs define their own for GPUs that lack it, and a template gives way to that. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
template <int = 0>
#endif
CUDAC2C_ATOMIC(atomicAdd, double)
#undef CUDAC2C_INTEGER_ATOMIC
#undef CUDAC2C_ATOMIC
__device__ int atomicCAS(int *address, int expected, int value);
__device__ unsigned atomicCAS(unsigned *address, unsigned expected, unsigned value);
__device__ unsigned short atomicCAS(unsigned short *address, unsigned short expected,
                                    unsigned short value);
__device__ unsigned long long atomicCAS(unsigned long long *address, unsigned long long expected,
                                        unsigned long long value);

/* The descriptor of a texture or a surface. */
#ifdef __CUDAC2C_TRANSLATE__
__device__ const Cudac2cTexture *__cudac2c_texture_of(unsigned long long handle);
#else
__device__ inline const Cudac2cTexture *__cudac2c_texture_of(unsigned long long handle) {
    return (const Cudac2cTexture *)handle;
}
#endif

/* C99's pure functions of one and of two real arguments, by the name of the double version. */
/* clang-format off */
#define CUDAC2C_UNARY_MATH(X)                                                                      \
    X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(ceil) X(cos) X(cosh) X(erf)       \
    X(erfc) X(exp) X(exp2) X(expm1) X(fabs) X(floor) X(lgamma) X(log) X(log10) X(log1p) X(log2)    \
    X(logb) X(nearbyint) X(rint) X(round) X(sin) X(sinh) X(sqrt) X(tan) X(tanh) X(tgamma) X(trunc)
#define CUDAC2C_BINARY_MATH(X)                                                                     \
    X(atan2) X(copysign) X(fdim) X(fmax) X(fmin) X(fmod) X(hypot) X(nextafter) X(pow) X(remainder)
#define CUDAC2C_INTEGER_MATH(X)                                                                    \
    X(int, ilogb) X(long, lrint) X(long, lround) X(long long, llrint) X(long long, llround)
/* clang-format on */

/* The C library on the device. In plain C++ its own declarations serve. */
#ifdef __CUDA__
extern "C" {
__device__ void *memcpy(void *to, const void *from, size_t bytes);
__device__ void *memset(void *to, int byte, size_t bytes);
__device__ void *malloc(size_t bytes);
__device__ void free(void *pointer);
__device__ int printf(const char *format, ...);
__device__ void __assert_fail(const char *condition, const char *file, unsigned line,
                              const char *function);
__device__ int abs(int x);
__device__ long labs(long x);
__device__ long long llabs(long long x);
__device__ double fma(double x, double y, double z);
__device__ float fmaf(float x, float y, float z);
__device__ double ldexp(double x, int exponent);
__device__ float ldexpf(float x, int exponent);
__device__ double scalbn(double x, int exponent);
__device__ float scalbnf(float x, int exponent);

#define CUDAC2C_DECLARE(name)                                                                      \
    __device__ double name(double x);                                                              \
    __device__ float name##f(float x);
CUDAC2C_UNARY_MATH(CUDAC2C_DECLARE)
#undef CUDAC2C_DECLARE

#define CUDAC2C_DECLARE(name)                                                                      \
    __device__ double name(double x, double y);                                                    \
    __device__ float name##f(float x, float y);
CUDAC2C_BINARY_MATH(CUDAC2C_DECLARE)
#undef CUDAC2C_DECLARE

#define CUDAC2C_DECLARE(Result, name)                                                              \
    __device__ Result name(double x);                                                              \
    __device__ Result name##f(float x);
CUDAC2C_INTEGER_MATH(CUDAC2C_DECLARE)
#undef CUDAC2C_DECLARE
}
#endif

#endif

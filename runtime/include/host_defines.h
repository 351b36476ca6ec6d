/* CUDA's keywords, for three kinds of compilation:
 *   - clang's CUDA mode, where they are attributes;
 *   - the translator's plain C++ mode, where they are annotations that it reads back;
 *   - ordinary C and C++ host code, where they mean nothing. */
#ifndef CUDAC2C_HOST_DEFINES_H
#define CUDAC2C_HOST_DEFINES_H
/* Thrust undefines the keywords unless it finds this macro. */
#define __HOST_DEFINES_H__

#if defined(__CUDA__)
#define CUDAC2C_KEYWORD(name) __attribute__((name))
#elif defined(__CUDAC2C_TRANSLATE__)
#define CUDAC2C_KEYWORD(name) __attribute__((annotate("cuda_" #name)))
#else
#define CUDAC2C_KEYWORD(name)
#endif

#if (defined(__CUDA__) || defined(__CUDAC2C_TRANSLATE__)) && !defined(__CUDACC__)
#define __CUDACC__ 1
#endif

#ifndef __global__
#define __host__ CUDAC2C_KEYWORD(host)
#define __device__ CUDAC2C_KEYWORD(device)
#define __global__ CUDAC2C_KEYWORD(global)
#define __shared__ CUDAC2C_KEYWORD(shared)
#define __constant__ CUDAC2C_KEYWORD(constant)
#endif

#ifndef __launch_bounds__
#if defined(__CUDAC2C_TRANSLATE__) /* libclang shows the arguments of annotations only */
#define __launch_bounds__(...) __attribute__((annotate("cuda_launch_bounds", __VA_ARGS__)))
#elif defined(__CUDA__)
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#else
#define __launch_bounds__(...)
#endif
#endif

/* clang has managed variables only for HIP. Here, the host's copy is the device's storage. */
#ifndef __managed__
#if defined(__CUDAC2C_TRANSLATE__) || defined(__CUDA_ARCH__)
#define __managed__ __device__ __attribute__((annotate("cuda_managed")))
#elif defined(__CUDACC__)
#define __managed__ __device__ __attribute__((section("cudac2c_managed")))
#else
#define __managed__
#endif
#endif

#define __forceinline__ __inline__ __attribute__((always_inline))
#define __inline_hint__ __inline__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __grid_constant__
#define __maxnreg__(count)
#define __device_builtin__
#define __cudart_builtin__

#define CUDARTAPI
#define CUDART_CB

/* Marks for the translator: always inline this function; refuse any call of this one. */
#ifdef __CUDAC2C_TRANSLATE__
#define CUDAC2C_INLINE __attribute__((annotate("cudac2c_inline"))) inline
#else
#define CUDAC2C_INLINE inline
#endif
#define CUDAC2C_REFUSE(feature, remedy)                                                            \
    __attribute__((annotate("cudac2c_refuse:" feature "|" remedy)))

#endif

/* dim3 and the vector types, with CUDA's sizes and alignments. Valid as C and as C++. */
#ifndef CUDAC2C_VECTOR_TYPES_H
#define CUDAC2C_VECTOR_TYPES_H

#include "host_defines.h"

/* Tells a translation's header that these types exist. */
#define CUDAC2C_VECTOR_TYPES 1

/* Applies X to the name and the element type of each family. */
#define CUDAC2C_VECTOR_FAMILIES(X)                                                                 \
    X(char, signed char)                                                                           \
    X(uchar, unsigned char)                                                                        \
    X(short, short)                                                                                \
    X(ushort, unsigned short)                                                                      \
    X(int, int)                                                                                    \
    X(uint, unsigned int)                                                                          \
    X(long, long)                                                                                  \
    X(ulong, unsigned long)                                                                        \
    X(longlong, long long)                                                                         \
    X(ulonglong, unsigned long long)                                                               \
    X(float, float)                                                                                \
    X(double, double)

/* Vectors of two and of four are aligned to their size, up to 16 bytes. */
#define CUDAC2C_DEFINE_VECTORS(name, T)                                                            \
    typedef struct name##1 {                                                                       \
        T x;                                                                                       \
    }                                                                                              \
    name##1;                                                                                       \
    typedef struct __align__(2 * sizeof(T)) name##2 {                                              \
        T x, y;                                                                                    \
    }                                                                                              \
    name##2;                                                                                       \
    typedef struct name##3 {                                                                       \
        T x, y, z;                                                                                 \
    }                                                                                              \
    name##3;                                                                                       \
    typedef struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 {                         \
        T x, y, z, w;                                                                              \
    }                                                                                              \
    name##4;
CUDAC2C_VECTOR_FAMILIES(CUDAC2C_DEFINE_VECTORS)
#undef CUDAC2C_DEFINE_VECTORS

#if defined(__cplusplus) && __cplusplus >= 201103L
#define CUDAC2C_CONSTEXPR constexpr
#else
#define CUDAC2C_CONSTEXPR
#endif

typedef struct dim3 {
    unsigned int x, y, z;
#ifdef __cplusplus
    __host__ __device__ CUDAC2C_INLINE CUDAC2C_CONSTEXPR dim3(unsigned int width = 1,
                                                              unsigned int height = 1,
                                                              unsigned int depth = 1)
        : x(width), y(height), z(depth) {}
    __host__ __device__ CUDAC2C_INLINE CUDAC2C_CONSTEXPR dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    __host__ __device__ CUDAC2C_INLINE operator uint3() const {
        uint3 v = {x, y, z};
        return v;
    }
#endif
} dim3;

#endif

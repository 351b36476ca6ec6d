/* make_int2, make_float4 and the other constructors of the vector types. Valid as C and as C++. */
#ifndef CUDAC2C_VECTOR_FUNCTIONS_H
#define CUDAC2C_VECTOR_FUNCTIONS_H

#include "vector_types.h"

#ifdef __cplusplus
#define CUDAC2C_MAKER __host__ __device__ inline
#else
#define CUDAC2C_MAKER static __inline__
#endif

#define CUDAC2C_DEFINE_MAKERS(name, T)                                                             \
    CUDAC2C_MAKER name##1 make_##name##1(T x) {                                                    \
        name##1 v = {x};                                                                           \
        return v;                                                                                  \
    }                                                                                              \
    CUDAC2C_MAKER name##2 make_##name##2(T x, T y) {                                               \
        name##2 v = {x, y};                                                                        \
        return v;                                                                                  \
    }                                                                                              \
    CUDAC2C_MAKER name##3 make_##name##3(T x, T y, T z) {                                          \
        name##3 v = {x, y, z};                                                                     \
        return v;                                                                                  \
    }                                                                                              \
    CUDAC2C_MAKER name##4 make_##name##4(T x, T y, T z, T w) {                                     \
        name##4 v = {x, y, z, w};                                                                  \
        return v;                                                                                  \
    }
CUDAC2C_VECTOR_FAMILIES(CUDAC2C_DEFINE_MAKERS)
#undef CUDAC2C_DEFINE_MAKERS
#undef CUDAC2C_MAKER

#endif

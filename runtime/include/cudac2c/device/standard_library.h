/* Joins the device library to the C++ library, whose math nvcc includes for every file.
 * This must follow every device overload of a standard function. */
#ifndef CUDAC2C_DEVICE_STANDARD_LIBRARY_H
#define CUDAC2C_DEVICE_STANDARD_LIBRARY_H

#include "math_overloads.h"

#define CUDAC2C_CLASSIFIERS(X) X(isnan) X(isinf) X(isfinite) X(isnormal) X(signbit) X(fpclassify)

#ifdef __CUDAC2C_TRANSLATE__
/* The translator only needs host code to parse, and <cmath> would double the time that takes. */
#define CUDAC2C_DECLARE(name) bool name(...);
CUDAC2C_CLASSIFIERS(CUDAC2C_DECLARE)
#undef CUDAC2C_DECLARE
#endif

/* The types of its results still matter, since a launch may deduce its kernel from them. These
 * give way to <cmath>'s own functions, which are no templates. */
#if defined(__CUDAC2C_TRANSLATE__) && defined(__CUDA__)
#define CUDAC2C_ON_HOST(name, parameters, ...)                                                     \
    template <class T>                                                                             \
    __host__ constexpr CUDAC2C_IF(__is_same(T, float), float) name parameters {                    \
        return name##f(__VA_ARGS__);                                                               \
    }
#define CUDAC2C_UNARY(name) CUDAC2C_ON_HOST(name, (T x), x)
#define CUDAC2C_BINARY(name) CUDAC2C_ON_HOST(name, (T x, T y), x, y)
CUDAC2C_UNARY_MATH(CUDAC2C_UNARY)
CUDAC2C_BINARY_MATH(CUDAC2C_BINARY)
CUDAC2C_ON_HOST(fma, (T x, T y, T z), x, y, z)
CUDAC2C_ON_HOST(frexp, (T x, int *exponent), x, exponent)
CUDAC2C_ON_HOST(ldexp, (T x, int exponent), x, exponent)
CUDAC2C_ON_HOST(modf, (T x, T *whole), x, whole)
CUDAC2C_ON_HOST(remquo, (T x, T y, int *quotient), x, y, quotient)
CUDAC2C_ON_HOST(scalbln, (T x, long exponent), x, exponent)
CUDAC2C_ON_HOST(scalbn, (T x, int exponent), x, exponent)
#undef CUDAC2C_BINARY
#undef CUDAC2C_UNARY
#undef CUDAC2C_ON_HOST

template <class T>
__host__ constexpr CUDAC2C_IF(__is_floating_point(T) || __is_same(T, long) ||
                                  __is_same(T, long long),
                              T) abs(T x) {
    return x > 0 ? x : 0 - x;
}
#endif

namespace std {
#define CUDAC2C_USE(name) using ::name;
#define CUDAC2C_USE_BOTH(name) CUDAC2C_USE(name) CUDAC2C_USE(name##f)
#define CUDAC2C_USE_INTEGER(Result, name) CUDAC2C_USE_BOTH(name)
CUDAC2C_UNARY_MATH(CUDAC2C_USE_BOTH)
CUDAC2C_BINARY_MATH(CUDAC2C_USE_BOTH)
CUDAC2C_INTEGER_MATH(CUDAC2C_USE_INTEGER)
CUDAC2C_CLASSIFIERS(CUDAC2C_USE)
CUDAC2C_USE_BOTH(fma)
CUDAC2C_USE_BOTH(ldexp)
CUDAC2C_USE_BOTH(scalbn)
CUDAC2C_USE_BOTH(scalbln)
CUDAC2C_USE_BOTH(frexp)
CUDAC2C_USE_BOTH(modf)
CUDAC2C_USE_BOTH(remquo)
#undef CUDAC2C_USE_INTEGER
#undef CUDAC2C_USE_BOTH
#undef CUDAC2C_USE
using ::abs;
using ::atof;
using ::atoi;
using ::calloc;
using ::exit;
using ::free;
using ::labs;
using ::llabs;
using ::malloc;
using ::rand;
using ::size_t;
using ::srand;
} // namespace std

#undef CUDAC2C_CLASSIFIERS

#ifndef __CUDAC2C_TRANSLATE__
#include <math.h>
#include <stdlib.h>
#endif

/* clang's <new> defines the device's operators, with malloc and free. */
#ifdef __CUDA__
#include <new>
#endif

#endif

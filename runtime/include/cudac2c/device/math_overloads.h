/* C++'s overloads of the C math functions, and classification.
 *
 * These come before <cmath>. clang then keeps <cmath>'s functions of the same type for the host,
 * and calls these on the device. */
#ifndef CUDAC2C_DEVICE_MATH_OVERLOADS_H
#define CUDAC2C_DEVICE_MATH_OVERLOADS_H

#include "primitives.h"

namespace cudac2c {
template <bool condition, class T>
struct EnableIf {};
template <class T>
struct EnableIf<true, T> {
    typedef T Type;
};
} // namespace cudac2c

/* `Result` if the type T passes clang's `test`; otherwise the overload drops out. */
#define CUDAC2C_IF(test, Result) typename cudac2c::EnableIf<test, Result>::Type

/* A float argument selects the float version, and only that: an integer or a mixture of types
 * finds the double version alone, as the standard asks. */
#define CUDAC2C_FLOAT_OVERLOAD(Result)                                                             \
    template <class T>                                                                             \
    CUDAC2C_WRAPPER CUDAC2C_IF(__is_same(T, float), Result)

/* The same for host code too, where <cmath> has no such function. */
#define CUDAC2C_SHARED_FLOAT_OVERLOAD                                                              \
    template <class T>                                                                             \
    CUDAC2C_ANYWHERE CUDAC2C_IF(__is_same(T, float), float)

#define CUDAC2C_DEFINE(name)                                                                       \
    CUDAC2C_FLOAT_OVERLOAD(float) name(T x) {                                                      \
        return name##f(x);                                                                         \
    }
CUDAC2C_UNARY_MATH(CUDAC2C_DEFINE)
#undef CUDAC2C_DEFINE

#define CUDAC2C_DEFINE(name)                                                                       \
    CUDAC2C_FLOAT_OVERLOAD(float) name(T x, T y) {                                                 \
        return name##f(x, y);                                                                      \
    }
CUDAC2C_BINARY_MATH(CUDAC2C_DEFINE)
#undef CUDAC2C_DEFINE

#define CUDAC2C_DEFINE(Result, name)                                                               \
    CUDAC2C_FLOAT_OVERLOAD(Result) name(T x) {                                                     \
        return name##f(x);                                                                         \
    }
CUDAC2C_INTEGER_MATH(CUDAC2C_DEFINE)
#undef CUDAC2C_DEFINE

CUDAC2C_FLOAT_OVERLOAD(float) fma(T x, T y, T z) {
    return fmaf(x, y, z);
}
CUDAC2C_FLOAT_OVERLOAD(float) ldexp(T x, int exponent) {
    return ldexpf(x, exponent);
}
CUDAC2C_FLOAT_OVERLOAD(float) scalbn(T x, int exponent) {
    return scalbnf(x, exponent);
}

CUDAC2C_OVERLOAD CUDAC2C_WRAPPER float abs(float x) {
    return fabsf(x);
}
CUDAC2C_OVERLOAD CUDAC2C_WRAPPER double abs(double x) {
    return fabs(x);
}
CUDAC2C_OVERLOAD CUDAC2C_WRAPPER long abs(long x) {
    return llabs(x);
}
CUDAC2C_OVERLOAD CUDAC2C_WRAPPER long long abs(long long x) {
    return llabs(x);
}

/* C has these as macros, and C++ as functions. */
#undef isnan
#undef isinf
#undef isfinite
#undef isnormal
#undef signbit
#undef fpclassify

#define CUDAC2C_DEFINE(T, Bits, magnitude, smallest, largest)                                      \
    CUDAC2C_OVERLOAD CUDAC2C_WRAPPER bool isnan(T x) {                                             \
        return x != x;                                                                             \
    }                                                                                              \
    CUDAC2C_OVERLOAD CUDAC2C_WRAPPER bool isinf(T x) {                                             \
        return magnitude(x) > largest;                                                             \
    }                                                                                              \
    CUDAC2C_OVERLOAD CUDAC2C_WRAPPER bool isfinite(T x) {                                          \
        return magnitude(x) <= largest;                                                            \
    }                                                                                              \
    CUDAC2C_OVERLOAD CUDAC2C_WRAPPER bool isnormal(T x) {                                          \
        return magnitude(x) >= smallest && magnitude(x) <= largest;                                \
    }                                                                                              \
    CUDAC2C_OVERLOAD CUDAC2C_WRAPPER bool signbit(T x) {                                           \
        return __cudac2c_bitcast<Bits>(x) < 0;                                                     \
    }                                                                                              \
    CUDAC2C_OVERLOAD CUDAC2C_FUNCTION int fpclassify(T x) {                                        \
        if (x != x)                                                                                \
            return FP_NAN;                                                                         \
        if (magnitude(x) > largest)                                                                \
            return FP_INFINITE;                                                                    \
        if (magnitude(x) >= smallest)                                                              \
            return FP_NORMAL;                                                                      \
        return x == 0 ? FP_ZERO : FP_SUBNORMAL;                                                    \
    }
CUDAC2C_DEFINE(float, int, fabsf, __FLT_MIN__, __FLT_MAX__)
CUDAC2C_DEFINE(double, long long, fabs, __DBL_MIN__, __DBL_MAX__)
#undef CUDAC2C_DEFINE

#endif

/* Arithmetic on __half and __half2. A float has more than twice a half's bits, so computing in
 * float and rounding again gives the correctly rounded sum, product, quotient and root.
 *
 * <cuda_bf16.h> includes it again, with its own types and conversions under these names. Each
 * includer defines CUDAC2C_INFINITY_BITS and CUDAC2C_ONE_BITS. */
#define CUDAC2C_HALF_FUNCTION __host__ CUDAC2C_FUNCTION

namespace cudac2c {

/* To [+0, 1]; NaN gives +0. */
CUDAC2C_HALF_FUNCTION __half half_saturated(__half x) {
    return __ushort_as_half(x.__x > CUDAC2C_INFINITY_BITS ? 0
                            : x.__x > CUDAC2C_ONE_BITS    ? CUDAC2C_ONE_BITS
                                                          : x.__x);
}

/* A NaN loses to a number, and -0 is less than +0. */
CUDAC2C_HALF_FUNCTION __half half_extreme(__half a, __half b, bool greatest) {
    float x = __half2float(a), y = __half2float(b);
    if (x == y)
        return __ushort_as_half((unsigned short)(greatest ? a.__x & b.__x : a.__x | b.__x));
    return __float2half(greatest ? fmaxf(x, y) : fminf(x, y));
}

} // namespace cudac2c

/* Each of these defines a function of halves, and its twin that maps it over pairs. */
#define CUDAC2C_UNARY(name, pair_name, value)                                                      \
    CUDAC2C_HALF_FUNCTION __half name(__half a) {                                                  \
        return value;                                                                              \
    }                                                                                              \
    CUDAC2C_HALF_FUNCTION __half2 pair_name(__half2 a) {                                           \
        return __half2(name(a.x), name(a.y));                                                      \
    }
#define CUDAC2C_BINARY(name, suffix, value)                                                        \
    CUDAC2C_HALF_FUNCTION __half name##suffix(__half a, __half b) {                                \
        return value;                                                                              \
    }                                                                                              \
    CUDAC2C_HALF_FUNCTION __half2 name##2##suffix(__half2 a, __half2 b) {                          \
        return __half2(name##suffix(a.x, b.x), name##suffix(a.y, b.y));                            \
    }
#define CUDAC2C_FMA(suffix, value)                                                                 \
    CUDAC2C_HALF_FUNCTION __half __hfma##suffix(__half a, __half b, __half c) {                    \
        return value;                                                                              \
    }                                                                                              \
    CUDAC2C_HALF_FUNCTION __half2 __hfma2##suffix(__half2 a, __half2 b, __half2 c) {               \
        return __half2(__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y));              \
    }

CUDAC2C_ANYWHERE bool __hisnan(__half a) {
    return (a.__x & 0x7fff) > CUDAC2C_INFINITY_BITS;
}
CUDAC2C_ANYWHERE int __hisinf(__half a) {
    return (a.__x == CUDAC2C_INFINITY_BITS) - (a.__x == (0x8000 | CUDAC2C_INFINITY_BITS));
}
CUDAC2C_ANYWHERE __half2 __hisnan2(__half2 a) {
    return __floats2half2_rn(__hisnan(a.x), __hisnan(a.y));
}

#define CUDAC2C_ARITHMETIC(name, op)                                                               \
    CUDAC2C_BINARY(name, , __float2half(__half2float(a) op __half2float(b)))                       \
    CUDAC2C_BINARY(name, _rn, name(a, b))                                                          \
    CUDAC2C_BINARY(name, _sat, cudac2c::half_saturated(name(a, b)))
CUDAC2C_ARITHMETIC(__hadd, +)
CUDAC2C_ARITHMETIC(__hsub, -)
CUDAC2C_ARITHMETIC(__hmul, *)
#undef CUDAC2C_ARITHMETIC

CUDAC2C_HALF_FUNCTION __half __hdiv(__half a, __half b) {
    return __float2half(__half2float(a) / __half2float(b));
}
CUDAC2C_HALF_FUNCTION __half2 __h2div(__half2 a, __half2 b) {
    return __half2(__hdiv(a.x, b.x), __hdiv(a.y, b.y));
}

CUDAC2C_UNARY(__hneg, __hneg2, __ushort_as_half((unsigned short)(a.__x ^ 0x8000)))
CUDAC2C_UNARY(__habs, __habs2, __ushort_as_half((unsigned short)(a.__x & 0x7fff)))
CUDAC2C_BINARY(__hmin, , cudac2c::half_extreme(a, b, false))
CUDAC2C_BINARY(__hmax, , cudac2c::half_extreme(a, b, true))
CUDAC2C_BINARY(__hmin, _nan, __hisnan(a) || __hisnan(b) ? __ushort_as_half(0x7fff) : __hmin(a, b))
CUDAC2C_BINARY(__hmax, _nan, __hisnan(a) || __hisnan(b) ? __ushort_as_half(0x7fff) : __hmax(a, b))
CUDAC2C_FMA(, cudac2c::half_fused(a, b, c))
CUDAC2C_FMA(_sat, cudac2c::half_saturated(__hfma(a, b, c)))
CUDAC2C_FMA(_relu, __hmax_nan(__hfma(a, b, c), __ushort_as_half(0)))

/* The pairs as complex numbers: a * b + c. */
CUDAC2C_HALF_FUNCTION __half2 __hcmadd(__half2 a, __half2 b, __half2 c) {
    return __half2(__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)),
                   __hfma(a.y, b.x, __hfma(a.x, b.y, c.y)));
}

#define CUDAC2C_MATH(name, value) CUDAC2C_UNARY(h##name, h2##name, __float2half(value))
#define CUDAC2C_THROUGH_FLOAT(name) CUDAC2C_MATH(name, name##f(__half2float(a)))
CUDAC2C_THROUGH_FLOAT(ceil)
CUDAC2C_THROUGH_FLOAT(cos)
CUDAC2C_THROUGH_FLOAT(exp)
CUDAC2C_THROUGH_FLOAT(exp2)
CUDAC2C_THROUGH_FLOAT(floor)
CUDAC2C_THROUGH_FLOAT(log)
CUDAC2C_THROUGH_FLOAT(log10)
CUDAC2C_THROUGH_FLOAT(log2)
CUDAC2C_THROUGH_FLOAT(rint)
CUDAC2C_THROUGH_FLOAT(sin)
CUDAC2C_THROUGH_FLOAT(sqrt)
CUDAC2C_THROUGH_FLOAT(tanh)
CUDAC2C_THROUGH_FLOAT(trunc)
CUDAC2C_MATH(tanh_approx, tanhf(__half2float(a)))
CUDAC2C_MATH(exp10, powf(10, __half2float(a)))
CUDAC2C_MATH(rcp, 1 / __half2float(a))
CUDAC2C_MATH(rsqrt, 1 / sqrtf(__half2float(a)))
#undef CUDAC2C_THROUGH_FLOAT
#undef CUDAC2C_MATH

/* A comparison: of halves; of pairs, as 1.0 or 0.0 and as a mask; and whether both hold. */
#define CUDAC2C_TEST(name, value)                                                                  \
    CUDAC2C_HALF_FUNCTION bool __h##name(__half a, __half b) {                                     \
        float x = __half2float(a), y = __half2float(b);                                            \
        return value;                                                                              \
    }                                                                                              \
    CUDAC2C_HALF_FUNCTION __half2 __h##name##2(__half2 a, __half2 b) {                             \
        return __floats2half2_rn(__h##name(a.x, b.x), __h##name(a.y, b.y));                        \
    }                                                                                              \
    CUDAC2C_HALF_FUNCTION unsigned __h##name##2_mask(__half2 a, __half2 b) {                       \
        return (__h##name(a.x, b.x) ? 0xffffu : 0) | (__h##name(a.y, b.y) ? 0xffff0000u : 0);      \
    }                                                                                              \
    CUDAC2C_HALF_FUNCTION bool __hb##name##2(__half2 a, __half2 b) {                               \
        return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                         \
    }
/* With a NaN, the plain test is false and the one that ends in `u` is true. */
#define CUDAC2C_TESTS(name, value)                                                                 \
    CUDAC2C_TEST(name, value)                                                                      \
    CUDAC2C_TEST(name##u, value || x != x || y != y)
CUDAC2C_TESTS(eq, x == y)
CUDAC2C_TESTS(ne, x<y || x> y)
CUDAC2C_TESTS(lt, x < y)
CUDAC2C_TESTS(le, x <= y)
CUDAC2C_TESTS(gt, x > y)
CUDAC2C_TESTS(ge, x >= y)
#undef CUDAC2C_TESTS
#undef CUDAC2C_TEST

#define CUDAC2C_OPERATOR(T, op, function)                                                          \
    CUDAC2C_ANYWHERE T operator op(T a, T b) {                                                     \
        return function(a, b);                                                                     \
    }                                                                                              \
    CUDAC2C_ANYWHERE T &operator op##=(T & a, T b) {                                               \
        a = function(a, b);                                                                        \
        return a;                                                                                  \
    }
#define CUDAC2C_STEP(T, op, function, one)                                                         \
    CUDAC2C_ANYWHERE T &operator op(T & a) {                                                       \
        a = function(a, one);                                                                      \
        return a;                                                                                  \
    }                                                                                              \
    CUDAC2C_ANYWHERE T operator op(T &a, int) {                                                    \
        T old = a;                                                                                 \
        a = function(a, one);                                                                      \
        return old;                                                                                \
    }
#define CUDAC2C_RELATION(T, op, function)                                                          \
    CUDAC2C_ANYWHERE bool operator op(T a, T b) {                                                  \
        return function(a, b);                                                                     \
    }
#define CUDAC2C_OPERATORS(T, pair, both, divide, one)                                              \
    CUDAC2C_OPERATOR(T, +, __hadd##pair)                                                           \
    CUDAC2C_OPERATOR(T, -, __hsub##pair)                                                           \
    CUDAC2C_OPERATOR(T, *, __hmul##pair)                                                           \
    CUDAC2C_OPERATOR(T, /, divide)                                                                 \
    CUDAC2C_STEP(T, ++, __hadd##pair, one)                                                         \
    CUDAC2C_STEP(T, --, __hsub##pair, one)                                                         \
    CUDAC2C_RELATION(T, ==, both##eq##pair)                                                        \
    CUDAC2C_RELATION(T, !=, both##neu##pair)                                                       \
    CUDAC2C_RELATION(T, <, both##lt##pair)                                                         \
    CUDAC2C_RELATION(T, <=, both##le##pair)                                                        \
    CUDAC2C_RELATION(T, >, both##gt##pair)                                                         \
    CUDAC2C_RELATION(T, >=, both##ge##pair)                                                        \
    CUDAC2C_ANYWHERE T operator+(T a) {                                                            \
        return a;                                                                                  \
    }                                                                                              \
    CUDAC2C_ANYWHERE T operator-(T a) {                                                            \
        return __hneg##pair(a);                                                                    \
    }
#ifndef CUDAC2C_NO_OPERATORS
CUDAC2C_OPERATORS(__half, , __h, __hdiv, __float2half(1))
#endif
#ifndef CUDAC2C_NO_PAIR_OPERATORS
CUDAC2C_OPERATORS(__half2, 2, __hb, __h2div, __float2half2_rn(1))
#endif
#undef CUDAC2C_OPERATORS
#undef CUDAC2C_RELATION
#undef CUDAC2C_STEP
#undef CUDAC2C_OPERATOR
#undef CUDAC2C_FMA
#undef CUDAC2C_BINARY
#undef CUDAC2C_UNARY
#undef CUDAC2C_HALF_FUNCTION
#undef CUDAC2C_NO_PAIR_OPERATORS
#undef CUDAC2C_NO_OPERATORS
#undef CUDAC2C_ONE_BITS
#undef CUDAC2C_INFINITY_BITS

#ifdef __CUDACC__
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

/* It starts from a guess, since a plain read would race with the other threads' updates. As a
 * template, it gives way to the one that a program defines for older GPUs. */
template <int = 0>
CUDAC2C_FUNCTION __half atomicAdd(__half *address, __half value) {
    unsigned short seen = 0, expected;
    do {
        expected = seen;
        seen = atomicCAS(&address->__x, expected, __hadd(__ushort_as_half(expected), value).__x);
    } while (seen != expected);
    return __ushort_as_half(seen);
}

/* Atomic for each element, not for the pair. */
template <int = 0>
CUDAC2C_FUNCTION __half2 atomicAdd(__half2 *address, __half2 value) {
    value.x = atomicAdd(&address->x, value.x);
    value.y = atomicAdd(&address->y, value.y);
    return value;
}
#endif

/* CUDA 12's fused minima and maxima, for the host and the device, and its byte swaps. A name with
 * x2 works on each half of its words, and one with _relu gives no less than zero. */
#ifndef CUDAC2C_DEVICE_EXTREMES_H
#define CUDAC2C_DEVICE_EXTREMES_H

#include "min_max.h"

/* clang-format off */
/* `value` is of the operands a, b and c, as whole words of type T or as halves of type Half. */
#define CUDAC2C_WORDS(name, T, value, ...) CUDAC2C_ANYWHERE T name(T a, T b __VA_ARGS__) { return value; }
#define CUDAC2C_HALVES(name, word, Half, third, ...)                                               \
    CUDAC2C_ANYWHERE unsigned name(unsigned a, unsigned b __VA_ARGS__) {                           \
        return (unsigned)word((Half)(a >> 16), (Half)(b >> 16) third(Half, 16)) << 16 |            \
               ((unsigned)word((Half)a, (Half)b third(Half, 0)) & 0xffffu);                        \
    }
#define CUDAC2C_THIRD(Half, shift) , (Half)(c >> shift)
#define CUDAC2C_NO_THIRD(Half, shift)
/* A sum of halves wraps at 16 bits before it is compared. */
#define CUDAC2C_SUM_HALVES(name, word)                                                             \
    CUDAC2C_ANYWHERE unsigned name(unsigned a, unsigned b, unsigned c) {                           \
        return word(((a >> 16) + (b >> 16)) << 16 | ((a + b) & 0xffffu), c, c);                    \
    }

#define CUDAC2C_SIGN(f, wins, s, T, Half)                                                          \
    CUDAC2C_WORDS(__vi##f##3_##s##32, T, f(f(a, b), c), , T c)                                     \
    CUDAC2C_WORDS(__viadd##f##_##s##32, T, f((T)((unsigned)a + (unsigned)b), c), , T c)            \
    CUDAC2C_WORDS(__vib##f##_##s##32, T, (*first_wins = a wins b, f(a, b)), , bool *first_wins)    \
    CUDAC2C_HALVES(__vi##f##3_##s##16x2, __vi##f##3_s32, Half, CUDAC2C_THIRD, , unsigned c)        \
    CUDAC2C_SUM_HALVES(__viadd##f##_##s##16x2, __vi##f##3_##s##16x2)                               \
    CUDAC2C_ANYWHERE unsigned __vib##f##_##s##16x2(unsigned a, unsigned b, bool *high, bool *low) {\
        *high = (Half)(a >> 16) wins (Half)(b >> 16);                                              \
        *low = (Half)a wins (Half)b;                                                               \
        return __vi##f##3_##s##16x2(a, b, b);                                                      \
    }
#define CUDAC2C_EXTREME(f, wins)                                                                   \
    CUDAC2C_SIGN(f, wins, s, int, short)                                                           \
    CUDAC2C_SIGN(f, wins, u, unsigned, unsigned short)                                             \
    CUDAC2C_WORDS(__vi##f##_s32_relu, int, max(f(a, b), 0), )                                      \
    CUDAC2C_WORDS(__vi##f##3_s32_relu, int, max(__vi##f##3_s32(a, b, c), 0), , int c)              \
    CUDAC2C_WORDS(__viadd##f##_s32_relu, int, max(__viadd##f##_s32(a, b, c), 0), , int c)          \
    CUDAC2C_HALVES(__vi##f##_s16x2_relu, __vi##f##_s32_relu, short, CUDAC2C_NO_THIRD, )            \
    CUDAC2C_HALVES(__vi##f##3_s16x2_relu, __vi##f##3_s32_relu, short, CUDAC2C_THIRD, , unsigned c) \
    CUDAC2C_SUM_HALVES(__viadd##f##_s16x2_relu, __vi##f##3_s16x2_relu)
CUDAC2C_EXTREME(max, >=)
CUDAC2C_EXTREME(min, <=)
/* clang-format on */

#undef CUDAC2C_EXTREME
#undef CUDAC2C_SIGN
#undef CUDAC2C_SUM_HALVES
#undef CUDAC2C_NO_THIRD
#undef CUDAC2C_THIRD
#undef CUDAC2C_HALVES
#undef CUDAC2C_WORDS

CUDAC2C_ANYWHERE unsigned short __nv_bswap16(unsigned short x) {
    return (unsigned short)(x << 8 | x >> 8);
}
CUDAC2C_ANYWHERE unsigned __nv_bswap32(unsigned x) {
    return x << 24 | (x & 0xff00u) << 8 | (x >> 8 & 0xff00u) | x >> 24;
}
CUDAC2C_ANYWHERE unsigned long long __nv_bswap64(unsigned long long x) {
    return (unsigned long long)__nv_bswap32((unsigned)x) << 32 | __nv_bswap32((unsigned)(x >> 32));
}

#endif

/* 8-bit floats, for the host and the device: E4M3, which has no infinity, E5M2, and the scale E8M0.
 * They are only stored and converted. */
#ifndef CUDAC2C_CUDA_FP8_H
#define CUDAC2C_CUDA_FP8_H

#include "cudac2c/hide_macros.h"

#include "cuda_bf16.h"
#include "cuda_fp16.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;
enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };

#ifdef __cplusplus
/* To the nearest, with ties to even. */
__host__ CUDAC2C_FUNCTION __nv_fp8_storage_t
__nv_cvt_float_to_fp8(float x, __nv_saturation_t saturation, __nv_fp8_interpretation_t format) {
    bool is_e4m3 = format == __NV_E4M3;
    unsigned bits = __cudac2c_bitcast<unsigned>(x), magnitude = bits & 0x7fffffffu;
    if (magnitude > 0x7f800000u)
        return 0x7f;
    int fraction = is_e4m3 ? 3 : 2, least = is_e4m3 ? -6 : -14;
    int exponent = (int)(magnitude >> 23) - 127, below = exponent < least ? least - exponent : 0;

    /* A subnormal drops more bits. A carry out of the fraction raises the exponent. */
    int dropped = below > fraction + 2 ? 25 : 23 - fraction + below;
    unsigned significand = (magnitude & 0x7fffff) | 0x800000;
    unsigned kept = (significand >> dropped) + ((unsigned)(exponent + below - least) << fraction);
    kept += (significand & ((1u << dropped) - 1)) + (kept & 1) > 1u << (dropped - 1);
    unsigned greatest = is_e4m3 ? 0x7e : 0x7b;
    if (kept > greatest)
        kept = greatest + (saturation == __NV_NOSAT);
    return (__nv_fp8_storage_t)(kept | (bits >> 24 & 0x80));
}

__host__ CUDAC2C_FUNCTION __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x,
                                                             __nv_fp8_interpretation_t format) {
    unsigned magnitude = x & 0x7fu, bits = magnitude << 8;
    if (format == __NV_E4M3) /* a subnormal is 1 to 7 times 2^-9 */
        bits = magnitude >= 8   ? (magnitude << 7) + 0x2000
               : magnitude >= 4 ? (magnitude << 8) + 0x1c00
               : magnitude >= 2 ? (magnitude << 9) + 0x1800
                                : magnitude * 0x1800;
    bool is_nan = magnitude > (format == __NV_E4M3 ? 0x7eu : 0x7cu);
    __half_raw raw = {(unsigned short)(is_nan ? 0x7fff : bits | (x & 0x80u) << 8)};
    return raw;
}

/* The exponent of the magnitude, rounded towards zero or up. */
__host__ CUDAC2C_FUNCTION __nv_fp8_storage_t __nv_cvt_float_to_e8m0(float x,
                                                                    __nv_saturation_t saturation,
                                                                    cudaRoundMode rounding) {
    unsigned magnitude = __cudac2c_bitcast<unsigned>(x) & 0x7fffffffu, exponent = magnitude >> 23;
    if (magnitude > 0x7f800000u)
        return 0xff;
    if (rounding == cudaRoundPosInf)
        exponent += (magnitude & 0x7fffff) > (exponent ? 0u : 0x400000u);
    return (__nv_fp8_storage_t)(exponent == 0xff && saturation == __NV_SATFINITE ? 0xfe : exponent);
}

CUDAC2C_ANYWHERE __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t x) {
    __nv_bfloat16_raw raw = {(unsigned short)(x == 0xff ? 0x7fff : x ? x << 7 : 0x40)};
    return raw;
}

namespace cudac2c {
/* A float that is rounded to 8 bits as the number itself would be. */
CUDAC2C_ANYWHERE float before_fp8(float x) {
    return x;
}
CUDAC2C_ANYWHERE float before_fp8(double x) {
    return float_rounded_to_odd(x);
}
CUDAC2C_ANYWHERE float before_fp8(__half x) {
    return __half2float(x);
}
CUDAC2C_ANYWHERE float before_fp8(__nv_bfloat16 x) {
    return __bfloat162float(x);
}
template <class Integer>
CUDAC2C_ANYWHERE float before_fp8(Integer x) {
    return __bfloat162float(__ushort_as_bfloat16(
        (unsigned short)(bfloat_bits(x, TOWARD_ZERO) |
                         (bfloat_bits(x, UPWARD) != bfloat_bits(x, DOWNWARD)))));
}
CUDAC2C_ANYWHERE __nv_fp8x2_storage_t fp8_pair(unsigned low, unsigned high) {
    return (__nv_fp8x2_storage_t)(high << 8 | low);
}
} // namespace cudac2c

/* clang-format off */
#define CUDAC2C_ONE_TO(to, How, name, T, Number)                                                   \
    CUDAC2C_ANYWHERE __nv_fp8_storage_t __nv_cvt_##name##_to_##to(T x, __nv_saturation_t s, How how) { \
        return __nv_cvt_float_to_##to(cudac2c::before_fp8(Number(x)), s, how);                     \
    }
#define CUDAC2C_PAIR_TO(to, How, name, T, Pair)                                                    \
    CUDAC2C_ANYWHERE __nv_fp8x2_storage_t __nv_cvt_##name##_to_##to##x2(T x, __nv_saturation_t s, How how) { \
        return cudac2c::fp8_pair(__nv_cvt_float_to_##to(cudac2c::before_fp8(Pair(x).x), s, how),   \
                                 __nv_cvt_float_to_##to(cudac2c::before_fp8(Pair(x).y), s, how));  \
    }
#define CUDAC2C_ALL_TO(to, How, bfloat_pair)                                                       \
    CUDAC2C_ONE_TO(to, How, double, double, double)                                                \
    CUDAC2C_ONE_TO(to, How, bfloat16raw, __nv_bfloat16_raw, __nv_bfloat16)                         \
    CUDAC2C_PAIR_TO(to, How, float2, float2, float2)                                               \
    CUDAC2C_PAIR_TO(to, How, double2, double2, double2)                                            \
    CUDAC2C_PAIR_TO(to, How, bfloat_pair, __nv_bfloat162_raw, __nv_bfloat162)
CUDAC2C_ALL_TO(fp8, __nv_fp8_interpretation_t, bfloat16raw2)
CUDAC2C_ALL_TO(e8m0, cudaRoundMode, bfloat162raw)
CUDAC2C_ONE_TO(fp8, __nv_fp8_interpretation_t, halfraw, __half_raw, __half)
CUDAC2C_PAIR_TO(fp8, __nv_fp8_interpretation_t, halfraw2, __half2_raw, __half2)
#undef CUDAC2C_ALL_TO
#undef CUDAC2C_PAIR_TO
#undef CUDAC2C_ONE_TO
/* clang-format on */

CUDAC2C_ANYWHERE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x,
                                                        __nv_fp8_interpretation_t format) {
    __half2_raw raw = {__nv_cvt_fp8_to_halfraw((__nv_fp8_storage_t)x, format).x,
                       __nv_cvt_fp8_to_halfraw((__nv_fp8_storage_t)(x >> 8), format).x};
    return raw;
}

CUDAC2C_ANYWHERE __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t x) {
    __nv_bfloat162_raw raw = {__nv_cvt_e8m0_to_bf16raw((__nv_fp8_storage_t)x).x,
                              __nv_cvt_e8m0_to_bf16raw((__nv_fp8_storage_t)(x >> 8)).x};
    return raw;
}

/* The classes of one, two and four numbers. Their constructors saturate. */
/* clang-format off */
#define CUDAC2C_FROM(Class, T)                                                                     \
    CUDAC2C_ANYWHERE explicit Class(T x) : __x(encode(cudac2c::before_fp8(x))) {}
#define CUDAC2C_TO(T, least, greatest)                                                             \
    CUDAC2C_ANYWHERE explicit operator T() const {                                                 \
        return cudac2c::saturate_half<T>(decode(__x), least, greatest);                            \
    }
#define CUDAC2C_PAIR_FROM(One, Two, T)                                                             \
    CUDAC2C_ANYWHERE explicit Two(T x) : __x(cudac2c::fp8_pair(One(x.x).__x, One(x.y).__x)) {}
#define CUDAC2C_FOUR_FROM(One, Two, Four, T, Pair)                                                 \
    CUDAC2C_ANYWHERE explicit Four(T x)                                                            \
        : __x((unsigned)cudac2c::fp8_pair(One(x.z).__x, One(x.w).__x) << 16 |                      \
              cudac2c::fp8_pair(One(x.x).__x, One(x.y).__x)) {}                                    \
    CUDAC2C_ANYWHERE explicit Four(Pair low, Pair high)                                            \
        : __x((unsigned)Two(high).__x << 16 | Two(low).__x) {}
#define CUDAC2C_CLASSES(One, Two, Four, encoded, decoded)                                          \
    struct One {                                                                                   \
        __nv_fp8_storage_t __x;                                                                    \
        One() = default;                                                                           \
        CUDAC2C_FROM(One, float) CUDAC2C_FROM(One, double)                                         \
        CUDAC2C_FROM(One, __half) CUDAC2C_FROM(One, __nv_bfloat16)                                 \
        CUDAC2C_FROM(One, short) CUDAC2C_FROM(One, unsigned short)                                 \
        CUDAC2C_FROM(One, int) CUDAC2C_FROM(One, unsigned)                                         \
        CUDAC2C_FROM(One, long) CUDAC2C_FROM(One, unsigned long)                                   \
        CUDAC2C_FROM(One, long long) CUDAC2C_FROM(One, unsigned long long)                         \
        CUDAC2C_HALF_INTEGERS(CUDAC2C_TO)                                                          \
        CUDAC2C_ANYWHERE explicit operator bool() const { return decode(__x) != 0; }               \
        CUDAC2C_ANYWHERE explicit operator float() const { return decode(__x); }                   \
        CUDAC2C_ANYWHERE explicit operator double() const { return decode(__x); }                  \
        CUDAC2C_ANYWHERE explicit operator __half() const { return __float2half(decode(__x)); }    \
        CUDAC2C_ANYWHERE explicit operator __nv_bfloat16() const {                                 \
            return __float2bfloat16(decode(__x));                                                  \
        }                                                                                          \
        static CUDAC2C_ANYWHERE __nv_fp8_storage_t encode(float x) { return encoded; }             \
        static CUDAC2C_ANYWHERE float decode(unsigned bits) {                                      \
            __nv_fp8_storage_t x = (__nv_fp8_storage_t)bits;                                       \
            return decoded;                                                                        \
        }                                                                                          \
    };                                                                                             \
    struct Two {                                                                                   \
        __nv_fp8x2_storage_t __x;                                                                  \
        Two() = default;                                                                           \
        CUDAC2C_PAIR_FROM(One, Two, float2) CUDAC2C_PAIR_FROM(One, Two, double2)                   \
        CUDAC2C_PAIR_FROM(One, Two, __half2) CUDAC2C_PAIR_FROM(One, Two, __nv_bfloat162)           \
        CUDAC2C_ANYWHERE explicit operator float2() const {                                        \
            return make_float2(One::decode(__x), One::decode(__x >> 8));                           \
        }                                                                                          \
        CUDAC2C_ANYWHERE explicit operator __half2() const {                                       \
            return __floats2half2_rn(One::decode(__x), One::decode(__x >> 8));                     \
        }                                                                                          \
        CUDAC2C_ANYWHERE explicit operator __nv_bfloat162() const {                                \
            return __floats2bfloat162_rn(One::decode(__x), One::decode(__x >> 8));                 \
        }                                                                                          \
    };                                                                                             \
    struct Four {                                                                                  \
        __nv_fp8x4_storage_t __x;                                                                  \
        Four() = default;                                                                          \
        CUDAC2C_FOUR_FROM(One, Two, Four, float4, __half2)                                         \
        CUDAC2C_FOUR_FROM(One, Two, Four, double4, __nv_bfloat162)                                 \
        CUDAC2C_ANYWHERE explicit operator float4() const {                                        \
            return make_float4(One::decode(__x), One::decode(__x >> 8), One::decode(__x >> 16),    \
                               One::decode(__x >> 24));                                            \
        }                                                                                          \
    };
CUDAC2C_CLASSES(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3,
                __nv_cvt_float_to_fp8(x, __NV_SATFINITE, __NV_E4M3),
                __half2float(__nv_cvt_fp8_to_halfraw(x, __NV_E4M3)))
CUDAC2C_CLASSES(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2,
                __nv_cvt_float_to_fp8(x, __NV_SATFINITE, __NV_E5M2),
                __half2float(__nv_cvt_fp8_to_halfraw(x, __NV_E5M2)))
CUDAC2C_CLASSES(__nv_fp8_e8m0, __nv_fp8x2_e8m0, __nv_fp8x4_e8m0,
                __nv_cvt_float_to_e8m0(x, __NV_SATFINITE, cudaRoundPosInf),
                __bfloat162float(__nv_cvt_e8m0_to_bf16raw(x)))
/* clang-format on */
#undef CUDAC2C_CLASSES
#undef CUDAC2C_FOUR_FROM
#undef CUDAC2C_PAIR_FROM
#undef CUDAC2C_TO
#undef CUDAC2C_FROM
#endif

#include "cudac2c/restore_macros.h"

#endif

/* The reference's own integer, conversion, rounding and shuffle intrinsics.
 *
 * They share no code with the ones that are translated, so `verify` checks those too. Here the
 * work is left to the compiler's builtins and to the host's rounding modes. */
#ifndef CUDAC2C_DEVICE_REFERENCE_H
#define CUDAC2C_DEVICE_REFERENCE_H

#include "primitives.h"

/* clang-format off */
#define CUDAC2C_DEFINE(Result, name, parameters, ...)                                              \
    __device__ inline Result name parameters { return __VA_ARGS__; }

CUDAC2C_DEFINE(int, __popc, (unsigned x), __builtin_popcount(x))
CUDAC2C_DEFINE(int, __popcll, (unsigned long long x), __builtin_popcountll(x))
CUDAC2C_DEFINE(int, __clz, (int x), x ? __builtin_clz(x) : 32)
CUDAC2C_DEFINE(int, __clzll, (long long x), x ? __builtin_clzll(x) : 64)
CUDAC2C_DEFINE(int, __ffs, (int x), __builtin_ffs(x))
CUDAC2C_DEFINE(int, __ffsll, (long long x), __builtin_ffsll(x))
CUDAC2C_DEFINE(unsigned, __brev, (unsigned x), __builtin_bitreverse32(x))
CUDAC2C_DEFINE(unsigned long long, __brevll, (unsigned long long x), __builtin_bitreverse64(x))
CUDAC2C_DEFINE(int, __mul24, (int x, int y), (long long)(_BitInt(24))x * (long long)(_BitInt(24))y)
CUDAC2C_DEFINE(unsigned, __umul24, (unsigned x, unsigned y), x % 0x1000000 * (y % 0x1000000))
CUDAC2C_DEFINE(int, __mulhi, (int x, int y), (__int128)x * y >> 32)
CUDAC2C_DEFINE(unsigned, __umulhi, (unsigned x, unsigned y), (__int128)x * y >> 32)
CUDAC2C_DEFINE(long long, __mul64hi, (long long x, long long y), (__int128)x * y >> 64)
CUDAC2C_DEFINE(unsigned long long, __umul64hi, (unsigned long long x, unsigned long long y),
               (unsigned __int128)x * y >> 64)
CUDAC2C_DEFINE(unsigned, __sad, (int x, int y, unsigned z), __builtin_llabs((long long)x - y) + z)
CUDAC2C_DEFINE(unsigned, __usad, (unsigned x, unsigned y, unsigned z),
               __builtin_llabs((long long)x - y) + z)
CUDAC2C_DEFINE(int, __hadd, (int x, int y), ((long long)x + y) >> 1)
CUDAC2C_DEFINE(int, __rhadd, (int x, int y), ((long long)x + y + 1) >> 1)
CUDAC2C_DEFINE(unsigned, __uhadd, (unsigned x, unsigned y), ((long long)x + y) / 2)
CUDAC2C_DEFINE(unsigned, __urhadd, (unsigned x, unsigned y), ((long long)x + y + 1) / 2)
CUDAC2C_DEFINE(unsigned, __funnelshift_l, (unsigned low, unsigned high, unsigned by),
               __builtin_rotateleft64((unsigned long long)low << 32 | high, by % 32))
CUDAC2C_DEFINE(unsigned, __funnelshift_r, (unsigned low, unsigned high, unsigned by),
               __builtin_rotateright64((unsigned long long)high << 32 | low, by % 32))
CUDAC2C_DEFINE(unsigned, __funnelshift_lc, (unsigned low, unsigned high, unsigned by),
               by < 32 ? __funnelshift_l(low, high, by) : low)
CUDAC2C_DEFINE(unsigned, __funnelshift_rc, (unsigned low, unsigned high, unsigned by),
               by < 32 ? __funnelshift_r(low, high, by) : high)

__device__ inline unsigned __byte_perm(unsigned x, unsigned y, unsigned selector) {
    unsigned result = 0;
    for (int byte = 3; byte >= 0; byte--) {
        unsigned choice = selector >> 4 * byte;
        result = result << 8 | (unsigned char)((choice & 4 ? y : x) >> choice % 4 * 8);
    }
    return result;
}

extern "C" {
__device__ float cudac2c_reference_round_float(int mode, int operation, float, float, float);
__device__ double cudac2c_reference_round_double(int mode, int operation, double, double, double);
__device__ float cudac2c_reference_signed_to_float(int mode, long long);
__device__ double cudac2c_reference_signed_to_double(int mode, long long);
__device__ float cudac2c_reference_unsigned_to_float(int mode, unsigned long long);
__device__ double cudac2c_reference_unsigned_to_double(int mode, unsigned long long);
__device__ float cudac2c_reference_double_to_float(int mode, double);
}

/* The reference's casts saturate as the GPU's do, so these need only round first. */
#define CUDAC2C_TO_INTEGERS(T, suffix, round)                                                      \
    CUDAC2C_DEFINE(int, __##T##2int_##suffix, (T x), (int)round(x))                                \
    CUDAC2C_DEFINE(unsigned, __##T##2uint_##suffix, (T x), (unsigned)round(x))                     \
    CUDAC2C_DEFINE(long long, __##T##2ll_##suffix, (T x), (long long)round(x))                     \
    CUDAC2C_DEFINE(unsigned long long, __##T##2ull_##suffix, (T x), (unsigned long long)round(x))

#define CUDAC2C_FROM(name, From, family, To, suffix, mode)                                         \
    CUDAC2C_DEFINE(To, __##name##2##To##_##suffix, (From x),                                       \
                   cudac2c_reference_##family##_to_##To(mode, x))

#define CUDAC2C_ARITHMETIC(T, letter, fused, suffix, mode)                                         \
    CUDAC2C_DEFINE(T, __##letter##add_##suffix, (T x, T y),                                        \
                   mode == 'n' ? x + y : cudac2c_reference_round_##T(mode, '+', x, y, 0))          \
    CUDAC2C_DEFINE(T, __##letter##sub_##suffix, (T x, T y),                                        \
                   mode == 'n' ? x - y : cudac2c_reference_round_##T(mode, '-', x, y, 0))          \
    CUDAC2C_DEFINE(T, __##letter##mul_##suffix, (T x, T y),                                        \
                   mode == 'n' ? x * y : cudac2c_reference_round_##T(mode, '*', x, y, 0))          \
    CUDAC2C_DEFINE(T, __##letter##div_##suffix, (T x, T y),                                        \
                   mode == 'n' ? x / y : cudac2c_reference_round_##T(mode, '/', x, y, 0))          \
    CUDAC2C_DEFINE(T, __##letter##rcp_##suffix, (T x), __##letter##div_##suffix(1, x))             \
    CUDAC2C_DEFINE(T, __##letter##sqrt_##suffix, (T x),                                            \
                   cudac2c_reference_round_##T(mode, 'r', x, 0, 0))                                \
    CUDAC2C_DEFINE(T, __##fused##_##suffix, (T x, T y, T z),                                       \
                   cudac2c_reference_round_##T(mode, 'f', x, y, z))

#define CUDAC2C_ROUNDING_MODE(suffix, mode, round)                                                 \
    CUDAC2C_TO_INTEGERS(float, suffix, __builtin_##round##f)                                       \
    CUDAC2C_TO_INTEGERS(double, suffix, __builtin_##round)                                         \
    CUDAC2C_FROM(int, int, signed, float, suffix, mode)                                            \
    CUDAC2C_FROM(uint, unsigned, unsigned, float, suffix, mode)                                    \
    CUDAC2C_FROM(ll, long long, signed, float, suffix, mode)                                       \
    CUDAC2C_FROM(ull, unsigned long long, unsigned, float, suffix, mode)                           \
    CUDAC2C_FROM(ll, long long, signed, double, suffix, mode)                                      \
    CUDAC2C_FROM(ull, unsigned long long, unsigned, double, suffix, mode)                          \
    CUDAC2C_FROM(double, double, double, float, suffix, mode)                                      \
    CUDAC2C_ARITHMETIC(float, f, fmaf, suffix, mode)                                               \
    CUDAC2C_ARITHMETIC(double, d, fma, suffix, mode)

CUDAC2C_ROUNDING_MODE(rn, 'n', rint)
CUDAC2C_ROUNDING_MODE(rz, 'z', trunc)
CUDAC2C_ROUNDING_MODE(ru, 'u', ceil)
CUDAC2C_ROUNDING_MODE(rd, 'd', floor)
CUDAC2C_DEFINE(double, __int2double_rn, (int x), x)
CUDAC2C_DEFINE(double, __uint2double_rn, (unsigned x), x)

/* The lane that a shuffle reads, by the rule of PTX's shfl.sync. `mode` is the first letter of
 * up, down, xor or index. */
__device__ inline int __cudac2c_source_lane(char mode, int operand, int width) {
    int lane = (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) & 31;
    int segment_bits = (32 - width) & 31, offset = operand & 31;
    int lowest = lane & segment_bits, highest = lowest | (31 & ~segment_bits);
    int source = mode == 'u'   ? lane - offset
                 : mode == 'd' ? lane + offset
                 : mode == 'x' ? lane ^ offset
                               : lowest | (offset & ~segment_bits);
    return (mode == 'u' ? source >= lowest : source <= highest) ? source : lane;
}

#define CUDAC2C_SHUFFLE(T, name, Operand, mode)                                                    \
    CUDAC2C_DEFINE(T, name, (unsigned mask, T value, Operand operand, int width = 32),             \
                   __cudac2c_shuffle(mask, value, __cudac2c_source_lane(mode, operand, width)))
#define CUDAC2C_SHUFFLES(T)                                                                        \
    CUDAC2C_SHUFFLE(T, __shfl_sync, int, 'i')                                                      \
    CUDAC2C_SHUFFLE(T, __shfl_up_sync, unsigned, 'u')                                              \
    CUDAC2C_SHUFFLE(T, __shfl_down_sync, unsigned, 'd')                                            \
    CUDAC2C_SHUFFLE(T, __shfl_xor_sync, int, 'x')
CUDAC2C_SHUFFLE_TYPES(CUDAC2C_SHUFFLES)
/* clang-format on */

#undef CUDAC2C_SHUFFLES
#undef CUDAC2C_SHUFFLE
#undef CUDAC2C_ROUNDING_MODE
#undef CUDAC2C_ARITHMETIC
#undef CUDAC2C_FROM
#undef CUDAC2C_TO_INTEGERS
#undef CUDAC2C_DEFINE

#endif

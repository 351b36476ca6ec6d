/* A function for each PTX instruction that inline assembly may hold. translator/ptx.h says how they
 * are called. Its name is the instruction's, with `u` for the type `b`, and with no .rn, .approx or
 * .full on arithmetic, but for the .rn that forbids fusing. A predicate is 0 or 1. A signed result
 * that a wider register may take is given as 64 bits. */
#ifndef CUDAC2C_DEVICE_PTX_H
#define CUDAC2C_DEVICE_PTX_H

#include "half_bits.h"
#include "lane.h"

/* clang-format off */
typedef unsigned char __u8_t; typedef signed char __s8_t;
typedef unsigned short __u16_t; typedef short __s16_t;
typedef unsigned __u32_t; typedef int __s32_t;
typedef unsigned long long __u64_t; typedef long long __s64_t;
typedef float __f32_t; typedef double __f64_t;

#ifdef __CUDAC2C_TRANSLATE__
#define CUDAC2C_PTX_LINKAGE CUDAC2C_WRAPPER
#else
#define CUDAC2C_PTX_LINKAGE extern "C" __device__
#endif
#define CUDAC2C_PTX(Result, name, parameters, ...)                                                 \
    CUDAC2C_PTX_LINKAGE __##Result##_t ptx_##name parameters { return (__##Result##_t)(__VA_ARGS__); }
#define CUDAC2C_PTX_VOID(name, parameters, ...)                                                    \
    CUDAC2C_PTX_LINKAGE void ptx_##name parameters { __VA_ARGS__; }
#define CUDAC2C_PTX1(name, T, ...) CUDAC2C_PTX(T, name##_##T, (__##T##_t a), __VA_ARGS__)
#define CUDAC2C_PTX2(name, T, ...) CUDAC2C_PTX(T, name##_##T, (__##T##_t a, __##T##_t b), __VA_ARGS__)
#define CUDAC2C_PTX3(name, T, ...)                                                                 \
    CUDAC2C_PTX(T, name##_##T, (__##T##_t a, __##T##_t b, __##T##_t c), __VA_ARGS__)

/* Special registers. */
#define CUDAC2C_AXES(name, vector)                                                                 \
    CUDAC2C_PTX(u32, name##_x, (), vector.x) CUDAC2C_PTX(u32, name##_y, (), vector.y)              \
    CUDAC2C_PTX(u32, name##_z, (), vector.z)
CUDAC2C_AXES(tid, threadIdx) CUDAC2C_AXES(ctaid, blockIdx)
CUDAC2C_AXES(ntid, blockDim) CUDAC2C_AXES(nctaid, gridDim)
CUDAC2C_PTX(u32, laneid, (), cudac2c::own_lane())
CUDAC2C_PTX(u32, warpid, (), cudac2c::rank_in_block() / 32)
CUDAC2C_PTX(u32, lanemask_eq, (), 1u << cudac2c::own_lane())
CUDAC2C_PTX(u32, lanemask_lt, (), ptx_lanemask_eq() - 1)
CUDAC2C_PTX(u32, lanemask_le, (), 2 * ptx_lanemask_eq() - 1)
CUDAC2C_PTX(u32, lanemask_gt, (), ~ptx_lanemask_le())
CUDAC2C_PTX(u32, lanemask_ge, (), ~ptx_lanemask_lt())
CUDAC2C_PTX(u32, clock, (), clock64())
CUDAC2C_PTX(u64, clock64, (), clock64())

/* Predicates. */
#define CUDAC2C_SETP(name, T, test) CUDAC2C_PTX(u32, setp_##name##_##T, (__##T##_t a, __##T##_t b), test)
#define CUDAC2C_ORDERED(T)                                                                         \
    CUDAC2C_SETP(eq, T, a == b) CUDAC2C_SETP(ne, T, a < b || a > b) CUDAC2C_SETP(lt, T, a < b)     \
    CUDAC2C_SETP(le, T, a <= b) CUDAC2C_SETP(gt, T, a > b) CUDAC2C_SETP(ge, T, a >= b)             \
    CUDAC2C_PTX(T, selp_##T, (__##T##_t a, __##T##_t b, unsigned which), which ? a : b)
CUDAC2C_PTX(u32, not_pred, (unsigned a), !a)
CUDAC2C_PTX(u32, and_pred, (unsigned a, unsigned b), a & b)
CUDAC2C_PTX(u32, or_pred, (unsigned a, unsigned b), a | b)
CUDAC2C_PTX(u32, xor_pred, (unsigned a, unsigned b), a ^ b)

/* Integers. U is the unsigned type that T's arithmetic is done in. */
#define CUDAC2C_INTEGER(T, U, high)                                                                \
    CUDAC2C_ORDERED(T)                                                                             \
    CUDAC2C_PTX2(add, T, (U)a + b) CUDAC2C_PTX2(sub, T, (U)a - b)                                  \
    CUDAC2C_PTX2(mul_lo, T, (U)a * b) CUDAC2C_PTX2(mul_hi, T, high)                                \
    CUDAC2C_PTX3(mad_lo, T, (U)a * b + c) CUDAC2C_PTX3(mad_hi, T, (U)ptx_mul_hi_##T(a, b) + c)     \
    CUDAC2C_PTX2(div, T, a / b) CUDAC2C_PTX2(rem, T, a % b)                                        \
    CUDAC2C_PTX2(min, T, a < b ? a : b) CUDAC2C_PTX2(max, T, a > b ? a : b)                        \
    CUDAC2C_PTX3(sad, T, (a < b ? (U)b - a : (U)a - b) + c)                                        \
    CUDAC2C_PTX(T, shr_##T, (__##T##_t a, unsigned by), a >> by)
#define CUDAC2C_WIDTH(u, s, U, unsigned_high, signed_high)                                         \
    CUDAC2C_INTEGER(u, U, unsigned_high) CUDAC2C_INTEGER(s, U, signed_high)                        \
    CUDAC2C_PTX1(neg, s, 0 - (U)a) CUDAC2C_PTX1(abs, s, a < 0 ? 0 - (U)a : a)                      \
    CUDAC2C_PTX2(and, u, a & b) CUDAC2C_PTX2(or, u, a | b) CUDAC2C_PTX2(xor, u, a ^ b)             \
    CUDAC2C_PTX1(not, u, ~a) CUDAC2C_PTX1(cnot, u, !a)                                             \
    CUDAC2C_PTX(u, shl_##u, (__##u##_t a, unsigned by), (U)a << by)                                \
    CUDAC2C_SETP(lo, u, a < b) CUDAC2C_SETP(ls, u, a <= b)                                         \
    CUDAC2C_SETP(hi, u, a > b) CUDAC2C_SETP(hs, u, a >= b)
CUDAC2C_WIDTH(u16, s16, unsigned, (unsigned)a * b >> 16, a * b >> 16)
CUDAC2C_WIDTH(u32, s32, unsigned, __umulhi(a, b), __mulhi(a, b))
CUDAC2C_WIDTH(u64, s64, __u64_t, __umul64hi(a, b), __mul64hi(a, b))

#define CUDAC2C_WIDE(T, W)                                                                         \
    CUDAC2C_PTX(W, mul_wide_##T, (__##T##_t a, __##T##_t b), (__##W##_t)a * b)                     \
    CUDAC2C_PTX(W, mad_wide_##T, (__##T##_t a, __##T##_t b, __##W##_t c), (__##W##_t)a * b + c)
CUDAC2C_WIDE(u16, u32) CUDAC2C_WIDE(s16, s32) CUDAC2C_WIDE(u32, u64) CUDAC2C_WIDE(s32, s64)
CUDAC2C_PTX2(mul24_lo, u32, __umul24(a, b)) CUDAC2C_PTX2(mul24_lo, s32, __mul24(a, b))
CUDAC2C_PTX3(dp4a_u32, u32, __dp4a(a, b, c)) CUDAC2C_PTX3(dp4a_s32, s32, __dp4a(a, b, c))
CUDAC2C_PTX(u32, vabsdiff4_u32_u32_u32_add, (unsigned a, unsigned b, unsigned c), __vsadu4(a, b) + c)

/* After a subtraction the flag is the borrow. A shift by the width or more leaves nothing. */
#define CUDAC2C_WORD(u, s, BITS, ll)                                                               \
    CUDAC2C_PTX3(addc, u, a + b + c) CUDAC2C_PTX3(subc, u, a - b - c)                              \
    CUDAC2C_PTX(u32, carry_of_addc_##u, (__##u##_t a, __##u##_t b, __##u##_t c),                   \
                (a + b < a) | (a + b + c < c))                                                     \
    CUDAC2C_PTX(u32, carry_of_subc_##u, (__##u##_t a, __##u##_t b, __##u##_t c),                   \
                (a < b) | (a - b < c))                                                             \
    CUDAC2C_PTX(u32, popc_##u, (__##u##_t a), __popc##ll(a))                                       \
    CUDAC2C_PTX(u32, clz_##u, (__##u##_t a), __clz##ll(a))                                         \
    CUDAC2C_PTX(u32, bfind_##u, (__##u##_t a), BITS - 1 - __clz##ll(a))                            \
    CUDAC2C_PTX(u32, bfind_##s, (__##s##_t a), ptx_bfind_##u(a < 0 ? ~a : a))                      \
    CUDAC2C_PTX(u32, bfind_shiftamt_##u, (__##u##_t a), a ? __clz##ll(a) : -1)                     \
    CUDAC2C_PTX1(brev, u, __brev##ll(a))                                                           \
    CUDAC2C_PTX(u, low_ones_##u, (unsigned count), ~(~(__##u##_t)0 << (count & 255)))              \
    CUDAC2C_PTX(u, bfe_##u, (__##u##_t a, unsigned at, unsigned count),                            \
                a >> (at & 255) & ptx_low_ones_##u(count))                                         \
    CUDAC2C_PTX(s, bfe_##s, (__##s##_t a, unsigned at, unsigned count),                            \
                (count & 255) && a >> ((at & 255) + (count & 255) - 1) & 1                         \
                    ? a >> (at & 255) | ~ptx_low_ones_##u(count)                                   \
                    : a >> (at & 255) & ptx_low_ones_##u(count))                                   \
    CUDAC2C_PTX(u, bfi_##u, (__##u##_t a, __##u##_t b, unsigned at, unsigned count),               \
                b ^ ((b ^ a << (at & 255)) & ptx_low_ones_##u(count) << (at & 255)))
CUDAC2C_WORD(u32, s32, 32, )
CUDAC2C_WORD(u64, s64, 64, ll)

CUDAC2C_PTX3(shf_l_wrap, u32, __funnelshift_l(a, b, c))
CUDAC2C_PTX3(shf_r_wrap, u32, __funnelshift_r(a, b, c))
CUDAC2C_PTX3(shf_l_clamp, u32, __funnelshift_lc(a, b, c))
CUDAC2C_PTX3(shf_r_clamp, u32, __funnelshift_rc(a, b, c))
/* The top bit of a selector's nibble fills the byte with its sign. */
CUDAC2C_PTX(u32, spread_signs, (unsigned bytes, unsigned chosen),
            (bytes & ~(chosen * 255)) | (bytes >> 7 & chosen) * 255)
CUDAC2C_PTX3(prmt, u32, ptx_spread_signs(__byte_perm(a, b, c & 0x7777),
             (c >> 3 & 1) | (c >> 7 & 1) << 8 | (c >> 11 & 1) << 16 | (c >> 15 & 1) << 24))
#define CUDAC2C_MINTERM(n) (table >> n & 1 ? (n & 4 ? a : ~a) & (n & 2 ? b : ~b) & (n & 1 ? c : ~c) : 0)
CUDAC2C_PTX(u32, lop3_u32, (unsigned a, unsigned b, unsigned c, unsigned table),
            CUDAC2C_MINTERM(0) | CUDAC2C_MINTERM(1) | CUDAC2C_MINTERM(2) | CUDAC2C_MINTERM(3) |
            CUDAC2C_MINTERM(4) | CUDAC2C_MINTERM(5) | CUDAC2C_MINTERM(6) | CUDAC2C_MINTERM(7))

/* Floating point. An approximate instruction is as exact as its ordinary namesake. */
#define CUDAC2C_DIRECTED(T, letter, fused, name, mode)                                             \
    CUDAC2C_PTX2(add_##name, T, __##letter##add_##mode(a, b))                                      \
    CUDAC2C_PTX2(sub_##name, T, __##letter##sub_##mode(a, b))                                      \
    CUDAC2C_PTX2(mul_##name, T, __##letter##mul_##mode(a, b))                                      \
    CUDAC2C_PTX2(div_##name, T, __##letter##div_##mode(a, b))                                      \
    CUDAC2C_PTX3(fma_##name, T, __##fused##_##mode(a, b, c))
#define CUDAC2C_REAL(T, letter, f)                                                                 \
    CUDAC2C_ORDERED(T) CUDAC2C_PTX1(mov, T, a)                                                     \
    CUDAC2C_SETP(neu, T, a != b) CUDAC2C_SETP(nan, T, a != a || b != b)                            \
    CUDAC2C_PTX2(add, T, a + b) CUDAC2C_PTX2(sub, T, a - b) CUDAC2C_PTX2(mul, T, a * b)            \
    CUDAC2C_PTX2(div, T, a / b) CUDAC2C_PTX3(fma, T, fma##f(a, b, c))                              \
    CUDAC2C_PTX3(mad, T, fma##f(a, b, c)) CUDAC2C_PTX1(neg, T, -a) CUDAC2C_PTX1(abs, T, fabs##f(a))\
    CUDAC2C_PTX2(min, T, fmin##f(a, b)) CUDAC2C_PTX2(max, T, fmax##f(a, b))                        \
    CUDAC2C_PTX2(copysign, T, copysign##f(b, a)) CUDAC2C_PTX1(rcp, T, 1 / a)                       \
    CUDAC2C_PTX1(sqrt, T, sqrt##f(a)) CUDAC2C_PTX1(rsqrt, T, rsqrt##f(a))                          \
    CUDAC2C_PTX2(add_rn, T, __##letter##add_rn(a, b)) CUDAC2C_PTX2(sub_rn, T, __##letter##sub_rn(a, b))\
    CUDAC2C_PTX2(mul_rn, T, __##letter##mul_rn(a, b))                                              \
    CUDAC2C_DIRECTED(T, letter, fma##f, rz, rz) CUDAC2C_DIRECTED(T, letter, fma##f, rp, ru)        \
    CUDAC2C_DIRECTED(T, letter, fma##f, rm, rd)
CUDAC2C_REAL(f32, f, f)
CUDAC2C_REAL(f64, d, )
CUDAC2C_PTX1(ex2, f32, exp2f(a)) CUDAC2C_PTX1(lg2, f32, log2f(a))
CUDAC2C_PTX1(sin, f32, sinf(a)) CUDAC2C_PTX1(cos, f32, cosf(a)) CUDAC2C_PTX1(tanh, f32, tanhf(a))
CUDAC2C_PTX(f32, flush, (float a), fabsf(a) < 0x1p-126f ? copysignf(0.0f, a) : a)

/* Conversions. */
#define CUDAC2C_FROM_REAL(To, W, T, f)                                                             \
    CUDAC2C_PTX(W, cvt_rni_##To##_##T, (__##T##_t a), (__##To##_t)rint##f(a))                      \
    CUDAC2C_PTX(W, cvt_rzi_##To##_##T, (__##T##_t a), (__##To##_t)trunc##f(a))                     \
    CUDAC2C_PTX(W, cvt_rmi_##To##_##T, (__##T##_t a), (__##To##_t)floor##f(a))                     \
    CUDAC2C_PTX(W, cvt_rpi_##To##_##T, (__##T##_t a), (__##To##_t)ceil##f(a))
#define CUDAC2C_CVT(To, W, T) CUDAC2C_PTX(W, cvt_##To##_##T, (__##T##_t a), (__##To##_t)a)
#define CUDAC2C_CONVERSIONS(T, W)                                                                  \
    CUDAC2C_CVT(T, W, u8) CUDAC2C_CVT(T, W, s8) CUDAC2C_CVT(T, W, u16) CUDAC2C_CVT(T, W, s16)      \
    CUDAC2C_CVT(T, W, u32) CUDAC2C_CVT(T, W, s32) CUDAC2C_CVT(T, W, u64) CUDAC2C_CVT(T, W, s64)    \
    CUDAC2C_PTX(f32, cvt_rn_f32_##T, (__##T##_t a), a) CUDAC2C_PTX(f64, cvt_rn_f64_##T, (__##T##_t a), a)
CUDAC2C_CONVERSIONS(u8, u32) CUDAC2C_CONVERSIONS(u16, u32) CUDAC2C_CONVERSIONS(u32, u32)
CUDAC2C_CONVERSIONS(s8, s64) CUDAC2C_CONVERSIONS(s16, s64) CUDAC2C_CONVERSIONS(s32, s64)
CUDAC2C_CONVERSIONS(u64, u64) CUDAC2C_CONVERSIONS(s64, s64)
#define CUDAC2C_FROM_REALS(To, W) CUDAC2C_FROM_REAL(To, W, f32, f) CUDAC2C_FROM_REAL(To, W, f64, )
CUDAC2C_FROM_REALS(u32, u32) CUDAC2C_FROM_REALS(s32, s64)
CUDAC2C_FROM_REALS(u64, u64) CUDAC2C_FROM_REALS(s64, s64)
CUDAC2C_FROM_REAL(f32, f32, f32, f) CUDAC2C_FROM_REAL(f64, f64, f64, )
CUDAC2C_PTX(f64, cvt_f64_f32, (float a), a)
CUDAC2C_PTX(f32, cvt_rn_f32_f64, (double a), a)
CUDAC2C_PTX(f32, cvt_sat_f32_f32, (float a), __saturatef(a))
CUDAC2C_PTX(f32, cvt_f32_f16, (unsigned short a), cudac2c::float_of_half_bits(a))
CUDAC2C_PTX(u16, cvt_rn_f16_f32, (float a), cudac2c::half_bits_of_float(a, cudac2c::TO_NEAREST))

/* Memory. `runs` is the instruction's guard, and `at` counts elements. */
#define CUDAC2C_ACCESS(prefix, T, W, ...)                                                          \
    CUDAC2C_PTX(W, prefix##ld_##T, (unsigned runs, const __##T##_t *p, int at),                    \
                runs ? ((const __VA_ARGS__ __##T##_t *)p)[at] : 0)                                 \
    CUDAC2C_PTX_VOID(prefix##st_##T, (unsigned runs, __##T##_t *p, int at, __##T##_t a),           \
                     if (runs) ((__VA_ARGS__ __##T##_t *)p)[at] = a)
#define CUDAC2C_MEMORY(T, W) CUDAC2C_ACCESS(, T, W) CUDAC2C_ACCESS(volatile_, T, W, volatile)
CUDAC2C_MEMORY(u8, u32) CUDAC2C_MEMORY(u16, u32) CUDAC2C_MEMORY(u32, u32) CUDAC2C_MEMORY(u64, u64)
CUDAC2C_MEMORY(s8, s64) CUDAC2C_MEMORY(s16, s64) CUDAC2C_MEMORY(s32, s64) CUDAC2C_MEMORY(s64, s64)
CUDAC2C_MEMORY(f32, f32) CUDAC2C_MEMORY(f64, f64)
#define CUDAC2C_ATOM(name, T, function)                                                            \
    CUDAC2C_PTX(T, atom_##name##_##T, (unsigned runs, __##T##_t *p, int at, __##T##_t a),          \
                runs ? function(p + at, a) : 0)
#define CUDAC2C_ATOMS(u, s)                                                                        \
    CUDAC2C_ATOM(add, u, atomicAdd) CUDAC2C_ATOM(exch, u, atomicExch)                              \
    CUDAC2C_ATOM(and, u, atomicAnd) CUDAC2C_ATOM(or, u, atomicOr) CUDAC2C_ATOM(xor, u, atomicXor)  \
    CUDAC2C_ATOM(min, u, atomicMin) CUDAC2C_ATOM(max, u, atomicMax)                                \
    CUDAC2C_ATOM(min, s, atomicMin) CUDAC2C_ATOM(max, s, atomicMax)                                \
    CUDAC2C_PTX(u, atom_cas_##u, (unsigned runs, __##u##_t *p, int at, __##u##_t a, __##u##_t b),  \
                runs ? atomicCAS(p + at, a, b) : 0)
CUDAC2C_ATOMS(u32, s32) CUDAC2C_ATOMS(u64, s64)
CUDAC2C_ATOM(add, s32, atomicAdd) CUDAC2C_ATOM(add, f32, atomicAdd) CUDAC2C_ATOM(add, f64, atomicAdd)
CUDAC2C_ATOM(inc, u32, atomicInc) CUDAC2C_ATOM(dec, u32, atomicDec)

/* Threads together. `c` holds a shuffle's bound, and above that the bits that number a segment. */
CUDAC2C_PTX_VOID(fence, (), __threadfence())
CUDAC2C_PTX_VOID(trap, (unsigned runs), if (runs) __trap())
CUDAC2C_PTX_VOID(bar_sync, (), __syncthreads())
CUDAC2C_PTX_VOID(bar_warp_sync, (unsigned mask), __syncwarp(mask))
CUDAC2C_PTX(u32, activemask_u32, (), __activemask())
CUDAC2C_PTX(u32, vote_sync_ballot_u32, (unsigned a, unsigned mask), __ballot_sync(mask, a))
CUDAC2C_PTX(u32, vote_sync_any_pred, (unsigned a, unsigned mask), __any_sync(mask, a) != 0)
CUDAC2C_PTX(u32, vote_sync_all_pred, (unsigned a, unsigned mask), __all_sync(mask, a) != 0)
CUDAC2C_PTX(s32, first_lane, (int c), cudac2c::own_lane() & c >> 8)
CUDAC2C_PTX(s32, bounding_lane, (int c), ptx_first_lane(c) | (c & ~(c >> 8) & 31))
#define CUDAC2C_SHFL(mode, source, within)                                                         \
    CUDAC2C_PTX(u32, reach_of_shfl_sync_##mode##_u32, (unsigned a, int b, int c, unsigned mask),   \
                (source) within ptx_bounding_lane(c))                                              \
    CUDAC2C_PTX(u32, shfl_sync_##mode##_u32, (unsigned a, int b, int c, unsigned mask),            \
                __cudac2c_shuffle(mask, a, ptx_reach_of_shfl_sync_##mode##_u32(a, b, c, mask)      \
                                               ? (source) : cudac2c::own_lane()))
CUDAC2C_SHFL(up, cudac2c::own_lane() - (b & 31), >=)
CUDAC2C_SHFL(down, cudac2c::own_lane() + (b & 31), <=)
CUDAC2C_SHFL(bfly, cudac2c::own_lane() ^ (b & 31), <=)
CUDAC2C_SHFL(idx, ptx_first_lane(c) | (b & ~(c >> 8) & 31), <=)
/* clang-format on */

#endif

/* Integer intrinsics. The reference target has its own, so that `verify` checks these. */
#ifndef CUDAC2C_DEVICE_INTEGER_H
#define CUDAC2C_DEVICE_INTEGER_H

#include "primitives.h"

CUDAC2C_FUNCTION int __popc(unsigned x) {
    x -= (x >> 1) & 0x55555555u;
    x = (x & 0x33333333u) + ((x >> 2) & 0x33333333u);
    x = (x + (x >> 4)) & 0x0f0f0f0fu;
    x += x >> 8;
    return (x + (x >> 16)) & 63;
}
CUDAC2C_FUNCTION int __popcll(unsigned long long x) {
    return __popc((unsigned)x) + __popc((unsigned)(x >> 32));
}

CUDAC2C_FUNCTION int __clz(int x) {
    unsigned smeared = x;
    smeared |= smeared >> 1;
    smeared |= smeared >> 2;
    smeared |= smeared >> 4;
    smeared |= smeared >> 8;
    smeared |= smeared >> 16;
    return __popc(~smeared);
}
CUDAC2C_FUNCTION int __clzll(long long x) {
    int high = (int)((unsigned long long)x >> 32);
    return high ? __clz(high) : 32 + __clz((int)x);
}

/* The place of the lowest set bit, counted from 1. */
CUDAC2C_FUNCTION int __ffs(int x) {
    return x ? __popc((unsigned)x ^ ((unsigned)x - 1)) : 0;
}
CUDAC2C_FUNCTION int __ffsll(long long x) {
    return x ? __popcll((unsigned long long)x ^ ((unsigned long long)x - 1)) : 0;
}

CUDAC2C_FUNCTION unsigned __brev(unsigned x) {
    x = (x & 0x55555555u) << 1 | (x >> 1 & 0x55555555u);
    x = (x & 0x33333333u) << 2 | (x >> 2 & 0x33333333u);
    x = (x & 0x0f0f0f0fu) << 4 | (x >> 4 & 0x0f0f0f0fu);
    x = (x & 0x00ff00ffu) << 8 | (x >> 8 & 0x00ff00ffu);
    return x << 16 | x >> 16;
}
CUDAC2C_FUNCTION unsigned long long __brevll(unsigned long long x) {
    return (unsigned long long)__brev((unsigned)x) << 32 | __brev((unsigned)(x >> 32));
}

/* The low three bits of each nibble of `selector` pick one of the eight bytes. */
CUDAC2C_FUNCTION unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    unsigned long long bytes = (unsigned long long)high << 32 | low;
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= (unsigned)(bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

CUDAC2C_FUNCTION unsigned __umul24(unsigned x, unsigned y) {
    return (x & 0xffffffu) * (y & 0xffffffu);
}
CUDAC2C_FUNCTION int __mul24(int x, int y) {
    int low_x = ((x & 0xffffff) ^ 0x800000) - 0x800000;
    int low_y = ((y & 0xffffff) ^ 0x800000) - 0x800000;
    return (int)((unsigned)low_x * (unsigned)low_y);
}

CUDAC2C_FUNCTION int __mulhi(int x, int y) {
    return (int)((long long)x * y >> 32);
}
CUDAC2C_FUNCTION unsigned __umulhi(unsigned x, unsigned y) {
    return (unsigned)((unsigned long long)x * y >> 32);
}
CUDAC2C_FUNCTION unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    unsigned long long x_low = (unsigned)x, x_high = x >> 32;
    unsigned long long y_low = (unsigned)y, y_high = y >> 32;
    unsigned long long first = x_high * y_low + (x_low * y_low >> 32);
    unsigned long long second = x_low * y_high + (unsigned)first;
    return x_high * y_high + (first >> 32) + (second >> 32);
}
CUDAC2C_FUNCTION long long __mul64hi(long long x, long long y) {
    unsigned long long high = __umul64hi(x, y);
    if (x < 0)
        high -= y;
    if (y < 0)
        high -= x;
    return (long long)high;
}

CUDAC2C_FUNCTION unsigned __sad(int x, int y, unsigned sum) {
    return sum + (x > y ? (unsigned)x - (unsigned)y : (unsigned)y - (unsigned)x);
}
CUDAC2C_FUNCTION unsigned __usad(unsigned x, unsigned y, unsigned sum) {
    return sum + (x > y ? x - y : y - x);
}

/* Averages that cannot overflow, rounded down and rounded up. */
CUDAC2C_FUNCTION int __hadd(int x, int y) {
    return (x & y) + ((x ^ y) >> 1);
}
CUDAC2C_FUNCTION int __rhadd(int x, int y) {
    return (x | y) - ((x ^ y) >> 1);
}
CUDAC2C_FUNCTION unsigned __uhadd(unsigned x, unsigned y) {
    return (x & y) + ((x ^ y) >> 1);
}
CUDAC2C_FUNCTION unsigned __urhadd(unsigned x, unsigned y) {
    return (x | y) - ((x ^ y) >> 1);
}

/* Shifts of the 64 bits high:low. The distance wraps at 32, or with `c` is clamped to it. */
CUDAC2C_FUNCTION unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
    return (unsigned)(((unsigned long long)high << 32 | low) << (shift < 32 ? shift : 32) >> 32);
}
CUDAC2C_FUNCTION unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
    return (unsigned)(((unsigned long long)high << 32 | low) >> (shift < 32 ? shift : 32));
}
CUDAC2C_WRAPPER unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_lc(low, high, shift & 31);
}
CUDAC2C_WRAPPER unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_rc(low, high, shift & 31);
}

#endif

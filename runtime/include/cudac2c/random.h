/* The generators and distributions that cuRAND's host and device APIs share. Valid C and C++, and
 * synthesizable: it has no table, and no array. */
#ifndef CUDAC2C_RANDOM_H
#define CUDAC2C_RANDOM_H

#include "../host_defines.h"
#include "../vector_types.h"

#include <math.h>

#define CUDAC2C_RANDOM static __host__ __device__ __inline__

/* XORWOW (Marsaglia, "Xorshift RNGs") is a linear generator of 160 bits, plus a counter. */

#define CUDAC2C_WEYL_STEP 362437u

/* The linear generator's state, or a polynomial over GF(2). `a` has the lowest terms. */
typedef struct {
    unsigned a, b, c, d, e;
} cudac2c_bits160;

typedef struct {
    unsigned weyl;
    cudac2c_bits160 bits;
} cudac2c_xorwow;

CUDAC2C_RANDOM cudac2c_bits160 cudac2c_xorshift(cudac2c_bits160 s) {
    unsigned t = s.a ^ s.a >> 2;
    cudac2c_bits160 next = {s.b, s.c, s.d, s.e, s.e ^ s.e << 4 ^ t ^ t << 1};
    return next;
}

CUDAC2C_RANDOM unsigned cudac2c_xorwow_next(cudac2c_xorwow *state) {
    state->bits = cudac2c_xorshift(state->bits);
    state->weyl += CUDAC2C_WEYL_STEP;
    return state->bits.e + state->weyl;
}

/* p + q if the top bit of `word` is set, and otherwise p. */
CUDAC2C_RANDOM cudac2c_bits160 cudac2c_add_if(cudac2c_bits160 p, cudac2c_bits160 q, unsigned word) {
    unsigned mask = (unsigned)((int)word >> 31);
    cudac2c_bits160 sum = {p.a ^ (q.a & mask), p.b ^ (q.b & mask), p.c ^ (q.c & mask),
                           p.d ^ (q.d & mask), p.e ^ (q.e & mask)};
    return sum;
}

CUDAC2C_RANDOM cudac2c_bits160 cudac2c_times_x(cudac2c_bits160 p) {
    cudac2c_bits160 product = {p.a << 1, p.b << 1 | p.a >> 31, p.c << 1 | p.b >> 31,
                               p.d << 1 | p.c >> 31, p.e << 1 | p.d >> 31};
    return product;
}

/* Jumps ahead by count * k steps, where `jump` is x^k modulo the characteristic polynomial of a
 * step. By the Cayley-Hamilton theorem, k steps are that polynomial in one step. For each bit of
 * the count, one pass of Horner's rule both applies the polynomial and squares it. */
CUDAC2C_RANDOM cudac2c_bits160 cudac2c_jump(cudac2c_bits160 state, cudac2c_bits160 jump,
                                            unsigned long long count) {
    const cudac2c_bits160 x160 = {0x00060001u, 0x08610030u, 0x00062121u, 0x0f3c0035u, 0x00000f0eu};
    for (; count != 0; count >>= 1) {
        cudac2c_bits160 terms = jump, later = {0, 0, 0, 0, 0}, square = {0, 0, 0, 0, 0};
        for (int term = 0; term < 160; term++) {
            later = cudac2c_add_if(cudac2c_xorshift(later), state, terms.e);
            square = cudac2c_add_if(cudac2c_times_x(square), x160, square.e);
            square = cudac2c_add_if(square, jump, terms.e);
            terms = cudac2c_times_x(terms);
        }
        if (count & 1)
            state = later;
        jump = square;
    }
    return state;
}

CUDAC2C_RANDOM void cudac2c_xorwow_skip(cudac2c_xorwow *state, unsigned long long count) {
    const cudac2c_bits160 x128 = {0, 0, 0, 0, 1};
    cudac2c_bits160 bits = cudac2c_jump(state->bits, x128, count >> 7);
    for (unsigned left = (unsigned)count & 127; left != 0; left--)
        bits = cudac2c_xorshift(bits);
    state->bits = bits;
    state->weyl += CUDAC2C_WEYL_STEP * (unsigned)count;
}

/* A subsequence has 2^67 numbers, over which the counter comes back to where it was. */
CUDAC2C_RANDOM void cudac2c_xorwow_skip_subsequences(cudac2c_xorwow *state,
                                                     unsigned long long count) {
    const cudac2c_bits160 jump = {0x26294934u, 0x77bbc248u, 0x1a87dad0u, 0x930052d4u, 0x947e6dd2u};
    state->bits = cudac2c_jump(state->bits, jump, count);
}

/* Marsaglia's starting state, scrambled by the seed as cuRAND's sequences require. */
CUDAC2C_RANDOM cudac2c_xorwow cudac2c_xorwow_seeded(unsigned long long seed) {
    unsigned low = ((unsigned)seed ^ 0xaad26b49u) * 1099087573u;
    unsigned high = ((unsigned)(seed >> 32) ^ 0xf7dcefddu) * 2591861531u;
    cudac2c_xorwow state = {
        6615241u + low + high,
        {123456789u + low, 362436069u ^ low, 521288629u + high, 88675123u ^ high, 5783321u + low}};
    return state;
}

/* Philox4x32-10 (Salmon and others, "Parallel random numbers: as easy as 1, 2, 3"). */
CUDAC2C_RANDOM uint4 cudac2c_philox(uint4 counter, uint2 key) {
    for (int turn = 0; turn < 10; turn++) {
        unsigned long long first = 0xd2511f53ull * counter.x, second = 0xcd9e8d57ull * counter.z;
        counter.x = (unsigned)(second >> 32) ^ counter.y ^ key.x;
        counter.y = (unsigned)second;
        counter.z = (unsigned)(first >> 32) ^ counter.w ^ key.y;
        counter.w = (unsigned)first;
        key.x += 0x9e3779b9u;
        key.y += 0xbb67ae85u;
    }
    return counter;
}

/* Distributions, from random words. A uniform number is in (0, 1]. */

CUDAC2C_RANDOM float cudac2c_uniform(unsigned word) {
    return ((float)word + 0.5f) * (1.0f / 4294967296.0f);
}

CUDAC2C_RANDOM double cudac2c_uniform_double(unsigned low, unsigned high) {
    return ((double)(low ^ (unsigned long long)high << 21) + 0.5) * (1.0 / 9007199254740992.0);
}

/* The Box-Muller transform. */
CUDAC2C_RANDOM float2 cudac2c_normal_pair(unsigned first, unsigned second) {
    const float step = 6.2831855f / 4294967296.0f;
    float radius = sqrtf(-2.0f * logf(cudac2c_uniform(first)));
    float angle = (float)second * step + step / 2;
    float2 pair = {sinf(angle) * radius, cosf(angle) * radius};
    return pair;
}

CUDAC2C_RANDOM double2 cudac2c_normal_pair_double(uint4 words) {
    double radius = sqrt(-2.0 * log(cudac2c_uniform_double(words.x, words.y)));
    double angle = 6.283185307179586 * cudac2c_uniform_double(words.z, words.w);
    double2 pair = {sin(angle) * radius, cos(angle) * radius};
    return pair;
}

#endif

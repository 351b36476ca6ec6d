/* cuRAND's device API, for XORWOW and Philox4x32-10. Host code may call it too. */
#ifndef CURAND_KERNEL_H_
#define CURAND_KERNEL_H_

#include "cudac2c/hide_macros.h"

#include "cudac2c/random.h"
#include "curand.h"

/* Normal numbers come in pairs. A state keeps the second, and which distribution it is of. */
enum { cudac2c_no_spare, cudac2c_normal_spare, cudac2c_log_normal_spare };

/* The two states have the sizes that they have in CUDA. */
typedef struct curandStateXORWOW {
    cudac2c_xorwow xorwow;
    int spare_kind, double_spare_kind;
    float spare;
    double double_spare;
} curandStateXORWOW_t, curandState_t, curandState;

typedef struct curandStatePhilox4_32_10 {
    unsigned long long position, subsequence; /* the counter's halves */
    uint4 words;                              /* of that counter */
    uint2 key;
    unsigned used; /* how many of the words */
    int spare_kind, double_spare_kind;
    float spare;
    double double_spare;
} curandStatePhilox4_32_10_t;

/* XORWOW. */

CUDAC2C_RANDOM unsigned curand(curandStateXORWOW_t *state) {
    return cudac2c_xorwow_next(&state->xorwow);
}

CUDAC2C_RANDOM void skipahead(unsigned long long count, curandStateXORWOW_t *state) {
    cudac2c_xorwow_skip(&state->xorwow, count);
}

CUDAC2C_RANDOM void skipahead_sequence(unsigned long long count, curandStateXORWOW_t *state) {
    cudac2c_xorwow_skip_subsequences(&state->xorwow, count);
}

CUDAC2C_RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence,
                                unsigned long long offset, curandStateXORWOW_t *state) {
    curandStateXORWOW_t fresh = {cudac2c_xorwow_seeded(seed), 0, 0, 0, 0};
    skipahead_sequence(subsequence, &fresh);
    skipahead(offset, &fresh);
    *state = fresh;
}

CUDAC2C_RANDOM uint4 cudac2c_four_words(curandStateXORWOW_t *state) {
    unsigned x = curand(state), y = curand(state), z = curand(state), w = curand(state);
    return make_uint4(x, y, z, w);
}

CUDAC2C_RANDOM double curand_uniform_double(curandStateXORWOW_t *state) {
    unsigned low = curand(state);
    return cudac2c_uniform_double(low, curand(state));
}

/* Philox. */

CUDAC2C_RANDOM uint4 curand_Philox4x32_10(uint4 counter, uint2 key) {
    return cudac2c_philox(counter, key);
}

CUDAC2C_RANDOM void cudac2c_advance_counter(curandStatePhilox4_32_10_t *state,
                                            unsigned long long count) {
    unsigned long long low = state->position + count, high = state->subsequence + (low < count);
    state->position = low;
    state->subsequence = high;
    state->words = cudac2c_philox(
        make_uint4((unsigned)low, (unsigned)(low >> 32), (unsigned)high, (unsigned)(high >> 32)),
        state->key);
}

CUDAC2C_RANDOM unsigned cudac2c_word_of(uint4 words, unsigned index) {
    return index == 0 ? words.x : index == 1 ? words.y : index == 2 ? words.z : words.w;
}

CUDAC2C_RANDOM unsigned curand(curandStatePhilox4_32_10_t *state) {
    unsigned word = cudac2c_word_of(state->words, state->used);
    state->used = (state->used + 1) & 3;
    if (state->used == 0)
        cudac2c_advance_counter(state, 1);
    return word;
}

CUDAC2C_RANDOM uint4 curand4(curandStatePhilox4_32_10_t *state) {
    uint4 old = state->words;
    cudac2c_advance_counter(state, 1);
    uint4 next = state->words;
    unsigned used = state->used;
    return make_uint4(cudac2c_word_of(old, used),
                      cudac2c_word_of(make_uint4(old.y, old.z, old.w, next.x), used),
                      cudac2c_word_of(make_uint4(old.z, old.w, next.x, next.y), used),
                      cudac2c_word_of(make_uint4(old.w, next.x, next.y, next.z), used));
}

CUDAC2C_RANDOM void skipahead(unsigned long long count, curandStatePhilox4_32_10_t *state) {
    unsigned used = state->used + ((unsigned)count & 3);
    state->used = used & 3;
    cudac2c_advance_counter(state, (count >> 2) + (used >> 2));
}

CUDAC2C_RANDOM void skipahead_sequence(unsigned long long count,
                                       curandStatePhilox4_32_10_t *state) {
    state->subsequence += count;
    cudac2c_advance_counter(state, 0);
}

CUDAC2C_RANDOM void curand_init(unsigned long long seed, unsigned long long subsequence,
                                unsigned long long offset, curandStatePhilox4_32_10_t *state) {
    curandStatePhilox4_32_10_t fresh = {
        0, subsequence, {0, 0, 0, 0}, {(unsigned)seed, (unsigned)(seed >> 32)}, 0, 0, 0, 0, 0};
    skipahead(offset, &fresh);
    *state = fresh;
}

CUDAC2C_RANDOM uint4 cudac2c_four_words(curandStatePhilox4_32_10_t *state) {
    return curand4(state);
}

/* As in CUDA, this one has only 32 random bits. */
CUDAC2C_RANDOM double curand_uniform_double(curandStatePhilox4_32_10_t *state) {
    return ((double)curand(state) + 1.0) * (1.0 / 4294967296.0);
}

/* The distributions of both generators. */

CUDAC2C_RANDOM float cudac2c_log_normal(float normal, float mean, float deviation) {
    return expf(mean + deviation * normal);
}

CUDAC2C_RANDOM double cudac2c_log_normal_double(double normal, double mean, double deviation) {
    return exp(mean + deviation * normal);
}

/* The body of a function that gives the first of `pair`, and the second when it is next called. */
#define CUDAC2C_ONE_OF_PAIR(Pair, pair, spare, wanted)                                             \
    if (state->spare##_kind == wanted) {                                                           \
        state->spare##_kind = cudac2c_no_spare;                                                    \
        return state->spare;                                                                       \
    }                                                                                              \
    Pair both = pair;                                                                              \
    state->spare##_kind = wanted;                                                                  \
    state->spare = both.y;                                                                         \
    return both.x;

#define CUDAC2C_DISTRIBUTIONS(State)                                                               \
    CUDAC2C_RANDOM float curand_uniform(State *state) {                                            \
        return cudac2c_uniform(curand(state));                                                     \
    }                                                                                              \
    CUDAC2C_RANDOM float2 curand_normal2(State *state) {                                           \
        unsigned first = curand(state);                                                            \
        return cudac2c_normal_pair(first, curand(state));                                          \
    }                                                                                              \
    CUDAC2C_RANDOM double2 curand_normal2_double(State *state) {                                   \
        return cudac2c_normal_pair_double(cudac2c_four_words(state));                              \
    }                                                                                              \
    CUDAC2C_RANDOM float2 curand_log_normal2(State *state, float mean, float deviation) {          \
        float2 pair = curand_normal2(state);                                                       \
        return make_float2(cudac2c_log_normal(pair.x, mean, deviation),                            \
                           cudac2c_log_normal(pair.y, mean, deviation));                           \
    }                                                                                              \
    CUDAC2C_RANDOM double2 curand_log_normal2_double(State *state, double mean,                    \
                                                     double deviation) {                           \
        double2 pair = curand_normal2_double(state);                                               \
        return make_double2(cudac2c_log_normal_double(pair.x, mean, deviation),                    \
                            cudac2c_log_normal_double(pair.y, mean, deviation));                   \
    }                                                                                              \
    CUDAC2C_RANDOM float curand_normal(State *state){CUDAC2C_ONE_OF_PAIR(                          \
        float2, curand_normal2(state), spare,                                                      \
        cudac2c_normal_spare)} CUDAC2C_RANDOM double curand_normal_double(State *state){           \
        CUDAC2C_ONE_OF_PAIR(                                                                       \
            double2, curand_normal2_double(state), double_spare,                                   \
            cudac2c_normal_spare)} CUDAC2C_RANDOM float curand_log_normal(State *state,            \
                                                                          float mean,              \
                                                                          float deviation){        \
        CUDAC2C_ONE_OF_PAIR(float2, curand_log_normal2(state, mean, deviation), spare,             \
                            cudac2c_log_normal_spare)} CUDAC2C_RANDOM double                       \
        curand_log_normal_double(State *state, double mean, double deviation) {                    \
        CUDAC2C_ONE_OF_PAIR(double2, curand_log_normal2_double(state, mean, deviation),            \
                            double_spare, cudac2c_log_normal_spare)                                \
    }

CUDAC2C_DISTRIBUTIONS(curandStateXORWOW_t)
CUDAC2C_DISTRIBUTIONS(curandStatePhilox4_32_10_t)
#undef CUDAC2C_DISTRIBUTIONS
#undef CUDAC2C_ONE_OF_PAIR

/* Those that only Philox has. */

CUDAC2C_RANDOM float4 curand_uniform4(curandStatePhilox4_32_10_t *state) {
    uint4 words = curand4(state);
    return make_float4(cudac2c_uniform(words.x), cudac2c_uniform(words.y), cudac2c_uniform(words.z),
                       cudac2c_uniform(words.w));
}

CUDAC2C_RANDOM float4 curand_normal4(curandStatePhilox4_32_10_t *state) {
    uint4 words = curand4(state);
    float2 low = cudac2c_normal_pair(words.x, words.y),
           high = cudac2c_normal_pair(words.z, words.w);
    return make_float4(low.x, low.y, high.x, high.y);
}

CUDAC2C_RANDOM float4 curand_log_normal4(curandStatePhilox4_32_10_t *state, float mean,
                                         float deviation) {
    float4 n = curand_normal4(state);
    return make_float4(
        cudac2c_log_normal(n.x, mean, deviation), cudac2c_log_normal(n.y, mean, deviation),
        cudac2c_log_normal(n.z, mean, deviation), cudac2c_log_normal(n.w, mean, deviation));
}

CUDAC2C_RANDOM double2 curand_uniform2_double(curandStatePhilox4_32_10_t *state) {
    uint4 words = curand4(state);
    return make_double2(cudac2c_uniform_double(words.x, words.y),
                        cudac2c_uniform_double(words.z, words.w));
}

CUDAC2C_RANDOM double4 curand_uniform4_double(curandStatePhilox4_32_10_t *state) {
    double2 low = curand_uniform2_double(state), high = curand_uniform2_double(state);
    return make_double4(low.x, low.y, high.x, high.y);
}

CUDAC2C_RANDOM double4 curand_normal4_double(curandStatePhilox4_32_10_t *state) {
    double2 low = curand_normal2_double(state), high = curand_normal2_double(state);
    return make_double4(low.x, low.y, high.x, high.y);
}

CUDAC2C_RANDOM double4 curand_log_normal4_double(curandStatePhilox4_32_10_t *state, double mean,
                                                 double deviation) {
    double2 low = curand_log_normal2_double(state, mean, deviation);
    double2 high = curand_log_normal2_double(state, mean, deviation);
    return make_double4(low.x, low.y, high.x, high.y);
}

#if defined(__clang__) || __GNUC__ >= 12
#define CUDAC2C_LACKS_GENERATOR(name)                                                              \
    typedef curandState curandState##name __attribute__((unavailable(                              \
        "cudac2c does not support " #name ": use curandState or curandStatePhilox4_32_10_t")));    \
    typedef curandState curandState##name##_t __attribute__((unavailable(                          \
        "cudac2c does not support " #name ": use curandState or curandStatePhilox4_32_10_t")));
CUDAC2C_LACKS_GENERATOR(MRG32k3a)
CUDAC2C_LACKS_GENERATOR(Mtgp32)
CUDAC2C_LACKS_GENERATOR(Sobol32)
CUDAC2C_LACKS_GENERATOR(Sobol64)
CUDAC2C_LACKS_GENERATOR(ScrambledSobol32)
CUDAC2C_LACKS_GENERATOR(ScrambledSobol64)
#undef CUDAC2C_LACKS_GENERATOR
#endif
CUDAC2C_LIBRARY_LACKS(unsigned, "cuRAND's discrete distributions", curand_poisson)
CUDAC2C_LIBRARY_LACKS(uint4, "cuRAND's discrete distributions", curand_poisson4)
CUDAC2C_LIBRARY_LACKS(unsigned, "cuRAND's discrete distributions", curand_discrete)
CUDAC2C_LIBRARY_LACKS(uint4, "cuRAND's discrete distributions", curand_discrete4)

#include "cudac2c/restore_macros.h"

#endif

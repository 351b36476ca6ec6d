/* Elements of any cudaDataType that the libraries take, read and written as double complex. */
#ifndef RUNTIME_LIBRARIES_NUMBERS_H
#define RUNTIME_LIBRARIES_NUMBERS_H

#include "library_types.h"

#include <complex.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef double complex Number;

/* 0 for a type that the libraries do not take. */
static inline size_t size_of(cudaDataType type) {
    static const unsigned char SIZES[] = {
        [CUDA_R_8I] = 1,  [CUDA_R_16F] = 2, [CUDA_R_16BF] = 2, [CUDA_R_32I] = 4,
        [CUDA_R_32F] = 4, [CUDA_R_64F] = 8, [CUDA_C_32F] = 8,  [CUDA_C_64F] = 16};
    return (unsigned)type < sizeof SIZES ? SIZES[type] : 0;
}

static inline bool is_complex(cudaDataType type) {
    return type == CUDA_C_32F || type == CUDA_C_64F;
}

static inline bool is_double(cudaDataType type) {
    return type == CUDA_R_64F || type == CUDA_C_64F;
}

static inline Number make_number(double real, double imaginary) {
    union {
        double parts[2];
        Number whole;
    } number = {{real, imaginary}};
    return number.whole;
}

/* A float of 16 bits, of which `fraction` follow the binary point. */
static inline double widen_short(unsigned bits, int fraction) {
    int top = (1 << (15 - fraction)) - 1, exponent = (int)(bits >> fraction) & top;
    unsigned one = 1u << fraction, digits = bits & (one - 1);
    double size = exponent == top ? (digits ? NAN : INFINITY)
                  : exponent      ? ldexp(digits + one, exponent - top / 2 - fraction)
                                  : ldexp(digits, 1 - top / 2 - fraction);
    return bits & 0x8000 ? -size : size;
}

/* Rounds to nearest even. */
static inline uint16_t narrow_short(double value, int fraction) {
    int top = (1 << (15 - fraction)) - 1, bias = top / 2;
    unsigned sign = signbit(value) ? 0x8000 : 0, infinity = (unsigned)top << fraction;
    if (isnan(value))
        return 0x7fff;
    if (fabs(value) >= ldexp(1, bias + 1))
        return sign | infinity;
    int exponent = fabs(value) < ldexp(1, 1 - bias) ? 1 - bias : ilogb(value);
    unsigned digits = (unsigned)rint(ldexp(fabs(value), fraction - exponent));
    return sign | (((unsigned)(exponent + bias - 1) << fraction) + digits);
}

static inline Number load_number(cudaDataType type, const void *array, int64_t index) {
    const float *floats = array;
    const double *doubles = array;
    switch (type) {
    case CUDA_R_32F:
        return floats[index];
    case CUDA_R_64F:
        return doubles[index];
    case CUDA_C_32F:
        return make_number(floats[2 * index], floats[2 * index + 1]);
    case CUDA_C_64F:
        return make_number(doubles[2 * index], doubles[2 * index + 1]);
    case CUDA_R_8I:
        return ((const int8_t *)array)[index];
    case CUDA_R_32I:
        return ((const int32_t *)array)[index];
    default:
        return widen_short(((const uint16_t *)array)[index], type == CUDA_R_16F ? 10 : 7);
    }
}

/* Needs: not CUDA_R_8I. An integer wraps. */
static inline void store_number(cudaDataType type, void *array, int64_t index, Number value) {
    float *floats = array;
    double *doubles = array;
    switch (type) {
    case CUDA_R_32F:
        floats[index] = (float)creal(value);
        break;
    case CUDA_R_64F:
        doubles[index] = creal(value);
        break;
    case CUDA_C_32F:
        floats[2 * index] = (float)creal(value);
        floats[2 * index + 1] = (float)cimag(value);
        break;
    case CUDA_C_64F:
        doubles[2 * index] = creal(value);
        doubles[2 * index + 1] = cimag(value);
        break;
    case CUDA_R_32I:
        ((uint32_t *)array)[index] = (uint32_t)llrint(creal(value));
        break;
    default:
        ((uint16_t *)array)[index] = narrow_short(creal(value), type == CUDA_R_16F ? 10 : 7);
    }
}

/* The bytes from the first element of `lines` lines, `pitch` elements apart, to the end of the
 * last. It saturates, so that a size too large for memory stays too large. */
static inline size_t span_of(cudaDataType type, uint64_t length, uint64_t lines, uint64_t pitch) {
    size_t span;
    if (length == 0 || lines == 0)
        return 0;
    bool overflows = __builtin_mul_overflow(lines - 1, pitch, &span) ||
                     __builtin_add_overflow(span, length, &span) ||
                     __builtin_mul_overflow(span, size_of(type), &span);
    return overflows ? SIZE_MAX : span;
}

#endif

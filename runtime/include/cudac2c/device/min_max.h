/* CUDA's min and max, for the host and the device. A NaN loses to a number. */
#ifndef CUDAC2C_DEVICE_MIN_MAX_H
#define CUDAC2C_DEVICE_MIN_MAX_H

#include "primitives.h"

#define CUDAC2C_INTEGER_PAIR(least, greatest, T)                                                   \
    __host__ CUDAC2C_FUNCTION T least(T a, T b) {                                                  \
        return a < b ? a : b;                                                                      \
    }                                                                                              \
    __host__ CUDAC2C_FUNCTION T greatest(T a, T b) {                                               \
        return a > b ? a : b;                                                                      \
    }

/* Mixed operands are converted as for arithmetic. */
#define CUDAC2C_MIXED_PAIR(Result, A, B)                                                           \
    CUDAC2C_ANYWHERE Result min(A a, B b) {                                                        \
        return min((Result)a, (Result)b);                                                          \
    }                                                                                              \
    CUDAC2C_ANYWHERE Result max(A a, B b) {                                                        \
        return max((Result)a, (Result)b);                                                          \
    }

#define CUDAC2C_INTEGER_FAMILY(T)                                                                  \
    CUDAC2C_INTEGER_PAIR(min, max, T)                                                              \
    CUDAC2C_INTEGER_PAIR(min, max, unsigned T)                                                     \
    CUDAC2C_MIXED_PAIR(unsigned T, T, unsigned T)                                                  \
    CUDAC2C_MIXED_PAIR(unsigned T, unsigned T, T)

CUDAC2C_INTEGER_FAMILY(int)
CUDAC2C_INTEGER_FAMILY(long)
CUDAC2C_INTEGER_FAMILY(long long)
CUDAC2C_INTEGER_PAIR(umin, umax, unsigned)
CUDAC2C_INTEGER_PAIR(llmin, llmax, long long)
CUDAC2C_INTEGER_PAIR(ullmin, ullmax, unsigned long long)

CUDAC2C_ANYWHERE float min(float a, float b) {
    return fminf(a, b);
}
CUDAC2C_ANYWHERE float max(float a, float b) {
    return fmaxf(a, b);
}
CUDAC2C_ANYWHERE double min(double a, double b) {
    return fmin(a, b);
}
CUDAC2C_ANYWHERE double max(double a, double b) {
    return fmax(a, b);
}
CUDAC2C_MIXED_PAIR(double, float, double)
CUDAC2C_MIXED_PAIR(double, double, float)

#undef CUDAC2C_INTEGER_FAMILY
#undef CUDAC2C_MIXED_PAIR
#undef CUDAC2C_INTEGER_PAIR

#endif

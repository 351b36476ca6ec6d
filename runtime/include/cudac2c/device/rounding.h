/* Arithmetic with a stated rounding mode. The reference target has its own. */
#ifndef CUDAC2C_DEVICE_ROUNDING_H
#define CUDAC2C_DEVICE_ROUNDING_H

#include "directed.h"

namespace cudac2c {

/* Exactly a + b - sum, where `sum` is a + b rounded to nearest. */
CUDAC2C_FUNCTION double sum_error(double a, double b, double sum) {
    return fabs(a) >= fabs(b) ? b - (sum - a) : a - (sum - b);
}

/* Opposite values cancel to -0 when rounding down, and to +0 otherwise. */
CUDAC2C_FUNCTION double signed_sum(double a, double b, Rounding mode) {
    double sum = a + b;
    return sum == 0 && mode == DOWNWARD && (signbit(a) || signbit(b)) ? -0.0 : sum;
}

CUDAC2C_FUNCTION bool is_finite_nonzero(double x) {
    return isfinite(x) && x != 0;
}

/* a + b as a float. A double holds any float, and any product of two, exactly. */
CUDAC2C_FUNCTION float narrow_sum_directed(double a, double b, Rounding mode) {
    double sum = signed_sum(a, b, mode);
    float nearest = (float)sum;
    return round_directed(nearest, sum != nearest ? sum - nearest : sum_error(a, b, sum), mode);
}

CUDAC2C_FUNCTION double add_directed(double a, double b, Rounding mode) {
    double sum = signed_sum(a, b, mode);
    return round_directed(sum, sum_error(a, b, sum), mode);
}

/* The functions below scale their operands to [1, 2), so that the error cannot underflow. */

CUDAC2C_FUNCTION double multiply_directed(double a, double b, Rounding mode) {
    double product = a * b;
    if (!is_finite_nonzero(a) || !is_finite_nonzero(b))
        return product;
    int a_exponent = ilogb(a), b_exponent = ilogb(b);
    double scaled = ldexp(product, -a_exponent - b_exponent);
    return round_directed(product, fma(ldexp(a, -a_exponent), ldexp(b, -b_exponent), -scaled),
                          mode);
}

CUDAC2C_FUNCTION double divide_directed(double a, double b, Rounding mode) {
    double quotient = a / b;
    if (!is_finite_nonzero(a) || !is_finite_nonzero(b))
        return quotient;
    int a_exponent = ilogb(a), b_exponent = ilogb(b);
    double scaled = ldexp(quotient, b_exponent - a_exponent);
    double rest = fma(-scaled, ldexp(b, -b_exponent), ldexp(a, -a_exponent));
    return round_directed(quotient, b > 0 ? rest : -rest, mode);
}

CUDAC2C_FUNCTION double sqrt_directed(double x, Rounding mode) {
    double root = sqrt(x);
    if (!is_finite_nonzero(root))
        return root;
    int exponent = ilogb(root);
    double scaled = ldexp(root, -exponent);
    return round_directed(root, fma(-scaled, scaled, ldexp(x, -2 * exponent)), mode);
}

/* A number with the sign of the exact sum of four: the largest of its non-overlapping parts. */
CUDAC2C_FUNCTION double leading_part(double a, double b, double c, double d) {
    double parts[4] = {a, b, c, d};
    for (int added = 1; added < 4; added++) {
        for (int i = 0; i < added; i++) {
            double sum = parts[added] + parts[i];
            parts[i] = sum_error(parts[added], parts[i], sum);
            parts[added] = sum;
        }
    }
    double leading = 0;
    for (int i = 0; i < 4; i++)
        if (parts[i] != 0)
            leading = parts[i];
    return leading;
}

CUDAC2C_FUNCTION double fma_directed(double a, double b, double c, Rounding mode) {
    if (!is_finite_nonzero(a) || !is_finite_nonzero(b))
        return signed_sum(a * b, c, mode);
    if (c == 0)
        return multiply_directed(a, b, mode);
    double nearest = fma(a, b, c);
    if (!isfinite(nearest))
        return round_directed(nearest, c - nearest, mode);

    /* A term that is smaller than the other by this many bits counts only by its sign. */
    const int negligible = 200;
    int exponent = ilogb(a) + ilogb(b), gap = ilogb(c) - exponent;
    a = ldexp(a, -ilogb(a));
    b = ldexp(b, -ilogb(b));
    double product = a * b;
    if (gap > negligible)
        return round_directed(nearest, product, mode);
    c = gap < -negligible ? ldexp(copysign(1.0, c), -negligible) : ldexp(c, -exponent);
    double excess = leading_part(fma(a, b, -product), product, c, -ldexp(nearest, -exponent));
    if (nearest == 0 && excess == 0 && mode == DOWNWARD)
        return -0.0;
    return round_directed(nearest, excess, mode);
}

} // namespace cudac2c

/* The sums and products stay functions, since their purpose is to keep the two from fusing. */
#define CUDAC2C_NEAREST(Real, prefix, root)                                                        \
    CUDAC2C_FUNCTION Real prefix##add_rn(Real a, Real b) {                                         \
        return a + b;                                                                              \
    }                                                                                              \
    CUDAC2C_FUNCTION Real prefix##sub_rn(Real a, Real b) {                                         \
        return a - b;                                                                              \
    }                                                                                              \
    CUDAC2C_FUNCTION Real prefix##mul_rn(Real a, Real b) {                                         \
        return a * b;                                                                              \
    }                                                                                              \
    CUDAC2C_WRAPPER Real prefix##div_rn(Real a, Real b) {                                          \
        return a / b;                                                                              \
    }                                                                                              \
    CUDAC2C_WRAPPER Real prefix##rcp_rn(Real x) {                                                  \
        return 1 / x;                                                                              \
    }                                                                                              \
    CUDAC2C_WRAPPER Real prefix##sqrt_rn(Real x) {                                                 \
        return root(x);                                                                            \
    }
CUDAC2C_NEAREST(float, __f, sqrtf)
CUDAC2C_NEAREST(double, __d, sqrt)
#undef CUDAC2C_NEAREST
CUDAC2C_WRAPPER float __fmaf_rn(float a, float b, float c) {
    return fmaf(a, b, c);
}
CUDAC2C_WRAPPER double __fma_rn(double a, double b, double c) {
    return fma(a, b, c);
}

/* A quotient or root of floats that is not itself a float is too far from one for rounding to
 * double to hide on which side it lies. */
#define CUDAC2C_DIRECTED(suffix, mode, unused)                                                     \
    CUDAC2C_WRAPPER float __fadd_##suffix(float a, float b) {                                      \
        return cudac2c::narrow_sum_directed(a, b, mode);                                           \
    }                                                                                              \
    CUDAC2C_WRAPPER float __fsub_##suffix(float a, float b) {                                      \
        return cudac2c::narrow_sum_directed(a, -b, mode);                                          \
    }                                                                                              \
    CUDAC2C_WRAPPER float __fmaf_##suffix(float a, float b, float c) {                             \
        return cudac2c::narrow_sum_directed((double)a * b, c, mode);                               \
    }                                                                                              \
    CUDAC2C_WRAPPER float __fmul_##suffix(float a, float b) {                                      \
        return cudac2c::narrow_directed((double)a * b, mode);                                      \
    }                                                                                              \
    CUDAC2C_WRAPPER float __fdiv_##suffix(float a, float b) {                                      \
        return cudac2c::narrow_directed((double)a / b, mode);                                      \
    }                                                                                              \
    CUDAC2C_WRAPPER float __frcp_##suffix(float x) {                                               \
        return cudac2c::narrow_directed(1.0 / x, mode);                                            \
    }                                                                                              \
    CUDAC2C_WRAPPER float __fsqrt_##suffix(float x) {                                              \
        return cudac2c::narrow_directed(sqrt((double)x), mode);                                    \
    }                                                                                              \
    CUDAC2C_WRAPPER double __dadd_##suffix(double a, double b) {                                   \
        return cudac2c::add_directed(a, b, mode);                                                  \
    }                                                                                              \
    CUDAC2C_WRAPPER double __dsub_##suffix(double a, double b) {                                   \
        return cudac2c::add_directed(a, -b, mode);                                                 \
    }                                                                                              \
    CUDAC2C_WRAPPER double __fma_##suffix(double a, double b, double c) {                          \
        return cudac2c::fma_directed(a, b, c, mode);                                               \
    }                                                                                              \
    CUDAC2C_WRAPPER double __dmul_##suffix(double a, double b) {                                   \
        return cudac2c::multiply_directed(a, b, mode);                                             \
    }                                                                                              \
    CUDAC2C_WRAPPER double __ddiv_##suffix(double a, double b) {                                   \
        return cudac2c::divide_directed(a, b, mode);                                               \
    }                                                                                              \
    CUDAC2C_WRAPPER double __drcp_##suffix(double x) {                                             \
        return cudac2c::divide_directed(1, x, mode);                                               \
    }                                                                                              \
    CUDAC2C_WRAPPER double __dsqrt_##suffix(double x) {                                            \
        return cudac2c::sqrt_directed(x, mode);                                                    \
    }
CUDAC2C_DIRECTED_MODES(CUDAC2C_DIRECTED, )
#undef CUDAC2C_DIRECTED

#endif

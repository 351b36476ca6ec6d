/* The error function's relatives, and Bessel functions. The float versions compute in double. */
#ifndef CUDAC2C_DEVICE_MATH_SPECIAL_H
#define CUDAC2C_DEVICE_MATH_SPECIAL_H

#include "math_overloads.h"

namespace cudac2c {
constexpr double PI_VALUE = 3.14159265358979323846;
constexpr double ROOT_PI = 1.77245385090551602730;
constexpr double ROOT_TWO = 1.41421356237309504880;
constexpr double EULER_GAMMA = 0.57721566490153286061;

/* From here on the asymptotic series reach full precision before they diverge. */
constexpr double ASYMPTOTIC_FROM = 25;
} // namespace cudac2c

/* exp(x * x) * erfc(x) */
__host__ CUDAC2C_FUNCTION double erfcx(double x) {
    double square = x * x;
    if (x < -27)
        return INFINITY;
    if (x < cudac2c::ASYMPTOTIC_FROM)
        return exp(square) * (1 + fma(x, x, -square)) * erfc(x);
    double series = 1;
    for (int odd = 17; odd > 0; odd -= 2)
        series = 1 - odd * series / (2 * square);
    return series / cudac2c::ROOT_PI / x;
}

namespace cudac2c {

/* Newton's method on erf, for |y| <= 1/2. */
__host__ CUDAC2C_FUNCTION double central_erfinv(double y) {
    double x = y * (ROOT_PI / 2);
    for (int step = 0; step < 5 && y != 0; step++)
        x -= (erf(x) - y) * exp(x * x) * (ROOT_PI / 2);
    return x;
}

/* Newton's method on log(erfc), for y <= 1/2, from the first term of its expansion. */
__host__ CUDAC2C_FUNCTION double tail_erfcinv(double y) {
    if (y == 0)
        return INFINITY;
    double target = log(y), x = sqrt(-target);
    for (int step = 0; step < 6; step++) {
        double scaled = erfcx(x);
        x += (log(scaled) - fma(x, x, target)) * scaled * (ROOT_PI / 2);
    }
    return x;
}

} // namespace cudac2c

__host__ CUDAC2C_FUNCTION double erfinv(double y) {
    if (fabs(y) <= 0.5)
        return cudac2c::central_erfinv(y);
    return copysign(cudac2c::tail_erfcinv(1 - fabs(y)), y);
}

__host__ CUDAC2C_FUNCTION double erfcinv(double y) {
    return y < 0.5 ? cudac2c::tail_erfcinv(y) : erfinv(1 - y);
}

__host__ CUDAC2C_FUNCTION double normcdf(double x) {
    if (!(x < -1 && x > -40))
        return erfc(-x / cudac2c::ROOT_TWO) / 2;
    /* In the tail, erfc would magnify the error of the division. */
    double square = x * x;
    return erfcx(-x / cudac2c::ROOT_TWO) / 2 * (1 - fma(x, x, -square) / 2) * exp(-square / 2);
}

__host__ CUDAC2C_FUNCTION double normcdfinv(double p) {
    return 0 - cudac2c::ROOT_TWO * erfcinv(2 * p);
}

namespace cudac2c {

/* Hankel's expansion of J, or of Y if `second_kind`, for order 0 or 1. */
CUDAC2C_FUNCTION double bessel_asymptotic(int order, double x, bool second_kind) {
    if (isinf(x))
        return 0;
    double even = 1, odd = 0, term = 1;
    for (int k = 1; k <= 24; k++) {
        term *= (4 * order - (2 * k - 1) * (2 * k - 1)) / (8.0 * k) / x;
        if (k & 1)
            odd += k & 2 ? -term : term;
        else
            even += k & 2 ? -term : term;
    }
    double sum = sin(x) + cos(x), difference = sin(x) - cos(x);
    double cosine = order ? difference : sum, sine = order ? -sum : difference;
    return (second_kind ? even * sine + odd * cosine : even * cosine - odd * sine) / ROOT_PI /
           sqrt(x);
}

/* J of one order, with the sums over all orders that Neumann's series for Y0 and Y1 need. */
struct BesselSums {
    double wanted, for_y0, for_y1;
};

/* Miller's downward recurrence, scaled so that J0 + 2 J2 + 2 J4 + ... is 1. Needs x > 1e-9. */
CUDAC2C_FUNCTION BesselSums bessel_downward(int order, double x) {
    double highest = fmax(x, (double)order);
    double above = 0, value = 1e-200, total = 0;
    BesselSums sums = {0, 0, 0};
    for (int k = (int)(highest + 20 + sqrt(60 * highest)); k >= 0; k--) {
        double sign = k & 2 ? -1 : 1;
        if (k == order)
            sums.wanted = value;
        if (k % 2 == 0)
            total += k ? 2 * value : value;
        if (k % 2 == 0 && k > 0)
            sums.for_y0 -= sign * 4 * value / k;
        if (k % 2 == 1 && k > 1)
            sums.for_y1 -= sign * 4 * k * value / ((double)k * k - 1);
        double scale = fabs(value) > 1e100 ? 1e-100 : 1, below = 2 * k / x * value - above;
        above = value * scale;
        value = below * scale;
        total *= scale;
        sums.wanted *= scale;
        sums.for_y0 *= scale;
        sums.for_y1 *= scale;
    }
    sums.wanted /= total;
    sums.for_y0 /= total;
    sums.for_y1 /= total;
    return sums;
}

/* The upward recurrence that J and Y share, from orders 0 and 1. */
CUDAC2C_FUNCTION double bessel_upward(int order, double x, double value, double next) {
    for (int k = 1; k < order && !isinf(next); k++) {
        double after = 2.0 * k / x * next - value;
        value = next;
        next = after;
    }
    return order ? next : value;
}

CUDAC2C_FUNCTION double bessel_j(int order, double x) {
    if (order < 0 || isnan(x))
        return NAN;
    double size = fabs(x), value = 1;
    if (size <= 1e-9) {
        for (int k = 1; k <= order && value != 0; k++)
            value *= size / 2 / k;
    } else if (size < ASYMPTOTIC_FROM || size < order) {
        value = bessel_downward(order, size).wanted;
    } else {
        value = bessel_upward(order, size, bessel_asymptotic(0, size, false),
                              bessel_asymptotic(1, size, false));
    }
    return order & 1 && signbit(x) ? -value : value;
}

CUDAC2C_FUNCTION double bessel_y(int order, double x) {
    if (order < 0 || !(x >= 0))
        return NAN;
    if (x >= ASYMPTOTIC_FROM)
        return bessel_upward(order, x, bessel_asymptotic(0, x, true),
                             bessel_asymptotic(1, x, true));
    double logarithm = log(x) + (EULER_GAMMA - log(2.0));
    double zeroth = logarithm, first = -1 / fabs(x);
    if (x > 1e-9) {
        BesselSums sums = bessel_downward(0, x);
        zeroth = logarithm * sums.wanted + sums.for_y0;
        first = (logarithm - 1) * bessel_j(1, x) - sums.wanted / x + sums.for_y1;
    }
    return bessel_upward(order, x, 2 / PI_VALUE * zeroth, 2 / PI_VALUE * first);
}

/* The modified function I, of order 0 or 1. */
CUDAC2C_FUNCTION double bessel_i(int order, double x) {
    double size = fabs(x), term = 1, sum = 1;
    if (size < ASYMPTOTIC_FROM) {
        for (int k = 1; k <= 48; k++) {
            term *= x * x / (4 * k * (k + order));
            sum += term;
        }
        return order ? sum * x / 2 : sum;
    }
    for (int k = 1; k <= 24; k++) {
        term *= ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8.0 * k) / size;
        sum += term;
    }
    double root = exp(size / 2);
    double value = isinf(size) ? size : root * (sum / sqrt(2 * PI_VALUE * size)) * root;
    return order ? copysign(value, x) : value;
}

} // namespace cudac2c

#define CUDAC2C_DEFINE(name)                                                                       \
    CUDAC2C_ANYWHERE float name##f(float x) {                                                      \
        return (float)name((double)x);                                                             \
    }                                                                                              \
    CUDAC2C_SHARED_FLOAT_OVERLOAD name(T x) {                                                      \
        return name##f(x);                                                                         \
    }
CUDAC2C_DEFINE(erfcx)
CUDAC2C_DEFINE(erfinv)
CUDAC2C_DEFINE(erfcinv)
CUDAC2C_DEFINE(normcdf)
CUDAC2C_DEFINE(normcdfinv)
#undef CUDAC2C_DEFINE

#define CUDAC2C_BESSEL(name, kind, order)                                                          \
    CUDAC2C_WRAPPER double name(double x) noexcept {                                               \
        return cudac2c::kind(order, x);                                                            \
    }                                                                                              \
    CUDAC2C_WRAPPER float name##f(float x) noexcept {                                              \
        return (float)cudac2c::kind(order, x);                                                     \
    }
CUDAC2C_BESSEL(j0, bessel_j, 0)
CUDAC2C_BESSEL(j1, bessel_j, 1)
CUDAC2C_BESSEL(y0, bessel_y, 0)
CUDAC2C_BESSEL(y1, bessel_y, 1)
CUDAC2C_BESSEL(cyl_bessel_i0, bessel_i, 0)
CUDAC2C_BESSEL(cyl_bessel_i1, bessel_i, 1)
#undef CUDAC2C_BESSEL

CUDAC2C_WRAPPER double jn(int order, double x) noexcept {
    return cudac2c::bessel_j(order, x);
}
CUDAC2C_WRAPPER double yn(int order, double x) noexcept {
    return cudac2c::bessel_y(order, x);
}
CUDAC2C_WRAPPER float jnf(int order, float x) noexcept {
    return (float)jn(order, x);
}
CUDAC2C_WRAPPER float ynf(int order, float x) noexcept {
    return (float)yn(order, x);
}

#endif

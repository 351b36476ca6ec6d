/* Fused multiply-add. The core's C library rounds the product of doubles, so this is our own. */
#ifndef CUDAC2C_SIMT_FMA_H
#define CUDAC2C_SIMT_FMA_H

#include <stdint.h>

namespace extended {

inline float fmaf(float a, float b, float c) {
    return __builtin_fmaf(a, b, c);
}

#ifdef __clang__
/* significand * 2^exponent */
struct Scaled {
    typedef _BitInt(128) Wide;
    Wide significand;
    int exponent;
};

inline Scaled scaled(double x) {
    int exponent;
    double fraction = __builtin_frexp(x, &exponent);
    return {(int64_t)(fraction * 0x1p53), exponent - 53};
}

/* The last bit is set if any were lost. */
inline Scaled::Wide inUnits(Scaled x, int unit) {
    int shift = unit - x.exponent < 126 ? unit - x.exponent : 126;
    return x.significand >> shift | ((x.significand & (((Scaled::Wide)1 << shift) - 1)) != 0);
}

inline double nearest(Scaled x) {
    const int LEAST_EXPONENT = -1074, MOST_DROPPED = 130;
    Scaled::Wide size = x.significand < 0 ? -x.significand : x.significand;
    bool has_half = false, has_more = false;
    for (int dropped = 0; (size >> 53 || x.exponent < LEAST_EXPONENT) && dropped < MOST_DROPPED;
         dropped++) {
        has_more |= has_half;
        has_half = size & 1;
        size >>= 1;
        x.exponent++;
    }
    int64_t kept = (int64_t)size + (has_half && (has_more || size & 1));
    double result = __builtin_ldexp((double)kept, x.exponent);
    return x.significand < 0 ? -result : result;
}

inline double fma(double a, double b, double c) {
    if (!__builtin_isfinite(a) || !__builtin_isfinite(b) || a == 0 || b == 0)
        return a * b + c;
    if (!__builtin_isfinite(c) || c == 0)
        return c == 0 ? a * b : c;
    Scaled x = scaled(a), y = scaled(b), term = scaled(c);
    /* Both get 124 bits, so bits are lost only when the two are too far apart to cancel. */
    Scaled product = {x.significand * y.significand * (1 << 18), x.exponent + y.exponent - 18};
    term = {term.significand * ((Scaled::Wide)1 << 71), term.exponent - 71};
    int unit = term.exponent > product.exponent ? term.exponent : product.exponent;
    return nearest({inUnits(product, unit) + inUnits(term, unit), unit});
}
#endif

} // namespace extended

#endif

// The values of a 16-bit float with FRACTION_BITS bits of fraction, and rounding to them by search.
#ifndef SHORT_FLOATS_H
#define SHORT_FLOATS_H

#include <math.h>

enum { UNIT = 1 << FRACTION_BITS, TOP_EXPONENT = 0x7fff / UNIT, BIAS = TOP_EXPONENT / 2 };

static double value_of(unsigned bits) {
    int exponent = (bits & 0x7fff) / UNIT, fraction = bits % UNIT;
    double size = exponent == TOP_EXPONENT ? (fraction ? NAN : INFINITY)
                  : exponent               ? ldexp(UNIT + fraction, exponent - BIAS - FRACTION_BITS)
                                           : ldexp(fraction, 1 - BIAS - FRACTION_BITS);
    return bits & 0x8000 ? -size : size;
}

// `mode` is the intrinsics' last letter: nearest, zero, up or down.
static double rounded(long double x, char mode = 'n') {
    if (!isfinite(x))
        return x;
    unsigned below = 0, largest = TOP_EXPONENT * UNIT - 1;
    long double size = fabsl(x);
    for (unsigned step = 0x4000; step; step /= 2)
        if (below + step <= largest && value_of(below + step) <= size)
            below += step;
    long double low = value_of(below);
    long double middle = (low + (below == largest ? ldexp(2, BIAS) : value_of(below + 1))) / 2;
    bool up = mode == 'n' ? size > middle || (size == middle && below % 2)
                          : mode == (x > 0 ? 'u' : 'd') && size > low;
    return copysign(value_of(below + up), x);
}

#endif

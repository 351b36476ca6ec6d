/* IEEE binary16 as 16 bits, for the half type and for textures that store it. */
#ifndef CUDAC2C_DEVICE_HALF_BITS_H
#define CUDAC2C_DEVICE_HALF_BITS_H

#include "bitcast.h"
#include "rounding_mode.h"

namespace cudac2c {

__host__ CUDAC2C_FUNCTION float float_of_half_bits(unsigned bits) {
    unsigned magnitude = bits & 0x7fff, wide;
    if (magnitude >= 0x7c00)
        wide = magnitude << 13 | 0x7f800000u;
    else if (magnitude >= 0x400)
        wide = (magnitude << 13) + ((127u - 15) << 23);
    else
        wide = __cudac2c_bitcast<unsigned>((float)magnitude / (1 << 24));
    return __cudac2c_bitcast<float>(wide | (bits & 0x8000u) << 16);
}

__host__ CUDAC2C_FUNCTION unsigned short half_bits_of_float(float x, Rounding mode) {
    unsigned bits = __cudac2c_bitcast<unsigned>(x), magnitude = bits & 0x7fffffffu;
    unsigned sign = bits >> 16 & 0x8000;
    if (magnitude >= 0x7f800000u)
        return (unsigned short)(magnitude == 0x7f800000u ? sign | 0x7c00 : 0x7fff);
    bool away = mode == (sign ? DOWNWARD : UPWARD);
    int exponent = (int)(magnitude >> 23) - 127;
    if (exponent > 15)
        return (unsigned short)(sign | (away || mode == TO_NEAREST ? 0x7c00 : 0x7bff));

    /* A subnormal half drops more bits. A carry out of the fraction raises the exponent. */
    int dropped = exponent >= -14 ? 13 : exponent >= -26 ? -1 - exponent : 25;
    unsigned significand = magnitude ? (magnitude & 0x7fffff) | 0x800000 : 0;
    unsigned kept = (significand >> dropped) + (exponent >= -14 ? (exponent + 14) << 10 : 0);
    unsigned rest = significand & ((1u << dropped) - 1), tie = 1u << (dropped - 1);
    bool carries = mode == TO_NEAREST ? rest + (kept & 1) > tie : away && rest != 0;
    return (unsigned short)(sign | (kept + carries));
}

/* Rounding this again, to fewer bits, gives what rounding `x` once would. */
__host__ CUDAC2C_FUNCTION float float_rounded_to_odd(double x) {
    float nearest = (float)x;
    unsigned bits = __cudac2c_bitcast<unsigned>(nearest);
    if (x == x && x != nearest)
        bits = (bits - (fabs((double)nearest) > fabs(x))) | 1;
    return __cudac2c_bitcast<float>(bits);
}

__host__ CUDAC2C_FUNCTION unsigned short half_bits_of_double(double x) {
    return half_bits_of_float(float_rounded_to_odd(x), TO_NEAREST);
}

} // namespace cudac2c

#endif

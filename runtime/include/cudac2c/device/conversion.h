/* Conversions with a stated rounding mode. The reference target has its own. */
#ifndef CUDAC2C_DEVICE_CONVERSION_H
#define CUDAC2C_DEVICE_CONVERSION_H

#include "directed.h"

namespace cudac2c {

/* A whole number as an integer, held to the integer's range. As in PTX, NaN gives zero between
 * 32-bit types, and otherwise the top bit alone. */
template <class Integer, class Real>
CUDAC2C_FUNCTION Integer saturate(Real whole, Integer least, Integer greatest) {
    if (whole != whole)
        return sizeof(Real) + sizeof(Integer) == 8 ? 0 : least ? least : greatest / 2 + 1;
    if (whole <= (Real)least)
        return least;
    return whole >= (Real)greatest ? greatest : (Integer)whole;
}

template <class Real, class Integer>
CUDAC2C_FUNCTION Real convert_directed(Integer x, Integer greatest, Rounding mode) {
    Real nearest = (Real)x;
    if (nearest >= (Real)greatest) /* rounded up to a power of two that Integer cannot hold */
        return round_directed(nearest, -1, mode);
    Integer back = (Integer)nearest;
    return round_directed(nearest, (x > back) - (x < back), mode);
}

} // namespace cudac2c

#define CUDAC2C_TO_INTEGER(name, Real, Integer, whole, least, greatest)                            \
    CUDAC2C_WRAPPER Integer name(Real x) {                                                         \
        return cudac2c::saturate<Integer>(whole(x), least, greatest);                              \
    }
#define CUDAC2C_TO_INTEGER_MODES(Real, f, name, Integer, least, greatest)                          \
    CUDAC2C_TO_INTEGER(__##Real##2##name##_rn, Real, Integer, rint##f, least, greatest)            \
    CUDAC2C_TO_INTEGER(__##Real##2##name##_rz, Real, Integer, trunc##f, least, greatest)           \
    CUDAC2C_TO_INTEGER(__##Real##2##name##_ru, Real, Integer, ceil##f, least, greatest)            \
    CUDAC2C_TO_INTEGER(__##Real##2##name##_rd, Real, Integer, floor##f, least, greatest)
#define CUDAC2C_TO_INTEGERS(Real, f)                                                               \
    CUDAC2C_TO_INTEGER_MODES(Real, f, int, int, INT_MIN, INT_MAX)                                  \
    CUDAC2C_TO_INTEGER_MODES(Real, f, uint, unsigned, 0, UINT_MAX)                                 \
    CUDAC2C_TO_INTEGER_MODES(Real, f, ll, long long, LLONG_MIN, LLONG_MAX)                         \
    CUDAC2C_TO_INTEGER_MODES(Real, f, ull, unsigned long long, 0, ULLONG_MAX)
CUDAC2C_TO_INTEGERS(float, f)
CUDAC2C_TO_INTEGERS(double, )
#undef CUDAC2C_TO_INTEGERS
#undef CUDAC2C_TO_INTEGER_MODES
#undef CUDAC2C_TO_INTEGER

#define CUDAC2C_CAST(name, From, To)                                                               \
    CUDAC2C_WRAPPER To name##_rn(From x) {                                                         \
        return (To)x;                                                                              \
    }
#define CUDAC2C_TO_REAL(suffix, mode, name, Integer, Real, greatest)                               \
    CUDAC2C_WRAPPER Real name##_##suffix(Integer x) {                                              \
        return cudac2c::convert_directed<Real, Integer>(x, greatest, mode);                        \
    }
#define CUDAC2C_TO_REAL_MODES(name, Integer, Real, greatest)                                       \
    CUDAC2C_CAST(name, Integer, Real)                                                              \
    CUDAC2C_DIRECTED_MODES(CUDAC2C_TO_REAL, name, Integer, Real, greatest)
CUDAC2C_TO_REAL_MODES(__int2float, int, float, INT_MAX)
CUDAC2C_TO_REAL_MODES(__uint2float, unsigned, float, UINT_MAX)
CUDAC2C_TO_REAL_MODES(__ll2float, long long, float, LLONG_MAX)
CUDAC2C_TO_REAL_MODES(__ull2float, unsigned long long, float, ULLONG_MAX)
CUDAC2C_TO_REAL_MODES(__ll2double, long long, double, LLONG_MAX)
CUDAC2C_TO_REAL_MODES(__ull2double, unsigned long long, double, ULLONG_MAX)
CUDAC2C_CAST(__int2double, int, double)
CUDAC2C_CAST(__uint2double, unsigned, double)
#undef CUDAC2C_TO_REAL_MODES
#undef CUDAC2C_TO_REAL

#define CUDAC2C_NARROW(suffix, mode, name)                                                         \
    CUDAC2C_WRAPPER float name##_##suffix(double x) {                                              \
        return cudac2c::narrow_directed(x, mode);                                                  \
    }
CUDAC2C_CAST(__double2float, double, float)
CUDAC2C_DIRECTED_MODES(CUDAC2C_NARROW, __double2float)
#undef CUDAC2C_NARROW
#undef CUDAC2C_CAST

#endif

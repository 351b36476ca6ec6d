/* The types __half and __half2, and conversions to and from them. */
#ifndef CUDAC2C_DEVICE_HALF_TYPE_H
#define CUDAC2C_DEVICE_HALF_TYPE_H

#include "half_bits.h"

struct __half_raw {
    unsigned short x;
};

struct __align__(4) __half2_raw {
    unsigned short x, y;
};

struct __half {
    unsigned short __x;

    __half() = default;
    CUDAC2C_ANYWHERE constexpr __half(__half_raw raw) : __x(raw.x) {}
    CUDAC2C_ANYWHERE __half(double x) : __x(cudac2c::half_bits_of_double(x)) {}
#define CUDAC2C_FROM(T)                                                                            \
    CUDAC2C_ANYWHERE __half(T x)                                                                   \
        : __x(cudac2c::half_bits_of_float((float)x, cudac2c::TO_NEAREST)) {}
    CUDAC2C_FROM(float)
    CUDAC2C_FROM(int)
    CUDAC2C_FROM(unsigned)
    CUDAC2C_FROM(long)
    CUDAC2C_FROM(unsigned long)
    CUDAC2C_FROM(long long)
    CUDAC2C_FROM(unsigned long long)
#undef CUDAC2C_FROM

    CUDAC2C_ANYWHERE operator float() const {
        return cudac2c::float_of_half_bits(__x);
    }
    CUDAC2C_ANYWHERE operator __half_raw() const {
        __half_raw raw = {__x};
        return raw;
    }
};

CUDAC2C_ANYWHERE __half __ushort_as_half(unsigned short bits) {
    __half x;
    x.__x = bits;
    return x;
}
CUDAC2C_ANYWHERE __half __short_as_half(short bits) {
    return __ushort_as_half((unsigned short)bits);
}
CUDAC2C_ANYWHERE unsigned short __half_as_ushort(__half x) {
    return x.__x;
}
CUDAC2C_ANYWHERE short __half_as_short(__half x) {
    return (short)x.__x;
}

struct __align__(4) __half2 {
    __half x, y;

    __half2() = default;
    CUDAC2C_ANYWHERE constexpr __half2(__half low, __half high) : x(low), y(high) {}
    CUDAC2C_ANYWHERE __half2(__half2_raw raw)
        : x(__ushort_as_half(raw.x)), y(__ushort_as_half(raw.y)) {}
    CUDAC2C_ANYWHERE operator __half2_raw() const {
        __half2_raw raw = {x.__x, y.__x};
        return raw;
    }
};

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;

CUDAC2C_ANYWHERE float __half2float(__half x) {
    return cudac2c::float_of_half_bits(x.__x);
}
CUDAC2C_ANYWHERE __half __float2half(float x) {
    return __ushort_as_half(cudac2c::half_bits_of_float(x, cudac2c::TO_NEAREST));
}
CUDAC2C_ANYWHERE __half __double2half(double x) {
    return __ushort_as_half(cudac2c::half_bits_of_double(x));
}

namespace cudac2c {
CUDAC2C_ANYWHERE __half half_fused(__half a, __half b, __half c) {
    return __double2half((double)(__half2float(a) * __half2float(b)) + __half2float(c));
}

/* A whole half as an integer, held to the integer's range. NaN gives zero, or with 64 bits the
 * top bit alone. */
template <class Integer>
__host__ CUDAC2C_FUNCTION Integer saturate_half(float whole, Integer least, Integer greatest) {
    if (whole != whole)
        return sizeof(Integer) < 8 ? 0 : least ? least : greatest / 2 + 1;
    if (whole <= (float)least)
        return least;
    return whole >= (float)greatest ? greatest : (Integer)whole;
}
} // namespace cudac2c

/* An integer that a float cannot hold exactly is far beyond a half's range. */
#define CUDAC2C_TO_HALF(suffix, mode, name, T)                                                     \
    CUDAC2C_ANYWHERE __half __##name##2half_##suffix(T x) {                                        \
        return __ushort_as_half(cudac2c::half_bits_of_float((float)x, mode));                      \
    }
#define CUDAC2C_TO_HALF_MODES(name, T)                                                             \
    CUDAC2C_TO_HALF(rn, cudac2c::TO_NEAREST, name, T)                                              \
    CUDAC2C_DIRECTED_MODES(CUDAC2C_TO_HALF, name, T)
#define CUDAC2C_FROM_HALF(name, T, whole, least, greatest)                                         \
    CUDAC2C_ANYWHERE T __half2##name(__half x) {                                                   \
        return cudac2c::saturate_half<T>(whole(__half2float(x)), least, greatest);                 \
    }
#define CUDAC2C_INTEGER(name, T, least, greatest)                                                  \
    CUDAC2C_TO_HALF_MODES(name, T)                                                                 \
    CUDAC2C_FROM_HALF(name##_rn, T, rintf, least, greatest)                                        \
    CUDAC2C_FROM_HALF(name##_rz, T, truncf, least, greatest)                                       \
    CUDAC2C_FROM_HALF(name##_ru, T, ceilf, least, greatest)                                        \
    CUDAC2C_FROM_HALF(name##_rd, T, floorf, least, greatest)
CUDAC2C_TO_HALF_MODES(float, float)
CUDAC2C_INTEGER(short, short, SHRT_MIN, SHRT_MAX)
CUDAC2C_INTEGER(ushort, unsigned short, 0, USHRT_MAX)
CUDAC2C_INTEGER(int, int, INT_MIN, INT_MAX)
CUDAC2C_INTEGER(uint, unsigned, 0, UINT_MAX)
CUDAC2C_INTEGER(ll, long long, LLONG_MIN, LLONG_MAX)
CUDAC2C_INTEGER(ull, unsigned long long, 0, ULLONG_MAX)
CUDAC2C_FROM_HALF(char_rz, signed char, truncf, SCHAR_MIN, SCHAR_MAX)
CUDAC2C_FROM_HALF(uchar_rz, unsigned char, truncf, 0, UCHAR_MAX)
#undef CUDAC2C_INTEGER
#undef CUDAC2C_FROM_HALF
#undef CUDAC2C_TO_HALF_MODES
#undef CUDAC2C_TO_HALF

CUDAC2C_ANYWHERE __half2 __halves2half2(__half low, __half high) {
    return __half2(low, high);
}
CUDAC2C_ANYWHERE __half2 make_half2(__half low, __half high) {
    return __half2(low, high);
}
CUDAC2C_ANYWHERE __half2 __half2half2(__half x) {
    return __half2(x, x);
}
CUDAC2C_ANYWHERE __half2 __float2half2_rn(float x) {
    return __half2half2(__float2half(x));
}
CUDAC2C_ANYWHERE __half2 __floats2half2_rn(float low, float high) {
    return __half2(__float2half(low), __float2half(high));
}
CUDAC2C_ANYWHERE __half2 __float22half2_rn(float2 v) {
    return __floats2half2_rn(v.x, v.y);
}
CUDAC2C_ANYWHERE float2 __half22float2(__half2 v) {
    return make_float2(__half2float(v.x), __half2float(v.y));
}
CUDAC2C_ANYWHERE float __low2float(__half2 v) {
    return __half2float(v.x);
}
CUDAC2C_ANYWHERE float __high2float(__half2 v) {
    return __half2float(v.y);
}
CUDAC2C_ANYWHERE __half __low2half(__half2 v) {
    return v.x;
}
CUDAC2C_ANYWHERE __half __high2half(__half2 v) {
    return v.y;
}
CUDAC2C_ANYWHERE __half2 __low2half2(__half2 v) {
    return __half2(v.x, v.x);
}
CUDAC2C_ANYWHERE __half2 __high2half2(__half2 v) {
    return __half2(v.y, v.y);
}
CUDAC2C_ANYWHERE __half2 __lows2half2(__half2 a, __half2 b) {
    return __half2(a.x, b.x);
}
CUDAC2C_ANYWHERE __half2 __highs2half2(__half2 a, __half2 b) {
    return __half2(a.y, b.y);
}
CUDAC2C_ANYWHERE __half2 __lowhigh2highlow(__half2 v) {
    return __half2(v.y, v.x);
}

#endif

/* The conversions of a 16-bit float and of its pair, included once for each such type. It needs:
 *
 *   CUDAC2C_ONE, CUDAC2C_PAIR   the two types
 *   CUDAC2C_NAMED(start, end)   a function's name, with the type's own word between those
 *   CUDAC2C_TWICE               the name of the function that makes a pair of one value
 *   CUDAC2C_ROUNDED(x, mode)    a float or an integer as the type */

#define CUDAC2C_TO_HALF(suffix, mode, name, T)                                                     \
    CUDAC2C_ANYWHERE CUDAC2C_ONE CUDAC2C_NAMED(__##name##2, _##suffix)(T x) {                      \
        return CUDAC2C_ROUNDED(x, mode);                                                           \
    }
#define CUDAC2C_TO_HALF_MODES(name, T)                                                             \
    CUDAC2C_TO_HALF(rn, cudac2c::TO_NEAREST, name, T)                                              \
    CUDAC2C_DIRECTED_MODES(CUDAC2C_TO_HALF, name, T)
#define CUDAC2C_FROM_HALF(name, T, whole, least, greatest)                                         \
    CUDAC2C_ANYWHERE T CUDAC2C_NAMED(__, 2##name)(CUDAC2C_ONE x) {                                 \
        return cudac2c::saturate_half<T>(whole(CUDAC2C_NAMED(__, 2float)(x)), least, greatest);    \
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

CUDAC2C_ANYWHERE CUDAC2C_PAIR CUDAC2C_NAMED(__halves2, 2)(CUDAC2C_ONE low, CUDAC2C_ONE high) {
    return CUDAC2C_PAIR(low, high);
}
CUDAC2C_ANYWHERE CUDAC2C_PAIR CUDAC2C_NAMED(make_, 2)(CUDAC2C_ONE low, CUDAC2C_ONE high) {
    return CUDAC2C_PAIR(low, high);
}
CUDAC2C_ANYWHERE CUDAC2C_PAIR CUDAC2C_TWICE(CUDAC2C_ONE x) {
    return CUDAC2C_PAIR(x, x);
}
CUDAC2C_ANYWHERE CUDAC2C_PAIR CUDAC2C_NAMED(__float2, 2_rn)(float x) {
    return CUDAC2C_TWICE(CUDAC2C_NAMED(__float2, )(x));
}
CUDAC2C_ANYWHERE CUDAC2C_PAIR CUDAC2C_NAMED(__floats2, 2_rn)(float low, float high) {
    return CUDAC2C_PAIR(CUDAC2C_NAMED(__float2, )(low), CUDAC2C_NAMED(__float2, )(high));
}
CUDAC2C_ANYWHERE CUDAC2C_PAIR CUDAC2C_NAMED(__float22, 2_rn)(float2 v) {
    return CUDAC2C_NAMED(__floats2, 2_rn)(v.x, v.y);
}
CUDAC2C_ANYWHERE float2 CUDAC2C_NAMED(__, 22float2)(CUDAC2C_PAIR v) {
    return make_float2(CUDAC2C_NAMED(__, 2float)(v.x), CUDAC2C_NAMED(__, 2float)(v.y));
}
CUDAC2C_ANYWHERE float __low2float(CUDAC2C_PAIR v) {
    return CUDAC2C_NAMED(__, 2float)(v.x);
}
CUDAC2C_ANYWHERE float __high2float(CUDAC2C_PAIR v) {
    return CUDAC2C_NAMED(__, 2float)(v.y);
}
CUDAC2C_ANYWHERE CUDAC2C_ONE CUDAC2C_NAMED(__low2, )(CUDAC2C_PAIR v) {
    return v.x;
}
CUDAC2C_ANYWHERE CUDAC2C_ONE CUDAC2C_NAMED(__high2, )(CUDAC2C_PAIR v) {
    return v.y;
}
CUDAC2C_ANYWHERE CUDAC2C_PAIR CUDAC2C_NAMED(__low2, 2)(CUDAC2C_PAIR v) {
    return CUDAC2C_PAIR(v.x, v.x);
}
CUDAC2C_ANYWHERE CUDAC2C_PAIR CUDAC2C_NAMED(__high2, 2)(CUDAC2C_PAIR v) {
    return CUDAC2C_PAIR(v.y, v.y);
}
CUDAC2C_ANYWHERE CUDAC2C_PAIR CUDAC2C_NAMED(__lows2, 2)(CUDAC2C_PAIR a, CUDAC2C_PAIR b) {
    return CUDAC2C_PAIR(a.x, b.x);
}
CUDAC2C_ANYWHERE CUDAC2C_PAIR CUDAC2C_NAMED(__highs2, 2)(CUDAC2C_PAIR a, CUDAC2C_PAIR b) {
    return CUDAC2C_PAIR(a.y, b.y);
}
CUDAC2C_ANYWHERE CUDAC2C_PAIR __lowhigh2highlow(CUDAC2C_PAIR v) {
    return CUDAC2C_PAIR(v.y, v.x);
}

#undef CUDAC2C_ONE
#undef CUDAC2C_PAIR
#undef CUDAC2C_NAMED
#undef CUDAC2C_TWICE
#undef CUDAC2C_ROUNDED

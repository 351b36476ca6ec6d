// Conversions and arithmetic in each rounding mode, against the host's floating-point unit.
// targets: reference cpu hls simt
#include "table.h"
#include <fenv.h>
#include <float.h>

#define ITEMS 2000

// The operands are volatile, so the operation cannot leave the span in which the mode is set.
#define UNDER(mode, T, value)                                                                      \
    [&] {                                                                                          \
        fesetround(mode);                                                                          \
        volatile T result = (T)(value);                                                            \
        fesetround(FE_TONEAREST);                                                                  \
        return (T)result;                                                                          \
    }()

// Out of range gives the nearest end. NaN gives zero between 32-bit types, else the top bit.
template <class Integer, class Real>
static Integer held(Real whole) {
    bool is_signed = (Integer)-1 < 0;
    long double span = ldexpl(1, 8 * sizeof(Integer)), least = is_signed ? -span / 2 : 0;
    if (isnan(whole))
        return sizeof(Integer) == 4 && sizeof(Real) == 4 ? 0
                                                         : (Integer)(is_signed ? least : span / 2);
    return (Integer)fminl(fmaxl(whole, least), least + span - 1);
}
#define HELD(Integer, whole) held<Integer>(whole)

#define REAL_ROWS_IN(X, m, mode)                                                                   \
    X(__fadd_##m(x, y), UNDER(mode, float, x + y))                                                 \
    X(__fsub_##m(x, y), UNDER(mode, float, x - y))                                                 \
    X(__fmul_##m(x, y), UNDER(mode, float, (x * y)))                                               \
    X(__fdiv_##m(x, y), UNDER(mode, float, x / y))                                                 \
    X(__frcp_##m(x), UNDER(mode, float, 1 / x))                                                    \
    X(__fsqrt_##m(x), UNDER(mode, float, sqrtf(x)))                                                \
    X(__fmaf_##m(x, y, z), UNDER(mode, float, fmaf(x, y, z)))                                      \
    X(__dadd_##m(a, b), UNDER(mode, double, a + b))                                                \
    X(__dsub_##m(a, b), UNDER(mode, double, a - b))                                                \
    X(__dmul_##m(a, b), UNDER(mode, double, (a * b)))                                              \
    X(__ddiv_##m(a, b), UNDER(mode, double, a / b))                                                \
    X(__drcp_##m(a), UNDER(mode, double, 1 / a))                                                   \
    X(__dsqrt_##m(a), UNDER(mode, double, sqrt(a)))                                                \
    X(__fma_##m(a, b, c), UNDER(mode, double, fma(a, b, c)))                                       \
    X(__double2float_##m(a), UNDER(mode, float, a))                                                \
    X(__int2float_##m((int)n), UNDER(mode, float, (int)n))                                         \
    X(__uint2float_##m((unsigned)n), UNDER(mode, float, (long double)(unsigned)n))                 \
    X(__ll2float_##m(n), UNDER(mode, float, (long long)n))                                         \
    X(__ull2float_##m(n), UNDER(mode, float, n ? (long double)n : 0.0f))                           \
    X(__ll2double_##m(n), UNDER(mode, double, (long long)n))                                       \
    X(__ull2double_##m(n), UNDER(mode, double, n ? (long double)n : 0.0))
#define REAL_ROWS(X)                                                                               \
    REAL_ROWS_IN(X, rn, FE_TONEAREST)                                                              \
    REAL_ROWS_IN(X, rz, FE_TOWARDZERO)                                                             \
    REAL_ROWS_IN(X, ru, FE_UPWARD)                                                                 \
    REAL_ROWS_IN(X, rd, FE_DOWNWARD)                                                               \
    X(round(a), round(a))                                                                          \
    X(nearbyint(a), nearbyint(a))                                                                  \
    X(fmod(a, b), fmod(a, b))                                                                      \
    X(__saturatef(x), x > 1 ? 1 : x > 0 ? x : 0)                                                   \
    X(__int_as_float(__float_as_int(x) ^ INT_MIN), -x)                                             \
    X(__hiloint2double(__double2hiint(a) & INT_MAX, __double2loint(a)), fabs(a))

#define INTEGER_ROWS_IN(X, m, whole)                                                               \
    X(__float2int_##m(x), HELD(int, whole##f(x)))                                                  \
    X(__float2uint_##m(x), HELD(unsigned, whole##f(x)))                                            \
    X(__float2ll_##m(x), HELD(long long, whole##f(x)))                                             \
    X(__float2ull_##m(x), HELD(Bits, whole##f(x)))                                                 \
    X(__double2int_##m(a), HELD(int, whole(a)))                                                    \
    X(__double2uint_##m(a), HELD(unsigned, whole(a)))                                              \
    X(__double2ll_##m(a), HELD(long long, whole(a)))                                               \
    X(__double2ull_##m(a), HELD(Bits, whole(a)))
#define INTEGER_ROWS(X)                                                                            \
    INTEGER_ROWS_IN(X, rn, rint)                                                                   \
    INTEGER_ROWS_IN(X, rz, trunc)                                                                  \
    INTEGER_ROWS_IN(X, ru, ceil)                                                                   \
    INTEGER_ROWS_IN(X, rd, floor)
enum { REAL_COUNT = 0 REAL_ROWS(COUNT_ROW), INTEGER_COUNT = 0 INTEGER_ROWS(COUNT_ROW) };

struct Operands {
    double a, b, c;
    float x, y, z;
    Bits n;
};
#define OPERANDS(qualifier)                                                                        \
    qualifier double a = in[item].a, b = in[item].b, c = in[item].c;                               \
    qualifier float x = in[item].x, y = in[item].y, z = in[item].z;                                \
    qualifier Bits n = in[item].n;

__global__ void compute(const Operands *in, double *reals, Bits *integers) {
    int item = blockIdx.x * blockDim.x + threadIdx.x;
    OPERANDS(const) {
        double *out = reals + item * REAL_COUNT;
        REAL_ROWS(STORE_ROW)
    }
    Bits *out = integers + item * INTEGER_COUNT;
    INTEGER_ROWS(STORE_ROW)
}

// Special values, exact halves, numbers near the integers' limits, and numbers of any size.
static double awkward(double largest, double smallest) {
    const double special[] = {0,        1,      INFINITY, NAN,    largest,
                              smallest, 0x1p31, 0x1p32,   0x1p63, 0x1p64};
    double sign = random_bits() % 2 ? 1 : -1, fraction = random_between(1, 2);
    switch (random_bits() % 5) {
    case 0:
        return sign * special[random_bits() % 10];
    case 1:
        return sign * (random_bits() % 16) / 2;
    case 2:
        return sign * ldexp(fraction, random_bits() % 70);
    case 3:
        return sign * ldexp(fraction, (int)random_between(ilogb(smallest), ilogb(largest) + 1));
    default:
        return sign * ldexp(fraction, ilogb(smallest) / 2 + random_bits() % 30);
    }
}

int main() {
    Operands *in = managed<Operands>(ITEMS);
    double *reals = managed<double>(ITEMS * REAL_COUNT);
    Bits *integers = managed<Bits>(ITEMS * INTEGER_COUNT);
    for (int i = 0; i < ITEMS; i++) {
        Operands &o = in[i];
        o.a = awkward(DBL_MAX, 0x1p-1074), o.b = awkward(DBL_MAX, 0x1p-1074);
        o.x = awkward(FLT_MAX, 0x1p-149), o.y = awkward(FLT_MAX, 0x1p-149);
        o.c = i % 4 ? awkward(DBL_MAX, 0x1p-1074) : -o.a * o.b;
        o.z = i % 4 ? awkward(FLT_MAX, 0x1p-149) : -o.x * o.y;
        o.n = (i % 5 ? random_bits() : ~0ull) >> i % 64;
    }
    compute<<<ITEMS / 50, 50>>>(in, reals, integers);
    wait_for_device();
    for (int item = 0; item < ITEMS; item++) {
        OPERANDS(volatile) {
            double *out = reals + item * REAL_COUNT;
            REAL_ROWS(CHECK_SAME)
        }
        Bits *out = integers + item * INTEGER_COUNT;
        INTEGER_ROWS(CHECK_BITS)
    }
    return verdict();
}

// The math library beyond C99's primitives, against the host's long double functions.
#include "table.h"
#include <float.h>
#include <math_constants.h>

#define ITEMS 150

static const long double PI = 3.14159265358979323846264338327950288L;

// The x at which a falling function equals y.
static long double bisect(long double (*function)(long double), long double y) {
    long double low = -30, high = 30;
    for (int step = 0; step < 100; step++)
        (function((low + high) / 2) > y ? low : high) = (low + high) / 2;
    return low;
}

// The integral of exp(x cos t) cos(order t) over half a turn, divided by pi.
static long double bessel_i(int order, long double x) {
    long double sum = 0;
    for (int i = 0; i < 200; i++)
        sum += expl(x * cosl(PI * (i + 0.5L) / 200)) * cosl(order * PI * (i + 0.5L) / 200);
    return sum / 200;
}

// Each gives the device the value that a function writes through its pointer.
#define SECOND(name, T, Result, call)                                                              \
    __host__ __device__ Result name(T x, T y) {                                                    \
        Result second;                                                                             \
        (void)y;                                                                                   \
        call;                                                                                      \
        return second;                                                                             \
    }
#define SECONDS(T, f)                                                                              \
    SECOND(exponent##f, T, int, frexp(x, &second))                                                 \
    SECOND(whole##f, T, T, modf(x, &second))                                                       \
    SECOND(quotient##f, T, int, remquo(x, y, &second); second %= 8)                                \
    SECOND(cosine##f, T, T, T first; sincos(x, &first, &second))                                   \
    SECOND(sine_pi##f, T, T, T other; sincospi(x, &second, &other))
SECONDS(float, f)
SECONDS(double, )

// X(device, host, scale): the error may be `scale` times the precision; 0 means relative.
#define ROWS_OF(X, f, x, y, u, tiny)                                                               \
    X(rsqrt##f(x), 1 / sqrtl(x), 0)                                                                \
    X(rcbrt##f(x), 1 / cbrtl(x), 0)                                                                \
    X(exp10##f(x / 2), powl(10, x / 2), 0)                                                         \
    X(sinpi##f(x), sinl(PI *x), 1)                                                                 \
    X(cospi##f(x), cosl(PI *x), 1)                                                                 \
    X(sine_pi##f(x, y), sinl(PI *x), 1)                                                            \
    X(cosine##f(x, y), cosl(x), 1)                                                                 \
    X(exponent##f(tiny, y), exponent##f(tiny, y), 0)                                               \
    X(frexp(tiny, &spare), frexpl(tiny, &spare), 0)                                                \
    X(whole##f(x, y), truncl(x), 0)                                                                \
    X(quotient##f(x, y), fmodl(rintl((long double)x / y), 8), 0)                                   \
    X(remquo(x, y, &spare), remainderl(x, y), 0)                                                   \
    X(scalbln##f(x, 5), 32 * x, 0)                                                                 \
    X(erfinv##f(u), -bisect(erfcl, 1 + (long double)u), 0)                                         \
    X(erfcinv##f(1 + u), bisect(erfcl, 1 + u), 0)                                                  \
    X(erfcinv##f(tiny), bisect(erfcl, tiny), 0)                                                    \
    X(erfcx##f(x + 45), expl(powl(x + 45, 2)) * erfcl(x + 45), -100)                               \
    X(erfcx##f(y), expl(powl(y, 2)) * erfcl(y), 0)                                                 \
    X(normcdf##f(x / 4), erfcl(-x / 4 / sqrtl(2)) / 2, 0)                                          \
    X(normcdfinv##f(tiny), -sqrtl(2) * bisect(erfcl, 2 * tiny), 0)                                 \
    X(rhypot##f(x, y), 1 / hypotl(x, y), 0)                                                        \
    X(norm3d##f(x, y, u), sqrtl(powl(x, 2) + powl(y, 2) + powl(u, 2)), 0)                          \
    X(rnorm4d##f(x, y, u, 2), 1 / sqrtl(powl(x, 2) + powl(y, 2) + powl(u, 2) + 4), 0)              \
    X(j0##f(x), j0l(x), 1)                                                                         \
    X(j1##f(x), j1l(x), 1)                                                                         \
    X(jn##f(item % 60, x), jnl(item % 60, x), 1)                                                   \
    X(y0##f(x), x < 0 ? NAN : y0l(x), 2)                                                           \
    X(y1##f(fabs(x)), y1l(fabsl(x)), 1 + 1 / fabsl(x))                                             \
    X(yn##f(5, fabs(x)), ynl(5, fabsl(x)), 1 + fabsl(ynl(5, fabsl(x))))                            \
    X(cyl_bessel_i0##f(x), bessel_i(0, x), 0)                                                      \
    X(cyl_bessel_i1##f(x), bessel_i(1, x), 0)
#define FLOAT_ROWS(X)                                                                              \
    ROWS_OF(X, f, xf, yf, uf, tinyf)                                                               \
    X(__expf(yf), expl(yf), -20)                                                                   \
    X(__logf(fabsf(xf)), logl(fabsl(xf)), 4)                                                       \
    X(__sinf(uf), sinl(uf), 4)                                                                     \
    X(__powf(2, yf), powl(2, yf), -20)                                                             \
    X(__fdividef(xf, yf), xf / yf, 0)                                                              \
    X(__frsqrt_rn(xf), 1 / sqrtl(xf), 0)                                                           \
    X(pow(xf, 2) + sqrt(item) + fmax(xf, 0), powl(xf, 2) + sqrtl(item) + fmaxl(xf, 0), 0)
#define DOUBLE_ROWS(X) ROWS_OF(X, , x, y, u, tiny)

// `zero` is not a constant, so these run on the device.
#define EXACT_ROWS(X)                                                                              \
    X(sinpi(zero - 3), -0.0)                                                                       \
    X(cospif(zero + 2.5f), 0.0)                                                                    \
    X(cospi(zero + 1e300), 1)                                                                      \
    X(sinpi(1 / zero), NAN)                                                                        \
    X(erfinv(zero + 1), INFINITY)                                                                  \
    X(erfinv(-zero), -0.0)                                                                         \
    X(erfinv(zero - 2), NAN)                                                                       \
    X(erfcinv(zero + 2), -INFINITY)                                                                \
    X(erfcx(1 / zero), 0)                                                                          \
    X(normcdf(-1 / zero), 0)                                                                       \
    X(normcdfinv(zero), -INFINITY)                                                                 \
    X(rsqrt(zero), INFINITY)                                                                       \
    X(j0(zero), 1)                                                                                 \
    X(y0(zero), -INFINITY)                                                                         \
    X(yn(3, zero), -INFINITY)                                                                      \
    X(jn(-1, zero), NAN)                                                                           \
    X(modf(-1 / zero, &rest), -0.0)                                                                \
    X(norm(2, sides), 5)                                                                           \
    X(isnan(zero / zero) + 2 * isnan(1 / zero), 1)                                                 \
    X(isinf(-1 / zero) + 2 * isinf(zero / zero) + 4 * isinf((float)zero), 1)                       \
    X(isfinite(zero + DBL_MAX) + 2 * isfinite(zero / zero), 1)                                     \
    X(signbit(-zero) + 2 * signbit((float)zero), 1)                                                \
    X(fmin(zero / zero, 2.0) + max((float)(zero / zero), 3.0f), 5)                                 \
    X(CUDART_PI_F + zero, (float)PI)                                                               \
    X(CUDART_L2T + zero, (double)log2l(10))                                                        \
    X(CUDART_INF_F + zero, INFINITY)
enum { ROW_COUNT = 0 FLOAT_ROWS(COUNT_ROW) DOUBLE_ROWS(COUNT_ROW) EXACT_ROWS(COUNT_ROW) };

#define OPERANDS                                                                                   \
    double x = in[item].x, y = in[item].y, u = in[item].z, tiny = in[item].w;                      \
    float xf = (float)x, yf = (float)y, uf = (float)u, tinyf = (float)sqrt(sqrt(sqrt(tiny))) / 4;  \
    double *out = results + item * ROW_COUNT;                                                      \
    int spare;

struct Operands {
    double x, y, z, w;
};

__global__ void compute(const Operands *in, double *results, double zero) {
    int item = blockIdx.x * blockDim.x + threadIdx.x;
    OPERANDS
    double rest, sides[2] = {3, zero + 4};
    FLOAT_ROWS(STORE_ROW)
    DOUBLE_ROWS(STORE_ROW)
    EXACT_ROWS(STORE_ROW)
}

// A negative scale widens the relative error by that factor.
static void expect_close(const char *what, int item, double got, long double want,
                         long double scale, double precision) {
    expect_near(what, item, got, want,
                8 * precision * (scale > 0 ? scale : fabsl(want) * fmaxl(1, -scale)));
}
#define CHECK_FLOAT(device, host, scale)                                                           \
    expect_close(#device, item, *out++, host, scale, FLT_EPSILON);
#define CHECK_DOUBLE(device, host, scale)                                                          \
    expect_close(#device, item, *out++, host, scale, DBL_EPSILON);

int main() {
    Operands *in = managed<Operands>(ITEMS);
    double *results = managed<double>(ITEMS * ROW_COUNT);
    for (int i = 0; i < ITEMS; i++)
        in[i] = {random_between(-45, 45), random_between(-5, 5), random_between(-1, 1),
                 pow(10, random_between(-280, -1))};
    compute<<<ITEMS / 50, 50>>>(in, results, 0);
    wait_for_device();
    for (int item = 0; item < ITEMS; item++) {
        OPERANDS
        FLOAT_ROWS(CHECK_FLOAT)
        DOUBLE_ROWS(CHECK_DOUBLE)
        EXACT_ROWS(CHECK_SAME)
    }
    expect_near("the host's rsqrtf", 0, rsqrtf(4), 0.5, 0);
    expect_near("the host's normcdfinv", 0, normcdfinv(0.975), 1.959963984540054, 1e-14);
    return verdict();
}

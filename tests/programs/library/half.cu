// half and half2, against a search of the table of all half values.
#include "table.h"
#include <cuda_fp16.h>

#define ITEMS 1024
#define FRACTION_BITS 10
#include "short_floats.h"

static double held(double whole, double least, double greatest) {
    return isnan(whole) ? 0 : fmin(fmax(whole, least), greatest) + 0.0;
}

#define HALF(value) __half2float(value)
#define MODE_ROWS(X, m, mode, whole)                                                               \
    X(HALF(__float2half_##m((float)wide)), rounded((float)wide, mode))                             \
    X(HALF(__int2half_##m(item * 131 - 67000)), rounded(item * 131 - 67000, mode))                 \
    X(__half2int_##m(a), held(whole(x), INT_MIN, INT_MAX))                                         \
    X(__half2ushort_##m(a), held(whole(x), 0, USHRT_MAX))
#define ROWS(X)                                                                                    \
    MODE_ROWS(X, rn, 'n', rint)                                                                    \
    MODE_ROWS(X, rz, 'z', trunc)                                                                   \
    MODE_ROWS(X, ru, 'u', ceil)                                                                    \
    MODE_ROWS(X, rd, 'd', floor)                                                                   \
    X((float)a, x)                                                                                 \
    X(HALF(__double2half(wide)), rounded(wide))                                                    \
    X(HALF(a + b), rounded(x + y))                                                                 \
    X(HALF(__hsub(a, b)), rounded(x - y))                                                          \
    X(HALF((a * b)), rounded((x * y)))                                                             \
    X(HALF(a / b), rounded(x / y))                                                                 \
    X(HALF(-a), -x)                                                                                \
    X(HALF(__hfma(a, b, a)), rounded((long double)x *y + x))                                       \
    X(HALF(__hadd_sat(a, b)), held(rounded(x + y), 0, 1))                                          \
    X(HALF(__hmax(a, b)) + 0.0f, fmax(x, y) + 0.0)                                                 \
    X(HALF(hsqrt(a)), rounded(sqrt(x)))                                                            \
    X(HALF(hfloor(a)), floor(x))                                                                   \
    X((a < b) + 2 * (a != b) + 4 * __hne(a, b) + 8 * __hgeu(a, b),                                 \
      (x < y) + 2 * (x != y) + 4 * (x < y || x > y) + 8 * !(x < y))                                \
    X(__hisinf(a) + 2 * __hisnan(a), isnan(x) ? 2 : isinf(x) ? copysign(1, x) : 0)                 \
    X(__high2float(pair *__lowhigh2highlow(pair)), rounded((x * y)))                               \
    X(__low2float(__hfma2(pair, pair, __high2half2(pair))), rounded((long double)x *x + y))        \
    X(__half22float2(__hgt2(pair, __float2half2_rn(1))).y, y > 1)                                  \
    X(HALF(__shfl_xor_sync(~0u, a, 1)), value_of(in[2 * (item ^ 1)]))                              \
    X(__high2float(__shfl_xor_sync(~0u, pair, 2)), value_of(in[2 * (item ^ 2) + 1]))               \
    X(HALF(b += a), rounded(x + y))
enum { ROW_COUNT = 0 ROWS(COUNT_ROW) };

__global__ void compute(const unsigned short *in, const double *wides, double *results) {
    int item = blockIdx.x * blockDim.x + threadIdx.x;
    half a = __ushort_as_half(in[2 * item]), b = __ushort_as_half(in[2 * item + 1]);
    half2 pair = __halves2half2(a, b);
    double wide = wides[item], *out = results + item * ROW_COUNT;
    ROWS(STORE_ROW)
}

int main() {
    static_assert(sizeof(half) == 2 && sizeof(half2) == 4 && alignof(half2) == 4, "CUDA's layout");
    unsigned short *in = managed<unsigned short>(2 * ITEMS);
    double *wides = managed<double>(ITEMS), *results = managed<double>(ITEMS * ROW_COUNT);
    const unsigned short edges[] = {0,      0x8000, 1,      0x3ff,  0x400,
                                    0x3c00, 0x7bff, 0x7c00, 0xfc00, 0x7e00};
    for (int i = 0; i < ITEMS; i++) {
        in[2 * i] = i < 100 ? edges[i / 10] : random_bits();
        in[2 * i + 1] = i < 100 ? edges[i % 10] : random_bits();
        // Ties between neighbours, values that only a double tells from a tie, and any others.
        double tie = (value_of(in[2 * i]) + value_of(in[2 * i] + 1)) / 2;
        wides[i] = i % 4 ? tie * (1 + (i % 4 - 2) * 0x1p-40)
                         : ldexp(random_between(-1, 1), i / 4 % 60 - 35);
    }
    compute<<<ITEMS / 64, 64>>>(in, wides, results);
    wait_for_device();
    for (int item = 0; item < ITEMS; item++) {
        double x = value_of(in[2 * item]), y = value_of(in[2 * item + 1]), wide = wides[item];
        double *out = results + item * ROW_COUNT;
        ROWS(CHECK_SAME)
        expect_same("the host's conversion", item, (float)half(wide), rounded(wide));
    }
    return verdict();
}

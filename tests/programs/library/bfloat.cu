// nv_bfloat16, against a search of the table of all its values.
#include "table.h"
#include <cuda_bf16.h>

#define ITEMS 512
#define FRACTION_BITS 7
#include "short_floats.h"

// 1.5 * 1.0078125 is a tie, which an addend of any size and this sign must break downward.
#define TIE_BROKEN __hfma(nv_bfloat16(1.5f), nv_bfloat16(1.0078125f), nv_bfloat16(-1e-30f))

#define MODE_ROWS(X, m, mode)                                                                      \
    X((float)__float2bfloat16_##m((float)wide), rounded((float)wide, mode))                        \
    X((float)__int2bfloat16_##m((int)whole), rounded((int)whole, mode))                            \
    X((float)__ll2bfloat16_##m(whole), rounded(whole, mode))
#define ROWS(X)                                                                                    \
    MODE_ROWS(X, rn, 'n')                                                                          \
    MODE_ROWS(X, rz, 'z')                                                                          \
    MODE_ROWS(X, ru, 'u')                                                                          \
    MODE_ROWS(X, rd, 'd')                                                                          \
    X((float)a, x)                                                                                 \
    X((float)nv_bfloat16(wide), rounded(wide))                                                     \
    X((float)nv_bfloat16((Bits)whole), rounded((Bits)whole))                                       \
    X(__bfloat162int_rd(a), isnan(x) ? 0 : fmin(fmax(floor(x), INT_MIN), INT_MAX) + 0.0)           \
    X((float)(a + b), rounded(x + y))                                                              \
    X((float)(a / b), rounded(x / y))                                                              \
    X((float)__hfma(a, a, -a), rounded(fmal(x, x, -x)))                                            \
    X((float)TIE_BROKEN, 1.5078125)                                                                \
    X((float)__hadd_sat(a, b), isnan(x + y) ? 0 : fmin(fmax(rounded(x + y), 0), 1) + 0.0)          \
    X(__hisinf(a) + 2 * __hisnan(a), isnan(x) ? 2 : isinf(x) ? copysign(1, x) : 0)                 \
    X(__bfloat1622float2(__hmul2(pair, __lowhigh2highlow(pair))).y, rounded((x * y)))              \
    X(__high2float(__shfl_xor_sync(~0u, pair, 1)), value_of(in[item ^ 1].b))                       \
    X((float)(half(1) + half(item)), item + 1)
enum { ROW_COUNT = 0 ROWS(COUNT_ROW) };

struct Input {
    unsigned short a, b;
    double wide;
    long long whole;
};

__global__ void compute(const Input *in, double *results, nv_bfloat16 *count) {
    int item = blockIdx.x * blockDim.x + threadIdx.x;
    nv_bfloat16 a = __ushort_as_bfloat16(in[item].a), b = __ushort_as_bfloat16(in[item].b);
    nv_bfloat162 pair = __halves2bfloat162(a, b);
    double wide = in[item].wide, *out = results + item * ROW_COUNT;
    long long whole = in[item].whole;
    ROWS(STORE_ROW)
    if (item % 4 == 0)
        atomicAdd(count, CUDART_ONE_BF16);
}

// Half of the wide and whole numbers lie on a tie or just beside one.
static Input make_input(int item) {
    static const unsigned short EDGES[] = {0, 0x8000, 1, 0x7f7f, 0x7f80, 0xff80, 0x7fc0, 0x3f80};
    unsigned short a = item < 64 ? EDGES[item / 8] : random_bits();
    unsigned short b = item < 64 ? EDGES[item % 8] : a + random_bits() % 1024;
    Bits tie = (random_bits() | 1ull << 63 | 1ull << 55) >> 55 << 55;
    Bits bits = item % 2 ? random_bits() : (tie >> item / 2 % 55) + item % 3 - 1;
    double near = (value_of(a) + value_of(a + 1)) / 2 * (1 + (item % 3 - 1) * 0x1p-40);
    return {a, b, item % 2 ? value_of(a) * 1.37 : near, (long long)(item & 4 ? 0 - bits : bits)};
}

int main() {
    Input *in = managed<Input>(ITEMS);
    double *out = managed<double>(ITEMS * ROW_COUNT);
    nv_bfloat16 *count = managed<nv_bfloat16>(2);
    for (int item = 0; item < ITEMS; item++)
        in[item] = make_input(item);
    compute<<<ITEMS / 64, 64>>>(in, out, count);
    wait_for_device();
    for (int item = 0; item < ITEMS; item++) {
        double x = value_of(in[item].a), y = value_of(in[item].b), wide = in[item].wide;
        long long whole = in[item].whole;
        ROWS(CHECK_SAME)
    }
    expect_same("the atomic count", 0, *count, ITEMS / 4);
    return verdict();
}

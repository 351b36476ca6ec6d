// targets: cpu
// flags: --fmad=true
// Vector math keeps within CUDA's bounds, which count ulps from the correctly rounded result. And
// __fmul_rn is never fused, even where fusing is asked for.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// clang-format off
#define FUNCTIONS(X) \
    X(exp, 2) X(exp2, 2) X(log, 1) X(log1p, 1) X(sin, 2) X(cos, 2) X(tan, 4) \
    X(tanh, 2) X(erf, 2) X(erfc, 4) X(expm1, 1) X(log10, 2) X(asin, 2) X(cosh, 2) \
    X(cbrt, 1) X(sqrt, 0) X(rint, 0) X(ceil, 0) X(round, 0)
// clang-format on

enum { N = 1 << 15, ROWS = 22 };

__global__ void evaluate(float *out, const float *in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, row = 0;
    float x = in[i];
#define X(name, ulps) out[row++ * N + i] = name##f(x);
    FUNCTIONS(X)
#undef X
    out[row++ * N + i] = powf(x, 1.7f);
    out[row++ * N + i] = atan2f(x, 3);
    out[row++ * N + i] = __fmul_rn(x, x) - 1;
}

static int is_off(const char *name, float x, float got, float want, int ulps) {
    float low = want, high = want;
    while (ulps--)
        low = nextafterf(low, -INFINITY), high = nextafterf(high, INFINITY);
    if (isnan(want) ? isnan(got) : low <= got && got <= high)
        return 0;
    printf("%s(%a) is %a, not %a\n", name, x, got, want);
    return 1;
}

int main() {
    const float SPECIAL[] = {0,    -0.0f,  INFINITY, -INFINITY, NAN,       1e-40f,
                             3e38, -3e38f, -103.9f,  -90,       88.72283f, 88.72284f};
    float *in, *out;
    cudaMallocManaged(&in, N * sizeof *in);
    cudaMallocManaged(&out, ROWS * N * sizeof *out);
    srand(1);
    for (unsigned i = 0; i < N; i++)
        in[i] = i < sizeof SPECIAL / sizeof *SPECIAL
                    ? SPECIAL[i]
                    : ldexpf(rand() / (float)RAND_MAX - 0.5f, rand() % 12 - 3);
    evaluate<<<N / 64, 64>>>(out, in);
    int wrong = cudaDeviceSynchronize();
    for (int i = 0; i < N && !wrong; i++) {
        double x = in[i];
        int row = 0;
#define X(name, ulps) wrong += is_off(#name, x, out[row++ * N + i], name(x), ulps);
        FUNCTIONS(X)
        wrong += is_off("pow", x, out[row++ * N + i], pow(x, (double)1.7f), 4);
        wrong += is_off("atan2", x, out[row++ * N + i], atan2(x, 3.0), 3);
        wrong += is_off("__fmul_rn", x, out[row++ * N + i], in[i] * in[i] - 1, 0);
    }
    puts(wrong ? "FAILED" : "PASSED");
    return wrong != 0;
}

// Where C leaves a result undefined, the reference gives the GPU's.
// targets: reference
#include <limits.h>
#include <math.h>
#include <stdio.h>

__global__ void edges(long long *out, float huge, float nan, int forty, int zero, int lowest) {
    *out++ = (int)huge;
    *out++ = (int)-huge;
    *out++ = (unsigned)-huge;
    *out++ = (long long)huge;
    *out++ = (int)nan;
    *out++ = (int)(double)nan;
    *out++ = 1u << forty;
    *out++ = lowest >> forty;
    *out++ = 7u / zero;
    *out++ = lowest / (zero - 1);
    *out++ = printf("%5.*f %lld %s %c%%\n", 1, 2.25, 1ll << forty, "text", 'x');
}

int main(void) {
    const long long want[] = {INT_MAX, INT_MIN, 0,        LLONG_MAX, 0, INT_MIN,
                              0,       -1,      UINT_MAX, INT_MIN,   5};
    long long *out;
    int bad = 0;
    cudaMallocManaged(&out, sizeof want);
    edges<<<1, 1>>>(out, 1e30f, NAN, 40, 0, INT_MIN);
    cudaDeviceSynchronize();
    for (unsigned i = 0; i < sizeof want / sizeof *want; i++)
        bad += out[i] != want[i];
    puts(bad ? "FAILED" : "PASSED");
    return bad != 0;
}

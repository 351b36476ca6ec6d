// On an LP64 host, long and size_t stay 64 bits wide in a kernel, so values above 2^31 shift,
// divide and compare as such.
#include <stdio.h>

#define T 16

__global__ void widen(const unsigned *in, long long *out) {
    int t = threadIdx.x;
    long wide = in[t];
    size_t bytes = (size_t)in[t] * 12;
    out[4 * t] = (int)(wide >> 27);
    out[4 * t + 1] = (wide - 4000000000) / 1000;
    out[4 * t + 2] = bytes >> 30;
    out[4 * t + 3] = (long)(t - T) < in[t];
}

int main(void) {
    unsigned in[T], *din;
    long long got[4 * T], *dout;
    int bad = 0;
    for (int t = 0; t < T; t++)
        in[t] = 1900000123u + 150000001u * t;
    cudaMalloc((void **)&din, sizeof in);
    cudaMalloc((void **)&dout, sizeof got);
    cudaMemcpy(din, in, sizeof in, cudaMemcpyHostToDevice);
    widen<<<1, T>>>(din, dout);
    cudaMemcpy(got, dout, sizeof got, cudaMemcpyDeviceToHost);
    for (int t = 0; t < T; t++) {
        double x = in[t];
        bad += got[4 * t] != (long long)(x / 134217728.0);
        bad += got[4 * t + 1] != (long long)((x - 4e9) / 1000.0);
        bad += got[4 * t + 2] != (long long)(x * 12 / 1073741824.0);
        bad += got[4 * t + 3] != 1;
    }
    cudaFree(din);
    cudaFree(dout);
    printf(bad ? "FAILED\n" : "PASSED\n");
    return bad != 0;
}

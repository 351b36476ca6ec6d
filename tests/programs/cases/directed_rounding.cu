// Integers too wide for a float convert toward zero, upward, downward and to nearest even as each
// intrinsic says.
#include <stdio.h>

#define T 32

__global__ void convert(const int *in, float *out) {
    int t = threadIdx.x;
    out[4 * t] = __int2float_rz(in[t]);
    out[4 * t + 1] = __int2float_ru(in[t]);
    out[4 * t + 2] = __int2float_rd(in[t]);
    out[4 * t + 3] = __int2float_rn(in[t]);
}

int main(void) {
    int in[T], *din, bad = 0;
    float got[4 * T], *dout;
    /* Floats are 8 apart between 2^26 and 2^27. */
    for (int t = 0; t < T; t++)
        in[t] = (t < 16 ? 1 : -1) * (100000000 + t);
    cudaMalloc((void **)&din, sizeof in);
    cudaMalloc((void **)&dout, sizeof got);
    cudaMemcpy(din, in, sizeof in, cudaMemcpyHostToDevice);
    convert<<<1, T>>>(din, dout);
    cudaMemcpy(got, dout, sizeof got, cudaMemcpyDeviceToHost);
    for (int t = 0; t < T; t++) {
        int rest = (in[t] % 8 + 8) % 8, below = in[t] - rest, above = rest ? below + 8 : below;
        int nearest = rest < 4 || (rest == 4 && below % 16 == 0) ? below : above;
        bad += (double)got[4 * t] != (in[t] < 0 ? above : below);
        bad += (double)got[4 * t + 1] != above;
        bad += (double)got[4 * t + 2] != below;
        bad += (double)got[4 * t + 3] != nearest;
    }
    cudaFree(din);
    cudaFree(dout);
    printf(bad ? "FAILED\n" : "PASSED\n");
    return bad != 0;
}

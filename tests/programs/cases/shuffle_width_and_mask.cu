// Shuffles narrower than a warp wrap their source lane within the segment, and two divergent lane
// sets shuffle under their own masks.
#include <stdio.h>

#define T 64

__global__ void segments(int *out, int width) {
    int t = threadIdx.x, v = 100 + 3 * t;
    out[t] = __shfl_sync(0xffffffffu, v, t + 3, width);
    out[T + t] = __shfl_down_sync(0xffffffffu, v, 1, width);
    out[2 * T + t] = __shfl_xor_sync(0xffffffffu, v, width - 1, width);
    if (t & 1)
        v = __shfl_xor_sync(0xaaaaaaaau, v, 6);
    else
        v = -__shfl_sync(0x55555555u, v, 10);
    out[3 * T + t] = v;
}

int main(void) {
    int got[4 * T], *d, bad = 0;
    cudaMalloc((void **)&d, sizeof got);
    for (int w = 2; w <= 32; w *= 2) {
        segments<<<1, T>>>(d, w);
        cudaMemcpy(got, d, sizeof got, cudaMemcpyDeviceToHost);
        for (int t = 0; t < T; t++) {
            int first = t / w * w, pos = t % w;
            bad += got[t] != 100 + 3 * (first + (pos + 3) % w);
            bad += got[T + t] != 100 + 3 * (pos == w - 1 ? t : t + 1);
            bad += got[2 * T + t] != 100 + 3 * (first + w - 1 - pos);
            bad += got[3 * T + t] != (t % 2 ? 100 + 3 * (t ^ 6) : -100 - 3 * (t / 32 * 32 + 10));
        }
    }
    cudaFree(d);
    printf(bad ? "FAILED\n" : "PASSED\n");
    return bad != 0;
}

// Threads leave a loop after different trip counts, and its barriers run only in the early trips
// that all of them make.
#include <stdio.h>

#define T 48
#define COMMON 3

__global__ void relay(int *out, int common) {
    __shared__ int slot[T];
    int t = threadIdx.x, v = t * 5 + blockIdx.x;
    for (int trip = 0; trip < common + t % 4; trip++) {
        if (trip < common) {
            slot[t] = v;
            __syncthreads();
            v += slot[(t + 7) % T];
            __syncthreads();
        }
        v += trip + 1;
    }
    out[blockIdx.x * T + t] = v;
}

int main(void) {
    int got[2 * T], now[T], next[T], *d, bad = 0;
    cudaMalloc((void **)&d, sizeof got);
    relay<<<2, T>>>(d, COMMON);
    cudaMemcpy(got, d, sizeof got, cudaMemcpyDeviceToHost);
    for (int b = 0; b < 2; b++) {
        for (int t = 0; t < T; t++)
            now[t] = t * 5 + b;
        for (int r = 1; r <= COMMON; r++) {
            for (int t = 0; t < T; t++)
                next[t] = now[t] + now[(t + 7) % T] + r;
            for (int t = 0; t < T; t++)
                now[t] = next[t];
        }
        for (int t = 0; t < T; t++) {
            for (int r = 1; r <= t % 4; r++)
                now[t] += COMMON + r;
            bad += got[b * T + t] != now[t];
        }
    }
    cudaFree(d);
    printf(bad ? "FAILED\n" : "PASSED\n");
    return bad != 0;
}

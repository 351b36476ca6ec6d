// The counting, all and any forms of the block barrier return block-wide results, one of them as a
// loop condition.
#include <stdio.h>

#define T 70

__global__ void tally(int *out) {
    int t = threadIdx.x, b = blockIdx.x, fuel = (t * 3 + b) % (7 + b), laps = 0;
    int *mine = out + 4 * (b * T + t);
    mine[0] = __syncthreads_count(t % (b + 2) * 256);
    mine[1] = __syncthreads_and(b == 1 || t != T - 1) != 0;
    mine[2] = __syncthreads_or(b == 2 && t == 41) != 0;
    while (__syncthreads_or(fuel > 0)) {
        fuel--;
        laps++;
    }
    mine[3] = laps;
}

int main(void) {
    int got[3 * T * 4], *d, bad = 0;
    cudaMalloc((void **)&d, sizeof got);
    tally<<<3, T>>>(d);
    cudaMemcpy(got, d, sizeof got, cudaMemcpyDeviceToHost);
    for (int b = 0; b < 3; b++) {
        int want[4] = {0, b == 1, b == 2, 0};
        for (int t = 0; t < T; t++) {
            if (t % (b + 2) != 0)
                want[0]++;
            if ((t * 3 + b) % (7 + b) > want[3])
                want[3] = (t * 3 + b) % (7 + b);
        }
        for (int i = 0; i < 4 * T; i++)
            bad += got[b * 4 * T + i] != want[i % 4];
    }
    cudaFree(d);
    printf(bad ? "FAILED\n" : "PASSED\n");
    return bad != 0;
}

// Barriers two calls deep, in functions marked not to be inlined, are reached twice from one
// expression and from a loop condition.
#include <stdio.h>

#define T 64

__device__ __noinline__ int fetch_from(int mine, int who) {
    __shared__ int post[T];
    post[threadIdx.x] = mine;
    __syncthreads();
    int theirs = post[who];
    __syncthreads();
    return theirs;
}

__device__ __noinline__ int block_total(int v) {
    for (int gap = 1; gap < T; gap *= 2)
        v += fetch_from(v, threadIdx.x ^ gap);
    return v;
}

__global__ void drain(int *out) {
    int t = threadIdx.x, left = t % 6, rounds = 0;
    int mix = block_total(t) - 2 * fetch_from(t * t, (t + 1) % T);
    while (block_total(left) > 0) {
        if (left > 0)
            left--;
        rounds++;
    }
    out[t] = mix * 10 + rounds;
}

int main(void) {
    int got[T], *d, sum = 0, most = 0, bad = 0;
    cudaMalloc((void **)&d, sizeof got);
    drain<<<1, T>>>(d);
    cudaMemcpy(got, d, sizeof got, cudaMemcpyDeviceToHost);
    for (int t = 0; t < T; t++) {
        sum += t;
        if (t % 6 > most)
            most = t % 6;
    }
    for (int t = 0; t < T; t++) {
        int n = (t + 1) % T;
        bad += got[t] != (sum - 2 * n * n) * 10 + most;
    }
    cudaFree(d);
    printf(bad ? "FAILED\n" : "PASSED\n");
    return bad != 0;
}

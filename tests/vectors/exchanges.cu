// A straight run of 16 * ROUNDS shuffles, which differ in their constants, under a guard.
#include <stdio.h>

#ifndef ROUNDS
#define ROUNDS 4
#endif

__host__ __device__ inline int blend(int own, int other, int step) {
    return own < other ? other - step : own ^ (other + step);
}

template <int first, int count>
__device__ void exchange(int &value) {
    if constexpr (count == 1) {
        value = blend(value, __shfl_xor_sync(~0u, value, 1 << first % 5), first + 1);
    } else {
        exchange<first, count / 2>(value);
        exchange<first + count / 2, count / 2>(value);
    }
}

__global__ void chain(int *values, unsigned warps) {
    int value = values[threadIdx.x];
    if (threadIdx.x / 32 < warps)
        exchange<0, 16 * ROUNDS>(value);
    values[threadIdx.x] = value;
}

int main() {
    int *values, want[96], old[64], wrong = 0;
    cudaMallocManaged(&values, sizeof want);
    for (int t = 0; t < 96; t++)
        values[t] = want[t] = t * 7919 % 1009;
    chain<<<1, 96>>>(values, 2);
    wrong += cudaDeviceSynchronize() != cudaSuccess;
    for (int step = 0; step < 16 * ROUNDS; step++) {
        for (int t = 0; t < 64; t++)
            old[t] = want[t];
        for (int t = 0; t < 64; t++)
            want[t] = blend(old[t], old[t ^ 1 << step % 5], step + 1);
    }
    for (int t = 0; t < 96; t++)
        wrong += values[t] != want[t];
    puts(wrong ? "FAILED" : "PASSED");
    return wrong != 0;
}

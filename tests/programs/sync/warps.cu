// Votes, shuffles and barrier predicates in a 7x3x2 block: a full warp and a partial one, with
// threads that have exited or are in another branch.
#include <stdio.h>

enum { X = 7, Y = 3, Z = 2, THREADS = X * Y * Z, GONE = 5, RESULTS = 8, BLOCKS = 2 };

__host__ __device__ unsigned lanes_where(int warp, int divisor) {
    unsigned lanes = 0;
    for (int t = 32 * warp; t < 32 * warp + 32 && t < THREADS; t++)
        lanes |= (unsigned)(t != GONE && t % divisor == 0) << t % 32;
    return lanes;
}

__global__ void cooperate(long long *out) {
    int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    long long *mine = out + (blockIdx.x * THREADS + t) * RESULTS;
    if (t == GONE)
        return;
    unsigned present = lanes_where(t / 32, 1);
    mine[0] = __ballot_sync(present, t % 3 == 0);
    mine[1] = (long long)__shfl_sync(present, 0.5 * t + blockIdx.x, 4);
    mine[2] = __shfl_sync(present, (1LL << 40) + t, 2);
    if (t % 2 == 0)
        mine[3] = __ballot_sync(lanes_where(t / 32, 2), t % 3 == 0);
    for (int round = 1; round <= 3; round++)
        mine[4] = 100 * mine[4] + __syncthreads_count(t % round == 0);
    mine[5] = __syncthreads_and(t != GONE) + 2 * __syncthreads_or(t == GONE);

    __shared__ int note[THREADS];
    note[t] = 10 * t;
    __syncwarp(present);
    mine[6] = note[t / 32 * 32];
    mine[7] = __all_sync(present, t < 32) + 2 * __any_sync(present, t == THREADS - 1);
}

int main(void) {
    static long long got[BLOCKS][THREADS][RESULTS];
    long long *out;
    cudaMalloc(&out, sizeof got);
    cudaMemset(out, 0, sizeof got);
    cooperate<<<BLOCKS, dim3(X, Y, Z)>>>(out);
    cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
    int wrong = 0;
    for (int b = 0; b < BLOCKS; b++)
        for (int t = 0; t < THREADS; t++) {
            int warp = t / 32;
            long long want[RESULTS] = {lanes_where(warp, 3),
                                       16 * warp + 2 + b,
                                       (1LL << 40) + 32 * warp + 2,
                                       t % 2 ? 0 : lanes_where(warp, 6),
                                       412114,
                                       1,
                                       320 * warp,
                                       warp ? 2 : 1};
            for (int i = 0; i < RESULTS; i++)
                wrong += got[b][t][i] != (t == GONE ? 0 : want[i]);
        }
    puts(wrong ? "FAILED" : "PASSED");
    return wrong != 0;
}

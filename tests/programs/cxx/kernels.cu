// Template kernels however they come to exist, lambdas as arguments, and device variables.
#include <stdio.h>

struct Gain {
    int factor;
    __host__ __device__ constexpr Gain(int half) : factor(2 * half) {}
};
__constant__ Gain gain(3);
__device__ int never_used_by_a_kernel[2] = {8, 9};
__constant__ const int OFFSETS[2] = {10, 20};

template <typename T, int N>
__global__ void __launch_bounds__(2 * N) fill(T *out) {
    extern __shared__ __align__(8) unsigned char raw[];
    T *staged = reinterpret_cast<T *>(raw);
    staged[threadIdx.x] = N * gain.factor + threadIdx.x;
    __syncthreads();
    out[threadIdx.x] += staged[blockDim.x - 1 - threadIdx.x];
}
template __global__ void fill<float, 7>(float *);

template <typename F>
__global__ void for_each(int *out, F f) {
    const uint3 index = threadIdx;
    out[index.x] += f(index.x);
}

__global__ void lanes(int *out) {
    static int calls;
    unsigned lane, sum;
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
    asm("add.s32 %0, %1, 5;" : "=r"(sum) : "r"(lane));
    out[threadIdx.x] += sum + OFFSETS[lane & 1] + calls;
}

template <typename T>
void launch(T *out) {
    fill<T, 2><<<1, 4, 4 * sizeof(T)>>>(out);
}

int main() {
    int *out, host[4], unused[2], offsets[2], scale = 1000;
    cudaMalloc(&out, sizeof host);
    cudaMemset(out, 0, sizeof host);
    launch(out);
    void (*pointer)(int *) = fill<int, 3>;
    pointer<<<1, 4, sizeof host>>>(out);
    dim3 block(2);
    for_each<<<1, block>>>(out, [] __device__(int) { return 0; });
    block.x = 4;
    for_each<<<1, block>>>(out, [=] __device__(int i) { return i * scale; });
    lanes<<<1, 4>>>(out);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    cudaMemcpyFromSymbol(unused, never_used_by_a_kernel, sizeof unused);
    cudaMemcpyFromSymbol(offsets, OFFSETS, sizeof offsets);
    bool passed = cudaGetLastError() == cudaSuccess && unused[1] == 9 && offsets[1] == 20;
    for (int i = 0; i < 4; i++)
        passed &= host[i] == 5 * 6 + 2 * (3 - i) + i * scale + i + 5 + (i & 1 ? 20 : 10);
    puts(passed ? "PASSED" : "FAILED");
    return !passed;
}

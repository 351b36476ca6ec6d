// What only fibers can run: waits for later threads, lock step through divergent loops and calls,
// recursion, and calls through pointers.
// targets: reference
#include <stdio.h>

enum { T = 70 };

__global__ void relay_backwards(int *out) {
    __shared__ volatile int turn;
    if (threadIdx.x == 0)
        turn = T - 1;
    __syncthreads();
    while (turn != threadIdx.x) {
    }
    out[threadIdx.x] = threadIdx.x == T - 1 ? 0 : ((volatile int *)out)[threadIdx.x + 1] + 1;
    __threadfence();
    turn = threadIdx.x - 1;
}

__device__ __noinline__ void add_from(volatile int *cells, int lane, int other) {
    cells[lane] += cells[other];
}

// Sums over subsets. Lanes skip different iterations, and must still keep in step.
__global__ void divergent_lock_step(int *out) {
    __shared__ volatile int cells[32];
    int lane = threadIdx.x, bit = 1;
    cells[lane] = 1;
    while (bit < 32) {
        int now = bit;
        bit *= 2;
        if (!(lane & now))
            continue;
        add_from(cells, lane, lane ^ now);
    }
    out[lane] = cells[lane];
}

__global__ void active_lanes(int *out) {
    int mask = 0;
    for (int round = 0; round < 3; round++)
        if (threadIdx.x % 3 == round)
            mask = __activemask();
    out[threadIdx.x] = mask ^ __activemask();
}

// The host has its own function of this name, which the linker must not take for this one.
__host__ __device__ inline int fibonacci(int n) {
#ifdef __CUDA_ARCH__
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
#else
    return -n;
#endif
}

__device__ int base = 100, *base_address = &base;
__device__ int plus_base(int n) {
    return n + *base_address;
}
__device__ int (*functions[])(int) = {fibonacci, plus_base};

__global__ void indirect(int *out) {
    __shared__ int even[1], odd[1];
    int *const cells[] = {even, odd};
    *cells[threadIdx.x] = functions[threadIdx.x](10);
    __syncthreads();
    out[threadIdx.x] = threadIdx.x ? odd[0] : even[0];
}

int main(void) {
    int *out, bad = 0;
    cudaMallocManaged(&out, T * sizeof *out);
    relay_backwards<<<1, T>>>(out);
    bad += cudaDeviceSynchronize() != cudaSuccess;
    for (int t = 0; t < T; t++)
        bad += out[t] != T - 1 - t;

    divergent_lock_step<<<1, 32>>>(out);
    cudaDeviceSynchronize();
    for (int t = 0; t < 32; t++)
        bad += out[t] != 1 << __builtin_popcount(t);

    active_lanes<<<1, 20>>>(out);
    cudaDeviceSynchronize();
    for (int t = 0; t < 20; t++)
        bad += out[t] != (~(0x49249 << t % 3) & 0xfffff);

    indirect<<<1, 2>>>(out);
    cudaDeviceSynchronize();
    int (*volatile on_host)(int) = fibonacci;
    bad += out[0] != 55 || out[1] != 110 || on_host(10) != -10;
    puts(bad ? "FAILED" : "PASSED");
    return bad != 0;
}

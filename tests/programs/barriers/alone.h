// Lets a kernel be its own answer. A test file includes itself, with ALONE defined, as the body of
// a host struct, where each thread runs from start to end on its own. That is possible because
// threads talk only through exchange(), whose right result is known in advance.
#ifndef ALONE_H
#define ALONE_H

#include <stdio.h>
#include <string.h>

enum { MAX_THREADS = 42, MAX_BLOCKS = 8, COUNTER = MAX_THREADS * MAX_BLOCKS, WORDS = COUNTER + 1 };

#define THREADS ((int)(blockDim.x * blockDim.y * blockDim.z))
#define THREAD ((int)(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)))
#define BLOCK ((int)(blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z)))
#define MINE (BLOCK * THREADS + THREAD)
#define TOKEN(thread, step) (((thread) + 64u * BLOCK + 1) * (2654435761u + 2u * (step)))
#define NEXT(first, end) (THREAD + 1 < (end) ? THREAD + 1 : (first))
#define PREVIOUS(first, end) (THREAD > (first) ? THREAD - 1 : (end) - 1)

// Threads [first, end), which are all that still run, trade tokens with both neighbours. The result
// is wrong unless all of them are at this call, with the same `step`.
__device__ unsigned exchange_among(int first, int end, unsigned step) {
    __shared__ unsigned tokens[MAX_THREADS];
    tokens[THREAD] = TOKEN(THREAD, step);
    __syncthreads();
    unsigned seen = tokens[NEXT(first, end)] + 3 * tokens[PREVIOUS(first, end)];
    __syncthreads();
    return seen;
}
#define exchange(step) exchange_among(0, THREADS, step)

// These members hide CUDA's names from the kernels' second copies.
struct LoneThread {
    dim3 threadIdx, blockIdx, blockDim, gridDim;

    unsigned exchange_among(int first, int end, unsigned step) {
        return TOKEN(NEXT(first, end), step) + 3 * TOKEN(PREVIOUS(first, end), step);
    }
    void __syncthreads() {}
    void atomicAdd(unsigned *word, unsigned value) {
        *word += value;
    }
};

static dim3 position(unsigned number, dim3 extent) {
    return dim3(number % extent.x, number / extent.x % extent.y, number / extent.x / extent.y);
}

template <typename Alone>
static bool agrees(void (*kernel)(unsigned *, int), void (Alone::*alone)(unsigned *, int),
                   dim3 grid, dim3 block, int n) {
    unsigned got[WORDS], want[WORDS], *device;
    for (int i = 0; i < WORDS; i++)
        want[i] = 7 * i + 1;
    cudaMalloc((void **)&device, sizeof want);
    cudaMemcpy(device, want, sizeof want, cudaMemcpyHostToDevice);
    kernel<<<grid, block>>>(device, n);
    bool launched = cudaGetLastError() == cudaSuccess;
    cudaMemcpy(got, device, sizeof got, cudaMemcpyDeviceToHost);
    cudaFree(device);

    Alone thread;
    thread.gridDim = grid;
    thread.blockDim = block;
    for (unsigned b = 0; b < grid.x * grid.y * grid.z; b++)
        for (unsigned t = 0; t < block.x * block.y * block.z; t++) {
            thread.blockIdx = position(b, grid);
            thread.threadIdx = position(t, block);
            (thread.*alone)(want, n);
        }
    return launched && memcmp(got, want, sizeof got) == 0;
}

// Returns 1 unless the kernel agrees with its lone threads for every shape and every `n`.
template <typename Alone>
static int compare(const char *name, void (*kernel)(unsigned *, int),
                   void (Alone::*alone)(unsigned *, int)) {
    const dim3 grids[] = {dim3(2, 2, 2), dim3(5), dim3(1, 3)};
    const dim3 blocks[] = {dim3(7, 3, 2), dim3(13), dim3(1, 5)};
    const int counts[] = {0, 1, 2, 5};
    for (int shape = 0; shape < 3; shape++)
        for (int n : counts) {
            dim3 block = blocks[shape];
            if (!agrees(kernel, alone, grids[shape], block, n)) {
                printf("%s is wrong for %ux%ux%u threads and n = %d\n", name, block.x, block.y,
                       block.z, n);
                return 1;
            }
        }
    return 0;
}
#define COMPARE(name) compare(#name, name, &Alone::name)

static int verdict(int wrong) {
    puts(wrong ? "FAILED" : "PASSED");
    return wrong != 0;
}

#endif

#undef KERNEL
#ifdef ALONE
#define KERNEL(name) void name(unsigned *out, int n)
#else
#define KERNEL(name) __global__ void __launch_bounds__(MAX_THREADS) name(unsigned *out, int n)
#endif

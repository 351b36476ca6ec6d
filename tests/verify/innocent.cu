// Correct kernels that a careless checker would blame. `verify` must say nothing about any line.
#include <stdio.h>

#ifndef NOW
#define NOW clock64()
#endif

enum { BLOCKS = 24, THREADS = 64, N = BLOCKS * THREADS };

__device__ int thread_id(void) {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

// Slots go out in any order, and so few values are 1 that two orders agree on most slots.
__global__ void compact(unsigned *count, int *ids, char *flags) {
    unsigned slot = atomicAdd(count, 1);
    ids[slot] = thread_id();
    flags[slot] = thread_id() % 97 == 0;
}

__global__ void float_sums(float *sums) {
    atomicAdd(&sums[0], 1.0f / (1 + thread_id()));
    atomicAdd(&sums[1], (thread_id() < N / 2 ? 1 : -1) * 0.37f * (1 + thread_id() % (N / 2)));
}

__global__ void last_writer_wins(int *winner) {
    atomicExch(winner, thread_id() == 0 || thread_id() == N - 1 ? 7 : thread_id());
}

__global__ void look_before_atomics(int *best, unsigned *product) {
    int own = thread_id() * 37 % 1001;
    if (own > *best)
        atomicMax(best, own);
    unsigned old = *product, assumed;
    do {
        assumed = old;
        old = atomicCAS(product, assumed, (assumed | 1) * 3);
    } while (old != assumed);
}

__global__ void last_block_sums(int *parts, unsigned *done, int *total) {
    __shared__ bool is_last;
    parts[thread_id()] = thread_id() % 5;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0)
        is_last = atomicInc(done, BLOCKS) == BLOCKS - 1;
    __syncthreads();
    if (is_last)
        for (int i = threadIdx.x; i < N; i += THREADS)
            atomicAdd(total, parts[i]);
    if (is_last && threadIdx.x == 1)
        *done = 0;
}

__global__ void under_a_lock(int *lock, int *total) {
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
    *total += thread_id();
    __threadfence();
    atomicExch(lock, 0);
}

__global__ void warp_synchronous(int *out) {
    __shared__ int cells[THREADS];
    int t = threadIdx.x;
    cells[t] = t;
    __syncthreads();
    volatile int *shared = cells;
    for (int step = 32; step > 0; step /= 2)
        if (t < step)
            shared[t] += shared[t + step];
    if (t == 0)
        out[blockIdx.x] = cells[0];
}

__global__ void half_warps(int *out) {
    __shared__ int cells[THREADS];
    cells[threadIdx.x] = thread_id();
    __syncwarp(threadIdx.x & 16 ? 0xffff0000u : 0x0000ffffu);
    out[thread_id()] = cells[threadIdx.x ^ 5];
}

struct Padded {
    char tag;
    double weight;
    short rank;
};

__global__ void padding_and_bytes(Padded *records, char *bytes) {
    Padded own;
    own.tag = 'a';
    own.weight = thread_id() / 3.0;
    own.rank = threadIdx.x;
    records[thread_id()] = own;
    bytes[thread_id()] = threadIdx.x;
    atomicOr((int *)bytes, threadIdx.x / THREADS); // with 0, it cannot disturb those writes
}

__global__ void timed_greeting(long long *elapsed, float *not_numbers) {
    long long start = NOW;
    printf("greeting %d\n", 42);
    not_numbers[0] = sqrtf(not_numbers[1] - 1);
    *elapsed = NOW - start;
}

template <class T>
static T *zeros(void) {
    T *memory;
    cudaMalloc(&memory, N * sizeof(T));
    cudaMemset(memory, 0, N * sizeof(T));
    return memory;
}

int main(void) {
    compact<<<BLOCKS, THREADS>>>(zeros<unsigned>(), zeros<int>(), zeros<char>());
    float_sums<<<BLOCKS, THREADS>>>(zeros<float>());
    last_writer_wins<<<BLOCKS, THREADS>>>(zeros<int>());
    look_before_atomics<<<BLOCKS, THREADS>>>(zeros<int>(), zeros<unsigned>());
    last_block_sums<<<BLOCKS, THREADS>>>(zeros<int>(), zeros<unsigned>(), zeros<int>());
    under_a_lock<<<BLOCKS, THREADS>>>(zeros<int>(), zeros<int>());
    warp_synchronous<<<BLOCKS, THREADS>>>(zeros<int>());
    half_warps<<<BLOCKS, THREADS>>>(zeros<int>());
    padding_and_bytes<<<BLOCKS, THREADS>>>(zeros<Padded>(), zeros<char>());
    timed_greeting<<<1, 1>>>(zeros<long long>(), zeros<float>());
    printf("an unfinished line");
    return 0;
}

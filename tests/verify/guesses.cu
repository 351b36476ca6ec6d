// Faults that follow reads which `verify` first made without a history, and innocent restarts.
#include <stdio.h>

enum { BLOCKS = 3, THREADS = 64, COUNT = BLOCKS * THREADS, ARRAYS = 9 };

__global__ void last_thread_overwrites(int *out, int *in) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    out[i] = in[i];
    if (i == COUNT - 1)
        in[5] = 77; // error: data race
}

__global__ void last_thread_adds(int *out, int *in) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    out[i] = in[i];
    if (i == COUNT - 1)
        atomicAdd(in + 5, 1); // error: data race
}

__global__ void second_round_lacks_a_barrier(int *out) {
    __shared__ int tile[THREADS];
    int sum = 0;
    tile[threadIdx.x] = threadIdx.x;
    for (int round = 0; round < 2; round++) {
        __syncthreads();
        sum += tile[THREADS - 1 - threadIdx.x];
    }
    if (blockIdx.x == BLOCKS - 1 && threadIdx.x == THREADS - 1)
        tile[THREADS - 1] = -1; // error: data race
    out[blockIdx.x * THREADS + threadIdx.x] = sum;
}

__global__ void write_precedes_read(int *out) {
    __shared__ int tile[THREADS];
    int sum = 0;
    tile[threadIdx.x] = threadIdx.x;
    for (int round = 0; round < 2; round++) {
        __syncthreads();
        if (round == 1 && threadIdx.x == 0)
            tile[0] = -1;
        sum += tile[THREADS - 1 - threadIdx.x]; // error: data race
    }
    out[blockIdx.x * THREADS + threadIdx.x] = sum;
}

__global__ void overruns(int *out, const int *in) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    out[i] = in[i + 1]; // error: out-of-bounds read
}

struct Arrays {
    int *at[ARRAYS];
};

__global__ void updates_many(Arrays arrays) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i == 0)
        printf("once\n");
    for (int k = 0; k < ARRAYS; k++)
        arrays.at[k][i] += 1 + arrays.at[(k + 1) % ARRAYS][i];
}

__global__ void allocates(int *data) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    int *cell = (int *)malloc(sizeof(int));
    *cell = data[i];
    data[i] = *cell + 1;
    free(cell);
}

__global__ void misaligned(int *out, const char *in) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    out[i] = *(const int *)(in + 4 * (i / 2) + 2 * (i == 100)); // error: misaligned
}

int main() {
    Arrays arrays;
    for (int *&array : arrays.at)
        cudaMalloc(&array, COUNT * sizeof(int));
    int *a = arrays.at[0], *b = arrays.at[1];
    updates_many<<<BLOCKS, THREADS>>>(arrays);
    allocates<<<BLOCKS, THREADS>>>(a);
    last_thread_overwrites<<<BLOCKS, THREADS>>>(a, b);
    last_thread_adds<<<BLOCKS, THREADS>>>(a, b);
    second_round_lacks_a_barrier<<<BLOCKS, THREADS>>>(a);
    write_precedes_read<<<BLOCKS, THREADS>>>(a);
    overruns<<<BLOCKS, THREADS>>>(a, b);
    misaligned<<<BLOCKS, THREADS>>>(a, (char *)b);
    cudaDeviceSynchronize();
}

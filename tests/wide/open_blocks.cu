// Threads that cooperate, in blocks whose length only the launch knows.
#include "data.h"

// Each block walks down a tree, and the thread whose key matches chooses the next node.
__global__ void descends(const int *keys, const int *wanted, int *nodes, int *next, int depth) {
    int own = blockIdx.x, key = threadIdx.x;
    for (int level = 0; level < depth; level++) {
        if (key == (keys[nodes[own] * blockDim.x] + wanted[own]) % blockDim.x)
            next[own] = keys[nodes[own] * blockDim.x + key];
        __syncthreads();
        if (key == 0)
            nodes[own] = next[own];
        __syncthreads();
    }
}
__global__ void reverses_segments(const int *starts, const int *in, int *out, int *sums) {
    extern __shared__ int row[];
    int start = starts[blockIdx.x] + 200 * blockIdx.x, sum = 0;
    row[threadIdx.x] = in[start + threadIdx.x];
    __syncthreads();
    out[start + threadIdx.x] = row[blockDim.x - 1 - threadIdx.x];
    for (int i = 0; i < blockDim.x; i++)
        sum += row[i] * (threadIdx.x + i);
    sums[GLOBAL_X] = sum;
}
__global__ void scatters_totals(const int *at, const int *in, int *out) {
    extern __shared__ int part[];
    part[threadIdx.x] = in[at[GLOBAL_X]];
    for (int apart = 1; apart < blockDim.x; apart *= 2) {
        __syncthreads();
        if (threadIdx.x % (2 * apart) == 0 && threadIdx.x + apart < blockDim.x)
            part[threadIdx.x] += part[threadIdx.x + apart];
    }
    if (threadIdx.x == 0)
        out[97 * blockIdx.x + at[blockIdx.x]] = part[0];
}

static void launch_all(int grid, int block) {
    size_t bytes = block * sizeof(int);
    descends<<<grid, block>>>(Ints(97 * block), Ints(grid), Ints(grid), Ints(grid), block % 4);
    reverses_segments<<<grid, block, bytes>>>(Ints(grid), Ints(200 * grid), Ints(200 * grid),
                                              Ints(grid * block));
    scatters_totals<<<grid, block, bytes>>>(Ints(grid * block), Ints(97), Ints(97 * grid));
}

int main() {
    const int sizes[][2] = {{1, 1}, {3, 2}, {11, 31}, {2, 64}, {19, 103}};
    for (const int *size : sizes)
        launch_all(size[0], size[1]);
    descends<<<2, sizes[3][1] * 16>>>(Ints(97 * 1024), Ints(2), Ints(2), Ints(2), 3);
    return cudaDeviceSynchronize();
}

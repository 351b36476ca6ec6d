// Accesses that need bursts although they are not written as one element for each thread.
#include <stdio.h>

enum { SIDE = 21, CELLS = SIDE * SIDE * SIDE };

__global__ void striding(const int *__restrict__ from, int *__restrict__ to, int count) {
    int step = blockDim.x * gridDim.x;
    for (int at = threadIdx.x + blockDim.x * blockIdx.x; at < count; at += step)
        to[at] = 3 * from[at];
}

__global__ void clamped(const int *__restrict__ from, int *__restrict__ to, int side) {
    int column = threadIdx.x + blockDim.x * blockIdx.x, row = threadIdx.y + blockDim.y * blockIdx.y;
    if (column < side && row < side)
        to[row * side + column] =
            from[row * side + min(column + 1, side - 1)] - from[max(row - 1, 0) * side + column];
}

__global__ void volume(const int *__restrict__ from, int *__restrict__ to, int side) {
    int column = threadIdx.x + blockDim.x * blockIdx.x, row = threadIdx.y + blockDim.y * blockIdx.y;
    int at = ((threadIdx.z + blockDim.z * blockIdx.z) * side + row) * side + column;
    if (column > 0 && column < side - 1)
        to[at] = from[at + 1] - from[at - 1];
}

int main() {
    int *from, *to, wrong = 0;
    cudaMallocManaged(&from, CELLS * sizeof(int));
    cudaMallocManaged(&to, CELLS * sizeof(int));
    for (int i = 0; i < CELLS; i++)
        from[i] = i * 7919 % 1009;
    striding<<<5, 64>>>(from, to, CELLS);
    cudaDeviceSynchronize();
    for (int i = 0; i < CELLS; i++)
        wrong += to[i] != 3 * from[i];
    clamped<<<dim3(2, 3), dim3(16, 8)>>>(from, to, SIDE);
    cudaDeviceSynchronize();
    for (int i = 0; i < SIDE * SIDE; i++)
        wrong += to[i] != from[i + (i % SIDE < SIDE - 1)] - from[i < SIDE ? i : i - SIDE];
    volume<<<dim3(2, 7, 7), dim3(16, 3, 3)>>>(from, to, SIDE);
    cudaDeviceSynchronize();
    for (int i = 0; i < CELLS; i++)
        wrong += i % SIDE > 0 && i % SIDE < SIDE - 1 && to[i] != from[i + 1] - from[i - 1];
    puts(wrong ? "FAILED" : "PASSED");
    return wrong != 0;
}

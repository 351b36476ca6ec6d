// targets: cpu
// flags: --sanitize --kernel-compiler gcc
// A pointer to a table's first element walks all of its rows. In the C, no subscript leaves a row.
#include <stdio.h>

__device__ int total(const int *cells, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += cells[i];
    return sum;
}

__global__ void walk(int *out, int count) {
    __shared__ int table[3][2];
    int own[2][2] = {{1, 2}, {3, 4}}, *flat = &table[0][0];
    flat[threadIdx.x] = 1 << threadIdx.x;
    __syncthreads();
    const int *last = &own[0][0] + count / 2;
    out[threadIdx.x] = total(table[0], count) + 100 * *last + 1000 * table[2][threadIdx.x % 2];
}

int main() {
    int *out;
    cudaMallocManaged(&out, 6 * sizeof *out);
    walk<<<1, 6>>>(out, 6);
    bool is_right = cudaDeviceSynchronize() == cudaSuccess;
    for (int t = 0; t < 6; t++)
        is_right &= out[t] == 63 + 400 + (t % 2 ? 32000 : 16000);
    puts(is_right ? "PASSED" : "FAILED");
    return !is_right;
}

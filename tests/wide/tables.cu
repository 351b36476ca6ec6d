// Flat shared arrays with rows, __device__ arrays, tiles of one column, and look-ups under guards.
#include "data.h"

// The subscripts run in variables of their own.
__global__ void transforms_blocks(const int *in, const int *basis, int *out) {
    __shared__ int factors[64], block[64], half[64];
    int x = threadIdx.x, y = threadIdx.y, own = 8 * y + x;
    factors[own] = basis[own];
    block[own] = in[64 * blockIdx.x + own];
    __syncthreads();
    int sum = 0, left = y, right = x;
    for (int k = 0; k < 8; k++) {
        sum += factors[left] * block[right];
        left += 8;
        right += 8;
    }
    half[own] = sum;
    __syncthreads();
    sum = 0;
    for (int k = 0; k < 8; k++)
        sum += half[8 * y + k] * factors[8 * k + x];
    out[64 * blockIdx.x + own] = sum;
}
// A column runs on into the next row in one array, and back into the last in the other.
__global__ void passes_its_row(const int *in, int *out) {
    __shared__ int ahead[64], behind[64], mirrored[64];
    int x = threadIdx.x, y = threadIdx.y, own = 8 * y + x;
    ahead[own] = behind[own] = mirrored[63 - own] = in[64 * blockIdx.x + own] / (1 + x);
    __syncthreads();
    int sum = 0;
    for (int k = 1; k < 7; k++)
        sum += ahead[8 * k + x + 1] + 3 * behind[8 * k + y - 1] + k * mirrored[8 * k + 7 - x];
    out[64 * blockIdx.x + own] = sum;
}

__device__ int taps[13] = {1, -2, 3, 4, 5, 6, 7, 6, 5, 4, 3, 2, 9};
__device__ short weights[70];
__global__ void filters(const int *in, int *out, int n) {
    int i = GLOBAL_X, sum = 0;
    if (i >= n)
        return;
    for (int k = 0; k < 13; k++)
        sum += taps[k] * in[i + k];
    out[i] = sum;
}
__global__ void updates_weights(const int *in, int *out, int n) {
    int i = GLOBAL_X;
    if (i < n && i < 70) {
        out[i] = weights[i];
        weights[i] += in[i];
        out[i] += 100 * weights[i];
    }
}
__global__ void weighs(int *data, int n) {
    int i = GLOBAL_X;
    if (i < n)
        data[i] *= i < 69 ? weights[i + 1] : taps[12];
}

__global__ void takes_a_column(const int *in, int *out, int w, int h) {
    int y = GLOBAL_X;
    if (y < h)
        out[y] = in[y * w + w - 1];
}
__global__ void sets_a_column(const int *in, int *out, int w, int h) {
    int y = GLOBAL_X;
    if (y < h)
        out[y * w] = in[y];
}

__global__ void finds_first(const int *table, const int *keys, int *out, int n, int m) {
    int i = GLOBAL_X, found = -1;
    if (i >= n)
        return;
    for (int k = 0; k < m; k++)
        if (found < 0 && table[k] >= keys[i])
            found = k;
    out[i] = found;
}
__global__ void updates_either(const int *in, int *rows, int n, int w) {
    int i = GLOBAL_X;
    if (i >= n)
        return;
    int value = in[i];
    if (value & 1)
        rows[i * w] += value;
    else
        rows[i * w + value % w] -= 3;
}

int main() {
    for (int n : {0, 1, 31, 69, 257, 2101}) {
        int grid = blocks(n, 64), w = 1 + n % 7;
        transforms_blocks<<<grid, dim3(8, 8)>>>(Ints(64 * grid), Ints(64), Ints(64 * grid));
        passes_its_row<<<grid, dim3(8, 8)>>>(Ints(64 * grid), Ints(64 * grid));
        filters<<<grid, 64>>>(Ints(n + 12), Ints(n), n);
        updates_weights<<<grid, 64>>>(Ints(n), Ints(n), n);
        weighs<<<grid, 64>>>(Ints(n), n);
        takes_a_column<<<grid, 64>>>(Ints(w * n), Ints(n), w, n);
        sets_a_column<<<grid, 64>>>(Ints(n), Ints(w * n), w, n);
        finds_first<<<grid, 64>>>(Ints(w), Ints(n), Ints(n), n, w);
        updates_either<<<grid, 64>>>(Ints(n), Ints(w * n), n, w);
    }
    return cudaDeviceSynchronize();
}

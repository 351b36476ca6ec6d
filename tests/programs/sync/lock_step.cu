// Old code that counts on a warp running in lock step through volatile shared memory.
// targets: reference cpu hls simt
#include <stdio.h>

enum { THREADS = 64, BLOCKS = 3 };

__device__ void reduce_warp(volatile int *sums, int t) {
    for (int reach = 32; reach > 0; reach /= 2)
        sums[t] += sums[t + reach];
}

__global__ void reduce(const int *in, int *out) {
    __shared__ int sums[THREADS];
    int t = threadIdx.x;
    sums[t] = in[blockIdx.x * THREADS + t];
    __syncthreads();
    if (t < 32)
        reduce_warp(sums, t);
    if (t == 0)
        out[blockIdx.x] = sums[0];
}

// Each thread reads what a lower one is about to overwrite, so ascending order alone is wrong.
__global__ void scan(const int *in, int *out) {
    __shared__ volatile int row[THREADS / 32][48];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32, i = blockIdx.x * THREADS + threadIdx.x;
    if (lane < 16)
        row[warp][lane] = 0;
    row[warp][16 + lane] = in[i];
    for (int reach = 1; reach < 32; reach *= 2)
        row[warp][16 + lane] += row[warp][16 + lane - reach];
    out[i] = row[warp][16 + lane];
}

// Lanes that collide on a bin retry until their own tag is the one that stuck.
__global__ void tagged_histogram(const int *in, int *out) {
    __shared__ volatile unsigned bins[4];
    unsigned t = threadIdx.x, bin = in[t] % 4, count;
    if (t < 4)
        bins[t] = 0;
    __syncthreads();
    do {
        count = (t << 27) | ((bins[bin] & 0x7FFFFFF) + 1);
        bins[bin] = count;
    } while (bins[bin] != count);
    __syncthreads();
    if (t < 4)
        out[t] = bins[t] & 0x7FFFFFF;
}

struct Nibbles {
    unsigned own : 4, neighbours : 4;
};

__global__ void bit_fields(int *out) {
    __shared__ volatile Nibbles cells[THREADS];
    int t = threadIdx.x;
    cells[t].own = t % 16;
    cells[t].neighbours = cells[t ^ 1].own;
    out[t] = cells[t ^ 2].neighbours;
}

int main(void) {
    enum { N = BLOCKS * THREADS };
    int *in, *out, wrong = 0, sum = 0, bins[4] = {0};
    cudaMallocManaged(&in, N * sizeof *in);
    cudaMallocManaged(&out, N * sizeof *out);
    for (int i = 0; i < N; i++)
        in[i] = i * i % 23;

    reduce<<<BLOCKS, THREADS>>>(in, out);
    cudaDeviceSynchronize();
    for (int i = 0; i < N; i++) {
        sum = in[i] + (i % THREADS ? sum : 0);
        wrong += i % THREADS == THREADS - 1 && out[i / THREADS] != sum;
    }
    scan<<<BLOCKS, THREADS>>>(in, out);
    cudaDeviceSynchronize();
    for (int i = 0; i < N; i++) {
        sum = in[i] + (i % 32 ? sum : 0);
        wrong += out[i] != sum;
    }
    tagged_histogram<<<1, 32>>>(in, out);
    cudaDeviceSynchronize();
    for (int i = 0; i < 32; i++)
        bins[in[i] % 4]++;
    for (int i = 0; i < 4; i++)
        wrong += out[i] != bins[i];
    bit_fields<<<1, THREADS>>>(out);
    cudaDeviceSynchronize();
    for (int t = 0; t < THREADS; t++)
        wrong += out[t] != (t ^ 3) % 16;
    puts(wrong ? "FAILED" : "PASSED");
    return wrong != 0;
}

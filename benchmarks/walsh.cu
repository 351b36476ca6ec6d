// Fast Walsh-Hadamard transform, in place. One kernel does each butterfly stage that spans blocks,
// and another does all the short stages on chip.
#include "benchmark.h"

#ifndef SIZE
#define SIZE 512 // a power of two, at least 2 * THREADS
#endif
#ifndef THREADS
#define THREADS 32 // a power of two
#endif

#pragma FCUDA GRID x_dim=THREADS
#pragma FCUDA COREINFO num_cores=1 pipeline=PIPELINE
__global__ void long_stage(int *data, int stride) {
    __shared__ int low[THREADS], high[THREADS];
    int t = threadIdx.x;
    int pair = blockIdx.x * THREADS;
    int base = pair / stride * 2 * stride + pair % stride;

#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0|0] pointer=[data|data] size=[THREADS|THREADS] cores=CORES unroll=UNROLL mpart=MPART array_split=[low|high]
    low[t] = data[base + t];
    high[t] = data[base + stride + t];
#pragma FCUDA TRANSFER end name=fetch
#pragma FCUDA COMPUTE begin name=compute cores=CORES unroll=UNROLL mpart=MPART array_split=[low|high]
    int a = low[t], b = high[t];
    low[t] = a + b;
    high[t] = a - b;
#pragma FCUDA COMPUTE end name=compute
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1|1] pointer=[data|data] size=[THREADS|THREADS] cores=CORES unroll=UNROLL mpart=MPART array_split=[low|high]
    data[base + t] = low[t];
    data[base + stride + t] = high[t];
#pragma FCUDA TRANSFER end name=write
}

#pragma FCUDA GRID x_dim=THREADS
#pragma FCUDA COREINFO num_cores=1 pipeline=PIPELINE
__global__ void short_stages(int *data) {
    __shared__ int part[2 * THREADS];
    int t = threadIdx.x;
    int base = blockIdx.x * 2 * THREADS;

#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0|0] pointer=[data|data] size=[THREADS|THREADS] cores=CORES unroll=UNROLL mpart=MPART
    part[t] = data[base + t];
    part[THREADS + t] = data[base + THREADS + t];
#pragma FCUDA TRANSFER end name=fetch
    __syncthreads();
#pragma FCUDA COMPUTE begin name=compute cores=CORES unroll=UNROLL mpart=MPART
    for (int stride = THREADS; stride > 0; stride /= 2) {
        int i = 2 * t - (t & (stride - 1));
        int a = part[i], b = part[i + stride];
        part[i] = a + b;
        part[i + stride] = a - b;
        __syncthreads();
    }
#pragma FCUDA COMPUTE end name=compute
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1|1] pointer=[data|data] size=[THREADS|THREADS] cores=CORES unroll=UNROLL mpart=MPART
    data[base + t] = part[t];
    data[base + THREADS + t] = part[THREADS + t];
#pragma FCUDA TRANSFER end name=write
}

int main() {
    static_assert((SIZE & (SIZE - 1)) == 0 && SIZE % (2 * THREADS) == 0,
                  "SIZE must be a power of two that 2 * THREADS divides");
    Array<int> data(SIZE), want(SIZE);
    unsigned seed = 3;
    for (int i = 0; i < SIZE; i++)
        data[i] = random_int(&seed, -100, 100);
    data.upload();

    int blocks = SIZE / (2 * THREADS);
    for (int stride = SIZE / 2; stride > THREADS; stride /= 2)
        long_stage<<<blocks, THREADS>>>(data.device, stride);
    short_stages<<<blocks, THREADS>>>(data.device);

    // By definition: entry (i, j) of the matrix is -1 when i and j share an odd number of bits.
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j++)
            want[i] += __builtin_parity(i & j) ? -data[j] : data[j];
    return check(data, want);
}

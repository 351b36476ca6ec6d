// One-dimensional convolution with its taps in constant memory. A block fetches two spans of the
// input, which cover its outputs and the taps' reach beyond them.
#include "benchmark.h"

#ifndef SIZE
#define SIZE 448 // outputs: a multiple of THREADS
#endif
#ifndef TAPS
#define TAPS 9 // at most THREADS + 1
#endif
#ifndef THREADS
#define THREADS 64
#endif

__constant__ float taps[TAPS];

#pragma FCUDA GRID x_dim=THREADS
#pragma FCUDA COREINFO num_cores=1 pipeline=PIPELINE
__global__ void convolution(float *__restrict__ out, const float *__restrict__ in) {
    __shared__ float window[2 * THREADS], result[THREADS];
    int t = threadIdx.x;
    int base = blockIdx.x * THREADS;

#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0|0] pointer=[in|in] size=[THREADS|THREADS] cores=CORES unroll=UNROLL mpart=MPART array_split=[window]
    window[t] = in[base + t];
    window[THREADS + t] = in[base + THREADS + t];
#pragma FCUDA TRANSFER end name=fetch
    __syncthreads();
#pragma FCUDA COMPUTE begin name=compute cores=CORES unroll=UNROLL mpart=MPART array_split=[window|result]
    float sum = 0;
    for (int k = 0; k < TAPS; k++)
        sum += taps[k] * window[t + TAPS - 1 - k];
    result[t] = sum;
#pragma FCUDA COMPUTE end name=compute
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[out] size=[THREADS] cores=CORES unroll=UNROLL mpart=MPART array_split=[result]
    out[base + t] = result[t];
#pragma FCUDA TRANSFER end name=write
}

int main() {
    static_assert(SIZE % THREADS == 0, "SIZE must be a multiple of THREADS");
    static_assert(TAPS <= THREADS + 1, "the taps must not reach beyond the second span");
    Array<float> in(SIZE + THREADS), filter(TAPS), out(SIZE);
    Array<double> want(SIZE);
    unsigned seed = 9;
    for (int i = 0; i < in.count; i++)
        in[i] = random_float(&seed, -1, 1);
    for (int k = 0; k < TAPS; k++)
        filter[k] = random_float(&seed, -1, 1);
    in.upload();
    require(cudaMemcpyToSymbol(taps, filter.host, TAPS * sizeof(float)));

    convolution<<<SIZE / THREADS, THREADS>>>(out.device, in.device);

    for (int i = 0; i < SIZE; i++)
        for (int k = 0; k < TAPS; k++)
            want[i] += (double)filter[k] * in[i + TAPS - 1 - k];
    return check(out, want, 1e-5);
}

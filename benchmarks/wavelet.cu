// Full Haar wavelet decomposition of each segment of a signal. A segment's output is its overall
// average, then its details from the coarsest level to the finest.
#include "benchmark.h"

#ifndef SIZE
#define SIZE 512 // samples: a multiple of SEGMENT
#endif
#ifndef THREADS
#define THREADS 32 // a power of two
#endif
#define SEGMENT (2 * THREADS)
#define SQRT_HALF 0.70710678f

#pragma FCUDA GRID x_dim=THREADS
#pragma FCUDA COREINFO num_cores=1 pipeline=PIPELINE
__global__ void wavelet(float *__restrict__ out, const float *__restrict__ in) {
    __shared__ float signal[SEGMENT], coefficients[SEGMENT];
    int t = threadIdx.x;
    int base = blockIdx.x * SEGMENT;

#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0|0] pointer=[in|in] size=[THREADS|THREADS] cores=CORES unroll=UNROLL mpart=MPART array_split=[signal]
    signal[t] = in[base + t];
    signal[THREADS + t] = in[base + THREADS + t];
#pragma FCUDA TRANSFER end name=fetch
    __syncthreads();
#pragma FCUDA COMPUTE begin name=compute cores=CORES unroll=UNROLL mpart=MPART array_split=[signal]
    for (int pairs = THREADS; pairs > 0; pairs /= 2) {
        float average = 0;
        if (t < pairs) {
            average = (signal[2 * t] + signal[2 * t + 1]) * SQRT_HALF;
            coefficients[pairs + t] = (signal[2 * t] - signal[2 * t + 1]) * SQRT_HALF;
        }
        __syncthreads();
        if (t < pairs)
            signal[t] = average;
        __syncthreads();
    }
    if (t == 0)
        coefficients[0] = signal[0];
#pragma FCUDA COMPUTE end name=compute
    __syncthreads();
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1|1] pointer=[out|out] size=[THREADS|THREADS] cores=CORES unroll=UNROLL mpart=MPART
    out[base + t] = coefficients[t];
    out[base + THREADS + t] = coefficients[THREADS + t];
#pragma FCUDA TRANSFER end name=write
}

int main() {
    static_assert(SIZE % SEGMENT == 0, "SIZE must be a multiple of 2 * THREADS");
    Array<float> in(SIZE), out(SIZE);
    Array<double> want(SIZE);
    unsigned seed = 4;
    for (int i = 0; i < SIZE; i++)
        in[i] = random_float(&seed, -1, 1);
    in.upload();

    wavelet<<<SIZE / SEGMENT, THREADS>>>(out.device, in.device);

    // Each coefficient is the inner product of the segment with one Haar function.
    for (int base = 0; base < SIZE; base += SEGMENT)
        for (int i = 0; i < SEGMENT; i++) {
            want[base] += in[base + i] / sqrt((double)SEGMENT);
            for (int width = 2; width <= SEGMENT; width *= 2) {
                double sign = i % width < width / 2 ? 1 : -1;
                want[base + SEGMENT / width + i / width] +=
                    sign * in[base + i] / sqrt((double)width);
            }
        }
    return check(out, want, 1e-5);
}

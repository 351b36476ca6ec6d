// Sum of an array of any length. Each block adds its part as a tree, and the launches repeat until
// one value is left.
#include "benchmark.h"

#ifndef SIZE
#define SIZE 5000
#endif
#ifndef THREADS
#define THREADS 64 // a power of two
#endif

#pragma FCUDA GRID x_dim=THREADS
#pragma FCUDA COREINFO num_cores=1 pipeline=PIPELINE
__global__ void reduction(int *__restrict__ sums, const int *__restrict__ in, int n) {
    __shared__ int partial[THREADS];
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;

#pragma FCUDA COMPUTE begin name=fetch cores=CORES unroll=UNROLL mpart=MPART array_split=[partial]
    partial[t] = i < n ? in[i] : 0;
#pragma FCUDA COMPUTE end name=fetch
    __syncthreads();
#pragma FCUDA COMPUTE begin name=compute cores=CORES unroll=UNROLL mpart=MPART array_split=[partial]
    for (int stride = THREADS / 2; stride > 0; stride /= 2) {
        if (t < stride)
            partial[t] += partial[t + stride];
        __syncthreads();
    }
#pragma FCUDA COMPUTE end name=compute
#pragma FCUDA COMPUTE begin name=write cores=CORES unroll=UNROLL mpart=MPART array_split=[partial]
    if (t == 0)
        sums[blockIdx.x] = partial[0];
#pragma FCUDA COMPUTE end name=write
}

int main() {
    Array<int> in(SIZE), total(1), want(1);
    Array<int> even(blocks_for(SIZE, THREADS)), odd(blocks_for(SIZE, THREADS));
    unsigned seed = 8;
    for (int i = 0; i < SIZE; i++)
        in[i] = random_int(&seed, 1, 100);
    in.upload();

    int *from = in.device;
    for (int n = SIZE; from != total.device; n = blocks_for(n, THREADS)) {
        int *to = n <= THREADS ? total.device : from == even.device ? odd.device : even.device;
        reduction<<<blocks_for(n, THREADS), THREADS>>>(to, from, n);
        from = to;
    }

    for (int i = 0; i < SIZE; i++)
        want[0] += in[i];
    return check(total, want);
}

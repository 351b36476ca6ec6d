// Each of 1024 threads keeps a 10 KiB private array alive across barriers, more in total than a
// usual 8 MiB host stack.
#include <stdio.h>

#define T 1024
#define WORDS 2560

__global__ void __launch_bounds__(T) hoard(unsigned *out, int stride) {
    __shared__ unsigned pick[T];
    unsigned own[WORDS], t = threadIdx.x, sum = 0;
    for (int i = 0; i < WORDS; i++)
        own[i] = t * 7919u + i * i;
    for (int round = 0; round < 3; round++) {
        pick[t] = (t * stride + round) % WORDS;
        __syncthreads();
        sum = sum * 31 + own[pick[(t + 1) % T]];
        __syncthreads();
    }
    out[t] = sum;
}

int main(void) {
    unsigned got[T], *d;
    int bad = 0;
    cudaMalloc((void **)&d, sizeof got);
    hoard<<<1, T>>>(d, 13);
    cudaMemcpy(got, d, sizeof got, cudaMemcpyDeviceToHost);
    for (unsigned t = 0; t < T; t++) {
        unsigned want = 0;
        for (unsigned r = 0; r < 3; r++) {
            unsigned i = ((t + 1) % T * 13 + r) % WORDS;
            want = want * 31 + t * 7919u + i * i;
        }
        bad += got[t] != want;
    }
    cudaFree(d);
    printf(bad ? "FAILED\n" : "PASSED\n");
    return bad != 0;
}

// cuRAND's generators in hardware, against what NVIDIA's cuRAND 10.4 gave.
#include <cstdio>
#include <curand_kernel.h>

__global__ void first(unsigned *out, unsigned long long seed, int subsequence, int offset) {
    curandState xorwow;
    curandStatePhilox4_32_10_t philox;
    curand_init(seed, subsequence, offset, &xorwow);
    curand_init(seed, subsequence, offset, &philox);
    out[0] = curand(&xorwow);
    out[1] = curand(&philox);
}

int main() {
    unsigned *out;
    cudaMallocManaged(&out, 2 * sizeof *out);
    first<<<1, 1>>>(out, 0x123456789abcull, 1001, 4243);
    bool ok = cudaDeviceSynchronize() == cudaSuccess && out[0] == 40276285 && out[1] == 946345765;
    puts(ok ? "PASSED" : "FAILED");
    return !ok;
}

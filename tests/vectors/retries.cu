// A closing compare-and-swap loop, in two spellings, leaves the work before it in vectors.
#include <cstdio>

__device__ int hash(int seed) {
    for (int i = 0; i < 100; i++)
        seed = (seed * 31 + i) & 0xffff;
    return seed;
}

__global__ void with_break(int *largest) {
    int mine = hash(blockIdx.x * blockDim.x + threadIdx.x);
    for (int seen = atomicAdd(largest, 0); mine > seen;) {
        int found = atomicCAS(largest, seen, mine);
        if (found == seen)
            break;
        seen = found;
    }
}

__global__ void with_do(int *sum) {
    int mine = hash(blockIdx.x * blockDim.x + threadIdx.x), old = 0, assumed;
    do {
        assumed = old;
        old = atomicCAS(sum, assumed, assumed + mine);
    } while (old != assumed);
}

int main() {
    int *out, largest = 0, sum = 0;
    cudaMallocManaged(&out, 2 * sizeof *out);
    out[0] = out[1] = 0;
    with_break<<<9, 64>>>(out);
    with_do<<<9, 64>>>(out + 1);
    cudaDeviceSynchronize();
    for (int thread = 0; thread < 9 * 64; thread++) {
        int value = thread;
        for (int i = 0; i < 100; i++)
            value = (value * 31 + i) % 65536;
        largest = value > largest ? value : largest;
        sum += value;
    }
    puts(out[0] == largest && out[1] == sum ? "PASSED" : "FAILED");
}

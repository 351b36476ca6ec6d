// targets: cpu
// nvcc includes <cmath> unasked, and programs come to rely on what that brings with it.
#include <stdio.h>

__global__ void halve_largest(float *out) {
    *out = std::numeric_limits<float>::max() / 2;
}

int main() {
    float *got, want = std::ldexp(2 - std::ldexp(1.0f, -23), 126);
    cudaMallocManaged(&got, sizeof(float));
    halve_largest<<<1, 1>>>(got);
    cudaDeviceSynchronize();
    bool right = std::min(*got, want) == std::max(*got, want);
    puts(right ? "PASSED" : "FAILED");
    return !right;
}

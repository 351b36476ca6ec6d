// A specialization need not repeat its template's qualifiers, nor a call name its dependent base.
// Qualifiers and functions may be there for the device's side alone.
#include <stdio.h>

#if defined(__CUDA_ARCH__) // as some libraries have it
#define ON_HOST __host__
#define ON_DEVICE __device__
#else
#define ON_HOST
#define ON_DEVICE
#endif

template <class T>
ON_HOST ON_DEVICE int code(T) {
    return 1;
}
#ifdef __CUDA_ARCH__
template <>
__device__ int code(unsigned value) {
    return __popc(value);
}
__device__ int hundred() {
    return 100;
}
#endif

template <int N>
struct Base {
    __device__ int scaled(int x) const {
        return N * x;
    }
};

template <int N>
struct Derived : Base<N> {
    template <class T>
    __device__ int twice(T x) const {
        return 2 * scaled(x);
    }
};

__global__ void compute(int *out, unsigned value) {
    *out = hundred() * code(value) + Derived<3>().twice(1);
#pragma unroll(2)
    for (int i = 0; i < 10; i++)
        *out += code(1.5f);
}

int main() {
    int *out;
    cudaMallocManaged(&out, sizeof(int));
    compute<<<1, 1>>>(out, 0xF0);
    cudaDeviceSynchronize();
    bool ok = *out == 416 && code(7u) == 1;
    puts(ok ? "PASSED" : "FAILED");
    return !ok;
}

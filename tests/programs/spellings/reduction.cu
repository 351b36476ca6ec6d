// The sum of each block's 256 elements, by a tree in shared memory.
#include "spellings.h"

#define START(T)                                                                                   \
    __shared__ float part[256];                                                                    \
    T t = threadIdx.x, i = blockIdx.x * blockDim.x + t

#define TREE                                                                                       \
    __syncthreads();                                                                               \
    for (int half = 128; half > 0; half /= 2) {                                                    \
        if (t < half)                                                                              \
            part[t] += part[t + half];                                                             \
        __syncthreads();                                                                           \
    }                                                                                              \
    if (t == 0)                                                                                    \
    sums[blockIdx.x] = part[0]

__global__ void plain(IN a, OUT sums, int n) {
    START(int);
    part[t] = i < n ? a[i] : 0;
    TREE;
}

__global__ void branches(IN a, OUT sums, int n) {
    START(int);
    if (n > i)
        part[t] = a[i];
    else
        part[t] = 0;
    TREE;
}

__global__ void local(IN a, OUT sums, int n) {
    START(int);
    float value = 0;
    if (i < n)
        value = a[i];
    part[t] = value;
    TREE;
}

__global__ void shifting_while(IN a, OUT sums, unsigned n) {
    START(unsigned);
    part[t] = i >= n ? 0 : a[i];
    __syncthreads();
    unsigned half = 128;
    while (half != 0) {
        if (half > t)
            part[t] = part[t] + part[half + t];
        __syncthreads();
        half >>= 1;
    }
    if (!t)
        sums[blockIdx.x] = part[0];
}

__global__ void wide_index(IN a, OUT sums, size_t n) {
    START(size_t);
    part[t] = i < n ? a[i] : 0;
    TREE;
}

__global__ void pointers(IN a, OUT sums, int n) {
    START(int);
    const float *own = a + blockIdx.x * blockDim.x;
    *(part + t) = i < n ? own[t] : 0;
    TREE;
}

__device__ float element_or_zero(const float *a, int i, int n) {
    if (i >= n)
        return 0;
    return a[i];
}

__global__ void helper(IN a, OUT sums, int n) {
    START(int);
    part[t] = element_or_zero(a, i, n);
    TREE;
}

__global__ void lambda(IN a, OUT sums, int n) {
    START(int);
    auto load = [&](int index) { return index < n ? a[index] : 0; };
    part[t] = load(i);
    TREE;
}

__global__ void flat_view(IN a, OUT sums, int n) {
    START(int);
    View<const float> in{a, 50};
    part[t] = i < n ? in(i / 50, i % 50) : 0;
    TREE;
}

__global__ void asserting(IN a, OUT sums, int n) {
    START(int);
    assert(blockDim.x == 256);
    part[t] = i < n ? a[i] : 0;
    TREE;
}

__global__ void halving_first(IN a, OUT sums, int n) {
    START(int);
    part[t] = i < n ? a[i] : 0;
    __syncthreads();
    for (int half = 256; half >>= 1;) {
        if (t < half)
            part[t] += part[t + half];
        __syncthreads();
    }
    if (t == 0)
        sums[blockIdx.x] = part[0];
}

__global__ void jumping(IN a, OUT sums, int n) {
    START(int);
    part[t] = i < n ? a[i] : 0;
    __syncthreads();
    int half = 128;
level:
    if (half > 0) {
        if (t < half)
            part[t] += part[t + half];
        __syncthreads();
        half /= 2;
        goto level;
    }
    if (t == 0)
        sums[blockIdx.x] = part[0];
}

int main() {
    const int n = 1000;
    float *a = numbers(n, 3);
    Check check(4);
    for (int i = 0; i < n; i++)
        check.expected[i / 256] = (i % 256 ? check.expected[i / 256] : 0) + a[i];
#define RUN(kernel) kernel<<<4, 256>>>(a, check.out, n), check.after(#kernel)
    RUN(plain), RUN(branches), RUN(local), RUN(shifting_while), RUN(wide_index), RUN(pointers);
    RUN(helper), RUN(lambda), RUN(flat_view), RUN(asserting);
    RUN(halving_first), RUN(jumping);
    return check.verdict();
}

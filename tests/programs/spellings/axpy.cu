// y = 3 x + y, on a grid that overhangs the data.
#include "spellings.h"

#define INDEX blockIdx.x *blockDim.x + threadIdx.x

__global__ void plain(IN x, OUT y, int n) {
    int i = INDEX;
    if (i < n)
        y[i] = 3 * x[i] + y[i];
}

__global__ void early_return(IN x, OUT y, int n) {
    int i = threadIdx.x + blockDim.x * blockIdx.x;
    if (n <= i)
        return;
    y[i] += 3 * x[i];
}

__global__ void unsigned_index(IN x, OUT y, unsigned n) {
    unsigned i = INDEX;
    if (n > i)
        y[i] = 3 * x[i] + y[i];
}

__global__ void wide_index(IN x, OUT y, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = 3 * x[i] + y[i];
}

__global__ void flag(IN x, OUT y, int n) {
    int i = INDEX;
    bool outside = i > n - 1;
    if (!outside)
        y[i] = 3 * x[i] + y[i];
}

__global__ void moved_pointers(IN x, OUT y, int n) {
    int i = INDEX;
    x += i;
    y += i;
    if (i < n)
        *y = 3 * *x + *y;
}

__device__ int global_index() {
    return INDEX;
}

__device__ void update(const float *x, float *y, int i) {
    y[i] = 3 * x[i] + y[i];
}

__global__ void helper(IN x, OUT y, int n) {
    int i = global_index();
    if (i < n)
        update(x, y, i);
}

template <class Body>
__device__ void for_own_element(int n, Body body) {
    int i = INDEX;
    if (i < n)
        body(i);
}

__global__ void lambda(IN x, OUT y, int n) {
    for_own_element(n, [=](int i) { y[i] = 3 * x[i] + y[i]; });
}

__global__ void flat_index(IN x, OUT y, int n) {
    int i = INDEX, width = n / 10;
    int row = i / width, column = i % width;
    if (i < n)
        y[row * width + column] = 3 * x[column + width * row] + y[row * width + column];
}

__global__ void views(IN x, OUT y, int n) {
    int i = INDEX;
    View<const float> in{x, 100};
    View<float> out{y, 100};
    if (i < n)
        out(i / 100, i % 100) += 3 * in(i / 100, i % 100);
}

__global__ void asserting(IN x, OUT y, int n) {
    assert(n > 0);
    int i = INDEX;
    if (i < n)
        y[i] = 3 * x[i] + y[i];
}

__global__ void joined_bits(IN x, OUT y, int n) {
    int i = INDEX, row = i >> 4, column = i & 15;
    if (i < n)
        y[row << 4 | column] += 3 * x[row << 4 | column];
}

__global__ void own_share(IN x, OUT y, int n) {
    int start = blockIdx.x * blockDim.x, t = threadIdx.x;
    int count = min((int)blockDim.x, n - start);
    if (t < count)
        y[start + t] += 3 * x[start + t];
}

__global__ void joined_block(IN x, OUT y, int n) {
    int i = blockIdx.x << 8 | threadIdx.x;
    if (i < n)
        y[i] += 3 * x[i];
}

int main() {
    const int n = 1000;
    float *x = numbers(n, 3);
    Check check(n);
    for (int i = 0; i < n; i++)
        check.expected[i] += 3 * x[i];
#define RUN(kernel) kernel<<<4, 256>>>(x, check.out, n), check.after(#kernel)
    RUN(plain), RUN(early_return), RUN(unsigned_index), RUN(wide_index), RUN(flag);
    RUN(moved_pointers), RUN(helper), RUN(lambda), RUN(flat_index), RUN(views), RUN(asserting);
    RUN(joined_bits), RUN(own_share), RUN(joined_block);
    return check.verdict();
}

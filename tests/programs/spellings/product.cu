// The product of two square matrices.
#include "spellings.h"

#define XY int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y

__global__ void plain(IN a, IN b, OUT c, int n) {
    XY;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}

__global__ void mirrored(IN a, IN b, OUT c, int n) {
    XY;
    float sum = 0;
    for (int k = 0; n > k; k = 1 + k)
        sum += a[k + n * y] * b[x + n * k];
    c[x + n * y] = sum;
}

__global__ void not_equal(IN a, IN b, OUT c, int n) {
    XY;
    float sum = 0;
    for (int k = 0; k != n; ++k)
        sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}

__global__ void counting_down(IN a, IN b, OUT c, int n) {
    XY;
    float sum = 0;
    for (int k = n - 1; k >= 0; k--)
        sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}

__global__ void while_loop(IN a, IN b, OUT c, int n) {
    XY;
    int k = 0;
    float sum = 0;
    while (k < n) {
        sum += a[y * n + k] * b[k * n + x];
        k++;
    }
    c[y * n + x] = sum;
}

__global__ void unsigned_limit(IN a, IN b, OUT c, unsigned n) {
    XY;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}

__global__ void wide_limit(IN a, IN b, OUT c, size_t n) {
    XY;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}

__global__ void pointer_walk(IN a, IN b, OUT c, int n) {
    XY;
    float sum = 0;
    const float *p = a + y * n, *q = b + x;
    for (int k = 0; k < n; k++) {
        sum += *p++ * *q;
        q += n;
    }
    c[y * n + x] = sum;
}

__device__ float dot(const float *row, const float *column, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += row[k] * column[k * n];
    return sum;
}

__global__ void helper(IN a, IN b, OUT c, int n) {
    XY;
    c[y * n + x] = dot(a + y * n, b + x, n);
}

__global__ void lambda(IN a, IN b, OUT c, int n) {
    XY;
    auto at = [&](int row, int column) { return row * n + column; };
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[at(y, k)] * b[at(k, x)];
    c[at(y, x)] = sum;
}

__global__ void views(IN a, IN b, OUT c, int n) {
    XY;
    View<const float> left{a, n}, right{b, n};
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += left(y, k) * right(k, x);
    View<float>{c, n}(y, x) = sum;
}

__global__ void asserting(IN a, IN b, OUT c, int n) {
    XY;
    assert(x < n && y < n);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}

__global__ void breaking(IN a, IN b, OUT c, int n) {
    XY;
    float sum = 0;
    for (int k = 0;; k++) {
        if (k >= n)
            break;
        sum += a[y * n + k] * b[k * n + x];
    }
    c[y * n + x] = sum;
}

__global__ void guarded_do(IN a, IN b, OUT c, int n) {
    XY;
    float sum = 0;
    int k = 0;
    if (n > 0)
        do
            sum += a[y * n + k] * b[k * n + x];
        while (++k < n);
    c[y * n + x] = sum;
}

__global__ void range_loop(IN a, IN b, OUT c, int n) {
    XY;
    float sum = 0;
    for (int k : Below{n})
        sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}

__global__ void jumping(IN a, IN b, OUT c, int n) {
    XY;
    float sum = 0;
    int k = 0;
next:
    if (k < n) {
        sum += a[y * n + k] * b[k * n + x];
        k++;
        goto next;
    }
    c[y * n + x] = sum;
}

int main() {
    const int n = 48;
    float *a = numbers(n * n, 3), *b = numbers(n * n, 5);
    Check check(n * n);
    for (int i = 0; i < n * n; i++) {
        check.expected[i] = 0;
        for (int k = 0; k < n; k++)
            check.expected[i] += a[i / n * n + k] * b[k * n + i % n];
    }
#define RUN(kernel) kernel<<<dim3(3, 3), dim3(16, 16)>>>(a, b, check.out, n), check.after(#kernel)
    RUN(plain), RUN(mirrored), RUN(not_equal), RUN(counting_down), RUN(while_loop);
    RUN(unsigned_limit), RUN(wide_limit), RUN(pointer_walk), RUN(helper), RUN(lambda), RUN(views);
    RUN(asserting);
    RUN(breaking), RUN(guarded_do), RUN(range_loop), RUN(jumping);
    return check.verdict();
}

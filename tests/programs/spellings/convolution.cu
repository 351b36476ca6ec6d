// A filter of nine taps along a signal.
#include "spellings.h"

#define START(T)                                                                                   \
    T i = blockIdx.x * blockDim.x + threadIdx.x;                                                   \
    if (i >= n)                                                                                    \
        return;                                                                                    \
    float sum = 0

__global__ void plain(IN signal, IN taps, OUT out, int n) {
    START(int);
    for (int k = 0; k < 9; k++)
        sum += signal[i + k] * taps[k];
    out[i] = sum;
}

__global__ void centred(IN signal, IN taps, OUT out, int n) {
    START(int);
    const int radius = 4;
    for (int k = -radius; k <= radius; k++)
        sum += signal[i + radius + k] * taps[k + radius];
    out[i] = sum;
}

__global__ void counting_down(IN signal, IN taps, OUT out, int n) {
    START(int);
    for (int k = 9; k--;)
        sum += signal[i + k] * taps[k];
    out[i] = sum;
}

__global__ void do_while(IN signal, IN taps, OUT out, int n) {
    START(int);
    int k = 0;
    do
        sum += signal[i + k] * taps[k];
    while (++k != 9);
    out[i] = sum;
}

__global__ void wide_index(IN signal, IN taps, OUT out, size_t n) {
    START(size_t);
    for (size_t k = 0; 9 > k; k++)
        sum += signal[i + k] * taps[k];
    out[i] = sum;
}

__global__ void own_window(IN signal, IN taps, OUT out, int n) {
    START(int);
    for (int j = i; j != i + 9; j++)
        sum += signal[j] * taps[j - i];
    out[i] = sum;
}

__global__ void pointer_walk(IN signal, IN taps, OUT out, int n) {
    START(int);
    const float *sample = signal + i;
    for (const float *tap = taps; tap != taps + 9; tap++)
        sum += *sample++ * *tap;
    out[i] = sum;
}

__device__ float dot(const float *a, const float *b, int count) {
    float sum = 0;
    for (int k = 0; k < count; k++)
        sum += a[k] * b[k];
    return sum;
}

__global__ void helper(IN signal, IN taps, OUT out, int n) {
    START(int);
    out[i] = sum + dot(&signal[i], taps, 9);
}

template <int COUNT, class Body>
__device__ void repeat(Body body) {
    for (int k = 0; k < COUNT; k++)
        body(k);
}

__global__ void lambda(IN signal, IN taps, OUT out, int n) {
    START(int);
    repeat<9>([&](int k) { sum += signal[i + k] * taps[k]; });
    out[i] = sum;
}

__global__ void flat_view(IN signal, IN taps, OUT out, int n) {
    START(int);
    View<const float> rows{signal, 8};
    for (int k = 0; k < 9; k++)
        sum += rows((i + k) / 8, (i + k) % 8) * taps[k];
    out[i] = sum;
}

__global__ void asserting(IN signal, IN taps, OUT out, int n) {
    START(int);
    for (int k = 0; k < 9; k++) {
        assert(i + k < n + 8);
        sum += signal[i + k] * taps[k];
    }
    out[i] = sum;
}

__global__ void breaking(IN signal, IN taps, OUT out, int n) {
    START(int);
    for (int k = 0;; k++) {
        sum += signal[i + k] * taps[k];
        if (k == 8)
            break;
    }
    out[i] = sum;
}

__global__ void window_below(IN signal, IN taps, OUT out, int n) {
    START(int);
    for (int j = i; j < i + 9; j++)
        sum += signal[j] * taps[j - i];
    out[i] = sum;
}

__global__ void jumping_back(IN signal, IN taps, OUT out, int n) {
    START(int);
    int k = 0;
again:
    sum += signal[i + k] * taps[k];
    if (++k < 9)
        goto again;
    out[i] = sum;
}

__global__ void jumping_out(IN signal, IN taps, OUT out, int n) {
    START(int);
    int k = 0;
next:
    if (k >= 9)
        goto done;
    sum += signal[i + k] * taps[k];
    k++;
    goto next;
done:
    out[i] = sum;
}

int main() {
    const int n = 1000;
    float *signal = numbers(n + 8, 3), *taps = numbers(9, 5);
    Check check(n);
    for (int i = 0; i < n; i++) {
        check.expected[i] = 0;
        for (int k = 0; k < 9; k++)
            check.expected[i] += signal[i + k] * taps[k];
    }
#define RUN(kernel) kernel<<<4, 256>>>(signal, taps, check.out, n), check.after(#kernel)
    RUN(plain), RUN(centred), RUN(counting_down), RUN(do_while), RUN(wide_index), RUN(own_window);
    RUN(pointer_walk), RUN(helper), RUN(lambda), RUN(flat_view), RUN(asserting);
    RUN(breaking), RUN(window_below), RUN(jumping_back), RUN(jumping_out);
    return check.verdict();
}

// Operations and accesses that have a fast form for some lanes' values, for `verify` to compare
// with the reference.
#include <limits.h>
#include <math.h>

enum { N = 256, ROWS = 8 };

__global__ void divide(int *out, int first, int divisor, long limit, size_t count) {
    int t = threadIdx.x, i = first + t;
    out[t] = i / divisor;
    out[N + t] = i % divisor;
    out[2 * N + t] = (unsigned)i / divisor;
    out[3 * N + t] = (unsigned)i % divisor;
    out[4 * N + t] = i < limit ? out[t] : -1;
    out[5 * N + t] = i < count && out[N + t] > 0;
}

__global__ void count_bins(unsigned *out, const float *in) {
    __shared__ unsigned bins[16];
    int t = threadIdx.x;
    if (t < 16)
        bins[t] = 0;
    __syncthreads();
    atomicAdd(&bins[min(15, max(0, (int)(in[t] * 0.25f)))], 1u);
    __syncthreads();
    out[t] = (int)in[t];
    out[N + t] = (unsigned)in[t];
    out[2 * N + t] = bins[t % 16];
    if (in[t] > 3)
        atomicAdd(&out[3 * N], t);
    if (t % 7 == 2)
        atomicMin((int *)&out[3 * N + 1], 30 - t);
    if (t % 5 == 2)
        atomicMax(&out[3 * N + 2], 3u - t);
    if (t > 200)
        atomicAnd(&out[3 * N + 3], ~(1u << t % 9));
}

template <class T>
__global__ void masked(T *out, const T *in, int n, int row) {
    __shared__ T tile[2][N];
    int t = threadIdx.x, left = max(t - 1, 0), above = row ? t - n : t;
    tile[1][t] = in[left] + in[(t + 1) % n] + in[t / n];
    __syncthreads();
    if (t >= n && in[t] > 40)
        out[t] = in[above] + tile[1][t - 3u] + tile[1][left];
    if (t % 32 != 5 && t < n)
        out[N + 3 * t] = in[3 * t + 1] + in[t];
    if (t % 4 == 1)
        out[5 * N + 2 * t] += in[2 * t];
    out[7 * N + (t + n) % N] = t;
    // The lanes that are on are a whole turn of the index apart.
    unsigned turn = t << 30;
    if (t % 4 == 0 || t % 32 == 31)
        out[4 * N + t] = turn ? 1 : in[turn + 1];
}

template <class T>
static void run_masked() {
    T *in, *out;
    cudaMallocManaged(&in, ROWS * N * sizeof(T));
    cudaMallocManaged(&out, ROWS * N * sizeof(T));
    for (int i = 0; i < ROWS * N; i++)
        in[i] = out[i] = i * 7919 % 101;
    masked<<<1, N>>>(out, in, 100, 1);
    masked<<<1, N>>>(out, in, 7, 0);
}

int main() {
    const int FIRSTS[] = {0, -100, 1000, INT_MAX - 100, INT_MIN};
    const int DIVISORS[] = {1, 8, 31, 32, 33, 1000, INT_MAX, 0, -1, -64, INT_MIN};
    const float REALS[] = {NAN,     INFINITY, -INFINITY, 0x1p31f, -0x1p31f,
                           0x1p32f, 3e9f,     -3e9f,     -0.9f};
    int *out;
    float *in;
    cudaMallocManaged(&out, ROWS * N * sizeof(int));
    cudaMallocManaged(&in, N * sizeof(float));
    for (int first : FIRSTS)
        for (int divisor : DIVISORS)
            divide<<<1, N>>>(out, first, divisor, first + 70L, divisor);
    cudaDeviceSynchronize();
    for (int i = 0; i < N; i++)
        in[i] = i < 9 ? REALS[i] : i * 37 % 101 - 20.5f;
    count_bins<<<1, N>>>((unsigned *)out, in);
    run_masked<unsigned char>();
    run_masked<float>();
    run_masked<double>();
    return cudaDeviceSynchronize() != cudaSuccess;
}

// Kernels in hardware and on the processor take turns at every kind of memory.
//
//   mixed [block] [offset]
#include <cstdio>
#include <cstdlib>
#include <vector>

const int N = 700;

__constant__ int factor[2];
__device__ int tickets;

__global__ void scale(const int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = in[i] * factor[0] + factor[1];
}

// Each block waits for the one before it.
__global__ void chain(volatile int *sums) {
    int id = atomicAdd(&tickets, 1), before = 0;
    while (id > 0 && (before = sums[id - 1]) == 0) {
    }
    sums[id] = before + id + 1;
}

__device__ int digit_sum(int value) {
    return value < 10 ? value : value % 10 + digit_sum(value / 10);
}

__global__ void recurse(int *values, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        values[i] = digit_sum(values[i]);
}

__global__ void unused(int *values) {
    *values = 0;
}

static int failures;

static void expect(const char *what, const int *device, const std::vector<int> &want) {
    std::vector<int> got(want.size());
    cudaError_t error = cudaMemcpy(got.data(), device, want.size() * 4, cudaMemcpyDefault);
    if (error || got != want)
        failures += printf("%s: %s\n", what, error ? cudaGetErrorName(error) : "wrong");
}

static int sum_of_digits(int value) {
    return value ? value % 10 + sum_of_digits(value / 10) : 0;
}

int main(int argc, char **argv) {
    int block = argc > 1 ? atoi(argv[1]) : 64, offset = argc > 2 ? atoi(argv[2]) : 0;
    auto launch = [&](const int *in, int *out, std::vector<int> &values) {
        scale<<<(N + block - 1) / block, block>>>(in + offset, out, N - offset);
        for (int &value : values)
            value = 3 * value + 1;
    };
    int *a, *b, *managed, factors[] = {3, 1};
    cudaMalloc(&a, 4 * N), cudaMalloc(&b, 4 * N), cudaMallocManaged(&managed, 4 * N);
    std::vector<int> want(N);
    for (int i = 0; i < N; i++)
        want[i] = i;
    cudaMemcpyToSymbol(factor, factors, sizeof factors);
    cudaMemcpy(a, want.data(), 4 * N, cudaMemcpyHostToDevice);
    launch(a, b, want);
    launch(b, a, want);
    expect("data that stays", a, want);
    if (failures)
        return 1;

    launch(a, b, want);
    int patch[] = {5, 6, 7, 8};
    cudaMemset(b + 9, 0, 8);
    cudaMemcpy2D(b + 100, 40, patch, 8, 8, 2, cudaMemcpyHostToDevice);
    cudaMemcpy(b + 200, b + 300, 4, cudaMemcpyDeviceToDevice);
    want[9] = want[10] = 0, want[200] = want[300];
    want[100] = 5, want[101] = 6, want[110] = 7, want[111] = 8;
    launch(b, a, want);
    expect("parts that are written", a, want);

    launch(a, b, want);
    recurse<<<1, 32>>>(b, N);
    for (int &value : want)
        value = sum_of_digits(value);
    launch(b, managed, want);
    cudaDeviceSynchronize();
    managed[17] = want[17] = 1000;
    alignas(16) static int own[N];
    cudaHostRegister(own, sizeof own, cudaHostRegisterDefault);
    launch(managed, own, want);
    expect("the host's own memory", own, want);

    cudaMemset(a, 0, 4 * N);
    chain<<<4, 1>>>(a);
    expect("blocks that wait", a, {1, 3, 6, 10, 0});
    int taken = 0;
    cudaMemcpyFromSymbol(&taken, tickets, sizeof taken);
    return failures || taken != 4;
}

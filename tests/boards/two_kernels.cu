// Two kernels for a board, and one that stays on its processor. The data have every value of a
// byte, and a negative `char`. A constructor sets a variable. An argument gives the size.
#include <cstdio>
#include <cstdlib>
#include <vector>

__constant__ int offset;

__global__ void scale(const char *in, int *out, int factor, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = factor * in[i] + offset;
}

__global__ void add_pairs(const int *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n / 2)
        out[i] = in[2 * i] + in[2 * i + 1];
}

__global__ void show(float *sums) {
    printf("first: %g\n", sums[0]++);
}

static int set_offset(int value) {
    cudaMemcpyToSymbol(offset, &value, sizeof value);
    return value;
}

static const int OFFSET = set_offset(-7);

int main(int argc, char **argv) {
    int n = argc > 1 ? atoi(argv[1]) : 300, *scaled;
    std::vector<char> bytes(n);
    std::vector<float> got(n / 2);
    for (int i = 0; i < n; i++)
        bytes[i] = 37 * i;
    char *in;
    float *sums;
    cudaMalloc(&in, n);
    cudaMalloc(&scaled, n * sizeof(int));
    cudaMalloc(&sums, n / 2 * sizeof(float));
    cudaMemcpy(in, bytes.data(), n, cudaMemcpyHostToDevice);
    scale<<<(n + 3) / 4, 4>>>(in, scaled, 1001, n);
    add_pairs<<<(n + 7) / 8, 4>>>(scaled, sums, n);
    show<<<1, 1>>>(sums);
    cudaError_t error = cudaMemcpy(got.data(), sums, n / 2 * sizeof(float), cudaMemcpyDeviceToHost);
    error = error ? error : cudaGetLastError();
    int wrong = 0;
    for (int i = 0; i < n / 2; i++)
        wrong += got[i] != 1001 * (bytes[2 * i] + bytes[2 * i + 1]) + 2 * OFFSET + !i;
    if (error)
        printf("FAILED: %s\n", cudaGetErrorName(error));
    else
        puts(wrong ? "FAILED: a wrong answer" : "PASSED");
    return error || wrong;
}

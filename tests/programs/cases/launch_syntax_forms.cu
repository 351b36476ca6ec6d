// Launches come from macros, name templates with two arguments, span lines, and have commas and
// shifts inside their configuration.
#include <stdio.h>

#define N 48
#define BUMP_BY_FIVE bump<int, 5>
#define LAUNCH_ALL(kernel, ...) kernel<<<N / 8, 8>>>(__VA_ARGS__)

template <typename V, int STEP>
__global__ void bump(V *data, int scale) {
    int block = blockIdx.y * gridDim.x + blockIdx.x;
    int i = block * blockDim.x + threadIdx.x;
    data[i] = data[i] * scale + STEP;
}

static int smaller(int a, int b) {
    return a < b ? a : b;
}

int main(void) {
    int h[N], *d, evaluations = 0, bad = 0;
    for (int i = 0; i < N; i++)
        h[i] = i;
    cudaMalloc((void **)&d, sizeof h);
    cudaMemcpy(d, h, sizeof h, cudaMemcpyHostToDevice);
    LAUNCH_ALL(BUMP_BY_FIVE, d, 2);
    bump<int, (8 >> 1)><<<dim3(2, 3), smaller(N, 32 >> 2), 0, 0>>>(d, smaller(3, 9));
    if (h[1] == 1)
        BUMP_BY_FIVE<<<++evaluations, (N > 16 ? 16 : N)>>>(d + 32, -1);
    else
        bad++;
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    for (int i = 0; i < N; i++)
        bad += h[i] != (i < 32 ? 6 * i + 19 : -6 * i - 14);
    bad += evaluations != 1;
    cudaFree(d);
    printf(bad ? "FAILED\n" : "PASSED\n");
    return bad != 0;
}

// Blurs a signal: each result is a weighted mean of five neighbouring samples.
#include <stdio.h>

#define COUNT 250
#define THREADS 32

__global__ void blur(int *__restrict__ out, const int *__restrict__ in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = (in[i] + 4 * in[i + 1] + 6 * in[i + 2] + 4 * in[i + 3] + in[i + 4]) >> 4;
}

int main() {
    int *in, *out;
    cudaMallocManaged(&in, (COUNT + 4) * sizeof(int));
    cudaMallocManaged(&out, COUNT * sizeof(int));
    for (int i = 0; i < COUNT + 4; i++)
        in[i] = i % 16 < 5 ? 0 : 160; // a square wave

    blur<<<(COUNT + THREADS - 1) / THREADS, THREADS>>>(out, in, COUNT);
    if (cudaDeviceSynchronize() != cudaSuccess)
        return 1;

    printf("an edge: %d %d %d %d %d %d\n", out[0], out[1], out[2], out[3], out[4], out[5]);
    cudaFree(in);
    cudaFree(out);
}

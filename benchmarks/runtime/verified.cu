// Large launches for scripts/verify_benchmark.py. Prints the CPU time of the named kernel's.
#include "timing.h"

#include <string.h>

enum { SIDE = 2048, STEPS = 20, ORDER = 1024, TILE = 16 };

__global__ void stencil(float *out, const float *in, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[y * n + x] = 0.2f * (in[y * n + x] + in[y * n + x - 1] + in[y * n + x + 1] +
                                 in[(y - 1) * n + x] + in[(y + 1) * n + x]);
}

__global__ void product(float *c, const float *a, const float *b, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}

__global__ void tiled_product(float *c, const float *a, const float *b, int n) {
    __shared__ float rows[TILE][TILE], columns[TILE][TILE];
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    float sum = 0;
    for (int first = 0; first < n; first += TILE) {
        rows[threadIdx.y][threadIdx.x] = a[y * n + first + threadIdx.x];
        columns[threadIdx.y][threadIdx.x] = b[(first + threadIdx.y) * n + x];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += rows[threadIdx.y][k] * columns[k][threadIdx.x];
        __syncthreads();
    }
    c[y * n + x] = sum;
}

static float *square_of_ones(int side) {
    size_t bytes = sizeof(float) * side * side;
    float *host = (float *)malloc(bytes), *device;
    for (int i = 0; i < side * side; i++)
        host[i] = 1;
    cudaMalloc(&device, bytes);
    cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
    free(host);
    return device;
}

template <class Launches>
static int measure(int side, float wanted, Launches launches) {
    float *a = square_of_ones(side), *b = square_of_ones(side), *c = square_of_ones(side), middle;
    clock_t start = clock();
    launches(dim3(side / TILE, side / TILE), dim3(TILE, TILE), c, a, b);
    cudaDeviceSynchronize();
    printf("%.4f s\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    cudaMemcpy(&middle, c + side * (side + 1) / 2, sizeof middle, cudaMemcpyDeviceToHost);
    return verdict(middle == wanted);
}

int main(int argc, char **argv) {
    if (argc != 2)
        return puts("name stencil, product or tiled_product"), 2;
    const char *name = argv[1];
    if (strcmp(name, "stencil") == 0)
        return measure(SIDE, 1, [](dim3 grid, dim3 block, float *a, float *b, float *) {
            for (int step = 0; step < STEPS; step++)
                stencil<<<grid, block>>>(step % 2 ? a : b, step % 2 ? b : a, SIDE);
        });
    auto kernel = strcmp(name, "product") == 0 ? product : tiled_product;
    return measure(ORDER, ORDER, [&](dim3 grid, dim3 block, float *c, float *a, float *b) {
        kernel<<<grid, block>>>(c, a, b, ORDER);
    });
}

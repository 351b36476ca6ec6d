// Matrix product C = A * B in square tiles. Each block sums one tile of C.
#include "benchmark.h"

#ifndef SIZE
#define SIZE 64 // rows and columns: a multiple of TILE
#endif
#ifndef TILE
#define TILE 16
#endif
#ifndef ELEMENT
#define ELEMENT int
#endif

#pragma FCUDA GRID x_dim=TILE y_dim=TILE
#pragma FCUDA COREINFO num_cores=1 pipeline=PIPELINE
__global__ void matmul(ELEMENT *__restrict__ C, const ELEMENT *__restrict__ A,
                       const ELEMENT *__restrict__ B, int n) {
    __shared__ ELEMENT As[TILE][TILE], Bs[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
    ELEMENT sum = 0;

    for (int tile = 0; tile < n; tile += TILE) {
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0|0] pointer=[A|B] size=[TILE|TILE] cores=CORES unroll=UNROLL mpart=MPART array_split=[As]
        As[ty][tx] = A[row * n + tile + tx];
        Bs[ty][tx] = B[(tile + ty) * n + col];
#pragma FCUDA TRANSFER end name=fetch
        __syncthreads();
#pragma FCUDA COMPUTE begin name=compute cores=CORES unroll=UNROLL mpart=MPART array_split=[As]
        for (int k = 0; k < TILE; k++)
            sum += As[ty][k] * Bs[k][tx];
#pragma FCUDA COMPUTE end name=compute
        __syncthreads();
    }
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[C] size=[TILE] cores=CORES unroll=UNROLL mpart=MPART
    C[row * n + col] = sum;
#pragma FCUDA TRANSFER end name=write
}

int main() {
    static_assert(SIZE % TILE == 0, "SIZE must be a multiple of TILE");
    Array<ELEMENT> a(SIZE * SIZE), b(SIZE * SIZE), c(SIZE * SIZE), want(SIZE * SIZE);
    unsigned seed = 1;
    for (int i = 0; i < SIZE * SIZE; i++) {
        a[i] = random_int(&seed, -20, 20); // small integers: exact as floats too
        b[i] = random_int(&seed, -20, 20);
    }
    a.upload();
    b.upload();

    dim3 grid(SIZE / TILE, SIZE / TILE), block(TILE, TILE);
    matmul<<<grid, block>>>(c.device, a.device, b.device, SIZE);

    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j++)
            for (int k = 0; k < SIZE; k++)
                want[i * SIZE + j] += a[i * SIZE + k] * b[k * SIZE + j];
    return check(c, want);
}

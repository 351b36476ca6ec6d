// Blocked LU decomposition without pivoting, in place. Each step factors a tile on the diagonal,
// solves the tiles beside and below it, and updates the rest of the matrix.
#include "benchmark.h"

#ifndef SIZE
#define SIZE 32 // rows and columns: a multiple of TILE
#endif
#ifndef TILE
#define TILE 8
#endif

#pragma FCUDA GRID x_dim=TILE y_dim=TILE
#pragma FCUDA COREINFO num_cores=1 pipeline=PIPELINE
__global__ void lu_diagonal(float *matrix, int n, int offset) {
    __shared__ float pivot[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;

#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[matrix] size=[TILE] cores=CORES unroll=UNROLL mpart=MPART
    pivot[ty][tx] = matrix[(offset + ty) * n + offset + tx];
#pragma FCUDA TRANSFER end name=fetch
    __syncthreads();
#pragma FCUDA COMPUTE begin name=compute cores=CORES unroll=UNROLL mpart=MPART
    for (int k = 0; k < TILE - 1; k++) {
        if (ty > k && tx == k)
            pivot[ty][k] /= pivot[k][k];
        __syncthreads();
        if (ty > k && tx > k)
            pivot[ty][tx] -= pivot[ty][k] * pivot[k][tx];
        __syncthreads();
    }
#pragma FCUDA COMPUTE end name=compute
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[matrix] size=[TILE] cores=CORES unroll=UNROLL mpart=MPART
    matrix[(offset + ty) * n + offset + tx] = pivot[ty][tx];
#pragma FCUDA TRANSFER end name=write
}

#pragma FCUDA GRID x_dim=TILE y_dim=TILE
#pragma FCUDA COREINFO num_cores=1 pipeline=PIPELINE
__global__ void lu_panels(float *matrix, int n, int offset) {
    __shared__ float pivot[TILE][TILE], beside[TILE][TILE], below[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int other = offset + (blockIdx.x + 1) * TILE;

#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0|0|0] pointer=[matrix|matrix|matrix] size=[TILE|TILE|TILE] cores=CORES unroll=UNROLL mpart=MPART array_split=[below]
    pivot[ty][tx] = matrix[(offset + ty) * n + offset + tx];
    beside[ty][tx] = matrix[(offset + ty) * n + other + tx];
    below[ty][tx] = matrix[(other + ty) * n + offset + tx];
#pragma FCUDA TRANSFER end name=fetch
    __syncthreads();
#pragma FCUDA COMPUTE begin name=compute cores=CORES unroll=UNROLL mpart=MPART array_split=[below]
    for (int k = 0; k < TILE; k++) {
        if (tx == k)
            below[ty][k] /= pivot[k][k];
        __syncthreads();
        if (ty > k)
            beside[ty][tx] -= pivot[ty][k] * beside[k][tx];
        if (tx > k)
            below[ty][tx] -= below[ty][k] * pivot[k][tx];
        __syncthreads();
    }
#pragma FCUDA COMPUTE end name=compute
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1|1] pointer=[matrix|matrix] size=[TILE|TILE] cores=CORES unroll=UNROLL mpart=MPART array_split=[below]
    matrix[(offset + ty) * n + other + tx] = beside[ty][tx];
    matrix[(other + ty) * n + offset + tx] = below[ty][tx];
#pragma FCUDA TRANSFER end name=write
}

#pragma FCUDA GRID x_dim=TILE y_dim=TILE
#pragma FCUDA COREINFO num_cores=1 pipeline=PIPELINE
__global__ void lu_update(float *matrix, int n, int offset) {
    __shared__ float lower[TILE][TILE], upper[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = offset + (blockIdx.y + 1) * TILE + ty, col = offset + (blockIdx.x + 1) * TILE + tx;
    float value;

#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0|0|0] pointer=[matrix|matrix|matrix] size=[TILE|TILE|TILE] cores=CORES unroll=UNROLL mpart=MPART array_split=[lower]
    lower[ty][tx] = matrix[row * n + offset + tx];
    upper[ty][tx] = matrix[(offset + ty) * n + col];
    value = matrix[row * n + col];
#pragma FCUDA TRANSFER end name=fetch
    __syncthreads();
#pragma FCUDA COMPUTE begin name=compute cores=CORES unroll=UNROLL mpart=MPART array_split=[lower]
    for (int k = 0; k < TILE; k++)
        value -= lower[ty][k] * upper[k][tx];
#pragma FCUDA COMPUTE end name=compute
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[matrix] size=[TILE] cores=CORES unroll=UNROLL mpart=MPART
    matrix[row * n + col] = value;
#pragma FCUDA TRANSFER end name=write
}

int main() {
    static_assert(SIZE % TILE == 0, "SIZE must be a multiple of TILE");
    Array<float> matrix(SIZE * SIZE);
    Array<double> want(SIZE * SIZE);
    unsigned seed = 7;
    for (int i = 0; i < SIZE * SIZE; i++) // a dominant diagonal needs no pivoting
        want[i] = matrix[i] = random_float(&seed, -1, 1) + (i % (SIZE + 1) == 0 ? SIZE : 0);
    matrix.upload();

    dim3 block(TILE, TILE);
    for (int offset = 0; offset < SIZE; offset += TILE) {
        int rest = (SIZE - offset) / TILE - 1;
        lu_diagonal<<<1, block>>>(matrix.device, SIZE, offset);
        if (rest > 0) {
            lu_panels<<<rest, block>>>(matrix.device, SIZE, offset);
            lu_update<<<dim3(rest, rest), block>>>(matrix.device, SIZE, offset);
        }
    }

    for (int k = 0; k < SIZE; k++)
        for (int i = k + 1; i < SIZE; i++) {
            want[i * SIZE + k] /= want[k * SIZE + k];
            for (int j = k + 1; j < SIZE; j++)
                want[i * SIZE + j] -= want[i * SIZE + k] * want[k * SIZE + j];
        }
    return check(matrix, want, 1e-5);
}

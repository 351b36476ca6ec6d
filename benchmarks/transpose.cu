// Matrix transpose through an on-chip tile, so that both the reads and the writes are bursts.
#include "benchmark.h"

#ifndef ROWS
#define ROWS 32 // a multiple of TILE
#endif
#ifndef COLUMNS
#define COLUMNS 48 // a multiple of TILE
#endif
#ifndef TILE
#define TILE 16
#endif

#pragma FCUDA GRID x_dim=TILE y_dim=TILE
#pragma FCUDA COREINFO num_cores=1 pipeline=PIPELINE
__global__ void transpose(int *__restrict__ out, const int *__restrict__ in, int rows,
                          int columns) {
    __shared__ int tile[TILE][TILE], turned[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;

#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[TILE] cores=CORES unroll=UNROLL mpart=MPART array_split=[tile]
    tile[ty][tx] = in[(top + ty) * columns + left + tx];
#pragma FCUDA TRANSFER end name=fetch
    __syncthreads();
#pragma FCUDA COMPUTE begin name=compute cores=CORES unroll=UNROLL mpart=MPART array_split=[tile|turned]
    turned[ty][tx] = tile[tx][ty];
#pragma FCUDA COMPUTE end name=compute
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[out] size=[TILE] cores=CORES unroll=UNROLL mpart=MPART array_split=[turned]
    out[(left + ty) * rows + top + tx] = turned[ty][tx];
#pragma FCUDA TRANSFER end name=write
}

int main() {
    static_assert(ROWS % TILE == 0 && COLUMNS % TILE == 0, "TILE must divide ROWS and COLUMNS");
    Array<int> in(ROWS * COLUMNS), out(ROWS * COLUMNS), want(ROWS * COLUMNS);
    unsigned seed = 11;
    for (int i = 0; i < in.count; i++)
        in[i] = random_int(&seed, 1, 1000000);
    in.upload();

    dim3 grid(COLUMNS / TILE, ROWS / TILE), block(TILE, TILE);
    transpose<<<grid, block>>>(out.device, in.device, ROWS, COLUMNS);

    for (int row = 0; row < ROWS; row++)
        for (int col = 0; col < COLUMNS; col++)
            want[col * ROWS + row] = in[row * COLUMNS + col];
    return check(out, want);
}

// Heat diffusion by a five-point stencil. Each block fetches its tile with a halo of one cell, and
// the plate has a fixed border, so that every halo exists.
#include "benchmark.h"

#ifndef SIZE
#define SIZE 32 // inner cells along each side: a multiple of TILE
#endif
#ifndef STEPS
#define STEPS 3
#endif
#ifndef TILE
#define TILE 16
#endif
#define PITCH (SIZE + 2)
#define RATE 0.2f

#pragma FCUDA GRID x_dim=TILE y_dim=TILE
#pragma FCUDA COREINFO num_cores=1 pipeline=PIPELINE
__global__ void stencil(float *__restrict__ next, const float *__restrict__ now, int pitch) {
    __shared__ float tile[TILE + 2][TILE + 2], result[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int corner = blockIdx.y * TILE * pitch + blockIdx.x * TILE;

#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[now] size=[TILE] cores=CORES unroll=UNROLL mpart=MPART
    tile[ty + 1][tx + 1] = now[corner + (ty + 1) * pitch + tx + 1];
#pragma FCUDA TRANSFER end name=fetch
#pragma FCUDA COMPUTE begin name=fetch_halo cores=CORES unroll=UNROLL mpart=MPART
    if (ty == 0) {
        tile[0][tx + 1] = now[corner + tx + 1];
        tile[TILE + 1][tx + 1] = now[corner + (TILE + 1) * pitch + tx + 1];
    }
    if (tx == 0) {
        tile[ty + 1][0] = now[corner + (ty + 1) * pitch];
        tile[ty + 1][TILE + 1] = now[corner + (ty + 1) * pitch + TILE + 1];
    }
#pragma FCUDA COMPUTE end name=fetch_halo
    __syncthreads();
#pragma FCUDA COMPUTE begin name=compute cores=CORES unroll=UNROLL mpart=MPART array_split=[tile|result]
    float centre = tile[ty + 1][tx + 1];
    float around =
        tile[ty][tx + 1] + tile[ty + 2][tx + 1] + tile[ty + 1][tx] + tile[ty + 1][tx + 2];
    result[ty][tx] = centre + RATE * (around - 4 * centre);
#pragma FCUDA COMPUTE end name=compute
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[next] size=[TILE] cores=CORES unroll=UNROLL mpart=MPART array_split=[result]
    next[corner + (ty + 1) * pitch + tx + 1] = result[ty][tx];
#pragma FCUDA TRANSFER end name=write
}

int main() {
    static_assert(SIZE % TILE == 0, "SIZE must be a multiple of TILE");
    Array<float> even(PITCH * PITCH), odd(PITCH * PITCH);
    Array<double> want(PITCH * PITCH), before(PITCH * PITCH);
    unsigned seed = 5;
    for (int i = 0; i < PITCH * PITCH; i++)
        want[i] = even[i] = odd[i] = random_float(&seed, 0, 100);
    even.upload();
    odd.upload();

    Array<float> *plate[2] = {&even, &odd};
    dim3 grid(SIZE / TILE, SIZE / TILE), block(TILE, TILE);
    for (int step = 0; step < STEPS; step++)
        stencil<<<grid, block>>>(plate[(step + 1) % 2]->device, plate[step % 2]->device, PITCH);

    for (int step = 0; step < STEPS; step++) {
        memcpy(before.host, want.host, want.count * sizeof(double));
        for (int row = 1; row <= SIZE; row++)
            for (int i = row * PITCH + 1; i <= row * PITCH + SIZE; i++)
                want[i] += RATE * (before[i - PITCH] + before[i + PITCH] + before[i - 1] +
                                   before[i + 1] - 4 * before[i]);
    }
    return check(*plate[STEPS % 2], want, 1e-5);
}

// Edit distance by a wavefront dynamic program. Each launch fills one anti-diagonal of tiles, and
// a block sweeps the anti-diagonals of its tile.
#include "benchmark.h"

#ifndef SIZE
#define SIZE 64 // letters in each string: a multiple of TILE
#endif
#ifndef TILE
#define TILE 16
#endif
#define PITCH (SIZE + 1)

#pragma FCUDA GRID x_dim=TILE
#pragma FCUDA COREINFO num_cores=1 pipeline=PIPELINE
__global__ void edit_distance(int *table, const int *__restrict__ down,
                              const int *__restrict__ across, int pitch, int wave, int first) {
    __shared__ int cost[TILE + 1][TILE + 1], down_letters[TILE], across_letters[TILE];
    int t = threadIdx.x;
    int top = (first + blockIdx.x) * TILE, left = wave * TILE - top;
    int corner = top * pitch + left;

#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0|0|0|0] pointer=[down|across|table|table] size=[TILE|TILE|TILE|TILE] cores=CORES unroll=UNROLL mpart=MPART array_split=[down_letters]
    down_letters[t] = down[top + t];
    across_letters[t] = across[left + t];
    cost[0][t + 1] = table[corner + t + 1];
    cost[t + 1][0] = table[corner + (t + 1) * pitch];
#pragma FCUDA TRANSFER end name=fetch
#pragma FCUDA COMPUTE begin name=compute cores=CORES unroll=UNROLL mpart=MPART array_split=[down_letters]
    if (t == 0)
        cost[0][0] = table[corner];
    __syncthreads();
    for (int diagonal = 0; diagonal < 2 * TILE - 1; diagonal++) {
        int col = diagonal - t;
        if (col >= 0 && col < TILE) {
            int replace = cost[t][col] + (down_letters[t] != across_letters[col]);
            int gap = min(cost[t][col + 1], cost[t + 1][col]) + 1;
            cost[t + 1][col + 1] = min(replace, gap);
        }
        __syncthreads();
    }
#pragma FCUDA COMPUTE end name=compute
    for (int row = 1; row <= TILE; row++) {
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[table] size=[TILE] cores=CORES unroll=UNROLL mpart=MPART
        table[corner + row * pitch + t + 1] = cost[row][t + 1];
#pragma FCUDA TRANSFER end name=write
    }
}

int main() {
    static_assert(SIZE % TILE == 0, "SIZE must be a multiple of TILE");
    Array<int> down(SIZE), across(SIZE), table(PITCH * PITCH), want(PITCH * PITCH);
    unsigned seed = 6;
    for (int i = 0; i < SIZE; i++) {
        down[i] = random_int(&seed, 0, 3);
        across[i] = random_int(&seed, 0, 3);
    }
    for (int i = 0; i <= SIZE; i++)
        table[i] = table[i * PITCH] = want[i] = want[i * PITCH] = i;
    down.upload();
    across.upload();
    table.upload();

    int tiles = SIZE / TILE;
    for (int wave = 0; wave < 2 * tiles - 1; wave++) {
        int first = wave < tiles ? 0 : wave - tiles + 1;
        int blocks = wave + 1 - 2 * first;
        edit_distance<<<blocks, TILE>>>(table.device, down.device, across.device, PITCH, wave,
                                        first);
    }

    for (int row = 1; row <= SIZE; row++)
        for (int col = 1; col <= SIZE; col++) {
            int i = row * PITCH + col;
            want[i] = want[i - PITCH - 1] + (down[row - 1] != across[col - 1]);
            if (want[i - PITCH] < want[i])
                want[i] = want[i - PITCH] + 1;
            if (want[i - 1] < want[i])
                want[i] = want[i - 1] + 1;
        }
    return check(table, want);
}

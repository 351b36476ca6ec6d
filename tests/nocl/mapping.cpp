// Every CUDA thread runs once, whether the grid needs loops in x, in y, in both or in neither.
#include <NoCL.h>

#ifndef SKIPPED_ROWS
#define SKIPPED_ROWS 0
#endif

struct Visit : Kernel {
    Array2D<int> visits;

    void kernel() {
        int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        if (y >= SKIPPED_ROWS)
            visits[y][x] += 1000 * y + x + 1;
    }
};

static bool covers(Dim3 block, Dim3 grid) {
    int width = block.x * grid.x, height = block.y * grid.y;
    nocl_aligned int cells[width * height];
    for (int &cell : cells)
        cell = 0;
    Visit k;
    k.blockDim = block;
    k.gridDim = grid;
    k.visits = Array2D<int>(cells, height, width);
    bool ok = noclRunKernel(&k) == 0;
    for (int i = 0; i < width * height; i++)
        ok = ok && cells[i] == 1000 * (i / width) + i % width + 1;
    return ok;
}

int main() {
    bool ok = covers(Dim3(SIMTWarps * SIMTLanes), Dim3()) && covers(Dim3(64, 2), Dim3(8, 6)) &&
              covers(Dim3(8, 4), Dim3(192)) && covers(Dim3(32, 32), Dim3(6, 3));
    puts(ok ? "Self test: PASSED\n" : "Self test: FAILED\n");
}

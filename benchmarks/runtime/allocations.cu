// The CPU time of an allocation and its release, as the number that are live grows.
#include "timing.h"

#include <algorithm>
#include <random>
#include <vector>

__global__ void mark(int *cell) {
    *cell = 1;
}

static bool churn(size_t count) {
    std::vector<int *> cells(count);
    bool is_right = true;
    clock_t start = clock();
    for (int *&cell : cells)
        is_right &= cudaMalloc(&cell, 64) == cudaSuccess;
    std::shuffle(cells.begin(), cells.end(), std::mt19937());
    mark<<<1, 1>>>(cells[0]);
    for (int *cell : cells)
        is_right &= cudaFree(cell) == cudaSuccess;
    printf("%7zu live: %.2f us each\n", count, 1e6 * (clock() - start) / CLOCKS_PER_SEC / count);
    return is_right;
}

int main() {
    bool is_right = true;
    for (size_t count = 1000; count <= 100000; count *= 10)
        is_right &= churn(count);
    return verdict(is_right);
}

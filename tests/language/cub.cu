// CUB's algorithms for a block and a warp, against the C++ library.
#include <cub/cub.cuh>

#include <algorithm>

#include "expect.h"

enum { THREADS = 64, ITEMS = 2, TILE = THREADS * ITEMS, VALID = TILE - 5 };

struct Running {
    int total;
    __device__ int operator()(int aggregate) {
        total += aggregate;
        return total - aggregate;
    }
};

__global__ void tile(const float *in, float *sorted, int *out) {
    typedef cub::BlockRadixSort<float, THREADS, ITEMS, int> Sort;
    typedef cub::BlockExchange<int, THREADS, ITEMS> Exchange;
    typedef cub::BlockDiscontinuity<float, THREADS> Edges;
    typedef cub::BlockScan<int, THREADS> Scan;
    __shared__ union {
        Sort::TempStorage sort;
        Exchange::TempStorage exchange;
    } room;
    __shared__ Edges::TempStorage edges;
    __shared__ Scan::TempStorage scan;
    __shared__ cub::WarpReduce<int>::TempStorage warp;
    float keys[ITEMS];
    int t = threadIdx.x, origins[ITEMS] = {2 * t, 2 * t + 1}, heads[ITEMS];
    cub::BlockLoad<float, THREADS, ITEMS, cub::BLOCK_LOAD_TRANSPOSE>().Load(in, keys, VALID, -99);
    Sort(room.sort).SortDescending(keys, origins);
    cub::BlockStore<float, THREADS, ITEMS>().Store(sorted, keys, VALID);
    Edges(edges).FlagHeads(heads, keys, [](float a, float b) { return a != b; });
    Exchange(room.exchange).BlockedToStriped(origins);
    cub::StoreDirectStriped<THREADS>(t, out, origins);
    Running running = {1000};
    Scan(scan).InclusiveSum(heads, heads, running);
    cub::StoreDirectBlocked(t, out + TILE, heads);
    __syncthreads();
    Scan(scan).ExclusiveSum(t, out[2 * TILE + t], running);
    int sum = cub::WarpReduce<int>(warp).HeadSegmentedSum(t, t % 5 == 0);
    out[3 * TILE + t] = t % 5 == 0 ? sum : 0;
    int bins[ITEMS] = {t % 4, 1};
    cub::BlockHistogram<int, THREADS, ITEMS, 4>().Histogram(bins, out + 4 * TILE);
}

int main() {
    EXPECT(std::chrono::seconds(2).count(), 2); // CUB includes <chrono>
    float *in = managed<float>(TILE), *sorted = managed<float>(TILE);
    int *out = managed<int>(5 * TILE), order[TILE], runs = 1000;
    for (int i = 0; i < TILE; i++) {
        in[i] = i < VALID ? (int)(random_word() % 41) * 0.5f - 10 : -99;
        order[i] = i;
    }
    tile<<<1, THREADS>>>(in, sorted, out);
    cudaDeviceSynchronize();
    std::stable_sort(order, order + TILE, [in](int a, int b) { return in[a] > in[b]; });
    for (int i = 0; i < TILE; i++) {
        runs += i == 0 || in[order[i]] != in[order[i - 1]];
        EXPECT(sorted[i], i < VALID ? in[order[i]] : 0);
        EXPECT(out[i], order[i]);
        EXPECT(out[TILE + i], runs);
    }
    for (int t = 0; t < THREADS; t++) {
        int sum = 0;
        for (int i = t; t % 5 == 0 && i < t + 5 && i / 32 == t / 32; i++)
            sum += i;
        EXPECT(out[2 * TILE + t], runs + t * (t - 1) / 2);
        EXPECT(out[3 * TILE + t], sum);
    }
    for (int bin = 0; bin < 4; bin++)
        EXPECT(out[4 * TILE + bin], bin == 1 ? 80 : 16);
    return verdict();
}

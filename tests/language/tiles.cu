// Tiles of several warps, which meet a different number of times.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "expect.h"

namespace cg = cooperative_groups;

__global__ void wide(const int *in, int *out) {
    auto tile = cg::tiled_partition<64>(cg::this_thread_block());
    int x = in[threadIdx.x], sum = 0;
    for (unsigned i = 0; i <= tile.meta_group_rank(); i++)
        sum += cg::reduce(tile, x, cg::plus<int>());
    out += 3 * threadIdx.x;
    out[0] = sum;
    out[1] = cg::exclusive_scan(tile, x);
    out[2] = 2 * tile.shfl(x, 40) + tile.any(threadIdx.x == 100);
}

int main() {
    int *in = managed<int>(128), *out = managed<int>(3 * 128), sums[2] = {};
    for (int t = 0; t < 128; t++)
        in[t] = random_word() % 1000;
    wide<<<1, 128>>>(in, out);
    cudaDeviceSynchronize();
    for (int t = 0; t < 128; t++) {
        EXPECT(out[3 * t + 1], sums[t / 64]);
        sums[t / 64] += in[t];
    }
    for (int t = 0; t < 128; t++) {
        EXPECT(out[3 * t], sums[t / 64] * (t / 64 + 1));
        EXPECT(out[3 * t + 2], 2 * in[t / 64 * 64 + 40] + t / 64);
    }
    return verdict();
}

// targets: hls cpu
#include <cooperative_groups.h>
#include <mma.h>

namespace cg = cooperative_groups;
using namespace nvcuda;

__global__ void whole_grid() {
    cg::grid_group grid = cg::this_grid();
    grid.sync(); // error: grid-wide synchronization
}

__global__ void whole_grid_by_function() {
    cg::sync(cg::this_grid()); // error: grid-wide synchronization
}

__global__ void wide_tile(int *out) {
    auto tile = cg::tiled_partition<64>(cg::this_thread_block()); // error: more than 32 threads
    out[tile.thread_rank()] = 1;
}

__global__ void cluster(int *out) {
    *out = cg::this_cluster().size(); // error: thread block cluster
}

__global__ void tensor_cores() {
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, 0.0f); // error: WMMA
}

__global__ void address_space(int *out) {
    *out = __isShared(out); // error: which memory a pointer names
}

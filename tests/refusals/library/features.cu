// targets: hls cpu
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void whole_grid() {
    cg::grid_group grid = cg::this_grid();
    grid.sync(); // error: grid-wide synchronization
}

__global__ void whole_grid_by_function() {
    cg::sync(cg::this_grid()); // error: grid-wide synchronization
}

__global__ void cluster(int *out) {
    *out = cg::this_cluster().size(); // error: thread block cluster
}

__global__ void address_space(int *out) {
    *out = __isShared(out); // error: which memory a pointer names
}

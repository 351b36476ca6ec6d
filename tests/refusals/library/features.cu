// targets: hls cpu
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void cluster(int *out) {
    *out = cg::this_cluster().size(); // error: thread block cluster
}

__global__ void address_space(int *out) {
    *out = __isShared(out); // error: which memory a pointer names
}

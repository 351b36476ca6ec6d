// targets: hls cpu
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void numbered_barrier() {
    __barrier_sync(1); // error: a numbered barrier
}

__global__ void window(size_t *out) {
    *out = __cvta_generic_to_shared(out); // error: an address within one memory
}

__global__ void cluster(int *out) {
    *out = cg::this_cluster().size(); // error: thread block cluster
}

__global__ void address_space(int *out) {
    *out = __isShared(out); // error: which memory a pointer names
}

/* The inline PTX that is more than one of LLVM's instructions. */
#include "runtime/reference/reference.h"

#include <stdlib.h>

Bits cudac2c_reference_special(Bits which) {
    const Cudac2cExtent *const extents[] = {
        &cudac2c_reference_threadIdx, &cudac2c_reference_blockIdx, &cudac2c_reference_blockDim,
        &cudac2c_reference_gridDim};
    uint32_t lane = cudac2c_reference.thread % WARP_SIZE, own = 1u << lane;
    switch (which) {
    case REGISTER_LANE:
        return lane;
    case REGISTER_WARP:
        return cudac2c_reference.thread / WARP_SIZE;
    case REGISTER_LANES_EQ:
        return own;
    case REGISTER_LANES_LT:
        return own - 1;
    case REGISTER_LANES_LE:
        return 2 * own - 1;
    case REGISTER_LANES_GT:
        return 0 - 2 * own;
    case REGISTER_LANES_GE:
        return 0 - own;
    default: {
        const Cudac2cExtent *extent = extents[(which - REGISTER_THREAD_X) / 3];
        return (uint32_t[]){extent->x, extent->y, extent->z}[(which - REGISTER_THREAD_X) % 3];
    }
    }
}

Bits cudac2c_reference_byte_distances(Bits a, Bits b, Bits sum) {
    for (int byte = 0; byte < 4; byte++, a >>= 8, b >>= 8)
        sum += abs((uint8_t)a - (uint8_t)b);
    return sum;
}

/* A thread's place in its block and in its warp. Threads are numbered with x fastest. */
#ifndef CUDAC2C_DEVICE_LANE_H
#define CUDAC2C_DEVICE_LANE_H

#include "primitives.h"

namespace cudac2c {

CUDAC2C_WRAPPER unsigned rank_in_block() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

CUDAC2C_WRAPPER int own_lane() {
    return (int)(rank_in_block() & 31);
}

} // namespace cudac2c

#endif

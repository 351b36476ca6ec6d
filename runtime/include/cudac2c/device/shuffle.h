/* Which lane each shuffle reads. The reference target has its own rules.
 *
 * `width` cuts the warp into segments. A thread whose source is out of reach reads itself. */
#ifndef CUDAC2C_DEVICE_SHUFFLE_H
#define CUDAC2C_DEVICE_SHUFFLE_H

#include "lane.h"

namespace cudac2c {

CUDAC2C_FUNCTION int indexed_lane(int lane, int source, int width) {
    return (lane & -width) | (source & (width - 1));
}

CUDAC2C_FUNCTION int lower_lane(int lane, unsigned delta, int width) {
    int source = lane - (int)(delta & 31);
    return source >= (lane & -width) ? source : lane;
}

CUDAC2C_FUNCTION int higher_lane(int lane, unsigned delta, int width) {
    int source = lane + (int)(delta & 31);
    return source <= (lane | (width - 1)) ? source : lane;
}

/* This one can reach earlier segments, though not later ones. */
CUDAC2C_FUNCTION int butterfly_lane(int lane, int flipped, int width) {
    int source = lane ^ (flipped & 31);
    return source <= (lane | (width - 1)) ? source : lane;
}

} // namespace cudac2c

#define CUDAC2C_SHUFFLE(name, T, Operand, rule)                                                    \
    CUDAC2C_WRAPPER T name(unsigned mask, T value, Operand operand, int width = 32) {              \
        return __cudac2c_shuffle(mask, value, cudac2c::rule(cudac2c::own_lane(), operand, width)); \
    }
#define CUDAC2C_SHUFFLES(T)                                                                        \
    CUDAC2C_SHUFFLE(__shfl_sync, T, int, indexed_lane)                                             \
    CUDAC2C_SHUFFLE(__shfl_up_sync, T, unsigned, lower_lane)                                       \
    CUDAC2C_SHUFFLE(__shfl_down_sync, T, unsigned, higher_lane)                                    \
    CUDAC2C_SHUFFLE(__shfl_xor_sync, T, int, butterfly_lane)
CUDAC2C_SHUFFLE_TYPES(CUDAC2C_SHUFFLES)
#undef CUDAC2C_SHUFFLES
#undef CUDAC2C_SHUFFLE

#endif

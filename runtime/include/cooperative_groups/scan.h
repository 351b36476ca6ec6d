/* Prefix scans over a tile or a coalesced group, and the operators that they and reduce take. */
#ifndef CUDAC2C_COOPERATIVE_GROUPS_SCAN_H
#define CUDAC2C_COOPERATIVE_GROUPS_SCAN_H

#include "../cudac2c/hide_macros.h"

#include "../cooperative_groups.h"

#ifdef __CUDACC__
namespace cooperative_groups {

#define CUDAC2C_DEFINE(name, value)                                                                \
    template <class T>                                                                             \
    struct name {                                                                                  \
        CUDAC2C_WRAPPER T operator()(T a, T b) const {                                             \
            return value;                                                                          \
        }                                                                                          \
    };
CUDAC2C_DEFINE(plus, a + b)
CUDAC2C_DEFINE(less, b < a ? b : a)
CUDAC2C_DEFINE(greater, a < b ? b : a)
CUDAC2C_DEFINE(bit_and, (a & b))
CUDAC2C_DEFINE(bit_or, a | b)
CUDAC2C_DEFINE(bit_xor, a ^ b)
#undef CUDAC2C_DEFINE

/* The loop's bound is the warp's size and not the group's, so that the block agrees on it. */
template <class Group, class T, class Operator = plus<T>>
CUDAC2C_WRAPPER T inclusive_scan(const Group &group, T value, Operator combine = Operator()) {
    for (unsigned distance = 1; distance < 32; distance *= 2) {
        T earlier = group.shfl_up(value, distance);
        if (group.thread_rank() >= distance)
            value = combine(earlier, value);
    }
    return value;
}

#define CUDAC2C_FOR_WIDE_TILES                                                                     \
    template <unsigned Size, class Parent, class T, class Operator = plus<T>,                      \
              CUDAC2C_IF((Size > 32), int) = 0>

CUDAC2C_FOR_WIDE_TILES
CUDAC2C_WRAPPER T inclusive_scan(const thread_block_tile<Size, Parent> &tile, T value,
                                 Operator combine = Operator()) {
    unsigned warp = tile.thread_rank() / 32;
    value = inclusive_scan(tiled_partition<32>(tile), value, combine);
    T earlier = tile.fold_warps(value, warp, combine);
    return warp ? combine(earlier, value) : value;
}

CUDAC2C_FOR_WIDE_TILES
CUDAC2C_WRAPPER T exclusive_scan(const thread_block_tile<Size, Parent> &tile, T value,
                                 Operator combine = Operator()) {
    auto lanes = tiled_partition<32>(tile);
    unsigned warp = tile.thread_rank() / 32;
    value = inclusive_scan(lanes, value, combine);
    T in_warp = lanes.shfl_up(value, 1), earlier = tile.fold_warps(value, warp, combine);
    if (lanes.thread_rank() == 0)
        return warp ? earlier : T();
    return warp ? combine(earlier, in_warp) : in_warp;
}

#undef CUDAC2C_FOR_WIDE_TILES

template <class Group, class T, class Operator = plus<T>>
CUDAC2C_WRAPPER T exclusive_scan(const Group &group, T value, Operator combine = Operator()) {
    T earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
    return group.thread_rank() == 0 ? T() : earlier;
}

} // namespace cooperative_groups
#endif

#include "../cudac2c/restore_macros.h"

#endif

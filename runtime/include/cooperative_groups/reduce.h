/* Reduction over a tile or a coalesced group. Every member gets the result. */
#ifndef CUDAC2C_COOPERATIVE_GROUPS_REDUCE_H
#define CUDAC2C_COOPERATIVE_GROUPS_REDUCE_H

#include "../cudac2c/hide_macros.h"

#include "scan.h"

#ifdef __CUDACC__
namespace cooperative_groups {

template <unsigned Size, class Parent, class T, class Operator, CUDAC2C_IF(Size <= 32, int) = 0>
CUDAC2C_WRAPPER T reduce(const thread_block_tile<Size, Parent> &tile, T value, Operator combine) {
    for (unsigned flipped = Size / 2; flipped > 0; flipped /= 2)
        value = combine(value, tile.shfl_xor(value, flipped));
    return value;
}

template <unsigned Size, class Parent, class T, class Operator, CUDAC2C_IF((Size > 32), int) = 0>
CUDAC2C_WRAPPER T reduce(const thread_block_tile<Size, Parent> &tile, T value, Operator combine) {
    return tile.fold_warps(reduce(tiled_partition<32>(tile), value, combine), Size / 32, combine);
}

template <class T, class Operator>
CUDAC2C_WRAPPER T reduce(const coalesced_group &group, T value, Operator combine) {
    return group.shfl(inclusive_scan(group, value, combine), group.size() - 1);
}

} // namespace cooperative_groups
#endif

#include "../cudac2c/restore_macros.h"

#endif

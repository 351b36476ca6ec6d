/* Cooperative groups: the block, tiles, and arbitrary sets of a warp's lanes.
 *
 * A group holds no more than a lane mask, so that a block's barrier stays visibly a barrier. */
#ifndef CUDAC2C_COOPERATIVE_GROUPS_H
#define CUDAC2C_COOPERATIVE_GROUPS_H

#include "cudac2c/hide_macros.h"

#ifdef __CUDACC__
#include "cuda_runtime.h"

#include "cudac2c/device/block_groups.h"
#include "cudac2c/device/warp_groups.h"
#include "cudac2c/device/wide_tiles.h"

namespace cooperative_groups {

template <class Group>
CUDAC2C_WRAPPER void sync(const Group &group) {
    group.sync();
}

template <class Group>
CUDAC2C_WRAPPER auto thread_rank(const Group &group) -> decltype(group.thread_rank()) {
    return group.thread_rank();
}

template <class Group>
CUDAC2C_WRAPPER auto group_size(const Group &group) -> decltype(group.size()) {
    return group.size();
}

#define CUDAC2C_INVOKE static_cast<Function &&>(function)(static_cast<Arguments &&>(arguments)...)

template <class Group, class Function, class... Arguments>
CUDAC2C_WRAPPER void invoke_one(const Group &group, Function &&function, Arguments &&...arguments) {
    if (group.thread_rank() == 0)
        CUDAC2C_INVOKE;
}

template <class Group, class Function, class... Arguments>
CUDAC2C_WRAPPER auto invoke_one_broadcast(const Group &group, Function &&function,
                                          Arguments &&...arguments)
    -> __remove_cvref(decltype(CUDAC2C_INVOKE)) {
    __remove_cvref(decltype(CUDAC2C_INVOKE)) result = {};
    if (group.thread_rank() == 0)
        result = CUDAC2C_INVOKE;
    return group.shfl(result, 0);
}

#undef CUDAC2C_INVOKE

} // namespace cooperative_groups
#endif

#include "cudac2c/restore_macros.h"

#endif

/* A copy that a group shares. Each thread's part is done at once, so waiting is a barrier. */
#ifndef CUDAC2C_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H
#define CUDAC2C_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H

#include "../cuda/barrier"

#include "../cudac2c/hide_macros.h"

#include "../cooperative_groups.h"

#ifdef __CUDACC__
namespace cooperative_groups {

template <class Group, class T>
CUDAC2C_WRAPPER void memcpy_async(const Group &group, T *to, size_t to_count, const T *from,
                                  size_t from_count) {
    size_t count = to_count < from_count ? to_count : from_count;
    for (size_t i = group.thread_rank(); i < count; i += group.size())
        to[i] = from[i];
}

template <class Group, class T>
CUDAC2C_WRAPPER void memcpy_async(const Group &group, T *to, const T *from, size_t bytes) {
    cudac2c::copy_share(to, from, bytes, group.thread_rank(), group.size());
}

template <class Group>
CUDAC2C_WRAPPER void wait(const Group &group) {
    group.sync();
}

template <unsigned stages, class Group>
CUDAC2C_WRAPPER void wait_prior(const Group &group) {
    group.sync();
}

} // namespace cooperative_groups
#endif

#include "../cudac2c/restore_macros.h"

#endif

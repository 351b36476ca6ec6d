/* Tiles of several warps. Their warps meet by counting arrivals in shared memory. */
#ifndef CUDAC2C_DEVICE_WIDE_TILES_H
#define CUDAC2C_DEVICE_WIDE_TILES_H

#include "warp_groups.h"

namespace cudac2c {

template <unsigned Size>
class WideTile {
  public:
    static constexpr unsigned WARPS = Size / 32;

    CUDAC2C_WRAPPER WideTile(unsigned rank, unsigned count)
        : sibling_rank(rank), sibling_count(count) {}

    static CUDAC2C_WRAPPER constexpr unsigned size() {
        return Size;
    }
    static CUDAC2C_WRAPPER constexpr unsigned num_threads() {
        return Size;
    }
    static CUDAC2C_WRAPPER unsigned thread_rank() {
        return rank_in_block() & (Size - 1);
    }
    CUDAC2C_WRAPPER unsigned meta_group_rank() const {
        return sibling_rank;
    }
    CUDAC2C_WRAPPER unsigned meta_group_size() const {
        return sibling_count;
    }

    static CUDAC2C_WRAPPER void sync() {
        __syncwarp();
        if (own_lane() == 0) {
            __threadfence();
            unsigned last = atomicAdd(arrivals(), 1u) | (WARPS - 1);
            while ((int)(atomicAdd(arrivals(), 0u) - last) <= 0) {
            }
            __threadfence();
        }
        __syncwarp();
    }
    template <class T>
    static CUDAC2C_WRAPPER T shfl(T value, unsigned rank) {
        T *own = slots<T>();
        if (thread_rank() == rank % Size)
            own[0] = value;
        sync();
        value = own[0];
        sync();
        return value;
    }
    static CUDAC2C_WRAPPER int any(int predicate) {
        int found = __any_sync(0xffffffffu, predicate) != 0;
        return fold_warps(found, WARPS, [](int a, int b) { return a | b; });
    }
    static CUDAC2C_WRAPPER int all(int predicate) {
        return !any(!predicate);
    }

    /* Combines, in order, the values of the last lanes of the first `count` warps, or of one. */
    template <class T, class Operator>
    static CUDAC2C_WRAPPER T fold_warps(T value, unsigned count, Operator combine) {
        T *own = slots<T>();
        if (own_lane() == 31)
            own[thread_rank() / 32] = value;
        sync();
        value = own[0];
        for (unsigned warp = 1; warp < WARPS; warp++)
            if (warp < count)
                value = combine(value, own[warp]);
        sync();
        return value;
    }

    /* Every thread of the parent calls this, so none of them is at a meeting. */
    template <class Parent>
    static CUDAC2C_WRAPPER void reset(const Parent &parent) {
        parent.sync();
        if (thread_rank() == 0)
            *arrivals() = 0;
        parent.sync();
    }

  private:
    static CUDAC2C_WRAPPER unsigned *arrivals() {
        __shared__ unsigned tile_arrivals[1024 / Size];
        return &tile_arrivals[rank_in_block() / Size];
    }
    template <class T>
    static CUDAC2C_WRAPPER T *slots() {
        __shared__ Unconstructed<T[32]> tile_slots;
        return &tile_slots.value[rank_in_block() / Size * WARPS];
    }

    unsigned sibling_rank, sibling_count;
};

} // namespace cudac2c

namespace cooperative_groups {

#define CUDAC2C_WIDE_TILE(Size)                                                                    \
    template <class Parent>                                                                        \
    class thread_block_tile<Size, Parent> : public cudac2c::WideTile<Size> {                       \
      public:                                                                                      \
        CUDAC2C_WRAPPER thread_block_tile(const cudac2c::WideTile<Size> &tile)                     \
            : cudac2c::WideTile<Size>(tile) {}                                                     \
    };
CUDAC2C_WIDE_TILE(64)
CUDAC2C_WIDE_TILE(128)
CUDAC2C_WIDE_TILE(256)
CUDAC2C_WIDE_TILE(512)
CUDAC2C_WIDE_TILE(1024)
#undef CUDAC2C_WIDE_TILE

template <unsigned Size, class Parent, CUDAC2C_IF((Size > 32), int) = 0>
CUDAC2C_WRAPPER thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    cudac2c::WideTile<Size>::reset(parent);
    return cudac2c::WideTile<Size>(parent.thread_rank() / Size, (parent.size() + Size - 1) / Size);
}

} // namespace cooperative_groups

#endif

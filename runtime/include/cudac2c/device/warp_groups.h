/* The groups within a warp: tiles of a fixed size, and any set of lanes. */
#ifndef CUDAC2C_DEVICE_WARP_GROUPS_H
#define CUDAC2C_DEVICE_WARP_GROUPS_H

#include "block_groups.h"

namespace cudac2c {

/* A shuffle of any type that can be copied as bytes. */
template <class T>
CUDAC2C_WRAPPER CUDAC2C_IF(__is_arithmetic(T), T) value_of_lane(unsigned mask, T value, int lane) {
    return (T)__shfl_sync(mask, value, lane);
}
template <class T>
CUDAC2C_WRAPPER CUDAC2C_IF(!__is_arithmetic(T), T) value_of_lane(unsigned mask, T value, int lane) {
    constexpr int COUNT = (sizeof(T) + 3) / 4;
    unsigned words[COUNT] = {};
    memcpy(words, &value, sizeof(T));
    for (int i = 0; i < COUNT; i++)
        words[i] = __shfl_sync(mask, words[i], lane);
    memcpy(&value, words, sizeof(T));
    return value;
}

/* The lane of the member of `mask` that has this rank, or `otherwise` if none does. */
CUDAC2C_FUNCTION int lane_of_rank(unsigned mask, unsigned rank, int otherwise) {
    for (int lane = 0; lane < 32; lane++)
        if (mask >> lane & 1 && (unsigned)__popc(mask & ((1u << lane) - 1)) == rank)
            return lane;
    return otherwise;
}

/* The bits of `lanes` that `mask` selects, moved together: bit n is then the member of rank n. */
CUDAC2C_FUNCTION unsigned lanes_by_rank(unsigned mask, unsigned lanes) {
    unsigned ranks = 0;
    for (int lane = 31; lane >= 0; lane--)
        if (mask >> lane & 1)
            ranks = ranks << 1 | (lanes >> lane & 1);
    return ranks;
}

/* The members of `mask` whose ranks are from `first` to `first + count - 1`. */
CUDAC2C_FUNCTION unsigned lanes_of_ranks(unsigned mask, unsigned first, unsigned count) {
    unsigned lanes = 0;
    for (int lane = 0; lane < 32; lane++)
        if (__popc(mask & ((1u << lane) - 1)) - first < count)
            lanes |= 1u << lane;
    return lanes & mask;
}

/* The lanes of this thread's warp that hold a thread. */
CUDAC2C_WRAPPER unsigned existing_lanes() {
    unsigned rest = threads_in_block() - (rank_in_block() & ~31u);
    return rest >= 32 ? 0xffffffffu : (1u << rest) - 1;
}

} // namespace cudac2c

namespace cooperative_groups {

/* The collectives, for a class that has mask(), lane_of(rank) and by_rank(lanes). */
#define CUDAC2C_COLLECTIVES                                                                        \
    CUDAC2C_WRAPPER void sync() const {                                                            \
        __syncwarp(mask());                                                                        \
    }                                                                                              \
    CUDAC2C_WRAPPER operator thread_group() const {                                                \
        return thread_group(mask());                                                               \
    }                                                                                              \
    CUDAC2C_WRAPPER unsigned meta_group_rank() const {                                             \
        return sibling_rank;                                                                       \
    }                                                                                              \
    CUDAC2C_WRAPPER unsigned meta_group_size() const {                                             \
        return sibling_count;                                                                      \
    }                                                                                              \
    template <class T>                                                                             \
    CUDAC2C_WRAPPER T shfl(T value, unsigned rank) const {                                         \
        return cudac2c::value_of_lane(mask(), value, lane_of(rank % size()));                      \
    }                                                                                              \
    template <class T>                                                                             \
    CUDAC2C_WRAPPER T shfl_up(T value, unsigned delta) const {                                     \
        return cudac2c::value_of_lane(mask(), value, lane_of(thread_rank() - delta));              \
    }                                                                                              \
    template <class T>                                                                             \
    CUDAC2C_WRAPPER T shfl_down(T value, unsigned delta) const {                                   \
        return cudac2c::value_of_lane(mask(), value, lane_of(thread_rank() + delta));              \
    }                                                                                              \
    CUDAC2C_WRAPPER int any(int predicate) const {                                                 \
        return __any_sync(mask(), predicate);                                                      \
    }                                                                                              \
    CUDAC2C_WRAPPER int all(int predicate) const {                                                 \
        return __all_sync(mask(), predicate);                                                      \
    }                                                                                              \
    CUDAC2C_WRAPPER unsigned ballot(int predicate) const {                                         \
        return by_rank(__ballot_sync(mask(), predicate));                                          \
    }                                                                                              \
    template <class T>                                                                             \
    CUDAC2C_WRAPPER unsigned match_any(T value) const {                                            \
        return by_rank(__match_any_sync(mask(), value));                                           \
    }                                                                                              \
    template <class T>                                                                             \
    CUDAC2C_WRAPPER unsigned match_all(T value, int &all_equal) const {                            \
        return by_rank(__match_all_sync(mask(), value, &all_equal));                               \
    }

class coalesced_group {
  public:
    CUDAC2C_WRAPPER coalesced_group(unsigned mask, unsigned rank, unsigned count)
        : lanes(mask), sibling_rank(rank), sibling_count(count) {}

    CUDAC2C_WRAPPER unsigned size() const {
        return __popc(lanes);
    }
    CUDAC2C_WRAPPER unsigned num_threads() const {
        return size();
    }
    CUDAC2C_WRAPPER unsigned thread_rank() const {
        return cudac2c::rank_in_mask(lanes);
    }
    CUDAC2C_WRAPPER unsigned mask() const {
        return lanes;
    }
    CUDAC2C_COLLECTIVES

  private:
    CUDAC2C_WRAPPER int lane_of(unsigned rank) const {
        return cudac2c::lane_of_rank(lanes, rank, cudac2c::own_lane());
    }
    CUDAC2C_WRAPPER unsigned by_rank(unsigned set) const {
        return cudac2c::lanes_by_rank(lanes, set);
    }

    unsigned lanes, sibling_rank, sibling_count;
};

template <unsigned Size, class Parent = void>
class thread_block_tile {
    static_assert(Size > 0 && (Size & (Size - 1)) == 0, "a tile's size must be a power of two");

  public:
    CUDAC2C_WRAPPER thread_block_tile(unsigned rank, unsigned count)
        : sibling_rank(rank), sibling_count(count) {}
    template <class Other>
    CUDAC2C_WRAPPER thread_block_tile(const thread_block_tile<Size, Other> &tile)
        : sibling_rank(tile.meta_group_rank()), sibling_count(tile.meta_group_size()) {}

    static CUDAC2C_WRAPPER constexpr unsigned size() {
        return Size;
    }
    static CUDAC2C_WRAPPER constexpr unsigned num_threads() {
        return Size;
    }
    static CUDAC2C_WRAPPER unsigned thread_rank() {
        return cudac2c::rank_in_block() & (Size - 1);
    }
    static CUDAC2C_WRAPPER unsigned mask() {
        return Size >= 32 ? 0xffffffffu : ((1u << Size % 32) - 1) << first_lane();
    }
    CUDAC2C_COLLECTIVES
    template <class T>
    CUDAC2C_WRAPPER T shfl_xor(T value, unsigned flipped) const {
        return cudac2c::value_of_lane(mask(), value, lane_of(thread_rank() ^ flipped));
    }

  private:
    static CUDAC2C_WRAPPER int first_lane() {
        return cudac2c::own_lane() & -(int)Size;
    }
    static CUDAC2C_WRAPPER int lane_of(unsigned rank) {
        return rank < Size ? first_lane() + (int)rank : cudac2c::own_lane();
    }
    static CUDAC2C_WRAPPER unsigned by_rank(unsigned set) {
        return set >> first_lane();
    }

    unsigned sibling_rank, sibling_count;
};

#undef CUDAC2C_COLLECTIVES

CUDAC2C_WRAPPER coalesced_group coalesced_threads() {
    return coalesced_group(__activemask(), 0, 1);
}
CUDAC2C_WRAPPER thread_block_tile<1> this_thread() {
    return thread_block_tile<1>(0, 1);
}

template <unsigned Size, class Parent, CUDAC2C_IF(Size <= 32, int) = 0>
CUDAC2C_WRAPPER thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    return thread_block_tile<Size, Parent>(parent.thread_rank() / Size,
                                           (parent.size() + Size - 1) / Size);
}

/* Tiles whose size, a power of two up to 32, is known only when the kernel runs. */
CUDAC2C_WRAPPER thread_group tiled_partition(const thread_group &parent, unsigned size) {
    unsigned lanes = parent.lanes ? parent.lanes : cudac2c::existing_lanes();
    return thread_group(cudac2c::lanes_of_ranks(lanes, cudac2c::rank_in_mask(lanes) & -size, size));
}

CUDAC2C_WRAPPER coalesced_group tiled_partition(const coalesced_group &parent, unsigned size) {
    if (parent.size() <= size)
        return parent;
    unsigned rank = parent.thread_rank() / size;
    return coalesced_group(cudac2c::lanes_of_ranks(parent.mask(), rank * size, size), rank,
                           (parent.size() + size - 1) / size);
}

template <class Parent>
CUDAC2C_WRAPPER coalesced_group binary_partition(const Parent &parent, bool predicate) {
    unsigned ayes = __ballot_sync(parent.mask(), predicate);
    unsigned noes = __ballot_sync(parent.mask(), !predicate);
    bool both = ayes != 0 && noes != 0;
    return coalesced_group(predicate ? ayes : noes, both && predicate, both ? 2 : 1);
}

/* The parts are numbered in the order of their first threads. */
template <class Parent, class Label>
CUDAC2C_WRAPPER coalesced_group labeled_partition(const Parent &parent, Label label) {
    unsigned peers = __match_any_sync(parent.mask(), label);
    int leader = __ffs(peers) - 1;
    unsigned leaders = __ballot_sync(parent.mask(), leader == cudac2c::own_lane());
    return coalesced_group(peers, __popc(leaders & ((1u << leader) - 1)), __popc(leaders));
}

template <class Parent>
CUDAC2C_WRAPPER coalesced_group labeled_partition(const Parent &parent, bool label) {
    return binary_partition(parent, label);
}

} // namespace cooperative_groups

#endif

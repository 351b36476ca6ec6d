/* Votes, matches and reductions in a warp, and the old forms that take no mask.
 * all.h includes the integer intrinsics and the shuffles first. */
#ifndef CUDAC2C_DEVICE_WARP_H
#define CUDAC2C_DEVICE_WARP_H

#include "lane.h"
#include "min_max.h"

CUDAC2C_WRAPPER int __any_sync(unsigned mask, int predicate) {
    return __ballot_sync(mask, predicate) != 0;
}
CUDAC2C_WRAPPER int __all_sync(unsigned mask, int predicate) {
    return __ballot_sync(mask, !predicate) == 0;
}
CUDAC2C_WRAPPER int __uni_sync(unsigned mask, int predicate) {
    unsigned ayes = __ballot_sync(mask, predicate);
    unsigned noes = __ballot_sync(mask, !predicate);
    return ayes == 0 || noes == 0;
}

CUDAC2C_WRAPPER unsigned __ballot(int predicate) {
    return __ballot_sync(__activemask(), predicate);
}
CUDAC2C_WRAPPER int __any(int predicate) {
    return __any_sync(__activemask(), predicate);
}
CUDAC2C_WRAPPER int __all(int predicate) {
    return __all_sync(__activemask(), predicate);
}

CUDAC2C_REFUSE("a numbered barrier", "use __syncthreads(), or cuda::barrier")
__device__ void __barrier_sync(unsigned number);
CUDAC2C_REFUSE("a numbered barrier", "use __syncthreads(), or cuda::barrier")
__device__ void __barrier_sync_count(unsigned number, unsigned threads);

#define CUDAC2C_OLD_SHUFFLE(name, Operand)                                                         \
    template <class T>                                                                             \
    CUDAC2C_WRAPPER T name(T value, Operand operand, int width = 32) {                             \
        return name##_sync(__activemask(), value, operand, width);                                 \
    }
CUDAC2C_OLD_SHUFFLE(__shfl, int)
CUDAC2C_OLD_SHUFFLE(__shfl_up, unsigned)
CUDAC2C_OLD_SHUFFLE(__shfl_down, unsigned)
CUDAC2C_OLD_SHUFFLE(__shfl_xor, int)
#undef CUDAC2C_OLD_SHUFFLE

namespace cudac2c {

/* The value of `lane` if it is one of `members`, else the thread's own. Loops over a mask visit
 * all 32 lanes through this, so that their trip count is the same for the whole block. */
template <class T>
CUDAC2C_WRAPPER T member_value(unsigned members, T value, int lane) {
    return __shfl_sync(members, value, members >> lane & 1 ? lane : own_lane());
}

/* What a match compares: floats match by their bits. */
template <class T>
CUDAC2C_WRAPPER T match_key(T value) {
    return value;
}
CUDAC2C_WRAPPER unsigned match_key(float value) {
    return __cudac2c_bitcast<unsigned>(value);
}
CUDAC2C_WRAPPER long long match_key(double value) {
    return __cudac2c_bitcast<long long>(value);
}

} // namespace cudac2c

template <class T>
CUDAC2C_WRAPPER unsigned __match_any_sync(unsigned mask, T value) {
    unsigned members = __ballot_sync(mask, 1), peers = 0;
    for (int lane = 0; lane < 32; lane++) {
        T other = cudac2c::member_value(members, value, lane);
        peers |= (unsigned)(cudac2c::match_key(other) == cudac2c::match_key(value)) << lane;
    }
    return peers & members;
}

template <class T>
CUDAC2C_WRAPPER unsigned __match_all_sync(unsigned mask, T value, int *all_equal) {
    T first = __shfl_sync(mask, value, __ffs(__ballot_sync(mask, 1)) - 1);
    *all_equal = __all_sync(mask, cudac2c::match_key(first) == cudac2c::match_key(value));
    return *all_equal ? mask : 0;
}

#define CUDAC2C_WARP_REDUCE(name, T, combined)                                                     \
    CUDAC2C_WRAPPER T __reduce_##name##_sync(unsigned mask, T value) {                             \
        unsigned members = __ballot_sync(mask, 1);                                                 \
        T total = value;                                                                           \
        for (int lane = 0; lane < 32; lane++) {                                                    \
            T other = cudac2c::member_value(members, value, lane);                                 \
            if (members >> lane & 1 && lane != cudac2c::own_lane())                                \
                total = combined;                                                                  \
        }                                                                                          \
        return total;                                                                              \
    }
CUDAC2C_WARP_REDUCE(add, unsigned, total + other)
CUDAC2C_WARP_REDUCE(min, unsigned, min(total, other))
CUDAC2C_WARP_REDUCE(max, unsigned, max(total, other))
CUDAC2C_WARP_REDUCE(min, int, min(total, other))
CUDAC2C_WARP_REDUCE(max, int, max(total, other))
CUDAC2C_WARP_REDUCE(and, unsigned, (total & other))
CUDAC2C_WARP_REDUCE(or, unsigned, total | other)
CUDAC2C_WARP_REDUCE(xor, unsigned, total ^ other)
#undef CUDAC2C_WARP_REDUCE

CUDAC2C_WRAPPER int __reduce_add_sync(unsigned mask, int value) {
    return (int)__reduce_add_sync(mask, (unsigned)value);
}

/* The place of the `offset`th set bit from `base`, upward or downward; all ones if there is none.
 */
CUDAC2C_FUNCTION unsigned __fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0)
        return base < 32 && mask >> base & 1 ? base : 0xffffffffu;
    int step = offset > 0 ? 1 : -1;
    for (unsigned place = base; place < 32; place += step) {
        if (mask >> place & 1)
            offset -= step;
        if (offset == 0)
            return place;
    }
    return 0xffffffffu;
}

#endif

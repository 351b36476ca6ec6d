/* Reductions and scans with CUB's interface. Items are combined in the order of their threads, so
 * an operator need not commute. As in CUB, a block's storage needs a barrier before it is used
 * again. */
#ifndef CUDAC2C_DEVICE_COLLECTIVES_H
#define CUDAC2C_DEVICE_COLLECTIVES_H

#include "../hide_macros.h"

#include "../../cub/version.cuh"
#include "block_groups.h"

namespace cudac2c {
/* For an algorithm that is given no storage. */
template <class Storage>
CUDAC2C_WRAPPER Storage &private_storage() {
    __shared__ Unconstructed<Storage> storage;
    return storage.value;
}
} // namespace cudac2c

namespace cub {

#define CUDAC2C_FUNCTOR(Name, value)                                                               \
    struct Name {                                                                                  \
        template <class T>                                                                         \
        CUDAC2C_ANYWHERE T operator()(const T &a, const T &b) const {                              \
            return value;                                                                          \
        }                                                                                          \
    };
CUDAC2C_FUNCTOR(Sum, a + b)
CUDAC2C_FUNCTOR(Max, b > a ? b : a)
CUDAC2C_FUNCTOR(Min, b < a ? b : a)
#undef CUDAC2C_FUNCTOR

struct Equality {
    template <class T>
    CUDAC2C_ANYWHERE bool operator()(const T &a, const T &b) const {
        return a == b;
    }
};
struct Inequality {
    template <class T>
    CUDAC2C_ANYWHERE bool operator()(const T &a, const T &b) const {
        return a != b;
    }
};

/* These choose among ways to use a GPU, and change no result. */
enum BlockReduceAlgorithm {
    BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
    BLOCK_REDUCE_RAKING,
    BLOCK_REDUCE_WARP_REDUCTIONS
};
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

/* Only the first thread's result is meaningful. */
template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1>
class BlockReduce {
  public:
    struct TempStorage {
        T items[X * Y * Z];
    };
    CUDAC2C_WRAPPER BlockReduce() : storage(cudac2c::private_storage<TempStorage>()) {}
    CUDAC2C_WRAPPER BlockReduce(TempStorage &storage) : storage(storage) {}

    template <class Operator>
    CUDAC2C_WRAPPER T Reduce(T item, Operator combine, int valid = X * Y * Z) {
        unsigned rank = cudac2c::rank_in_block();
        storage.items[rank] = item;
        __syncthreads();
        if (rank == 0)
            for (int i = 1; i < min(valid, X * Y * Z); i++)
                item = combine(item, storage.items[i]);
        return item;
    }
    template <int COUNT, class Operator>
    CUDAC2C_WRAPPER T Reduce(T (&items)[COUNT], Operator combine) {
        T own = items[0];
        for (int i = 1; i < COUNT; i++)
            own = combine(own, items[i]);
        return Reduce(own, combine);
    }
    CUDAC2C_WRAPPER T Sum(T item, int valid = X * Y * Z) {
        return Reduce(item, cub::Sum(), valid);
    }
    template <int COUNT>
    CUDAC2C_WRAPPER T Sum(T (&items)[COUNT]) {
        return Reduce(items, cub::Sum());
    }

  private:
    TempStorage &storage;
};

/* Each thread gives one item, or an array of consecutive ones. The input may be the output. */
template <class T, int X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1>
class BlockScan {
  public:
    struct TempStorage {
        T items[X * Y * Z];
    };
    CUDAC2C_WRAPPER BlockScan() : storage(cudac2c::private_storage<TempStorage>()) {}
    CUDAC2C_WRAPPER BlockScan(TempStorage &storage) : storage(storage) {}

    template <class Operator>
    CUDAC2C_WRAPPER void InclusiveScan(T in, T &out, Operator combine) {
        scan(in, combine);
        out = storage.items[cudac2c::rank_in_block()];
    }
    template <class Operator>
    CUDAC2C_WRAPPER void ExclusiveScan(T in, T &out, T initial, Operator combine) {
        scan(in, combine);
        out = after_earlier_threads(initial, combine);
    }
    template <int COUNT, class Operator>
    CUDAC2C_WRAPPER void InclusiveScan(T (&in)[COUNT], T (&out)[COUNT], Operator combine) {
        out[0] = in[0];
        for (int i = 1; i < COUNT; i++)
            out[i] = combine(out[i - 1], in[i]);
        scan(out[COUNT - 1], combine);
        unsigned rank = cudac2c::rank_in_block();
        if (rank > 0)
            for (int i = 0; i < COUNT; i++)
                out[i] = combine(storage.items[rank - 1], out[i]);
    }
    template <int COUNT, class Operator>
    CUDAC2C_WRAPPER void ExclusiveScan(T (&in)[COUNT], T (&out)[COUNT], T initial,
                                       Operator combine) {
        T own = in[0];
        for (int i = 1; i < COUNT; i++)
            own = combine(own, in[i]);
        scan(own, combine);
        T running = after_earlier_threads(initial, combine);
        for (int i = 0; i < COUNT; i++) {
            T item = in[i];
            out[i] = running;
            running = combine(running, item);
        }
    }

    /* With the whole block's aggregate, which leaves out `initial`; and as sums. */
    template <class In, class Out, class Operator>
    CUDAC2C_WRAPPER void InclusiveScan(In &&in, Out &out, Operator combine, T &aggregate) {
        InclusiveScan(in, out, combine);
        aggregate = storage.items[X * Y * Z - 1];
    }
    template <class In, class Out, class Operator>
    CUDAC2C_WRAPPER void ExclusiveScan(In &&in, Out &out, T initial, Operator combine,
                                       T &aggregate) {
        ExclusiveScan(in, out, initial, combine);
        aggregate = storage.items[X * Y * Z - 1];
    }
    /* With a functor that is given the aggregate, and gives a prefix. The first warp calls it. */
#define CUDAC2C_WITH_PREFIX                                                                        \
    template <class In, class Out, class Operator, class Prefix,                                   \
              class = decltype((T)(*(Prefix *)0)(T()))>
    CUDAC2C_WITH_PREFIX
    CUDAC2C_WRAPPER void InclusiveScan(In &&in, Out &out, Operator combine, Prefix &prefix) {
        InclusiveScan(in, out, combine);
        put_before(ask(prefix), out, combine);
    }
    CUDAC2C_WITH_PREFIX
    CUDAC2C_WRAPPER void ExclusiveScan(In &&in, Out &out, Operator combine, Prefix &prefix) {
        InclusiveScan(in, out, combine);
        T first = ask(prefix);
        shift_in(after_earlier_threads(first, combine), first, out, combine);
    }
#undef CUDAC2C_WITH_PREFIX
    template <class In, class Out, class Prefix, class = decltype((T)(*(Prefix *)0)(T()))>
    CUDAC2C_WRAPPER void ExclusiveSum(In &&in, Out &out, Prefix &prefix) {
        ExclusiveScan(in, out, Sum(), prefix);
    }
    template <class In, class Out, class... Aggregate>
    CUDAC2C_WRAPPER void InclusiveSum(In &&in, Out &out, Aggregate &...aggregate) {
        InclusiveScan(in, out, Sum(), aggregate...);
    }
    template <class In, class Out, class... Aggregate>
    CUDAC2C_WRAPPER void ExclusiveSum(In &&in, Out &out, Aggregate &...aggregate) {
        ExclusiveScan(in, out, T(), Sum(), aggregate...);
    }

  private:
    template <class Operator>
    CUDAC2C_WRAPPER void scan(T item, Operator combine) {
        unsigned rank = cudac2c::rank_in_block();
        storage.items[rank] = item;
        __syncthreads();
        if (rank == 0)
            for (int i = 1; i < X * Y * Z; i++)
                storage.items[i] = item = combine(item, storage.items[i]);
        __syncthreads();
    }
    template <class Operator>
    CUDAC2C_WRAPPER T after_earlier_threads(T initial, Operator combine) {
        unsigned rank = cudac2c::rank_in_block();
        if (rank > 0)
            initial = combine(initial, storage.items[rank - 1]);
        return initial;
    }
    /* The last slot, which no thread needs for its own prefix, carries the answer. */
    template <class Prefix>
    CUDAC2C_WRAPPER T ask(Prefix &prefix) {
        T value = storage.items[X * Y * Z - 1];
        __syncthreads();
        if (cudac2c::rank_in_block() < 32)
            value = prefix(value);
        if (cudac2c::rank_in_block() == 0)
            storage.items[X * Y * Z - 1] = value;
        __syncthreads();
        return storage.items[X * Y * Z - 1];
    }
    template <class Operator>
    CUDAC2C_WRAPPER void put_before(T first, T &out, Operator combine) {
        out = combine(first, out);
    }
    template <int COUNT, class Operator>
    CUDAC2C_WRAPPER void put_before(T first, T (&out)[COUNT], Operator combine) {
        for (int i = 0; i < COUNT; i++)
            out[i] = combine(first, out[i]);
    }
    /* Makes an inclusive scan exclusive. */
    template <class Operator>
    CUDAC2C_WRAPPER void shift_in(T own, T, T &out, Operator) {
        out = own;
    }
    template <int COUNT, class Operator>
    CUDAC2C_WRAPPER void shift_in(T own, T first, T (&out)[COUNT], Operator combine) {
        for (int i = COUNT - 1; i > 0; i--)
            out[i] = combine(first, out[i - 1]);
        out[0] = own;
    }

    TempStorage &storage;
};

} // namespace cub

namespace cudac2c {

/* The lanes of this thread's group of WIDTH. */
template <int WIDTH>
CUDAC2C_WRAPPER unsigned lanes_of_group() {
    static_assert(WIDTH > 0 && WIDTH <= 32 && (WIDTH & (WIDTH - 1)) == 0,
                  "cudac2c does not support a logical warp whose size is no power of two");
    return ~0u >> (32 - WIDTH) << (own_lane() & (32 - WIDTH));
}

} // namespace cudac2c

namespace cub {

/* Of the types that can be shuffled. Only the first lane's result is meaningful. */
template <class T, int WIDTH = 32>
class WarpReduce {
  public:
    struct TempStorage {};
    CUDAC2C_WRAPPER WarpReduce(TempStorage &) {}

    template <class Operator>
    CUDAC2C_WRAPPER T Reduce(T item, Operator combine, int valid = WIDTH) {
        for (int step = 1; step < WIDTH; step *= 2) {
            T later = __shfl_down_sync(cudac2c::lanes_of_group<WIDTH>(), item, step, WIDTH);
            if ((int)(cudac2c::own_lane() % WIDTH) + step < min(valid, WIDTH))
                item = combine(item, later);
        }
        return item;
    }
    CUDAC2C_WRAPPER T Sum(T item, int valid = WIDTH) {
        return Reduce(item, cub::Sum(), valid);
    }

    /* The first lane of each segment gets its result. */
    template <class Flag, class Operator>
    CUDAC2C_WRAPPER T HeadSegmentedReduce(T item, Flag is_head, Operator combine) {
        return Reduce(item, combine, segment_end(flags(is_head) >> 1));
    }
    template <class Flag, class Operator>
    CUDAC2C_WRAPPER T TailSegmentedReduce(T item, Flag is_tail, Operator combine) {
        return Reduce(item, combine, segment_end(flags(is_tail)));
    }
    template <class Flag>
    CUDAC2C_WRAPPER T HeadSegmentedSum(T item, Flag is_head) {
        return HeadSegmentedReduce(item, is_head, cub::Sum());
    }
    template <class Flag>
    CUDAC2C_WRAPPER T TailSegmentedSum(T item, Flag is_tail) {
        return TailSegmentedReduce(item, is_tail, cub::Sum());
    }

  private:
    static CUDAC2C_WRAPPER unsigned flags(bool is_set) {
        return __ballot_sync(cudac2c::lanes_of_group<WIDTH>(), is_set);
    }
    static CUDAC2C_WRAPPER int segment_end(unsigned tails) {
        unsigned later = tails >> cudac2c::own_lane();
        return later ? cudac2c::own_lane() % WIDTH + __ffs((int)later) : WIDTH;
    }
};

template <class T, int WIDTH = 32>
class WarpScan {
  public:
    struct TempStorage {};
    CUDAC2C_WRAPPER WarpScan(TempStorage &) {}

    CUDAC2C_WRAPPER T Broadcast(T item, unsigned lane) {
        return __shfl_sync(cudac2c::lanes_of_group<WIDTH>(), item, (int)lane, WIDTH);
    }
    template <class Operator>
    CUDAC2C_WRAPPER void InclusiveScan(T in, T &out, Operator combine) {
        for (unsigned step = 1; step < WIDTH; step *= 2) {
            T earlier = __shfl_up_sync(cudac2c::lanes_of_group<WIDTH>(), in, step, WIDTH);
            if (cudac2c::own_lane() % WIDTH >= step)
                in = combine(earlier, in);
        }
        out = in;
    }
    template <class Operator>
    CUDAC2C_WRAPPER void InclusiveScan(T in, T &out, Operator combine, T &aggregate) {
        InclusiveScan(in, out, combine);
        aggregate = Broadcast(out, WIDTH - 1);
    }
    template <class Operator, class... Aggregate>
    CUDAC2C_WRAPPER void ExclusiveScan(T in, T &out, T initial, Operator combine,
                                       Aggregate &...aggregate) {
        InclusiveScan(in, in, combine, aggregate...);
        T earlier = __shfl_up_sync(cudac2c::lanes_of_group<WIDTH>(), in, 1, WIDTH);
        out = cudac2c::own_lane() % WIDTH ? combine(initial, earlier) : initial;
    }
    template <class... Aggregate>
    CUDAC2C_WRAPPER void InclusiveSum(T in, T &out, Aggregate &...aggregate) {
        InclusiveScan(in, out, Sum(), aggregate...);
    }
    template <class... Aggregate>
    CUDAC2C_WRAPPER void ExclusiveSum(T in, T &out, Aggregate &...aggregate) {
        ExclusiveScan(in, out, T(), Sum(), aggregate...);
    }
};

} // namespace cub

#include "arrangements.h"

#include "../restore_macros.h"

#endif

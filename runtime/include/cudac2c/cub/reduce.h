/* CUB's DeviceReduce, DeviceSegmentedReduce and DeviceScan. */
#ifndef CUDAC2C_CUB_REDUCE_H
#define CUDAC2C_CUB_REDUCE_H

#include "../algorithms/select.h"
#include "types.h"

#include <limits>

#include "../hide_macros.h"

namespace cudac2c {
namespace algorithms {

/* A total has the type that its operator gives. CUB's own operators take any two types. */
template <class Operator, class Seed, class Item>
struct TotalType {
    static Operator &combine;
    static Seed &seed;
    static Item &item;
    typedef typename std::decay<decltype(combine(seed, item))>::type type;
};
template <class Seed, class Item>
struct TotalType<cub::Sum, Seed, Item> : std::decay<decltype(Seed() + Item())> {};
template <class Seed, class Item>
struct TotalType<cub::Min, Seed, Item> : std::common_type<Seed, Item> {};
template <class Seed, class Item>
struct TotalType<cub::Max, Seed, Item> : std::common_type<Seed, Item> {};
template <class Operator, class Seed, class In>
using TotalOf = typename TotalType<Operator, Seed, ItemOf<In>>::type;

/* The output's type, or for an output that has none, the input's. */
template <class In, class Out>
using ResultOf =
    typename std::conditional<std::is_void<ItemOf<Out>>::value, ItemOf<In>, ItemOf<Out>>::type;

/* CUB once reduced in the output's type, and programs count on that where it is wider. */
template <class T, class Result, bool IS_NUMBER = std::is_arithmetic<Result>::value>
using Widened =
    typename std::conditional<IS_NUMBER && std::is_arithmetic<T>::value &&
                                  (sizeof(Result) > sizeof(T)) &&
                                  std::is_integral<T>::value == std::is_integral<Result>::value,
                              Result, T>::type;

/* The extreme of no items. A type with no limits, such as half, must not start from it. */
template <class Operator, class T>
struct Extreme {
    static constexpr bool SEEDS = std::numeric_limits<T>::is_specialized;
    static T of_none() {
        return std::is_same<Operator, cub::Min>::value || std::is_same<Operator, cub::ArgMin>::value
                   ? std::numeric_limits<T>::max()
                   : std::numeric_limits<T>::lowest();
    }
};

template <class Values, class Indices>
struct SplitOutput {
    CUDAC2C_WRAPPER SplitOutput &operator*() {
        return *this;
    }
    template <class Pair>
    CUDAC2C_WRAPPER void operator=(const Pair &pair) {
        *values = pair.value;
        *indices = pair.key;
    }
    Values values;
    Indices indices;
};

template <class Operator, class Key, class In, class Out>
void find_extreme(Work &work, In in, Count count, Out out, Key key_of_none) {
    cub::KeyValuePair<Key, ItemOf<In>> none(key_of_none, Extreme<Operator, ItemOf<In>>::of_none());
    algorithms::reduce<false>(work, cub::ArgIndexInputIterator<ReadOnly<In>, Key>(in), count, out,
                              none, Operator());
}

/* With INDEXES, the items are pairs whose keys are to count from the segment's start. */
template <bool SEEDS, bool INDEXES, class T, class In, class Out, class Begins, class Ends,
          class Operator>
CUDAC2C_TILE_KERNEL reduce_each_segment(In in, Out out, Begins begins, Ends ends, T empty,
                                        Operator combine) {
    Count begin = load(begins, blockIdx.x), end = load(ends, blockIdx.x);
    T total = empty;
    for (Count first = begin; first < end; first += TILE_ITEMS) {
        T part = reduce_range<T>(in, first, smaller(TILE_ITEMS, end - first), combine);
        total = SEEDS || first > begin ? static_cast<T>(combine(total, part)) : part;
    }
    if constexpr (INDEXES)
        total.key -= begin < end ? begin : 0;
    out[blockIdx.x] = total;
}

template <bool SEEDS, bool INDEXES, class T, class In, class Out, class Begins, class Ends,
          class Operator>
void reduce_segments(Work &work, In in, Out out, Count segments, Begins begins, Ends ends, T empty,
                     Operator combine) {
    work.launch(reduce_each_segment<SEEDS, INDEXES, T, ReadOnly<In>, Out, ReadOnly<Begins>,
                                    ReadOnly<Ends>, Operator>,
                segments, 1, in, out, begins, ends, empty, combine);
}

template <class Seed>
struct SeedType {
    typedef Seed type;
};
template <class T, class Iterator>
struct SeedType<cub::FutureValue<T, Iterator>> {
    typedef T type;
};

} // namespace algorithms
} // namespace cudac2c

namespace cub {

struct DeviceReduce {
    template <class In, class Out, class Operator, class Seed>
    static cudaError_t Reduce(CUDAC2C_STORAGE, In in, Out out, long long count, Operator combine,
                              Seed seed, CUDAC2C_STREAM) {
        CUDAC2C_RUN(count, typedef Widened<TotalOf<Operator, Seed, In>, ResultOf<In, Out>> Total;
                    kernels::reduce(work, in, count, out, (Total)seed, combine));
    }
    template <class In, class Out, class Operator, class Convert, class Seed>
    static cudaError_t TransformReduce(CUDAC2C_STORAGE, In in, Out out, long long count,
                                       Operator combine, Convert convert, Seed seed,
                                       CUDAC2C_STREAM) {
        return Reduce(storage, bytes, TransformInputIterator<Seed, Convert, In>(in, convert), out,
                      count, combine, seed, stream);
    }
    template <class In, class Out>
    static cudaError_t Sum(CUDAC2C_STORAGE, In in, Out out, long long count, CUDAC2C_STREAM) {
        return Reduce(storage, bytes, in, out, count, cub::Sum(),
                      cudac2c::algorithms::ResultOf<In, Out>(), stream);
    }

#define CUDAC2C_EXTREME(Name, ArgName)                                                             \
    template <class In, class Out>                                                                 \
    static cudaError_t Name(CUDAC2C_STORAGE, In in, Out out, long long count, CUDAC2C_STREAM) {    \
        CUDAC2C_RUN(                                                                               \
            count, typedef Extreme<cub::Name, ItemOf<In>> Start;                                   \
            kernels::reduce<Start::SEEDS>(work, in, count, out, Start::of_none(), cub::Name()));   \
    }                                                                                              \
    template <class In, class Out>                                                                 \
    static cudaError_t ArgName(CUDAC2C_STORAGE, In in, Out out, long long count, CUDAC2C_STREAM) { \
        CUDAC2C_RUN(count, typedef typename ItemOf<Out>::Key Key;                                  \
                    find_extreme<cub::ArgName>(work, in, count, out, (Key)1));                     \
    }                                                                                              \
    template <class In, class Values, class Indices,                                               \
              class = typename std::iterator_traits<Indices>::difference_type>                     \
    static cudaError_t ArgName(CUDAC2C_STORAGE, In in, Values value, Indices index,                \
                               long long count, CUDAC2C_STREAM) {                                  \
        CUDAC2C_RUN(count, find_extreme<cub::ArgName>(                                             \
                               work, in, count, SplitOutput<Values, Indices>{value, index}, 1ll)); \
    }
    CUDAC2C_EXTREME(Min, ArgMin)
    CUDAC2C_EXTREME(Max, ArgMax)
#undef CUDAC2C_EXTREME

    template <class Keys, class KeysOut, class In, class Out, class Runs, class Operator>
    static cudaError_t ReduceByKey(CUDAC2C_STORAGE, Keys keys, KeysOut keys_out, In in, Out out,
                                   Runs runs, Operator combine, long long count, CUDAC2C_STREAM) {
        CUDAC2C_RUN(count,
                    typedef Widened<TotalOf<Operator, ItemOf<In>, In>, ResultOf<In, Out>> Total;
                    Selection heads = kernels::reduce_by_key<Total>(work, keys, in, count, keys_out,
                                                                    out, Equality(), combine);
                    kernels::copy(work, heads.total(), 1, runs));
    }
};

struct DeviceSegmentedReduce {
#define CUDAC2C_SEGMENTS In in, Out out, long long segments, Begins begins, Ends ends
    template <class In, class Out, class Begins, class Ends, class Operator, class Seed>
    static cudaError_t Reduce(CUDAC2C_STORAGE, CUDAC2C_SEGMENTS, Operator combine, Seed seed,
                              CUDAC2C_STREAM) {
        CUDAC2C_RUN(segments, typedef Widened<TotalOf<Operator, Seed, In>, ResultOf<In, Out>> Total;
                    reduce_segments<true, false>(work, in, out, segments, begins, ends, (Total)seed,
                                                 combine));
    }
    template <class In, class Out, class Begins, class Ends>
    static cudaError_t Sum(CUDAC2C_STORAGE, CUDAC2C_SEGMENTS, CUDAC2C_STREAM) {
        return Reduce(storage, bytes, in, out, segments, begins, ends, cub::Sum(),
                      cudac2c::algorithms::ResultOf<In, Out>(), stream);
    }

#define CUDAC2C_EXTREME(Name, ArgName)                                                             \
    template <class In, class Out, class Begins, class Ends>                                       \
    static cudaError_t Name(CUDAC2C_STORAGE, CUDAC2C_SEGMENTS, CUDAC2C_STREAM) {                   \
        CUDAC2C_RUN(segments, typedef Extreme<cub::Name, ItemOf<In>> Start;                        \
                    reduce_segments<Start::SEEDS, false>(work, in, out, segments, begins, ends,    \
                                                         Start::of_none(), cub::Name()));          \
    }                                                                                              \
    template <class In, class Out, class Begins, class Ends>                                       \
    static cudaError_t ArgName(CUDAC2C_STORAGE, CUDAC2C_SEGMENTS, CUDAC2C_STREAM) {                \
        CUDAC2C_RUN(segments, typedef typename ItemOf<Out>::Key Key;                               \
                    ArgIndexInputIterator<ReadOnly<In>, Key> pairs(in);                            \
                    ItemOf<decltype(pairs)> none(1, Extreme<cub::Name, ItemOf<In>>::of_none());    \
                    reduce_segments<false, true>(work, pairs, out, segments, begins, ends, none,   \
                                                 cub::ArgName()));                                 \
    }
    CUDAC2C_EXTREME(Min, ArgMin)
    CUDAC2C_EXTREME(Max, ArgMax)
#undef CUDAC2C_EXTREME
#undef CUDAC2C_SEGMENTS
};

/* A form with no `out` works in place. */
struct DeviceScan {
#define CUDAC2C_IF_ITERATOR(Out) class = typename std::iterator_traits<Out>::difference_type
    template <class In, class Out, class Operator, CUDAC2C_IF_ITERATOR(Out)>
    static cudaError_t InclusiveScan(CUDAC2C_STORAGE, In in, Out out, Operator combine,
                                     long long count, CUDAC2C_STREAM) {
        CUDAC2C_RUN(count, kernels::scan<INCLUSIVE, TotalOf<Operator, ItemOf<In>, In>>(
                               work, in, Absent(), count, out, Absent(), combine));
    }
    template <class In, class Out, class Operator, class Seed>
    static cudaError_t InclusiveScanInit(CUDAC2C_STORAGE, In in, Out out, Operator combine,
                                         Seed seed, long long count, CUDAC2C_STREAM) {
        CUDAC2C_RUN(count, kernels::scan<SEEDED_INCLUSIVE, TotalOf<Operator, Seed, In>>(
                               work, in, Absent(), count, out, seed, combine));
    }
    template <class In, class Out, class Operator, class Seed, CUDAC2C_IF_ITERATOR(Out)>
    static cudaError_t ExclusiveScan(CUDAC2C_STORAGE, In in, Out out, Operator combine, Seed seed,
                                     long long count, CUDAC2C_STREAM) {
        CUDAC2C_RUN(count, typedef TotalOf<Operator, typename SeedType<Seed>::type, In> Total;
                    kernels::scan<EXCLUSIVE, Total>(work, in, Absent(), count, out, seed, combine));
    }
    template <class In, class Out, CUDAC2C_IF_ITERATOR(Out)>
    static cudaError_t InclusiveSum(CUDAC2C_STORAGE, In in, Out out, long long count,
                                    CUDAC2C_STREAM) {
        return InclusiveScan(storage, bytes, in, out, Sum(), count, stream);
    }
    template <class In, class Out, CUDAC2C_IF_ITERATOR(Out)>
    static cudaError_t ExclusiveSum(CUDAC2C_STORAGE, In in, Out out, long long count,
                                    CUDAC2C_STREAM) {
        return ExclusiveScan(storage, bytes, in, out, Sum(), cudac2c::algorithms::ItemOf<In>(),
                             count, stream);
    }
#undef CUDAC2C_IF_ITERATOR

    template <class In, class Operator>
    static cudaError_t InclusiveScan(CUDAC2C_STORAGE, In in, Operator combine, long long count,
                                     CUDAC2C_STREAM) {
        return InclusiveScan(storage, bytes, in, in, combine, count, stream);
    }
    template <class In, class Operator, class Seed>
    static cudaError_t ExclusiveScan(CUDAC2C_STORAGE, In in, Operator combine, Seed seed,
                                     long long count, CUDAC2C_STREAM) {
        return ExclusiveScan(storage, bytes, in, in, combine, seed, count, stream);
    }
    template <class In>
    static cudaError_t InclusiveSum(CUDAC2C_STORAGE, In in, long long count, CUDAC2C_STREAM) {
        return InclusiveSum(storage, bytes, in, in, count, stream);
    }
    template <class In>
    static cudaError_t ExclusiveSum(CUDAC2C_STORAGE, In in, long long count, CUDAC2C_STREAM) {
        return ExclusiveSum(storage, bytes, in, in, count, stream);
    }

    template <class Keys, class In, class Out, class Operator, class Equal = Equality>
    static cudaError_t InclusiveScanByKey(CUDAC2C_STORAGE, Keys keys, In in, Out out,
                                          Operator combine, long long count, Equal equal = Equal(),
                                          CUDAC2C_STREAM) {
        CUDAC2C_RUN(count, kernels::scan_by_key<INCLUSIVE, TotalOf<Operator, ItemOf<In>, In>>(
                               work, keys, in, count, out, Absent(), equal, combine));
    }
    template <class Keys, class In, class Out, class Operator, class Seed, class Equal = Equality>
    static cudaError_t ExclusiveScanByKey(CUDAC2C_STORAGE, Keys keys, In in, Out out,
                                          Operator combine, Seed seed, long long count,
                                          Equal equal = Equal(), CUDAC2C_STREAM) {
        CUDAC2C_RUN(count, kernels::scan_by_key<EXCLUSIVE, TotalOf<Operator, Seed, In>>(
                               work, keys, in, count, out, seed, equal, combine));
    }
    template <class Keys, class In, class Out, class Equal = Equality>
    static cudaError_t InclusiveSumByKey(CUDAC2C_STORAGE, Keys keys, In in, Out out,
                                         long long count, Equal equal = Equal(), CUDAC2C_STREAM) {
        return InclusiveScanByKey(storage, bytes, keys, in, out, Sum(), count, equal, stream);
    }
    template <class Keys, class In, class Out, class Equal = Equality>
    static cudaError_t ExclusiveSumByKey(CUDAC2C_STORAGE, Keys keys, In in, Out out,
                                         long long count, Equal equal = Equal(), CUDAC2C_STREAM) {
        return ExclusiveScanByKey(storage, bytes, keys, in, out, Sum(),
                                  cudac2c::algorithms::ItemOf<In>(), count, equal, stream);
    }
};

} // namespace cub

#include "../restore_macros.h"

#endif

/* CUB's device-wide sorts and merges. Every one is stable. */
#ifndef CUDAC2C_CUB_SORT_H
#define CUDAC2C_CUB_SORT_H

#include "../algorithms/radix_sort.h"
#include "types.h"

#include "../hide_macros.h"

namespace cudac2c {
namespace algorithms {

struct Ascends {
    template <class T>
    CUDAC2C_WRAPPER bool operator()(const T &a, const T &b) const {
        return a < b;
    }
};

/* A sort of DoubleBuffers leaves its result in the alternates, which then become current. */
template <class... Buffers>
cudaError_t flip_after(cudaError_t status, void *storage, Buffers &...buffers) {
    int unused[] = {buffers.selector ^= storage && status == cudaSuccess...};
    return status;
}

template <class Key>
Count checked_count(Count count, int first_bit, int end_bit) {
    return 0 <= first_bit && first_bit <= end_bit && end_bit <= 8 * (int)sizeof(Key) ? count : -1;
}

} // namespace algorithms
} // namespace cudac2c

namespace cub {

#define CUDAC2C_LIST(...) __VA_ARGS__
/* The four forms of a sort: of keys or pairs, and between arrays or DoubleBuffers. Its class has
 * sort<DESCENDS>(). `types` begins with a comma. */
#define CUDAC2C_SORTS(Keys, Pairs, DESCENDS, types, parameters, arguments)                         \
    template <class Key CUDAC2C_LIST types>                                                        \
    static cudaError_t Keys(CUDAC2C_STORAGE, const Key *keys, Key *keys_out,                       \
                            CUDAC2C_LIST parameters, CUDAC2C_STREAM) {                             \
        return sort<DESCENDS>(storage, bytes, stream, keys, keys_out, Absent(), Absent(),          \
                              CUDAC2C_LIST arguments);                                             \
    }                                                                                              \
    template <class Key, class Value CUDAC2C_LIST types>                                           \
    static cudaError_t Pairs(CUDAC2C_STORAGE, const Key *keys, Key *keys_out, const Value *values, \
                             Value *values_out, CUDAC2C_LIST parameters, CUDAC2C_STREAM) {         \
        return sort<DESCENDS>(storage, bytes, stream, keys, keys_out, values, values_out,          \
                              CUDAC2C_LIST arguments);                                             \
    }                                                                                              \
    template <class Key CUDAC2C_LIST types>                                                        \
    static cudaError_t Keys(CUDAC2C_STORAGE, DoubleBuffer<Key> &keys, CUDAC2C_LIST parameters,     \
                            CUDAC2C_STREAM) {                                                      \
        return cudac2c::algorithms::flip_after(Keys(storage, bytes, (const Key *)keys.Current(),   \
                                                    keys.Alternate(), CUDAC2C_LIST arguments,      \
                                                    stream),                                       \
                                               storage, keys);                                     \
    }                                                                                              \
    template <class Key, class Value CUDAC2C_LIST types>                                           \
    static cudaError_t Pairs(CUDAC2C_STORAGE, DoubleBuffer<Key> &keys,                             \
                             DoubleBuffer<Value> &values, CUDAC2C_LIST parameters,                 \
                             CUDAC2C_STREAM) {                                                     \
        return cudac2c::algorithms::flip_after(                                                    \
            Pairs(storage, bytes, (const Key *)keys.Current(), keys.Alternate(),                   \
                  (const Value *)values.Current(), values.Alternate(), CUDAC2C_LIST arguments,     \
                  stream),                                                                         \
            storage, keys, values);                                                                \
    }
#define CUDAC2C_BOTH_WAYS(Sort, ...)                                                               \
    CUDAC2C_SORTS(Sort##Keys, Sort##Pairs, false, __VA_ARGS__)                                     \
    CUDAC2C_SORTS(Sort##KeysDescending, Sort##PairsDescending, true, __VA_ARGS__)
#define CUDAC2C_BITS int first_bit = 0, int end_bit = 8 * sizeof(Key)
#define CUDAC2C_SEGMENTS long long count, long long segments, Begins begins, Ends ends

class DeviceRadixSort {
    typedef cudac2c::algorithms::Absent Absent;

    template <bool DESCENDS, class Key, class In, class Out>
    static cudaError_t sort(CUDAC2C_STORAGE, cudaStream_t stream, const Key *keys, Key *keys_out,
                            In values, Out values_out, long long count, int first_bit,
                            int end_bit) {
        CUDAC2C_RUN(checked_count<Key>(count, first_bit, end_bit),
                    kernels::radix_sort(work, keys, values, keys_out, values_out, count, DESCENDS,
                                        first_bit, end_bit));
    }

  public:
    CUDAC2C_BOTH_WAYS(Sort, (), (long long count, CUDAC2C_BITS), (count, first_bit, end_bit))
};

/* An item that is in no segment is not written. */
class SegmentedSortBase {
  protected:
    typedef cudac2c::algorithms::Absent Absent;

    template <bool DESCENDS, class Key, class In, class Out, class Begins, class Ends>
    static cudaError_t sort(CUDAC2C_STORAGE, cudaStream_t stream, const Key *keys, Key *keys_out,
                            In values, Out values_out, CUDAC2C_SEGMENTS, CUDAC2C_BITS) {
        CUDAC2C_RUN(checked_count<Key>(count, first_bit, end_bit),
                    sort_segments(work, keys, values, keys_out, values_out, count, segments, begins,
                                  ends, cudac2c::RadixLess<DESCENDS>{first_bit, end_bit}));
    }
};

struct DeviceSegmentedRadixSort : SegmentedSortBase {
    CUDAC2C_BOTH_WAYS(Sort, (, class Begins, class Ends), (CUDAC2C_SEGMENTS, CUDAC2C_BITS),
                      (count, segments, begins, ends, first_bit, end_bit))
};

struct DeviceSegmentedSort : SegmentedSortBase {
    CUDAC2C_BOTH_WAYS(Sort, (, class Begins, class Ends), (CUDAC2C_SEGMENTS),
                      (count, segments, begins, ends))
    CUDAC2C_BOTH_WAYS(StableSort, (, class Begins, class Ends), (CUDAC2C_SEGMENTS),
                      (count, segments, begins, ends))
};
#undef CUDAC2C_SEGMENTS
#undef CUDAC2C_BITS
#undef CUDAC2C_BOTH_WAYS
#undef CUDAC2C_SORTS
#undef CUDAC2C_LIST

struct DeviceMergeSort {
#define CUDAC2C_SORTS(Sort)                                                                        \
    template <class Keys, class Less>                                                              \
    static cudaError_t Sort##Keys(CUDAC2C_STORAGE, Keys keys, long long count, Less less,          \
                                  CUDAC2C_STREAM) {                                                \
        CUDAC2C_RUN(count, kernels::sort(work, keys, Absent(), count, less));                      \
    }                                                                                              \
    template <class Keys, class Values, class Less>                                                \
    static cudaError_t Sort##Pairs(CUDAC2C_STORAGE, Keys keys, Values values, long long count,     \
                                   Less less, CUDAC2C_STREAM) {                                    \
        CUDAC2C_RUN(count, kernels::sort(work, keys, values, count, less));                        \
    }                                                                                              \
    template <class In, class Keys, class Less>                                                    \
    static cudaError_t Sort##KeysCopy(CUDAC2C_STORAGE, In in, Keys keys, long long count,          \
                                      Less less, CUDAC2C_STREAM) {                                 \
        CUDAC2C_RUN(count, kernels::copy(work, in, count, keys);                                   \
                    kernels::sort(work, keys, Absent(), count, less));                             \
    }
    CUDAC2C_SORTS(Sort)
    CUDAC2C_SORTS(StableSort)
#undef CUDAC2C_SORTS

    template <class KeysIn, class In, class Keys, class Values, class Less>
    static cudaError_t SortPairsCopy(CUDAC2C_STORAGE, KeysIn keys_in, In in, Keys keys,
                                     Values values, long long count, Less less, CUDAC2C_STREAM) {
        CUDAC2C_RUN(count, kernels::copy(work, keys_in, count, keys);
                    kernels::copy(work, in, count, values);
                    kernels::sort(work, keys, values, count, less));
    }
};

struct DeviceMerge {
    template <class Left, class LeftValues, class Right, class RightValues, class Out,
              class OutValues, class Less = cudac2c::algorithms::Ascends>
    static cudaError_t MergePairs(CUDAC2C_STORAGE, Left left, LeftValues left_values,
                                  long long left_count, Right right, RightValues right_values,
                                  long long right_count, Out out, OutValues out_values,
                                  Less less = {}, CUDAC2C_STREAM) {
        CUDAC2C_RUN(smaller(left_count, right_count),
                    kernels::merge(work, left, left_values, left_count, right, right_values,
                                   right_count, out, out_values, less));
    }
    template <class Left, class Right, class Out, class Less = cudac2c::algorithms::Ascends>
    static cudaError_t MergeKeys(CUDAC2C_STORAGE, Left left, long long left_count, Right right,
                                 long long right_count, Out out, Less less = {}, CUDAC2C_STREAM) {
        cudac2c::algorithms::Absent none;
        return MergePairs(storage, bytes, left, none, left_count, right, none, right_count, out,
                          none, less, stream);
    }
};

} // namespace cub

#include "../restore_macros.h"

#endif

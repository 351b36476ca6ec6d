/* CUB's algorithms that move the items of a block or a warp: loads, stores, exchanges, sorts,
 * histograms and comparisons of neighbours. In a blocked arrangement a thread's items are
 * consecutive; in a striped one, they are as far apart as there are threads. collectives.h includes
 * this. */
#ifndef CUDAC2C_DEVICE_ARRANGEMENTS_H
#define CUDAC2C_DEVICE_ARRANGEMENTS_H

#include "block_groups.h"
#include "radix.h"

#define CUDAC2C_EACH_ITEM for (int i = 0; i < ITEMS; i++)

namespace cudac2c {

enum Arrangement { BLOCKED, STRIPED, WARP_STRIPED };

/* The place in the tile of item `i` of thread `rank`. */
template <Arrangement HOW, int THREADS, int ITEMS>
CUDAC2C_WRAPPER int place_of_item(int rank, int i) {
    constexpr int STRIDE = HOW == BLOCKED ? 1 : HOW == STRIPED || THREADS < 32 ? THREADS : 32;
    return rank / STRIDE * STRIDE * ITEMS + rank % STRIDE + i * STRIDE;
}

/* Every algorithm of CUB's gives what direct accesses would, so none needs storage. */
template <class T, int THREADS, int ITEMS, Arrangement HOW>
struct TileAccess {
    struct TempStorage {};
    CUDAC2C_WRAPPER TileAccess() {}
    CUDAC2C_WRAPPER TileAccess(TempStorage &) {}

    template <class Iterator>
    CUDAC2C_WRAPPER void Load(Iterator from, T (&items)[ITEMS]) {
        CUDAC2C_EACH_ITEM items[i] = from[place(i)];
    }
    template <class Iterator>
    CUDAC2C_WRAPPER void Load(Iterator from, T (&items)[ITEMS], int valid) {
        CUDAC2C_EACH_ITEM if (place(i) < valid) items[i] = from[place(i)];
    }
    template <class Iterator, class Default>
    CUDAC2C_WRAPPER void Load(Iterator from, T (&items)[ITEMS], int valid, Default beyond) {
        CUDAC2C_EACH_ITEM items[i] = beyond;
        Load(from, items, valid);
    }
    template <class Iterator>
    CUDAC2C_WRAPPER void Store(Iterator to, T (&items)[ITEMS]) {
        CUDAC2C_EACH_ITEM to[place(i)] = items[i];
    }
    template <class Iterator>
    CUDAC2C_WRAPPER void Store(Iterator to, T (&items)[ITEMS], int valid) {
        CUDAC2C_EACH_ITEM if (place(i) < valid) to[place(i)] = items[i];
    }

  private:
    static CUDAC2C_WRAPPER int place(int i) {
        return place_of_item<HOW, THREADS, ITEMS>((int)(rank_in_block() % THREADS), i);
    }
};

/* A stable sort of blocked items: each goes to the place that is the number of those before it. */
template <class Key, class Value, int THREADS, int ITEMS>
class TileSort {
  public:
    struct TempStorage {
        Unconstructed<Key[THREADS * ITEMS]> keys;
        Unconstructed<Value[__is_empty(Value) ? 1 : THREADS * ITEMS]> values;
    };
    CUDAC2C_WRAPPER TileSort() : storage(private_storage<TempStorage>()) {}
    CUDAC2C_WRAPPER TileSort(TempStorage &storage) : storage(storage) {}

  protected:
    /* Items from `valid` on stay where they are. `values` is 0 if there are none. */
    template <Arrangement RESULT, class Values, class Less>
    CUDAC2C_WRAPPER void sort(Key (&keys)[ITEMS], Values values, Less less,
                              int valid = THREADS * ITEMS) {
        int rank = (int)rank_in_block(), first = rank * ITEMS, places[ITEMS];
        CUDAC2C_EACH_ITEM storage.keys.value[first + i] = keys[i];
        __syncthreads();
        CUDAC2C_EACH_ITEM {
            int before = 0;
            for (int k = 0; k < THREADS * ITEMS; k++)
                if (k < valid && first + i < valid)
                    before += k < first + i ? !less(keys[i], storage.keys.value[k])
                                            : less(storage.keys.value[k], keys[i]);
            places[i] = first + i < valid ? before : first + i;
        }
        __syncthreads();
        CUDAC2C_EACH_ITEM {
            storage.keys.value[places[i]] = keys[i];
            put_value(values, i, places[i]);
        }
        __syncthreads();
        CUDAC2C_EACH_ITEM {
            keys[i] = storage.keys.value[place_of_item<RESULT, THREADS, ITEMS>(rank, i)];
            get_value(values, i, place_of_item<RESULT, THREADS, ITEMS>(rank, i));
        }
    }

  private:
    CUDAC2C_WRAPPER void put_value(int, int, int) {}
    CUDAC2C_WRAPPER void get_value(int, int, int) {}
    CUDAC2C_WRAPPER void put_value(Value *values, int i, int place) {
        storage.values.value[place] = values[i];
    }
    CUDAC2C_WRAPPER void get_value(Value *values, int i, int place) {
        values[i] = storage.values.value[place];
    }

    TempStorage &storage;
};

} // namespace cudac2c

namespace cub {

struct NullType {};

/* clang-format off */
#define CUDAC2C_ACCESSES(Name, NAME)                                                               \
    enum Block##Name##Algorithm {                                                                  \
        BLOCK_##NAME##_DIRECT, BLOCK_##NAME##_STRIPED, BLOCK_##NAME##_VECTORIZE,                   \
        BLOCK_##NAME##_TRANSPOSE, BLOCK_##NAME##_WARP_TRANSPOSE,                                   \
        BLOCK_##NAME##_WARP_TRANSPOSE_TIMESLICED                                                   \
    };                                                                                             \
    enum Warp##Name##Algorithm {                                                                   \
        WARP_##NAME##_DIRECT, WARP_##NAME##_STRIPED, WARP_##NAME##_VECTORIZE,                      \
        WARP_##NAME##_TRANSPOSE                                                                    \
    };                                                                                             \
    template <class T, int X, int ITEMS, Block##Name##Algorithm HOW = BLOCK_##NAME##_DIRECT,       \
              int Y = 1, int Z = 1>                                                                \
    using Block##Name = cudac2c::TileAccess<T, X * Y * Z, ITEMS,                                   \
        HOW == BLOCK_##NAME##_STRIPED ? cudac2c::STRIPED : cudac2c::BLOCKED>;                      \
    template <class T, int ITEMS, Warp##Name##Algorithm HOW = WARP_##NAME##_DIRECT, int WIDTH = 32>\
    using Warp##Name = cudac2c::TileAccess<T, WIDTH, ITEMS,                                        \
        HOW == WARP_##NAME##_STRIPED ? cudac2c::STRIPED : cudac2c::BLOCKED>;
CUDAC2C_ACCESSES(Load, LOAD)
CUDAC2C_ACCESSES(Store, STORE)
#undef CUDAC2C_ACCESSES

#define CUDAC2C_DIRECT(Name, HOW, THREADS, ...)                                                    \
    template <__VA_ARGS__ class T, int ITEMS, class Iterator>                                      \
    CUDAC2C_WRAPPER void LoadDirect##Name(int rank, Iterator from, T (&items)[ITEMS],              \
                                          int valid = INT_MAX) {                                   \
        CUDAC2C_EACH_ITEM {                                                                        \
            int place = cudac2c::place_of_item<cudac2c::HOW, THREADS, ITEMS>(rank, i);             \
            if (place < valid) items[i] = from[place];                                             \
        }                                                                                          \
    }                                                                                              \
    template <__VA_ARGS__ class T, int ITEMS, class Iterator>                                      \
    CUDAC2C_WRAPPER void StoreDirect##Name(int rank, Iterator to, T (&items)[ITEMS],               \
                                           int valid = INT_MAX) {                                  \
        CUDAC2C_EACH_ITEM {                                                                        \
            int place = cudac2c::place_of_item<cudac2c::HOW, THREADS, ITEMS>(rank, i);             \
            if (place < valid) to[place] = items[i];                                               \
        }                                                                                          \
    }
CUDAC2C_DIRECT(Blocked, BLOCKED, 1, )
CUDAC2C_DIRECT(WarpStriped, WARP_STRIPED, 32, )
CUDAC2C_DIRECT(Striped, STRIPED, THREADS, int THREADS, )
#undef CUDAC2C_DIRECT
/* clang-format on */

template <class T, int X, int ITEMS, bool = false, int Y = 1, int Z = 1>
class BlockExchange {
  public:
    typedef cudac2c::Unconstructed<T[X * Y * Z * ITEMS]> TempStorage;
    CUDAC2C_WRAPPER BlockExchange() : storage(cudac2c::private_storage<TempStorage>()) {}
    CUDAC2C_WRAPPER BlockExchange(TempStorage &storage) : storage(storage) {}

#define CUDAC2C_EXCHANGE(Name, FROM, TO)                                                           \
    template <class Out>                                                                           \
    CUDAC2C_WRAPPER void Name(const T(&in)[ITEMS], Out(&out)[ITEMS]) {                             \
        CUDAC2C_EACH_ITEM storage.value[place<cudac2c::FROM>(i)] = in[i];                          \
        gather<cudac2c::TO>(out);                                                                  \
    }                                                                                              \
    CUDAC2C_WRAPPER void Name(T(&items)[ITEMS]) {                                                  \
        Name(items, items);                                                                        \
    }
    CUDAC2C_EXCHANGE(StripedToBlocked, STRIPED, BLOCKED)
    CUDAC2C_EXCHANGE(BlockedToStriped, BLOCKED, STRIPED)
    CUDAC2C_EXCHANGE(WarpStripedToBlocked, WARP_STRIPED, BLOCKED)
    CUDAC2C_EXCHANGE(BlockedToWarpStriped, BLOCKED, WARP_STRIPED)
#undef CUDAC2C_EXCHANGE
#define CUDAC2C_SCATTER(Name, TO)                                                                  \
    template <class Out, class Offset>                                                             \
    CUDAC2C_WRAPPER void Name(const T(&in)[ITEMS], Out(&out)[ITEMS], Offset(&places)[ITEMS]) {     \
        CUDAC2C_EACH_ITEM storage.value[places[i]] = in[i];                                        \
        gather<cudac2c::TO>(out);                                                                  \
    }                                                                                              \
    template <class Offset>                                                                        \
    CUDAC2C_WRAPPER void Name(T(&items)[ITEMS], Offset(&places)[ITEMS]) {                          \
        Name(items, items, places);                                                                \
    }
    CUDAC2C_SCATTER(ScatterToBlocked, BLOCKED)
    CUDAC2C_SCATTER(ScatterToStriped, STRIPED)
#undef CUDAC2C_SCATTER

  private:
    template <cudac2c::Arrangement HOW>
    static CUDAC2C_WRAPPER int place(int i) {
        return cudac2c::place_of_item<HOW, X * Y * Z, ITEMS>((int)cudac2c::rank_in_block(), i);
    }
    template <cudac2c::Arrangement HOW, class Out>
    CUDAC2C_WRAPPER void gather(Out (&out)[ITEMS]) {
        __syncthreads();
        CUDAC2C_EACH_ITEM out[i] = storage.value[place<HOW>(i)];
    }

    TempStorage &storage;
};

template <class Key, int X, int ITEMS, class Value = NullType, int = 4, bool = true,
          BlockScanAlgorithm = BLOCK_SCAN_WARP_SCANS, int = 0, int Y = 1, int Z = 1>
struct BlockRadixSort : cudac2c::TileSort<Key, Value, X * Y * Z, ITEMS> {
    using cudac2c::TileSort<Key, Value, X * Y * Z, ITEMS>::TileSort;

#define CUDAC2C_SORT(Name, DESCENDS, RESULT)                                                       \
    CUDAC2C_WRAPPER void Name(Key(&keys)[ITEMS], int begin_bit = 0,                                \
                              int end_bit = 8 * sizeof(Key)) {                                     \
        this->template sort<cudac2c::RESULT>(keys, 0,                                              \
                                             cudac2c::RadixLess<DESCENDS>{begin_bit, end_bit});    \
    }                                                                                              \
    CUDAC2C_WRAPPER void Name(Key(&keys)[ITEMS], Value(&values)[ITEMS], int begin_bit = 0,         \
                              int end_bit = 8 * sizeof(Key)) {                                     \
        this->template sort<cudac2c::RESULT>(keys, values,                                         \
                                             cudac2c::RadixLess<DESCENDS>{begin_bit, end_bit});    \
    }
    CUDAC2C_SORT(Sort, false, BLOCKED)
    CUDAC2C_SORT(SortDescending, true, BLOCKED)
    CUDAC2C_SORT(SortBlockedToStriped, false, STRIPED)
    CUDAC2C_SORT(SortDescendingBlockedToStriped, true, STRIPED)
#undef CUDAC2C_SORT
};

template <class Key, int X, int ITEMS, class Value = NullType, int Y = 1, int Z = 1>
struct BlockMergeSort : cudac2c::TileSort<Key, Value, X * Y * Z, ITEMS> {
    using cudac2c::TileSort<Key, Value, X * Y * Z, ITEMS>::TileSort;

#define CUDAC2C_SORT(Name)                                                                         \
    template <class Less>                                                                          \
    CUDAC2C_WRAPPER void Name(Key(&keys)[ITEMS], Less less, int valid = X * Y * Z * ITEMS,         \
                              Key = Key()) {                                                       \
        this->template sort<cudac2c::BLOCKED>(keys, 0, less, valid);                               \
    }                                                                                              \
    template <class Less>                                                                          \
    CUDAC2C_WRAPPER void Name(Key(&keys)[ITEMS], Value(&values)[ITEMS], Less less,                 \
                              int valid = X * Y * Z * ITEMS, Key = Key()) {                        \
        this->template sort<cudac2c::BLOCKED>(keys, values, less, valid);                          \
    }
    CUDAC2C_SORT(Sort)
    CUDAC2C_SORT(StableSort)
#undef CUDAC2C_SORT
};

enum BlockHistogramAlgorithm { BLOCK_HISTO_SORT, BLOCK_HISTO_ATOMIC };

template <class T, int X, int ITEMS, int BINS, BlockHistogramAlgorithm = BLOCK_HISTO_SORT,
          int Y = 1, int Z = 1>
struct BlockHistogram {
    struct TempStorage {};
    CUDAC2C_WRAPPER BlockHistogram() {}
    CUDAC2C_WRAPPER BlockHistogram(TempStorage &) {}

    template <class Counter>
    CUDAC2C_WRAPPER void InitHistogram(Counter *bins) {
        for (int bin = (int)cudac2c::rank_in_block(); bin < BINS; bin += X * Y * Z)
            bins[bin] = 0;
    }
    template <class Counter>
    CUDAC2C_WRAPPER void Composite(T (&items)[ITEMS], Counter *bins) {
        __syncthreads();
        CUDAC2C_EACH_ITEM atomicAdd(bins + items[i], (Counter)1);
        __syncthreads();
    }
    template <class Counter>
    CUDAC2C_WRAPPER void Histogram(T (&items)[ITEMS], Counter *bins) {
        InitHistogram(bins);
        Composite(items, bins);
    }
};

/* The first head and the last tail are always flagged, unless the neighbouring item is given. */
template <class T, int X, int Y = 1, int Z = 1>
class BlockDiscontinuity {
  public:
    struct TempStorage {
        cudac2c::Unconstructed<T[X * Y * Z]> firsts, lasts;
    };
    CUDAC2C_WRAPPER BlockDiscontinuity() : storage(cudac2c::private_storage<TempStorage>()) {}
    CUDAC2C_WRAPPER BlockDiscontinuity(TempStorage &storage) : storage(storage) {}

    template <int ITEMS, class Flag, class Differ, class... Before>
    CUDAC2C_WRAPPER void FlagHeads(Flag (&heads)[ITEMS], T (&items)[ITEMS], Differ differ,
                                   Before... before) {
        unsigned rank = cudac2c::rank_in_block();
        storage.lasts.value[rank] = items[ITEMS - 1];
        __syncthreads();
        heads[0] = rank ? differ(storage.lasts.value[rank - 1], items[0])
                        : (... && differ((T)before, items[0]));
        for (int i = 1; i < ITEMS; i++)
            heads[i] = differ(items[i - 1], items[i]);
    }
    template <int ITEMS, class Flag, class Differ, class... After>
    CUDAC2C_WRAPPER void FlagTails(Flag (&tails)[ITEMS], T (&items)[ITEMS], Differ differ,
                                   After... after) {
        unsigned rank = cudac2c::rank_in_block();
        storage.firsts.value[rank] = items[0];
        __syncthreads();
        for (int i = 1; i < ITEMS; i++)
            tails[i - 1] = differ(items[i - 1], items[i]);
        tails[ITEMS - 1] = rank + 1 < X * Y * Z
                               ? differ(items[ITEMS - 1], storage.firsts.value[rank + 1])
                               : (... && differ(items[ITEMS - 1], (T)after));
    }
    template <int ITEMS, class Flag, class Differ>
    CUDAC2C_WRAPPER void FlagHeadsAndTails(Flag (&heads)[ITEMS], Flag (&tails)[ITEMS],
                                           T (&items)[ITEMS], Differ differ) {
        FlagHeads(heads, items, differ);
        FlagTails(tails, items, differ);
    }

  private:
    TempStorage &storage;
};

} // namespace cub

#undef CUDAC2C_EACH_ITEM

#endif

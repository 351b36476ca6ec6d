/* Stream compaction, and what is built on it. One kernel flags items and counts each tile's. After
 * a scan of the counts, another moves the items of any array that has those flags. */
#ifndef CUDAC2C_ALGORITHMS_SELECT_H
#define CUDAC2C_ALGORITHMS_SELECT_H

#include "scan.h"

#include "../hide_macros.h"

namespace cudac2c {
namespace algorithms {

struct Selection {
    Count count, tiles;
    Flag *flags;    /* one more than there are items; the last is set */
    Count *offsets; /* how many flags are set before each tile */
    const Count *total() const {
        return offsets + tiles;
    }
};

/* With HEADS, `test` says whether an item equals the one before it, and those that don't count. */
template <bool HEADS, class In, class Test>
CUDAC2C_TILE_KERNEL flag_tiles(In in, Count count, Flag *__restrict__ flags,
                               Count *__restrict__ offsets, Test test) {
    Count first = (Count)blockIdx.x * TILE_ITEMS;
    int size = smaller(TILE_ITEMS, count - first), flagged = 0;
    for (int i = 0; i < size; i++) {
        ItemOf<In> item = load(in, first + i);
        bool is_flagged = true;
        if constexpr (!HEADS) {
            is_flagged = static_cast<bool>(test(item));
        } else if (first + i > 0) {
            ItemOf<In> before = load(in, first + i - 1);
            is_flagged = !test(before, item);
        }
        flags[first + i] = is_flagged;
        flagged += is_flagged;
    }
    offsets[blockIdx.x + 1] = flagged;
    if (first + size == count)
        flags[count] = true;
}

template <bool HEADS = false, class In, class Test>
Selection select(Work &work, In in, Count count, Test test) {
    Count tiles = count_tiles(count);
    Selection chosen = {count, tiles, work.take<Flag>(count + 1), work.take<Count>(tiles + 1)};
    work.launch(flag_tiles<HEADS, ReadOnly<In>, Test>, tiles, 1, in, count, chosen.flags,
                chosen.offsets, test);
    add_up_offsets(work, chosen.offsets, tiles);
    return chosen;
}

template <class In, class Equal>
Selection select_heads(Work &work, In keys, Count count, Equal equal) {
    return algorithms::select<true>(work, keys, count, equal);
}

/* Which items move: those with a flag; all, with the others backwards from the end; or the last of
 * each segment. */
enum Compaction { FLAGGED, PARTITIONED, TAILS };

template <Compaction WHICH, class In, class Out>
CUDAC2C_TILE_KERNEL compact_tiles(In in, Count count, const Flag *__restrict__ flags,
                                  const Count *__restrict__ offsets, Out out) {
    Count first = (Count)blockIdx.x * TILE_ITEMS, flagged = offsets[blockIdx.x];
    int size = smaller(TILE_ITEMS, count - first);
    for (int i = 0; i < size; i++) {
        flagged += flags[first + i];
        if (flags[first + i + (WHICH == TAILS)])
            out[flagged - 1] = load(in, first + i);
        else if (WHICH == PARTITIONED)
            out[count - 1 - (first + i - flagged)] = load(in, first + i);
    }
}

/* An output pointer may be the input pointer, which NVIDIA's kernels allow too. */
template <Compaction WHICH = FLAGGED, class In, class Out>
void compact(Work &work, const Selection &chosen, In in, Out out) {
    auto kernel = compact_tiles<WHICH, ReadOnly<In>, Out>;
    if constexpr (std::is_pointer<In>::value && std::is_same<ReadOnly<In>, ReadOnly<Out>>::value) {
        ItemOf<In> *spare = work.take<ItemOf<In>>(WHICH == TAILS ? 0 : chosen.count);
        if (in == out && WHICH != TAILS) {
            work.copy(spare, in, chosen.count);
            in = spare;
        }
    }
    work.launch(kernel, chosen.tiles, 1, in, chosen.count, chosen.flags, chosen.offsets, out);
}

/* Gives the heads of the runs. */
template <class T, class Keys, class Values, class KeysOut, class Out, class Equal, class Operator>
Selection reduce_by_key(Work &work, Keys keys, Values values, Count count, KeysOut keys_out,
                        Out out, Equal equal, Operator combine) {
    Selection heads = select_heads(work, keys, count, equal);
    T *totals = work.take<T>(count);
    algorithms::scan<INCLUSIVE, T>(work, values, heads.flags, count, totals, Absent(), combine);
    compact(work, heads, keys, keys_out);
    compact<TAILS>(work, heads, totals, out);
    return heads;
}

template <ScanKind KIND, class T, class Keys, class In, class Out, class Seed, class Equal,
          class Operator>
void scan_by_key(Work &work, Keys keys, In in, Count count, Out out, Seed seed, Equal equal,
                 Operator combine) {
    Selection heads = select_heads(work, keys, count, equal);
    algorithms::scan<KIND, T>(work, in, heads.flags, count, out, seed, combine);
}

} // namespace algorithms
} // namespace cudac2c

#include "../restore_macros.h"

#endif

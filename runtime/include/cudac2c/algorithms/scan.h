/* Reductions and scans. Each tile is reduced, one thread combines the tiles' totals as a tree, and
 * a scan then goes over each tile again. `heads`, unless it is Absent, flags the first item of each
 * segment. */
#ifndef CUDAC2C_ALGORITHMS_SCAN_H
#define CUDAC2C_ALGORITHMS_SCAN_H

#include "work.h"

#include "../hide_macros.h"

namespace cudac2c {
namespace algorithms {

typedef unsigned char Flag;

template <class Heads>
CUDAC2C_WRAPPER bool is_head(Heads heads, Count i) {
    if constexpr (IsPresent<Heads>::value)
        return heads[i];
    else
        return false;
}

template <class T, class In, class Operator>
CUDAC2C_WRAPPER T reduce_range(In &in, Count first, int size, Operator &combine) {
    T total = static_cast<T>(load(in, first));
    for (int i = 1; i < size; i++) {
        T item = static_cast<T>(load(in, first + i));
        total = combine(total, item);
    }
    return total;
}

template <class T, class In, class Operator>
CUDAC2C_TILE_KERNEL reduce_tiles(In in, Count count, T *__restrict__ totals, Operator combine) {
    Count first = (Count)blockIdx.x * TILE_ITEMS;
    totals[blockIdx.x] = reduce_range<T>(in, first, smaller(TILE_ITEMS, count - first), combine);
}

/* `empty` is the result of no items. It comes before any others if SEEDS. */
template <bool SEEDS, class T, class Out, class Operator>
CUDAC2C_TILE_KERNEL reduce_totals(T *__restrict__ totals, Count tiles, Out out, T empty,
                                  Operator combine) {
    for (Count step = 1; step < tiles; step *= 2)
        for (Count i = step; i < tiles; i += 2 * step)
            totals[i - step] = combine(totals[i - step], totals[i]);
    if (tiles > 0)
        empty = SEEDS ? static_cast<T>(combine(empty, totals[0])) : totals[0];
    *out = empty;
}

template <bool SEEDS = true, class T, class In, class Out, class Operator>
void reduce(Work &work, In in, Count count, Out out, T empty, Operator combine) {
    Count tiles = count_tiles(count);
    T *totals = work.take<T>(tiles);
    work.launch(reduce_tiles<T, ReadOnly<In>, Operator>, tiles, 1, in, count, totals, combine);
    work.launch(reduce_totals<SEEDS, T, Out, Operator>, 1, 1, totals, tiles, out, empty, combine);
}

/* Gives each tile the total from its last head on. */
template <class T, class In, class Operator>
CUDAC2C_TILE_KERNEL reduce_open_segments(In in, const Flag *__restrict__ heads, Count count,
                                         T *__restrict__ totals, Flag *__restrict__ has_head,
                                         Operator combine) {
    Count first = (Count)blockIdx.x * TILE_ITEMS;
    int size = smaller(TILE_ITEMS, count - first), start = size - 1;
    while (start > 0 && !heads[first + start])
        start--;
    has_head[blockIdx.x] = heads[first + start];
    totals[blockIdx.x] = reduce_range<T>(in, first + start, size - start, combine);
}

template <class T, class Heads, class Operator>
CUDAC2C_WRAPPER void join_totals(T *totals, Heads has_head, Count earlier, Count later,
                                 Operator &combine) {
    if (is_head(has_head, later))
        return;
    totals[later] = combine(totals[earlier], totals[later]);
    if constexpr (IsPresent<Heads>::value)
        has_head[later] = has_head[earlier];
}

/* Brent and Kung's inclusive scan, in place. */
template <class T, class Heads, class Operator>
CUDAC2C_TILE_KERNEL scan_totals(T *__restrict__ totals, Heads has_head, Count tiles,
                                Operator combine) {
    Count step = 1;
    for (; step < tiles; step *= 2)
        for (Count i = 2 * step - 1; i < tiles; i += 2 * step)
            join_totals(totals, has_head, i - step, i, combine);
    for (step /= 2; step > 0; step /= 2)
        for (Count i = 3 * step - 1; i < tiles; i += 2 * step)
            join_totals(totals, has_head, i - step, i, combine);
}

/* The last two start each segment from a seed. */
enum ScanKind { INCLUSIVE, SEEDED_INCLUSIVE, EXCLUSIVE };

/* The carry stays apart from the tile's own total, so that a large one swallows no small floats. */
template <ScanKind KIND, class T, class In, class Heads, class Out, class Seed, class Operator>
CUDAC2C_TILE_KERNEL scan_tiles(In in, Heads heads, Count count, const T *__restrict__ totals,
                               Out out, Seed seed, Operator combine) {
    Count first = (Count)blockIdx.x * TILE_ITEMS;
    int size = smaller(TILE_ITEMS, count - first);
    T start = T();
    if constexpr (KIND != INCLUSIVE)
        start = static_cast<T>(seed);
    T carry = start, total = start;
    bool has_carry = first > 0;
    if (has_carry) {
        T earlier = totals[blockIdx.x - 1];
        carry = KIND == INCLUSIVE ? earlier : static_cast<T>(combine(start, earlier));
    }
    for (int i = 0; i < size; i++) {
        T item = static_cast<T>(load(in, first + i));
        if (is_head(heads, first + i)) {
            carry = start;
            has_carry = false;
        }
        bool restarts = i == 0 || is_head(heads, first + i);
        T result = carry;
        if (KIND == EXCLUSIVE && !restarts)
            result = combine(carry, total);
        total = restarts ? item : static_cast<T>(combine(total, item));
        if (KIND != EXCLUSIVE)
            result = has_carry || KIND != INCLUSIVE ? static_cast<T>(combine(carry, total)) : total;
        out[first + i] = result;
    }
}

/* The input may be the output. */
template <ScanKind KIND, class T, class In, class Heads, class Out, class Seed, class Operator>
void scan(Work &work, In in, Heads heads, Count count, Out out, Seed seed, Operator combine) {
    Count carries = count > 0 ? count_tiles(count) - 1 : 0;
    T *totals = work.take<T>(carries);
    if constexpr (IsPresent<Heads>::value) {
        Flag *has_head = work.take<Flag>(carries);
        work.launch(reduce_open_segments<T, ReadOnly<In>, Operator>, carries, 1, in, heads, count,
                    totals, has_head, combine);
        work.launch(scan_totals<T, Flag *, Operator>, carries > 1, 1, totals, has_head, carries,
                    combine);
    } else {
        work.launch(reduce_tiles<T, ReadOnly<In>, Operator>, carries, 1, in, count, totals,
                    combine);
        work.launch(scan_totals<T, Absent, Operator>, carries > 1, 1, totals, heads, carries,
                    combine);
    }
    work.launch(scan_tiles<KIND, T, ReadOnly<In>, ReadOnly<Heads>, Out, Seed, Operator>,
                count_tiles(count), 1, in, heads, count, totals, out, seed, combine);
}

struct AddCounts {
    CUDAC2C_WRAPPER Count operator()(Count a, Count b) const {
        return a + b;
    }
};

/* Turns the sizes of parts, from offsets[1] on, into their offsets, which the total follows. */
template <class T>
void add_up_offsets(Work &work, T *offsets, Count parts) {
    work.clear(offsets, 1);
    work.launch(scan_totals<T, Absent, AddCounts>, parts > 1, 1, offsets + 1, Absent(), parts,
                AddCounts());
}

} // namespace algorithms
} // namespace cudac2c

#include "../restore_macros.h"

#endif

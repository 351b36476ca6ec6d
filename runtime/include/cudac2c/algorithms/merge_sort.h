/* Stable merges and sorts by comparison. Keys carry values along, unless those are Absent. */
#ifndef CUDAC2C_ALGORITHMS_MERGE_SORT_H
#define CUDAC2C_ALGORITHMS_MERGE_SORT_H

#include "work.h"

#include "../hide_macros.h"

namespace cudac2c {
namespace algorithms {

constexpr int INSERTION_ITEMS = 8, MERGE_ITEMS = 2048;

template <class From, class To>
CUDAC2C_WRAPPER void move_value(From &from, Count i, To &to, Count place) {
    if constexpr (IsPresent<To>::value)
        to[place] = load(from, i);
}

/* Room for as many values as `values` has. */
template <class T>
T *take_like(Work &work, T *, Count count) {
    return work.take<T>(count);
}
inline Absent take_like(Work &, Absent, Count) {
    return {};
}

template <class In, class Out>
void copy_values(Work &work, In in, Count count, Out out) {
    if constexpr (IsPresent<Out>::value)
        algorithms::copy(work, in, count, out);
}

/* Two sorted ranges, of one array or of two. */
struct Runs {
    Count left, left_end, right, right_end;
};

/* Merge path: drops the first `skipped` items of the merged runs. */
template <class Left, class Right, class Less>
CUDAC2C_WRAPPER Runs skip_merged(Left &left, Right &right, Runs runs, Count skipped, Less &less) {
    Count low = skipped - smaller(skipped, runs.right_end - runs.right);
    Count high = smaller(skipped, runs.left_end - runs.left);
    while (low < high) {
        Count middle = (low + high) / 2;
        ItemOf<Left> a = load(left, runs.left + middle);
        ItemOf<Right> b = load(right, runs.right + skipped - 1 - middle);
        if (less(b, a))
            high = middle;
        else
            low = middle + 1;
    }
    return {runs.left + low, runs.left_end, runs.right + skipped - low, runs.right_end};
}

template <class Left, class Right, class Less>
CUDAC2C_WRAPPER bool is_right_next(Left &left, Right &right, const Runs &runs, Less &less) {
    if (runs.left == runs.left_end || runs.right == runs.right_end)
        return runs.left == runs.left_end;
    ItemOf<Left> a = load(left, runs.left);
    ItemOf<Right> b = load(right, runs.right);
    return less(b, a);
}

template <class Left, class LeftValues, class Right, class RightValues, class Out, class OutValues,
          class Less>
CUDAC2C_TILE_KERNEL merge_tiles(Left left, LeftValues left_values, Count left_count, Right right,
                                RightValues right_values, Count right_count, Out out,
                                OutValues out_values, Less less) {
    Count first = (Count)blockIdx.x * MERGE_ITEMS;
    Count end = smaller(first + MERGE_ITEMS, left_count + right_count);
    Runs runs = skip_merged(left, right, {0, left_count, 0, right_count}, first, less);
    for (Count i = first; i < end; i++)
        if (is_right_next(left, right, runs, less)) {
            out[i] = load(right, runs.right);
            move_value(right_values, runs.right++, out_values, i);
        } else {
            out[i] = load(left, runs.left);
            move_value(left_values, runs.left++, out_values, i);
        }
}

template <class Left, class LeftValues, class Right, class RightValues, class Out, class OutValues,
          class Less>
void merge(Work &work, Left left, LeftValues left_values, Count left_count, Right right,
           RightValues right_values, Count right_count, Out out, OutValues out_values, Less less) {
    work.launch(merge_tiles<ReadOnly<Left>, ReadOnly<LeftValues>, ReadOnly<Right>,
                            ReadOnly<RightValues>, Out, OutValues, Less>,
                count_tiles(left_count + right_count, MERGE_ITEMS), 1, left, left_values,
                left_count, right, right_values, right_count, out, out_values, less);
}

/* Fills [first, end) of the output from two runs of one array. No branch depends on a key. */
template <class Key, class Values, class Less>
CUDAC2C_WRAPPER void merge_runs(Key *keys, Values values, Runs runs, Key *keys_out,
                                Values values_out, Count first, Count end, Less &less) {
    for (Count i = first; i < end; i++) {
        bool is_right = is_right_next(keys, keys, runs, less);
        Count next = is_right ? runs.right : runs.left;
        keys_out[i] = keys[next];
        move_value(values, next, values_out, i);
        runs.right += is_right;
        runs.left += !is_right;
    }
}

CUDAC2C_WRAPPER Runs runs_at(Count first, Count width, Count end) {
    Count middle = smaller(first + width, end);
    return {first, middle, middle, smaller(middle + width, end)};
}

template <class Key, class Values, class Less>
CUDAC2C_WRAPPER void merge_level(Key *keys, Values values, Key *keys_out, Values values_out,
                                 Count first, Count end, Count width, Less &less) {
    for (; first < end; first += 2 * width) {
        Runs runs = runs_at(first, width, end);
        merge_runs(keys, values, runs, keys_out, values_out, first, runs.right_end, less);
    }
}

/* Each block sorts a segment of the input into the output, or just sorts the output. */
template <bool COPIES, class Key, class Values, class Begins, class Ends, class Less>
CUDAC2C_TILE_KERNEL sort_each_segment(const Key *keys_in, ReadOnly<Values> values_in, Key *keys,
                                      Values values, Key *__restrict__ spare_keys,
                                      Values spare_values, Begins begins, Ends ends, Less less) {
    Count first = load(begins, blockIdx.x), end = load(ends, blockIdx.x);
    for (Count i = first; i < end; i++) {
        Key key = COPIES ? keys_in[i] : keys[i];
        if (COPIES)
            move_value(values_in, i, spare_values, i);
        else
            move_value(values, i, spare_values, i);
        Count place = i;
        for (; (place - first) % INSERTION_ITEMS > 0 && less(key, keys[place - 1]); place--) {
            keys[place] = keys[place - 1];
            move_value(values, place - 1, values, place);
        }
        keys[place] = key;
        move_value(spare_values, i, values, place);
    }
    for (Count width = INSERTION_ITEMS; width < end - first; width *= 4) {
        merge_level(keys, values, spare_keys, spare_values, first, end, width, less);
        merge_level(spare_keys, spare_values, keys, values, first, end, 2 * width, less);
    }
}

template <class Key, class Values, class Begins, class Ends, class Less>
void sort_segments(Work &work, const Key *keys_in, ReadOnly<Values> values_in, Key *keys,
                   Values values, Count count, Count segments, Begins begins, Ends ends,
                   Less less) {
    Key *spare_keys = work.take<Key>(count);
    work.launch(sort_each_segment<true, Key, Values, ReadOnly<Begins>, ReadOnly<Ends>, Less>,
                segments, 1, keys_in, values_in, keys, values, spare_keys,
                take_like(work, values, count), begins, ends, less);
}

template <class Key, class Values, class Less>
CUDAC2C_TILE_KERNEL merge_sorted_runs(Key *__restrict__ keys, Values values,
                                      Key *__restrict__ keys_out, Values values_out, Count count,
                                      Count width, Less less) {
    Count first = (Count)blockIdx.x * MERGE_ITEMS, skipped = first & (2 * width - 1);
    Runs runs = skip_merged(keys, keys, runs_at(first - skipped, width, count), skipped, less);
    merge_runs(keys, values, runs, keys_out, values_out, first, smaller(first + MERGE_ITEMS, count),
               less);
}

struct TileBounds : Sequence<Count> {
    TileBounds(Count first, Count count) : first(first), count(count) {}
    CUDAC2C_WRAPPER Count operator[](Count tile) const {
        return smaller(first + tile * MERGE_ITEMS, count);
    }
    Count first, count;
};

template <class Key, class Values, class Less>
void merge_sort(Work &work, Key *keys, Values values, Count count, Less less) {
    Count tiles = count_tiles(count, MERGE_ITEMS);
    Key *key_arrays[] = {keys, work.take<Key>(count)};
    Values value_arrays[] = {values, take_like(work, values, count)};
    work.launch(sort_each_segment<false, Key, Values, TileBounds, TileBounds, Less>, tiles, 1, keys,
                values, keys, values, key_arrays[1], value_arrays[1], TileBounds(0, count),
                TileBounds(MERGE_ITEMS, count), less);
    int side = 0;
    for (Count width = MERGE_ITEMS; width < count; width *= 2, side ^= 1)
        work.launch(merge_sorted_runs<Key, Values, Less>, tiles, 1, key_arrays[side],
                    value_arrays[side], key_arrays[side ^ 1], value_arrays[side ^ 1], count, width,
                    less);
    work.copy(keys, key_arrays[side], count);
    copy_values(work, value_arrays[side], count, values);
}

/* Sorts work on arrays. Any other iterator's items are copied out, and later back. */
template <class Iterator>
ItemOf<Iterator> *as_array(Work &work, Iterator items, Count count) {
    if constexpr (std::is_pointer<Iterator>::value)
        return items;
    else
        return copy_of(work, items, count);
}
inline Absent as_array(Work &, Absent, Count) {
    return {};
}

template <class Keys, class Values, class Less>
void sort(Work &work, Keys keys, Values values, Count count, Less less) {
    auto key_array = as_array(work, keys, count);
    auto value_array = as_array(work, values, count);
    merge_sort(work, key_array, value_array, count, less);
    algorithms::copy(work, key_array, count, keys);
    copy_values(work, value_array, count, values);
}

} // namespace algorithms
} // namespace cudac2c

#include "../restore_macros.h"

#endif

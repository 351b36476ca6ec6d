/* A stable sort of numbers, a byte at a time from the least significant. */
#ifndef CUDAC2C_ALGORITHMS_RADIX_SORT_H
#define CUDAC2C_ALGORITHMS_RADIX_SORT_H

#include "merge_sort.h"
#include "scan.h"

#include "../hide_macros.h"

#include "../device/radix.h"

namespace cudac2c {
namespace algorithms {

/* Each tile has a counter for each digit, so tiles are few and long. */
constexpr int DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, RADIX_TILES = 64, RADIX_ITEMS = 16384;

struct Digit {
    int shift, mask, flip;
    template <class Key>
    CUDAC2C_WRAPPER int of(Key key) const {
        return ((int)(radix_of(key) >> (shift & 63)) ^ flip) & mask & (DIGITS - 1);
    }
};

template <class Key>
CUDAC2C_TILE_KERNEL count_digits(const Key *__restrict__ keys, Count count, Count tile, Digit digit,
                                 Count *__restrict__ offsets) {
    Count tally[DIGITS] = {};
    Count first = blockIdx.x * tile, end = smaller(first + tile, count);
    for (Count i = first; i < end; i++)
        tally[digit.of(keys[i])]++;
    for (int d = 0; d < DIGITS; d++)
        offsets[1 + d * gridDim.x + blockIdx.x] = tally[d];
}

template <class Key, class Values>
CUDAC2C_TILE_KERNEL scatter_by_digit(const Key *__restrict__ keys, ReadOnly<Values> values,
                                     Count count, Count tile, Digit digit,
                                     const Count *__restrict__ offsets, Key *__restrict__ keys_out,
                                     Values values_out) {
    Count places[DIGITS];
    for (int d = 0; d < DIGITS; d++)
        places[d] = offsets[d * gridDim.x + blockIdx.x];
    Count first = blockIdx.x * tile, end = smaller(first + tile, count);
    for (Count i = first; i < end; i++) {
        Key key = keys[i];
        Count place = places[digit.of(key)]++;
        keys_out[place] = key;
        move_value(values, i, values_out, place);
    }
}

/* By the bits [first_bit, end_bit) of each key's radix. The input may be the output. */
template <class Key, class Values>
void radix_sort(Work &work, const Key *keys, ReadOnly<Values> values, Key *keys_out,
                Values values_out, Count count, bool descends, int first_bit = 0,
                int end_bit = 8 * sizeof(Key)) {
    Count tiles = smaller(RADIX_TILES, count_tiles(count, RADIX_ITEMS));
    Count *offsets = work.take<Count>(DIGITS * tiles + 1);
    Key *key_arrays[] = {keys_out, work.take<Key>(count)};
    Values value_arrays[] = {values_out, take_like(work, values_out, count)};
    /* The last pass writes the output, unless the first would then write what it reads. */
    int side = (count_tiles(end_bit - first_bit, DIGIT_BITS) + 1) % 2 || keys == keys_out;
    if constexpr (IsPresent<Values>::value)
        side |= values == values_out;
    for (int bit = first_bit; bit < end_bit && count > 0; bit += DIGIT_BITS, side ^= 1) {
        Digit digit = {bit, (1 << smaller(DIGIT_BITS, end_bit - bit)) - 1, descends ? -1 : 0};
        Count tile = count_tiles(count, tiles);
        work.launch(count_digits<Key>, tiles, 1, keys, count, tile, digit, offsets);
        add_up_offsets(work, offsets, DIGITS * tiles);
        work.launch(scatter_by_digit<Key, Values>, tiles, 1, keys, values, count, tile, digit,
                    offsets, key_arrays[side], value_arrays[side]);
        keys = key_arrays[side];
        values = value_arrays[side];
    }
    work.copy(keys_out, keys, count);
    copy_values(work, values, count, values_out);
}

template <class Keys, class Values>
void sort_numbers(Work &work, Keys keys, Values values, Count count, bool descends) {
    auto key_array = as_array(work, keys, count);
    auto value_array = as_array(work, values, count);
    radix_sort(work, key_array, value_array, key_array, value_array, count, descends);
    algorithms::copy(work, key_array, count, keys);
    copy_values(work, value_array, count, values);
}

} // namespace algorithms
} // namespace cudac2c

#include "../restore_macros.h"

#endif

/* The order in which a radix sort puts numbers. */
#ifndef CUDAC2C_DEVICE_RADIX_H
#define CUDAC2C_DEVICE_RADIX_H

#include "ordered_atomics.h"

namespace cudac2c {

/* An unsigned integer that is ordered as the key is. -0 and +0 are equal. */
template <class Key>
CUDAC2C_WRAPPER CUDAC2C_IF(__is_integral(Key), unsigned long long) radix_of(Key key) {
    constexpr unsigned long long TOP = 1ull << (8 * sizeof(Key) - 1);
    return ((unsigned long long)key ^ (__is_signed(Key) ? TOP : 0)) & (2 * TOP - 1);
}
template <class Key>
CUDAC2C_WRAPPER CUDAC2C_IF(__is_floating_point(Key), unsigned long long) radix_of(Key key) {
    typedef AtomicBits<Key> Bits;
    constexpr Bits TOP = (Bits)1 << (8 * sizeof(Key) - 1);
    Bits bits = __cudac2c_bitcast<Bits>(key);
    return bits > TOP ? (Bits)~bits : bits | TOP;
}
/* half and nv_bfloat16. */
template <class Key>
CUDAC2C_WRAPPER CUDAC2C_IF(__is_class(Key) && sizeof(Key) == 2, unsigned long long)
    radix_of(Key key) {
    unsigned short bits;
    memcpy(&bits, &key, sizeof bits);
    return bits > 0x8000 ? bits ^ 0xFFFF : bits | 0x8000;
}

template <bool DESCENDS>
struct RadixLess {
    int begin_bit, end_bit;
    template <class Key>
    CUDAC2C_WRAPPER bool operator()(Key a, Key b) const {
        unsigned long long mask = ~(~0ull << end_bit) & ~0ull << begin_bit;
        return (radix_of(DESCENDS ? b : a) & mask) < (radix_of(DESCENDS ? a : b) & mask);
    }
};

} // namespace cudac2c

#endif

/* CUB's DeviceFor and DeviceAdjacentDifference, which give each item a thread. */
#ifndef CUDAC2C_CUB_ITEMS_H
#define CUDAC2C_CUB_ITEMS_H

#include "types.h"

#include "../hide_macros.h"

namespace cudac2c {
namespace algorithms {

template <class In, class Body>
struct VisitItem {
    CUDAC2C_WRAPPER void operator()(Count i) {
        body(in[i]);
    }
    In in;
    Body body;
};

/* The item that has no neighbour on that side is copied. */
template <int SIDE, class In, class Out, class Subtract>
CUDAC2C_ITEM_KERNEL subtract_neighbours(In in, Out out, Count count, Subtract subtract) {
    Count i = own_item();
    if (i >= count)
        return;
    ItemOf<In> item = load(in, i);
    if (i + SIDE < 0 || i + SIDE >= count) {
        out[i] = item;
    } else {
        ItemOf<In> neighbour = load(in, i + SIDE);
        out[i] = subtract(item, neighbour);
    }
}

template <int SIDE, class In, class Out, class Subtract>
void differences(Work &work, In in, Out out, Count count, Subtract subtract) {
    work.launch(subtract_neighbours<SIDE, ReadOnly<In>, Out, Subtract>,
                count_tiles(count, BLOCK_THREADS), BLOCK_THREADS, in, out, count, subtract);
}

} // namespace algorithms
} // namespace cudac2c

namespace cub {

/* These need no storage, so each has a form that takes none. */
struct DeviceFor {
    template <class In, class Body>
    static cudaError_t ForEachN(CUDAC2C_STORAGE, In in, long long count, Body body,
                                cudaStream_t stream = 0) {
        CUDAC2C_RUN(count, kernels::for_each(work, count, VisitItem<In, Body>{in, body}));
    }
    template <class In, class Body>
    static cudaError_t ForEach(CUDAC2C_STORAGE, In first, In last, Body body,
                               cudaStream_t stream = 0) {
        return ForEachN(storage, bytes, first, last - first, body, stream);
    }
    template <class Size, class Body>
    static cudaError_t Bulk(CUDAC2C_STORAGE, Size count, Body body, cudaStream_t stream = 0) {
        return ForEachN(storage, bytes, CountingInputIterator<Size>(0), count, body, stream);
    }

    template <class In, class Body>
    static cudaError_t ForEachN(In in, long long count, Body body, cudaStream_t stream = 0) {
        size_t bytes = ~(size_t)0;
        return ForEachN(&bytes, bytes, in, count, body, stream);
    }
    template <class In, class Body>
    static cudaError_t ForEach(In first, In last, Body body, cudaStream_t stream = 0) {
        return ForEachN(first, last - first, body, stream);
    }
    template <class Size, class Body>
    static cudaError_t Bulk(Size count, Body body, cudaStream_t stream = 0) {
        return ForEachN(CountingInputIterator<Size>(0), count, body, stream);
    }
};

struct DeviceAdjacentDifference {
#define CUDAC2C_SUBTRACT(Name, SIDE)                                                               \
    template <class In, class Out, class Subtract = Difference>                                    \
    static cudaError_t Name##Copy(CUDAC2C_STORAGE, In in, Out out, long long count,                \
                                  Subtract subtract = {}, CUDAC2C_STREAM) {                        \
        CUDAC2C_RUN(count, differences<SIDE>(work, in, out, count, subtract));                     \
    }                                                                                              \
    template <class In, class Subtract = Difference>                                               \
    static cudaError_t Name(CUDAC2C_STORAGE, In in, long long count, Subtract subtract = {},       \
                            CUDAC2C_STREAM) {                                                      \
        CUDAC2C_RUN(count,                                                                         \
                    differences<SIDE>(work, copy_of(work, in, count), in, count, subtract));       \
    }
    CUDAC2C_SUBTRACT(SubtractLeft, -1)
    CUDAC2C_SUBTRACT(SubtractRight, 1)
#undef CUDAC2C_SUBTRACT
};

} // namespace cub

#include "../restore_macros.h"

#endif

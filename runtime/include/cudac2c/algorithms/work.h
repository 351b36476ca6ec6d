/* What the device-wide algorithms behind Thrust and CUB share. Each is a host function that queues
 * a few kernels and never waits.
 *
 * Most kernels give a tile of consecutive items to a block of one thread. A processor then runs a
 * plain loop, and hardware a pipeline. Items are combined in order, so an operator need not
 * commute, and a result is the same on every target. */
#ifndef CUDAC2C_ALGORITHMS_WORK_H
#define CUDAC2C_ALGORITHMS_WORK_H

#include <iterator>
#include <type_traits>

#include "../hide_macros.h"

#include "../../cuda_runtime.h"

#define CUDAC2C_TILE_KERNEL __global__ void __launch_bounds__(1)
#define CUDAC2C_ITEM_KERNEL __global__ void __launch_bounds__(cudac2c::algorithms::BLOCK_THREADS)

namespace cudac2c {
namespace algorithms {

typedef long long Count;

/* A tile is short, since the error of a sum of floats grows with its length. */
constexpr int TILE_ITEMS = 256, BLOCK_THREADS = 256;

template <class Iterator>
struct Traits : std::iterator_traits<Iterator> {};
template <class T>
struct Traits<T *__restrict__> : std::iterator_traits<T *> {};
template <class Iterator>
using ItemOf = typename std::remove_cv<typename Traits<Iterator>::value_type>::type;

/* Stands for an array that an algorithm is not given. */
struct Absent {};
template <class T>
using IsPresent = std::integral_constant<bool, !std::is_same<T, Absent>::value>;

/* An algorithm runs twice: with no storage, to learn how much it takes, and then with that much. */
class Work {
  public:
    Work(void *storage, cudaStream_t stream) : storage((char *)storage), stream(stream) {}

    template <class T>
    T *take(Count count) {
        size_t first = (taken + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        taken = first + (size_t)count * sizeof(T);
        return storage ? (T *)(storage + -(size_t)storage % ALIGNMENT + first) : nullptr;
    }
    size_t bytes() const {
        return taken + ALIGNMENT;
    }

    template <class... Parameters, class... Arguments>
    void launch(void (*kernel)(Parameters...), Count blocks, int threads, Arguments... arguments) {
        if (!is_running() || blocks <= 0)
            return;
        kernel<<<(unsigned)blocks, threads, 0, stream>>>(arguments...);
        status = cudaPeekAtLastError();
    }
    template <class T>
    void copy(T *to, const T *from, Count count) {
        if (is_running() && count > 0 && to != from)
            status = cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream);
    }
    template <class T>
    void clear(T *items, Count count) {
        if (is_running() && count > 0)
            status = cudaMemsetAsync(items, 0, count * sizeof(T), stream);
    }

    cudaError_t status = cudaSuccess; /* nothing is queued after the first error */

  private:
    static constexpr size_t ALIGNMENT = 256;
    bool is_running() const {
        return storage && status == cudaSuccess;
    }

    char *storage;
    cudaStream_t stream;
    size_t taken = 0;
};

inline Count count_tiles(Count items, Count tile = TILE_ITEMS) {
    return (items + tile - 1) / tile;
}

CUDAC2C_ANYWHERE Count smaller(Count a, Count b) {
    return a < b ? a : b;
}

CUDAC2C_WRAPPER Count own_item() {
    return (Count)blockIdx.x * BLOCK_THREADS + threadIdx.x;
}

/* An iterator may give a proxy, which a functor would not take. */
template <class Iterator>
CUDAC2C_WRAPPER ItemOf<Iterator> load(Iterator &items, Count i) {
    return items[i];
}

/* So that a kernel has one instance for a pointer to T and a pointer to const T. */
template <class Iterator>
struct ReadOnlyType {
    typedef Iterator type;
};
template <class T>
struct ReadOnlyType<T *> {
    typedef const T *type;
};
template <class Iterator>
using ReadOnly = typename ReadOnlyType<Iterator>::type;

/* The base of a read-only iterator that has only a subscript. */
template <class T>
struct Sequence {
    typedef T value_type, reference;
    typedef void pointer;
    typedef Count difference_type;
    typedef std::random_access_iterator_tag iterator_category;
};

template <class Body>
CUDAC2C_ITEM_KERNEL for_each_item(Body body, Count count) {
    Count i = own_item();
    if (i < count)
        body(i);
}

template <class Body>
void for_each(Work &work, Count count, Body body) {
    work.launch(for_each_item<Body>, count_tiles(count, BLOCK_THREADS), BLOCK_THREADS, body, count);
}

template <class In, class Out>
CUDAC2C_ITEM_KERNEL copy_items(In in, Out out, Count count) {
    Count i = own_item();
    if (i < count)
        out[i] = load(in, i);
}

template <class In, class Out>
void copy(Work &work, In in, Count count, Out out) {
    if constexpr (std::is_pointer<Out>::value && std::is_same<ReadOnly<In>, ReadOnly<Out>>::value)
        work.copy(out, in, count);
    else
        work.launch(copy_items<ReadOnly<In>, Out>, count_tiles(count, BLOCK_THREADS), BLOCK_THREADS,
                    in, out, count);
}

/* The items, in the work's own storage. */
template <class In>
ItemOf<In> *copy_of(Work &work, In in, Count count) {
    ItemOf<In> *items = work.take<ItemOf<In>>(count);
    algorithms::copy(work, in, count, items);
    return items;
}

} // namespace algorithms
} // namespace cudac2c

#include "../restore_macros.h"

#endif

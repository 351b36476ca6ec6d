/* CUB's DeviceSelect, DevicePartition and DeviceRunLengthEncode. */
#ifndef CUDAC2C_CUB_SELECT_H
#define CUDAC2C_CUB_SELECT_H

#include "../algorithms/select.h"
#include "types.h"

#include "../hide_macros.h"

namespace cudac2c {
namespace algorithms {

template <Compaction WHICH, class In, class Stencil, class Out, class Total, class Test>
void copy_selected(Work &work, In in, Stencil stencil, Out out, Total total, Count count,
                   Test test) {
    Selection chosen = algorithms::select(work, stencil, count, test);
    compact<WHICH>(work, chosen, in, out);
    algorithms::copy(work, chosen.total(), 1, total);
}

template <class In, class Stencil, class Total, class Test>
void keep_selected(Work &work, In items, Stencil stencil, Total total, Count count, Test test) {
    copy_selected<FLAGGED>(work, copy_of(work, items, count), stencil, items, total, count, test);
}

/* Of three parts, an item is in that of the first test that it passes, or else the last. */
template <class First, class Second>
struct IsInPart {
    template <class T>
    CUDAC2C_WRAPPER bool operator()(T &item) {
        return part == (first(item) ? 0 : second(item) ? 1 : 2);
    }
    First first;
    Second second;
    int part;
};

struct EndsLongRun {
    CUDAC2C_WRAPPER bool operator()(Count i) const {
        return heads[i + 1] && !heads[i];
    }
    const Flag *heads;
};
/* `lengths` has the length of each item's run so far. */
struct StartOfRun {
    CUDAC2C_WRAPPER Count operator()(Count i) const {
        return i + 1 - lengths[i];
    }
    const Count *lengths;
};

template <class In, class Offsets, class Lengths, class Total>
void find_long_runs(Work &work, In in, Offsets offsets, Lengths lengths, Total total, Count count) {
    typedef cub::CountingInputIterator<Count> Indices;
    Selection heads = select_heads(work, in, count, cub::Equality());
    Count *so_far = work.take<Count>(count);
    algorithms::scan<INCLUSIVE, Count>(work, cub::ConstantInputIterator<Count>(1), heads.flags,
                                       count, so_far, Absent(), AddCounts());
    Selection ends = algorithms::select(work, Indices(0), count, EndsLongRun{heads.flags});
    compact(work, ends, cub::TransformInputIterator<Count, StartOfRun, Indices>(0, {so_far}),
            offsets);
    compact(work, ends, so_far, lengths);
    algorithms::copy(work, ends.total(), 1, total);
}

} // namespace algorithms
} // namespace cudac2c

namespace cub {

#define CUDAC2C_SELECTIONS(WHICH)                                                                  \
    template <class In, class Flags, class Out, class Total>                                       \
    static cudaError_t Flagged(CUDAC2C_STORAGE, In in, Flags flags, Out out, Total total,          \
                               long long count, CUDAC2C_STREAM) {                                  \
        CUDAC2C_RUN(count,                                                                         \
                    copy_selected<WHICH>(work, in, flags, out, total, count, CastOp<bool>()));     \
    }                                                                                              \
    template <class In, class Out, class Total, class Test>                                        \
    static cudaError_t If(CUDAC2C_STORAGE, In in, Out out, Total total, long long count,           \
                          Test test, CUDAC2C_STREAM) {                                             \
        CUDAC2C_RUN(count, copy_selected<WHICH>(work, in, in, out, total, count, test));           \
    }

/* A form with no `out` works in place. */
struct DeviceSelect {
    CUDAC2C_SELECTIONS(FLAGGED)

    template <class In, class Flags, class Out, class Total, class Test>
    static cudaError_t FlaggedIf(CUDAC2C_STORAGE, In in, Flags flags, Out out, Total total,
                                 long long count, Test test, CUDAC2C_STREAM) {
        CUDAC2C_RUN(count, copy_selected<FLAGGED>(work, in, flags, out, total, count, test));
    }
    template <class In, class Flags, class Total, class Test>
    static cudaError_t FlaggedIf(CUDAC2C_STORAGE, In in, Flags flags, Total total, long long count,
                                 Test test, CUDAC2C_STREAM) {
        CUDAC2C_RUN(count, keep_selected(work, in, flags, total, count, test));
    }
    template <class In, class Flags, class Total>
    static cudaError_t Flagged(CUDAC2C_STORAGE, In in, Flags flags, Total total, long long count,
                               CUDAC2C_STREAM) {
        return FlaggedIf(storage, bytes, in, flags, total, count, CastOp<bool>(), stream);
    }
    template <class In, class Total, class Test>
    static cudaError_t If(CUDAC2C_STORAGE, In in, Total total, long long count, Test test,
                          CUDAC2C_STREAM) {
        return FlaggedIf(storage, bytes, in, in, total, count, test, stream);
    }

    template <class In, class Out, class Total>
    static cudaError_t Unique(CUDAC2C_STORAGE, In in, Out out, Total total, long long count,
                              CUDAC2C_STREAM) {
        CUDAC2C_RUN(count, Selection heads = select_heads(work, in, count, Equality());
                    compact(work, heads, in, out); kernels::copy(work, heads.total(), 1, total));
    }
    template <class Keys, class In, class KeysOut, class Out, class Total>
    static cudaError_t UniqueByKey(CUDAC2C_STORAGE, Keys keys, In in, KeysOut keys_out, Out out,
                                   Total total, long long count, CUDAC2C_STREAM) {
        CUDAC2C_RUN(count, Selection heads = select_heads(work, keys, count, Equality());
                    compact(work, heads, keys, keys_out); compact(work, heads, in, out);
                    kernels::copy(work, heads.total(), 1, total));
    }
};

struct DevicePartition {
    CUDAC2C_SELECTIONS(PARTITIONED)

    template <class In, class FirstOut, class SecondOut, class RestOut, class Totals, class First,
              class Second>
    static cudaError_t If(CUDAC2C_STORAGE, In in, FirstOut first_out, SecondOut second_out,
                          RestOut rest_out, Totals totals, long long count, First first,
                          Second second, CUDAC2C_STREAM) {
        CUDAC2C_RUN(
            count, typedef IsInPart<First, Second> Test;
            copy_selected<FLAGGED>(work, in, in, first_out, totals, count, Test{first, second, 0});
            copy_selected<FLAGGED>(work, in, in, second_out, totals + 1, count,
                                   Test{first, second, 1});
            compact(work, kernels::select(work, in, count, Test{first, second, 2}), in, rest_out));
    }
};
#undef CUDAC2C_SELECTIONS

struct DeviceRunLengthEncode {
    template <class In, class Out, class Lengths, class Total>
    static cudaError_t Encode(CUDAC2C_STORAGE, In in, Out out, Lengths lengths, Total total,
                              long long count, CUDAC2C_STREAM) {
        CUDAC2C_RUN(count, Selection heads = kernels::reduce_by_key<Count>(
                               work, in, ConstantInputIterator<Count>(1), count, out, lengths,
                               Equality(), AddCounts());
                    kernels::copy(work, heads.total(), 1, total));
    }
    template <class In, class Offsets, class Lengths, class Total>
    static cudaError_t NonTrivialRuns(CUDAC2C_STORAGE, In in, Offsets offsets, Lengths lengths,
                                      Total total, long long count, CUDAC2C_STREAM) {
        CUDAC2C_RUN(count, find_long_runs(work, in, offsets, lengths, total, count));
    }
};

} // namespace cub

#include "../restore_macros.h"

#endif

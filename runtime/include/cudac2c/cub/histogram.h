/* CUB's DeviceHistogram. Each part of the samples has counters of its own, which are then added. */
#ifndef CUDAC2C_CUB_HISTOGRAM_H
#define CUDAC2C_CUB_HISTOGRAM_H

#include "types.h"

#include "../hide_macros.h"

namespace cudac2c {
namespace algorithms {

constexpr int HISTOGRAM_PARTS = 64, HISTOGRAM_SAMPLES = 16384;

/* One channel of an image, in samples. */
struct Channel {
    Count first, step, columns, rows, row_step;
};

/* A binning gives a sample's bin, or -1. */
template <class T>
struct EvenBins {
    CUDAC2C_WRAPPER int of(T sample, int bins) const {
        typedef unsigned long long Wide;
        if (!(sample >= lower && sample < upper))
            return -1;
        if constexpr (std::is_integral<T>::value)
            return ((Wide)sample - (Wide)lower) * bins / ((Wide)upper - (Wide)lower);
        else
            return smaller(bins - 1, (int)((sample - lower) * ((T)bins / (upper - lower))));
    }
    T lower, upper;
};

template <class Level>
struct ListedBins {
    template <class T>
    CUDAC2C_WRAPPER int of(T sample, int bins) const {
        int low = 0, high = bins + 1;
        while (low < high) {
            int middle = (low + high) / 2;
            if ((Level)sample < levels[middle])
                high = middle;
            else
                low = middle + 1;
        }
        return low > bins ? -1 : low - 1;
    }
    const Level *levels;
};

template <class In, class Binning>
CUDAC2C_TILE_KERNEL count_samples(In in, Channel channel, Count part, Binning binning, int bins,
                                  Count *__restrict__ counters) {
    Count first = blockIdx.x * part, end = smaller(first + part, channel.columns * channel.rows);
    Count row = first / channel.columns, column = first % channel.columns;
    for (Count i = first; i < end; i++) {
        Count place = channel.first + row * channel.row_step + column * channel.step;
        int bin = binning.of(load(in, place), bins);
        if (bin >= 0)
            counters[(Count)blockIdx.x * bins + bin]++;
        if (++column == channel.columns)
            column = 0, row++;
    }
}

template <class Counter>
CUDAC2C_ITEM_KERNEL add_counters(const Count *__restrict__ counters, int parts, int bins,
                                 Counter *out) {
    Count bin = own_item(), total = 0;
    if (bin >= bins)
        return;
    for (int part = 0; part < parts; part++)
        total += counters[(Count)part * bins + bin];
    out[bin] = (Counter)total;
}

template <class In, class Binning, class Counter>
void histogram(Work &work, In in, Channel channel, Binning binning, int bins, Counter *out) {
    Count count = channel.columns * channel.rows;
    Count parts = smaller(HISTOGRAM_PARTS, count_tiles(count, (Count)HISTOGRAM_SAMPLES + bins));
    Count *counters = work.take<Count>(parts * bins);
    work.clear(counters, parts * bins);
    work.launch(count_samples<ReadOnly<In>, Binning>, parts, 1, in, channel,
                parts ? count_tiles(count, parts) : 0, binning, bins, counters);
    work.launch(add_counters<Counter>, count_tiles(bins, BLOCK_THREADS), BLOCK_THREADS, counters,
                parts, bins, out);
}

/* `binning` gives that of a channel. */
template <int CHANNELS, int ACTIVE, class In, class Counter, class Binning>
cudaError_t histograms(CUDAC2C_STORAGE, cudaStream_t stream, In in, Counter *const *outs,
                       const int *levels, Count columns, Count rows, size_t row_bytes,
                       Binning binning) {
    for (int i = 0; i < ACTIVE; i++)
        if (levels[i] < 1)
            return cudaErrorInvalidValue;
    return run_in(storage, bytes, stream, smaller(columns, rows), [&](Work &work) {
        for (int i = 0; i < ACTIVE; i++)
            histogram(work, in,
                      {i, CHANNELS, columns, rows, (Count)(row_bytes / sizeof(ItemOf<In>))},
                      binning(i), levels[i] - 1, outs[i]);
    });
}

} // namespace algorithms
} // namespace cudac2c

namespace cub {

/* Each takes a count of samples, or a region of an image. */
struct DeviceHistogram {
#define CUDAC2C_REGION long long columns, long long rows, size_t row_bytes
    template <int CHANNELS, int ACTIVE, class In, class Counter, class Level>
    static cudaError_t MultiHistogramEven(CUDAC2C_STORAGE, In in, Counter *const *outs,
                                          const int *levels, const Level *lower, const Level *upper,
                                          CUDAC2C_REGION, CUDAC2C_STREAM) {
        using namespace cudac2c::algorithms;
        typedef typename std::common_type<Level, ItemOf<In>>::type Common;
        return histograms<CHANNELS, ACTIVE>(
            storage, bytes, stream, in, outs, levels, columns, rows, row_bytes,
            [&](int i) { return EvenBins<Common>{(Common)lower[i], (Common)upper[i]}; });
    }
    template <int CHANNELS, int ACTIVE, class In, class Counter, class Level>
    static cudaError_t MultiHistogramRange(CUDAC2C_STORAGE, In in, Counter *const *outs,
                                           const int *levels, Level *const *bounds, CUDAC2C_REGION,
                                           CUDAC2C_STREAM) {
        using namespace cudac2c::algorithms;
        return histograms<CHANNELS, ACTIVE>(storage, bytes, stream, in, outs, levels, columns, rows,
                                            row_bytes,
                                            [&](int i) { return ListedBins<Level>{bounds[i]}; });
    }
    template <class In, class Counter, class Level>
    static cudaError_t HistogramEven(CUDAC2C_STORAGE, In in, Counter *out, int levels, Level lower,
                                     Level upper, CUDAC2C_REGION, CUDAC2C_STREAM) {
        return MultiHistogramEven<1, 1>(storage, bytes, in, &out, &levels, &lower, &upper, columns,
                                        rows, row_bytes, stream);
    }
    template <class In, class Counter, class Level>
    static cudaError_t HistogramRange(CUDAC2C_STORAGE, In in, Counter *out, int levels,
                                      Level *bounds, CUDAC2C_REGION, CUDAC2C_STREAM) {
        return MultiHistogramRange<1, 1>(storage, bytes, in, &out, &levels, &bounds, columns, rows,
                                         row_bytes, stream);
    }
#undef CUDAC2C_REGION

    template <int CHANNELS, int ACTIVE, class In, class Counter, class Level>
    static cudaError_t MultiHistogramEven(CUDAC2C_STORAGE, In in, Counter *const *outs,
                                          const int *levels, const Level *lower, const Level *upper,
                                          long long count, CUDAC2C_STREAM) {
        return MultiHistogramEven<CHANNELS, ACTIVE>(storage, bytes, in, outs, levels, lower, upper,
                                                    count, 1, 0, stream);
    }
    template <int CHANNELS, int ACTIVE, class In, class Counter, class Level>
    static cudaError_t MultiHistogramRange(CUDAC2C_STORAGE, In in, Counter *const *outs,
                                           const int *levels, Level *const *bounds, long long count,
                                           CUDAC2C_STREAM) {
        return MultiHistogramRange<CHANNELS, ACTIVE>(storage, bytes, in, outs, levels, bounds,
                                                     count, 1, 0, stream);
    }
    template <class In, class Counter, class Level>
    static cudaError_t HistogramEven(CUDAC2C_STORAGE, In in, Counter *out, int levels, Level lower,
                                     Level upper, long long count, CUDAC2C_STREAM) {
        return HistogramEven(storage, bytes, in, out, levels, lower, upper, count, 1, 0, stream);
    }
    template <class In, class Counter, class Level>
    static cudaError_t HistogramRange(CUDAC2C_STORAGE, In in, Counter *out, int levels,
                                      Level *bounds, long long count, CUDAC2C_STREAM) {
        return HistogramRange(storage, bytes, in, out, levels, bounds, count, 1, 0, stream);
    }
};

} // namespace cub

#include "../restore_macros.h"

#endif

// CUB's device-wide algorithms against the C++ library's. All of them run in one stream.
#include "check.h"

#include <cub/cub.cuh>
#include <cuda/functional>
#include <cuda_fp16.h>
#include <numeric>

typedef std::vector<int> Ints;
static cudaStream_t stream;

template <class T>
static T *device(const std::vector<T> &items) {
    T *copy;
    cudaMalloc(&copy, (items.size() + 1) * sizeof(T));
    cudaMemcpyAsync(copy, items.data(), items.size() * sizeof(T), cudaMemcpyDefault, stream);
    return copy;
}

template <class T>
static std::vector<T> host(const T *items, size_t count) {
    std::vector<T> copy(count);
    cudaMemcpyAsync(copy.data(), items, count * sizeof(T), cudaMemcpyDefault, stream);
    cudaStreamSynchronize(stream);
    return copy;
}

static bool holds(const int *items, const Ints &wanted) {
    return host(items, wanted.size()) == wanted;
}

#define CUB(function, ...)                                                                         \
    do {                                                                                           \
        void *storage = nullptr;                                                                   \
        size_t bytes = 0;                                                                          \
        CHECK((cub::function(storage, bytes, __VA_ARGS__, stream)) == cudaSuccess);                \
        cudaMallocAsync(&storage, bytes, stream);                                                  \
        CHECK((cub::function(storage, bytes, __VA_ARGS__, stream)) == cudaSuccess);                \
        cudaFreeAsync(storage, stream);                                                            \
    } while (0)

struct IsBelow {
    int limit;
    __host__ __device__ bool operator()(int item) const {
        return item < limit;
    }
};

static void reduce_and_scan(const Ints &items, int count, int *in, int *out) {
    CUB(DeviceReduce::Sum, in, out, count);
    CHECK(holds(out, {std::accumulate(items.begin(), items.end(), 0)}));
    CUB(DeviceReduce::TransformReduce, in, out, count, cuda::maximum<>(), cuda::std::negate<>(),
        -9);
    CHECK(holds(out, {count ? -*std::min_element(items.begin(), items.end()) : -9}));
    auto *best = device(std::vector<cub::KeyValuePair<int, int>>(1));
    CUB(DeviceReduce::ArgMax, in, best, count);
    int place = std::max_element(items.begin(), items.end()) - items.begin();
    CHECK(host(best, 1)[0].key == (count ? place : 1));
    CHECK(host(best, 1)[0].value == (count ? items[place] : INT_MIN));

    Ints wanted(count);
    CUB(DeviceScan::InclusiveSum, in, out, count);
    std::partial_sum(items.begin(), items.end(), wanted.begin());
    CHECK(holds(out, wanted));
    CUB(DeviceScan::ExclusiveScan, out, cub::Sum(), cub::FutureValue<int>(device(Ints{9})), count);
    std::exclusive_scan(wanted.begin(), wanted.end(), wanted.begin(), 9);
    CHECK(holds(out, wanted));
    CUB(DeviceAdjacentDifference::SubtractLeft, out, count, cub::Difference());
    std::adjacent_difference(wanted.begin(), wanted.end(), wanted.begin());
    CHECK(holds(out, wanted));
}

static void compact(const Ints &items, int count, int *in, int *out) {
    int *totals = device(Ints(2)), *other = device(items), *rest = device(items);
    Ints wanted = items;
    auto middle = std::stable_partition(wanted.begin(), wanted.end(), IsBelow{-1});
    auto last = std::stable_partition(middle, wanted.end(), IsBelow{2});
    CUB(DevicePartition::If, in, out, other, rest, totals, count, IsBelow{-1}, IsBelow{2});
    CHECK(holds(totals, {int(middle - wanted.begin()), int(last - middle)}));
    CHECK(holds(out, {wanted.begin(), middle}) && holds(other, {middle, last}) &&
          holds(rest, {last, wanted.end()}));

    wanted = items;
    middle = std::stable_partition(wanted.begin(), wanted.end(), IsBelow{0});
    std::reverse(middle, wanted.end());
    CUB(DevicePartition::If, in, out, totals, count, IsBelow{0});
    CHECK(holds(out, wanted));
    CUB(DeviceSelect::If, out, totals, count, IsBelow{0});
    CHECK(holds(totals, {int(middle - wanted.begin())}) && holds(out, {wanted.begin(), middle}));

    Ints heads, lengths, long_starts, long_lengths;
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && items[end] == items[first])
            end++;
        heads.push_back(items[first]);
        lengths.push_back(end - first);
        if (end - first > 1)
            long_starts.push_back(first), long_lengths.push_back(end - first);
    }
    CUB(DeviceRunLengthEncode::Encode, in, out, other, totals, count);
    CHECK(holds(totals, {(int)heads.size()}) && holds(out, heads) && holds(other, lengths));
    CUB(DeviceRunLengthEncode::NonTrivialRuns, in, out, other, totals, count);
    CHECK(holds(totals, {(int)long_starts.size()}) && holds(out, long_starts) &&
          holds(other, long_lengths));
}

static void sort_and_segment(const Ints &items, int count, int *in, int *out) {
    Ints places(count), order;
    std::iota(places.begin(), places.end(), 0);
    std::vector<float> floats(count);
    for (int i = 0; i < count; i++)
        floats[i] = items[i] * (i % 2 ? 1e-3f : -1e20f);
    cub::DoubleBuffer<float> keys(device(floats), device(floats));
    cub::DoubleBuffer<int> values(device(places), out);
    CUB(DeviceRadixSort::SortPairsDescending, keys, values, count, 0, 32);
    std::stable_sort(&(order = places)[0], &order[count],
                     [&](int a, int b) { return floats[a] > floats[b]; });
    CHECK(holds(values.Current(), order));

    Ints wanted = items;
    CUB(DeviceRadixSort::SortKeys, in, out, count, 1, 3);
    std::stable_sort(&wanted[0], &wanted[count], [](int a, int b) { return (a & 6) < (b & 6); });
    CHECK(holds(out, wanted));

    Ints offsets = {0, count / 7, count / 7, count / 2, count}, sums, smallest;
    int *bounds = device(offsets), *keys_out = device(items);
    order = places;
    for (int s = 0; s < 4; s++) {
        std::stable_sort(&order[offsets[s]], &order[offsets[s + 1]],
                         [&](int a, int b) { return items[a] < items[b]; });
        sums.push_back(std::accumulate(&items[offsets[s]], &items[offsets[s + 1]], 0));
        smallest.push_back(offsets[s] < offsets[s + 1] ? order[offsets[s]] - offsets[s] : 1);
    }
    CUB(DeviceSegmentedSort::StableSortPairs, in, keys_out, device(places), out, count, 4, bounds,
        bounds + 1);
    CHECK(holds(out, order));
    CUB(DeviceSegmentedReduce::Sum, in, out, 4, bounds, bounds + 1);
    CHECK(holds(out, sums));
    auto *best = device(std::vector<cub::KeyValuePair<int, int>>(4));
    CUB(DeviceSegmentedReduce::ArgMin, in, best, 4, bounds, bounds + 1);
    for (int s = 0; s < 4; s++)
        CHECK(host(best, 4)[s].key == smallest[s]);
}

static void count_bins(const Ints &items, int count, int *in, int *out) {
    Ints even(3), listed(2);
    int rows = count / 10;
    for (int i = 0; i < count; i++) {
        if (items[i] >= -3 && items[i] < 3)
            even[(items[i] + 3) / 2]++;
        if (i / 10 < rows && i % 10 < 6 && i % 2 == 0 && items[i] >= -1 && items[i] < 4)
            listed[items[i] >= 0]++;
    }
    CUB(DeviceHistogram::HistogramEven, in, out, 4, -3.0f, 3.0f, count);
    CHECK(holds(out, even));
    CUB(DeviceHistogram::HistogramEven, in, out, 4, -3, 3, count);
    CHECK(holds(out, even));
    int *bounds = device(Ints{-1, 0, 4}), levels = 3;
#define TWO_CHANNELS DeviceHistogram::MultiHistogramRange<2, 1>
    CUB(TWO_CHANNELS, in, &out, &levels, &bounds, 3, rows, 10 * sizeof(int));
    CHECK(holds(out, listed));
}

int main() {
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    for (int count : {0, 1, 700, 17000}) {
        Ints items(count);
        for (int i = 0; i < count; i++)
            items[i] = i > 9000 && rand() % 400 ? items[i - 1] : rand() % 9 - 4;
        for (auto test : {reduce_and_scan, compact, sort_and_segment, count_bins})
            test(items, count, device(items), device(Ints(count + 4)));
    }
    half *halves = device(std::vector<half>{1.5f, 1.001f, -2.0f, 1.0f, -2.5f});
    half *sorted = device(host(halves, 5));
    CUB(DeviceRadixSort::SortKeys, halves, sorted, 5, 0, 16);
    for (int i = 0; i < 5; i++)
        CHECK((float)host(sorted, 5)[i] == (float)host(halves, 5)[(Ints{4, 2, 3, 1, 0})[i]]);

    int *item = device(Ints{1});
    size_t bytes = 1;
    CHECK(cub::DeviceReduce::Sum(item, bytes, item, item, 1) == cudaErrorInvalidValue);
    CHECK(cub::DeviceReduce::Sum(nullptr, bytes, item, item, -1) == cudaErrorInvalidValue);
    return verdict();
}

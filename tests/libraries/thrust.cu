// Thrust's algorithms against the C++ library's, at sizes on both sides of each tile's.
#include "check.h"

#include <algorithm>
#include <numeric>
#include <thrust/binary_search.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/remove.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>
#include <thrust/unique.h>

typedef std::vector<int> Host;
typedef thrust::device_vector<int> Device;

static Host random_items(int count, int range) {
    Host items(count);
    for (int &item : items)
        item = rand() % range - range / 2;
    return items;
}

static bool same(const Device &got, Device::iterator end, const Host &wanted) {
    thrust::host_vector<int> items = got;
    return std::equal(items.begin(), items.begin() + (end - got.begin()), wanted.begin(),
                      wanted.end());
}

static bool same(Device &got, const Host &wanted) {
    return same(got, got.end(), wanted);
}

// It is associative, and does not commute.
struct LastNonzero {
    __device__ int operator()(int a, int b) const {
        return b ? b : a;
    }
};

static void reduce_and_scan(int count) {
    Host items = random_items(count, 5), wanted(count);
    Device in = items, out(count);
    CHECK(thrust::reduce(in.begin(), in.end(), 7) == std::accumulate(&items[0], &items[count], 7));
    auto square = [] __device__(int x) { return (long long)x * x << 32; };
    CHECK(thrust::transform_reduce(in.begin(), in.end(), square, 0ll, thrust::plus<long long>()) ==
          std::inner_product(items.begin(), items.end(), items.begin(), 0ll) << 32);
    CHECK(thrust::max_element(in.begin(), in.end()) - in.begin() ==
          std::max_element(items.begin(), items.end()) - items.begin());

    thrust::exclusive_scan(in.begin(), in.end(), out.begin(), 100);
    std::exclusive_scan(items.begin(), items.end(), wanted.begin(), 100);
    CHECK(same(out, wanted));
    for (int i = 0; i < count; i++)
        items[i] = i % 300 == 299 ? i : 0;
    in = items;
    thrust::inclusive_scan(in.begin(), in.end(), in.begin(), LastNonzero());
    std::partial_sum(&items[0], &items[count], &wanted[0], [](int a, int b) { return b ? b : a; });
    CHECK(same(in, wanted));
}

static void select_and_segment(int count) {
    Host items = random_items(count, 100), keys(count), wanted, sums, running(count);
    for (int i = 1; i < count; i++)
        keys[i] = keys[i - 1] + (rand() % (i < 1500 ? 3 : 900) == 0);
    Device in = items, key_in = keys, out(count);
    int limit = 10;
    auto end = thrust::copy_if(in.begin(), in.end(), out.begin(),
                               [=] __device__(int x) { return x > limit; });
    std::copy_if(&items[0], &items[count], back_inserter(wanted), [](int x) { return x > 10; });
    CHECK(same(out, end, wanted));

    for (int i = 0; i < count; i++) {
        if (i == 0 || keys[i] != keys[i - 1])
            sums.push_back(0);
        running[i] = 5 + sums.back();
        sums.back() += items[i];
    }
    thrust::exclusive_scan_by_key(key_in.begin(), key_in.end(), in.begin(), out.begin(), 5);
    CHECK(same(out, running));
    auto ends =
        thrust::reduce_by_key(key_in.begin(), key_in.end(), in.begin(), key_in.begin(), in.begin());
    out = keys;
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    CHECK(same(key_in, ends.first, keys) && same(in, ends.second, sums));
    CHECK(same(out, thrust::unique(out.begin(), out.end()), keys));
}

static void sort_and_search(int count) {
    Host items = random_items(count, 1 << 20), order(count), wanted;
    std::iota(order.begin(), order.end(), 0);
    Device keys = items, places(count);
    thrust::sequence(places.begin(), places.end());
    thrust::stable_sort_by_key(keys.begin(), keys.end(), places.begin(),
                               [] __device__(int a, int b) { return (a & 63) < (b & 63); });
    std::stable_sort(order.begin(), order.end(),
                     [&](int a, int b) { return (items[a] & 63) < (items[b] & 63); });
    CHECK(same(places, order));

    Host sorted = items;
    Device sought = items;
    thrust::sort(keys.begin(), keys.end(), thrust::greater<int>());
    std::sort(sorted.rbegin(), sorted.rend());
    CHECK(same(keys, sorted));
    thrust::sort(keys.begin(), keys.end());
    std::sort(sorted.begin(), sorted.end());
    thrust::lower_bound(keys.begin(), keys.end(), sought.begin(), sought.end(), places.begin());
    for (int item : items)
        wanted.push_back(std::lower_bound(sorted.begin(), sorted.end(), item) - sorted.begin());
    CHECK(same(places, wanted));
}

static void combine_sets(int count) {
    Host a = random_items(count, 40), b = random_items(count / 2 + 1, 30), wanted;
    std::sort(a.begin(), a.end());
    std::sort(b.begin(), b.end());
    Device left = a, right = b, out(a.size() + b.size());
#define COMPARE(name)                                                                              \
    wanted.clear();                                                                                \
    std::name(a.begin(), a.end(), b.begin(), b.end(), back_inserter(wanted));                      \
    CHECK(same(out,                                                                                \
               thrust::name(left.begin(), left.end(), right.begin(), right.end(), out.begin()),    \
               wanted));
    COMPARE(merge)
    COMPARE(set_union)
    COMPARE(set_intersection)
    COMPARE(set_difference)
    COMPARE(set_symmetric_difference)
}

__global__ void sum_rows(const int *items, int *sums) {
    const int *row = items + 4 * threadIdx.x;
    sums[threadIdx.x] = thrust::reduce(thrust::device, row, row + 4);
}

static void mix_with_kernels_and_streams() {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    Device items(12), sums(3);
    auto pairs = thrust::make_zip_iterator(thrust::counting_iterator<int>(0), items.begin());
    thrust::for_each_n(thrust::cuda::par_nosync.on(stream), pairs, 12, [] __device__(auto pair) {
        thrust::get<1>(pair) = thrust::get<0>(pair) * 2;
    });
    sum_rows<<<1, 3, 0, stream>>>(items.data().get(), thrust::raw_pointer_cast(&sums[0]));
    CHECK(thrust::reduce(thrust::cuda::par.on(stream), sums.begin(), sums.end()) == 132);
    sums[0] = -1;
    CHECK(same(sums, {-1, 44, 76}) && sums[2] == 76);

    bool throws = false;
    cudaStreamDestroy(stream);
    try {
        thrust::reduce(thrust::cuda::par.on(stream), sums.begin(), sums.end());
    } catch (const thrust::system_error &error) {
        throws = error.code().value() == cudaErrorInvalidResourceHandle;
    }
    CHECK(throws);
}

int main() {
    for (int count : {0, 1, 256, 257, 2049, 17000}) {
        reduce_and_scan(count);
        select_and_segment(count);
        sort_and_search(count);
        combine_sets(count);
    }
    mix_with_kernels_and_streams();
    return verdict();
}

// Cooperative groups: blocks, tiles, coalesced groups and partitions, with their collectives.
#include "warp_model.h"
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

#define THREADS 64

struct Pair {
    int count;
    float weight;
};

#define GROUP_ROWS(X)                                                                              \
    X(group.size(), members.count)                                                                 \
    X(group.thread_rank(), members.rank)                                                           \
    X(group.shfl(v, 1), in[members.at(1)])                                                         \
    X(group.shfl_up(v, 2), in[members.at(members.rank - 2)])                                       \
    X(group.shfl_down(v, 3), in[members.at(members.rank + 3)])                                     \
    X((int)group.shfl(pair, 0).weight, 2 * in[members.at(0)])                                      \
    X(group.ballot(v > 0), FOLD(members, 0, total | (Bits)(in[t] > 0) << r))                       \
    X(group.any(v > 80) != 0, FOLD(members, 0, total || in[t] > 80))                               \
    X(group.match_any(v % 2), FOLD(members, 0, total | (Bits)(in[t] % 2 == in[item] % 2) << r))    \
    X(cg::reduce(group, v, cg::plus<int>()), FOLD(members, 0, total + in[t]))                      \
    X(cg::reduce(group, v, cg::greater<int>()),                                                    \
      FOLD(members, -100, in[t] > total ? in[t] : total))                                          \
    X(cg::inclusive_scan(group, v), FOLD_TO(members, members.rank + 1, 0, total + in[t]))          \
    X(cg::exclusive_scan(group, v), FOLD_TO(members, members.rank, 0, total + in[t]))
enum { ROW_COUNT = 0 GROUP_ROWS(COUNT_ROW) };

template <class Group>
__device__ void exercise(const Group &group, int v, Bits *out) {
    Pair pair = {v, 2.0f * v};
    GROUP_ROWS(STORE_ROW)
}

__global__ void tiles(const int *in, Bits *results) {
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    int item = block.thread_rank();
    exercise(cg::tiled_partition<8>(warp), in[item], results + item * ROW_COUNT);
}

__global__ void labelled(const int *in, Bits *results) {
    int item = threadIdx.x;
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    exercise(cg::labeled_partition(warp, item % 32 % 3), in[item], results + item * ROW_COUNT);
}

// The sum of a group of any kind, through shared memory.
__device__ int sum(cg::thread_group group, int *scratch, int v) {
    int rank = group.thread_rank();
    for (int half = group.size() / 2; half > 0; half /= 2) {
        scratch[rank] = v;
        group.sync();
        if (rank < half)
            v += scratch[rank + half];
        group.sync();
    }
    return v;
}

__global__ void sums(const int *in, int *out, int *slots, int *next) {
    __shared__ int copy[THREADS], scratch[THREADS];
    cg::thread_block block = cg::this_thread_block();
    int item = block.thread_rank();
    cg::memcpy_async(block, copy, in, sizeof copy);
    cg::wait(block);
    int total = sum(block, scratch, copy[THREADS - 1 - item]);
    int part = sum(cg::tiled_partition(block, 16), scratch + item / 16 * 16, copy[item]);
    auto tile = cg::tiled_partition<4>(block);
    auto side = cg::binary_partition(tile, item % 4 == 1);
    int *mine = out + 4 * cg::this_grid().thread_rank();
    mine[0] = total;
    mine[1] = part;
    mine[2] = 100 * tile.meta_group_size() + tile.meta_group_rank();
    mine[3] = side.size();
    if (copy[item] > 0) { // One atomic claims a slot for each thread that arrives together.
        cg::coalesced_group active = cg::coalesced_threads();
        int first = 0;
        if (active.thread_rank() == 0)
            first = atomicAdd(next, active.size());
        slots[active.shfl(first, 0) + active.thread_rank()] = copy[item];
    }
}

static void check_groups(const int *in, const Bits *results, bool by_label) {
    wait_for_device();
    for (int item = 0; item < THREADS; item++) {
        int lane = item % 32;
        Members members(item, by_label ? 0x49249249u << lane % 3 : 0xffu << lane / 8 * 8, THREADS);
        const Bits *out = results + item * ROW_COUNT;
        GROUP_ROWS(CHECK_BITS)
    }
}

static void check_sums(const int *in) {
    int *out = managed<int>(8 * THREADS), *slots = managed<int>(2 * THREADS),
        *next = managed<int>(1);
    sums<<<2, dim3(16, 2, 2)>>>(in, out, slots, next);
    wait_for_device();
    int parts[4] = {}, positive = 0, claimed = 0;
    for (int i = 0; i < 2 * THREADS; i++) {
        parts[i % THREADS / 16] += i < THREADS ? in[i] : 0;
        positive += max(in[i % THREADS], 0);
        claimed += slots[i];
        expect_bits("the tile's place", i, out[4 * i + 2], 1600 + i % THREADS / 4);
        expect_bits("the side's size", i, out[4 * i + 3], i % 4 == 1 ? 1 : 3);
    }
    for (int i = 0; i < 4; i++)
        expect_bits("a tile's sum", i, out[4 * (THREADS + 16 * i) + 1], parts[i]);
    expect_bits("the block's sum", 0, out[0], parts[0] + parts[1] + parts[2] + parts[3]);
    expect_bits("the claimed slots", 0, claimed, positive);
}

int main() {
    int *in = managed<int>(THREADS);
    Bits *results = managed<Bits>(THREADS * ROW_COUNT);
    for (int i = 0; i < THREADS; i++)
        in[i] = (int)random_between(-100, 100);
    tiles<<<1, dim3(4, 8, 2)>>>(in, results);
    check_groups(in, results, false);
    labelled<<<1, THREADS>>>(in, results);
    check_groups(in, results, true);
    check_sums(in);
    return verdict();
}

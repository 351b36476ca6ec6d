// Blocks that meet at grid barriers, and keep their registers and shared memory meanwhile.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "expect.h"

namespace cg = cooperative_groups;

enum { THREADS = 40, BLOCKS = 6, N = THREADS * BLOCKS, STEPS = 5 };

__device__ int rotated(const cg::grid_group &grid, int *ring, int value) {
    ring[grid.thread_rank()] = value;
    cg::sync(grid);
    return ring[(grid.thread_rank() + THREADS + 3) % grid.size()];
}

// A barrier in a loop's step, in a helper, under a switch, and in both arms of a branch.
__global__ void __launch_bounds__(THREADS) rotate(int *__restrict__ data, int *ring, int steps) {
    __shared__ int first[THREADS];
    cg::grid_group grid = cg::this_grid();
    int t = cg::this_thread_block().thread_rank(), x = data[grid.thread_rank()], past[STEPS];
    const int *mirror = &first[THREADS - 1 - t];
    first[t] = x;
    for (int step = 0; step < steps; step++, grid.sync()) {
        past[step] = x;
        if (step == 1)
            continue;
        switch (step) {
        case 2:
            x += 7;
        case 3:
            x = rotated(grid, ring, x);
            break;
        default:
            x = 3 * rotated(grid, ring, x);
        }
    }
    if (blockIdx.x % 2) {
        ring[grid.thread_rank()] = x;
        grid.sync();
        x += *mirror;
    } else {
        grid.barrier_wait(grid.barrier_arrive());
        x -= ring[grid.thread_rank() + THREADS];
    }
    data[grid.thread_rank()] = x + past[t % steps];
}

// The data decide how often all go round, and a block's threads come to a barrier from two arms.
__global__ void __launch_bounds__(64) halve(int *data, int *sums, int *rounds) {
    cg::grid_group grid = cg::this_grid();
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    int x = data[grid.thread_rank()], round = 0;
    do {
        int sum = cg::reduce(warp, x /= 4, cg::plus<int>());
        if (warp.thread_rank() == 0)
            atomicAdd(&sums[round], sum);
        if (threadIdx.x < 32)
            grid.sync();
        else
            cg::sync(grid);
    } while (sums[round++]);
    if (grid.thread_rank() == grid.size() - 1)
        *rounds = round;
}

// It may be launched either way, and some of its threads leave early.
__global__ void __launch_bounds__(8) reverse(int *data, int *out) {
    cg::grid_group grid = cg::this_grid();
    if (threadIdx.x < 2)
        return;
    int i = blockIdx.x * 6 + threadIdx.x - 2;
    data[i] = i;
    if (grid.is_valid()) {
        grid.sync();
        out[i] = data[6 * gridDim.x - 1 - i];
    } else {
        out[i] = -1;
    }
}

static void check_rotate() {
    int *data = managed<int>(N), *ring = managed<int>(N), steps = STEPS, x[STEPS + 1][N];
    for (int i = 0; i < N; i++)
        x[0][i] = data[i] = random_word() % 1000;
    void *arguments[] = {&data, &ring, &steps};
    cudaLaunchCooperativeKernel(rotate, dim3(2, 3), dim3(8, 5), arguments);
    cudaDeviceSynchronize();
    for (int step = 0; step < STEPS; step++)
        for (int i = 0; i < N; i++) {
            int next = x[step][(i + THREADS + 3) % N];
            x[step + 1][i] = step == 1   ? x[1][i]
                             : step == 2 ? next + 7
                             : step == 3 ? next
                                         : 3 * next;
        }
    for (int i = 0; i < N; i++) {
        int t = i % THREADS, *last = x[STEPS];
        int other = i / THREADS % 2 ? x[0][i - t + THREADS - 1 - t] : -last[i + THREADS];
        EXPECT(data[i], last[i] + other + x[t % STEPS][i]);
    }
}

static void check_halve() {
    int *data = managed<int>(192), *sums = managed<int>(8), *rounds = managed<int>(1), want[8] = {};
    for (int i = 0; i < 192; i++) {
        data[i] = i == 70 ? 300 : random_word() % 60;
        for (int round = 0; round < 8; round++)
            want[round] += data[i] >> 2 * (round + 1);
    }
    cudaLaunchAttribute attribute = {cudaLaunchAttributeCooperative};
    attribute.val.cooperative = 1;
    cudaLaunchConfig_t config = {3, 64, 0, nullptr, &attribute, 1};
    cudaLaunchKernelEx(&config, halve, data, sums, rounds);
    cudaDeviceSynchronize();
    EXPECT(*rounds, 5);
    for (int round = 0; round < 8; round++)
        EXPECT(sums[round], want[round]);
}

static void check_reverse() {
    int processors, each, *data = managed<int>(6 * 300), *out = managed<int>(6 * 300);
    cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&each, reverse, 8, 0,
                                                           cudaOccupancyDefault);
    void *arguments[] = {&data, &out};
    cudaLaunchCooperativeKernel(reverse, processors * each, 8, arguments);
    cudaDeviceSynchronize();
    for (int i = 0, n = 6 * processors * each; i < n; i++)
        EXPECT(out[i], n - 1 - i);
    reverse<<<300, 8>>>(data, out);
    cudaDeviceSynchronize();
    for (int i = 0; i < 6 * 300; i++)
        EXPECT(out[i], -1);
}

int main() {
    int can_cooperate;
    cudaDeviceGetAttribute(&can_cooperate, cudaDevAttrCooperativeLaunch, 0);
    EXPECT(can_cooperate, 1);
    check_rotate();
    check_halve();
    check_reverse();
    return verdict();
}

// Shuffles of every type and width, votes, matches and reductions, in a 3-D block and in a
// divergent part of a warp that the block does not fill.
// targets: reference cpu hls simt
#include "warp_model.h"

#define ALL 0xffffffffu
#define SOME 0x9249a4d3u

#define FULL_ROWS(X)                                                                               \
    X(__shfl_sync(ALL, v, item * 7 - 40, width),                                                   \
      in[first + ((item * 7 - 40) % width + width) % width])                                       \
    X(__shfl_up_sync(ALL, v, 3, width), in[item - 3 >= first ? item - 3 : item])                   \
    X(__shfl_down_sync(ALL, v, 2, width), in[item + 2 < first + width ? item + 2 : item])          \
    X(__shfl_xor_sync(ALL, v, 5, width), in[(item ^ 5) < first + width ? item ^ 5 : item])         \
    X(__shfl_xor_sync(ALL, (unsigned)v, 1), (unsigned)in[item ^ 1])                                \
    X(__shfl_xor_sync(ALL, v * 0x100000001ll, 2), in[item ^ 2] * 0x100000001ll)                    \
    X(__shfl_xor_sync(ALL, (Bits)v << 40, 3), (Bits)in[item ^ 3] << 40)                            \
    X(__shfl_xor_sync(ALL, (long)v * 3, 4), in[item ^ 4] * 3)                                      \
    X((long long)(4 * __shfl_xor_sync(ALL, v / 4.0f, 8)), in[item ^ 8])                            \
    X((long long)__shfl_xor_sync(ALL, v + 0x1p40, 16), in[item ^ 16] + (1ll << 40))                \
    X(__uni_sync(ALL, item < 40), item / 32 != 1)                                                  \
    OLD_ROWS(X)

// CUDA 9 deprecated these, and nvcc no longer compiles them.
#ifdef __NVCC__
#define OLD_ROWS(X)
#else
#define OLD_ROWS(X)                                                                                \
    X(__shfl(v, 5, 8), in[item / 8 * 8 + 5])                                                       \
    X(__shfl_up(v, 1) + __shfl_down(v, 1) + __shfl_xor(v, 1),                                      \
      in[item - (item % 32 > 0)] + in[item + (item % 32 < 31)] + in[item ^ 1])                     \
    X(__ballot(item % 2), 0xaaaaaaaa)                                                              \
    X(__any(item == 3) + 2 * __all(item < 40), item < 32 ? 3 : 0)
#endif

#define SOME_ROWS(X)                                                                               \
    X(__ballot_sync(mask, v > 0), FOLD(some, 0, total | (Bits)(in[t] > 0) << t % 32))              \
    X(__any_sync(mask, v > 80), FOLD(some, 0, total || in[t] > 80))                                \
    X(__all_sync(mask, v > -80), FOLD(some, 1, total &&in[t] > -80))                               \
    X(__match_any_sync(mask, v % 3), FOLD(some, 0, total | (Bits)(in[t] % 3 == v % 3) << t % 32))  \
    X(__match_any_sync(mask, v * 0.0),                                                             \
      FOLD(some, 0, total | (Bits)((in[t] < 0) == (v < 0)) << t % 32))                             \
    X(__match_all_sync(mask, item / 16, &same), item >= 32 ? mask : 0)                             \
    X(same != 0, item >= 32)                                                                       \
    X(__reduce_add_sync(mask, v), FOLD(some, 0, total + in[t]))                                    \
    X(__reduce_min_sync(mask, v), FOLD(some, v, in[t] < total ? in[t] : total))                    \
    X(__reduce_max_sync(mask, (unsigned)v),                                                        \
      FOLD(some, 0, (unsigned)in[t] > total ? (unsigned)in[t] : total))                            \
    X(__reduce_and_sync(mask, v | 0x55u), FOLD(some, ALL, total &(in[t] | 0x55u)))                 \
    X(__reduce_or_sync(mask, v & 0x33u), FOLD(some, 0, total | (in[t] & 0x33u)))                   \
    X(__reduce_xor_sync(mask, (unsigned)v), FOLD(some, 0, total ^ (unsigned)in[t]))
enum { FULL_COUNT = 0 FULL_ROWS(COUNT_ROW), SOME_COUNT = 0 SOME_ROWS(COUNT_ROW) };

__global__ void whole_warps(const int *in, Bits *results, int width) {
    int item = threadIdx.x + 4 * (threadIdx.y + 3 * threadIdx.z), v = in[item];
    Bits *out = results + item * FULL_COUNT;
    FULL_ROWS(STORE_ROW)
}

__global__ void some_lanes(const int *in, Bits *results) {
    int item = threadIdx.x, v = in[item], same;
    unsigned mask = item < 32 ? SOME : SOME & 0x1fff;
    Bits *out = results + item * SOME_COUNT;
    if (mask >> item % 32 & 1) {
        SOME_ROWS(STORE_ROW)
    }
}

int main() {
    int *in = managed<int>(96);
    Bits *results = managed<Bits>(96 * (FULL_COUNT + SOME_COUNT));
    for (int i = 0; i < 96; i++)
        in[i] = (int)random_between(-100, 100);
    for (int width = 1; width <= 32; width *= 2) {
        whole_warps<<<1, dim3(4, 3, 8)>>>(in, results, width);
        wait_for_device();
        for (int item = 0; item < 96; item++) {
            int first = item / width * width;
            Bits *out = results + item * FULL_COUNT;
            FULL_ROWS(CHECK_BITS)
        }
    }
    some_lanes<<<1, 45>>>(in, results);
    wait_for_device();
    for (int item = 0; item < 45; item++) {
        Members some(item, SOME, 45);
        unsigned mask = SOME & 0x1fff;
        int v = in[item];
        Bits *out = results + item * SOME_COUNT;
        if (SOME >> item % 32 & 1) {
            SOME_ROWS(CHECK_BITS)
        }
    }
    return verdict();
}

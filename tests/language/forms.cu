// Source that nvcc takes and clang does not, and CUDA 12's intrinsics.
#include <cuda_pipeline.h>
#include <math_constants.h>

#include "expect.h"

#define BOTH __host__ __device__

// clang-format off
struct Pair {
    int first, second;
    BOTH Pair() : first(-1), second(-1) {}
    BOTH Pair(int a, int b) : first(a), second(b) {}
    __host__ __device__ [[nodiscard]] int sum() const { return first + second; }
    BOTH [[nodiscard]] int gap() const { return second - first; }
};

template <int COUNT>
__global__ void objects(int *out) {
    __shared__ Pair ring[COUNT], last;
    __shared__ alignas(16) int staged[COUNT], padded[4];
    int t = threadIdx.y * blockDim.x + threadIdx.x;
    out += blockIdx.y * COUNT;
    ring[t] = Pair(t, 3 * t);
    if (t == COUNT - 1) {
        last = ring[t];
        __pipeline_memcpy_async(padded, out + 4, 16, 8);
    }
    __pipeline_memcpy_async(&staged[t], &out[t], sizeof(int));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    auto next = [t] { return ring[(t + 1) % COUNT].sum(); };
    out[t] = next() + last.gap() + last.first + staged[COUNT - 1 - t] + padded[t % 4];
}

static void check_objects() {
    int *out = managed<int>(24);
    unsigned rows = 3;
    for (int i = 0; i < 24; i++)
        out[i] = 100 * i;
    objects<12><<<{1, 2}, /* threads */ {4, rows}, 0>>>(out);
    cudaDeviceSynchronize();
    for (int i = 0; i < 24; i++) {
        int t = i % 12, first = i - t, pad = t % 4 < 2 ? 100 * (first + 4 + t % 4) : 0;
        EXPECT(out[i], 4 * ((t + 1) % 12) + 22 + 11 + 100 * (first + 11 - t) + pad);
    }
}
// clang-format on

enum { EXTREMES = 8 };

__global__ void extremes(const unsigned *in, unsigned *out) {
    unsigned a = in[3 * threadIdx.x], b = in[3 * threadIdx.x + 1], c = in[3 * threadIdx.x + 2];
    bool high, low;
    out += EXTREMES * threadIdx.x;
    out[0] = __vimax3_u32(a, b, c);
    out[1] = __vimin3_s32_relu(a, b, c);
    out[2] = __viaddmax_s32(a, b, c);
    out[3] = __viaddmin_u16x2(a, b, c);
    out[4] = __vimax_s16x2_relu(a, b);
    out[5] = __vibmin_s16x2(a, b, &high, &low);
    out[6] = 2 * high + low;
    out[7] = __nv_bswap32(a);
}

static void check_extremes() {
    unsigned *in = managed<unsigned>(96), *out = managed<unsigned>(32 * EXTREMES);
    for (int i = 0; i < 96; i++)
        in[i] = random_word();
    extremes<<<1, 32>>>(in, out);
    cudaDeviceSynchronize();
    for (int t = 0; t < 32; t++, in += 3, out += EXTREMES) {
        unsigned a = in[0], b = in[1], c = in[2];
        EXPECT(out[0], max(a, max(b, c)));
        EXPECT((int)out[1], max(0, min((int)a, min((int)b, (int)c))));
        EXPECT((int)out[2], max((int)(a + b), (int)c));
        for (int half = 0; half < 2; half++) {
            short x = a >> 16 * half, y = b >> 16 * half, z = c >> 16 * half;
            EXPECT(out[3] >> 16 * half & 0xffff, (unsigned)min((x + y) & 0xffff, z & 0xffff));
            EXPECT((short)(out[4] >> 16 * half), max(0, max(x, y)));
            EXPECT((short)(out[5] >> 16 * half), min(x, y));
            EXPECT(out[6] >> half & 1, x <= y ? 1u : 0u);
        }
        EXPECT(out[7], __builtin_bswap32(a));
    }
}

__global__ void ordered(int *words, long *longs, float *reals) {
    int t = threadIdx.x, seen = 0;
    __nv_atomic_sub(&words[0], t, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
    __nv_atomic_min(&longs[0], 5 - t, __NV_ATOMIC_RELEASE);
    __nv_atomic_xor(&longs[1], 1l << t, __NV_ATOMIC_SEQ_CST);
    __nv_atomic_add(&reals[0], 0.5f, __NV_ATOMIC_ACQ_REL);
    while (!__nv_atomic_compare_exchange_n(&words[1], &seen, seen + 2, false, __NV_ATOMIC_RELAXED,
                                           __NV_ATOMIC_RELAXED)) {
    }
    if (t == 0) {
        float huge = CUDART_TWO_TO_126_F, three = 3;
        __nv_atomic_store(&reals[1], &huge, __NV_ATOMIC_RELEASE);
        __nv_atomic_exchange(&reals[1], &three, &reals[2], __NV_ATOMIC_ACQUIRE);
        __nv_atomic_load(&reals[1], &reals[3], __NV_ATOMIC_ACQUIRE);
    }
}

static void check_ordered() {
    int *words = managed<int>(2);
    long *longs = managed<long>(2);
    float *reals = managed<float>(4);
    ordered<<<1, 40>>>(words, longs, reals);
    cudaDeviceSynchronize();
    EXPECT(words[0], -780);
    EXPECT(words[1], 80);
    EXPECT(longs[0], -34);
    EXPECT(longs[1], (1l << 40) - 1);
    EXPECT(reals[0], 20);
    EXPECT(reals[2], ldexp(1, 126));
    EXPECT(reals[3], 3);
}

int main() {
    check_objects();
    check_extremes();
    check_ordered();
    EXPECT(CUDART_PI_LO, sin(CUDART_PI_HI));
    EXPECT(CUDART_TWO_TO_M126_F, ldexp(1, -126));
    EXPECT(CUDART_LN2_X_1024, 1024 * log(2.0));
    EXPECT(toupper('a'), 'A');
    return verdict();
}

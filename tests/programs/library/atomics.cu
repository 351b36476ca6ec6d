// Every atomic in every type and scope, on global and shared memory, against a host loop.
// targets: reference cpu hls simt
#include "table.h"
#include <cuda_fp16.h>

#define ITEMS (3 * 42)

// X(name, type, first value, device update of `p` with `v`, host update of `total`)
#define ROWS(X)                                                                                    \
    X(add_int, int, 5, atomicAdd(p, v), total + v)                                                 \
    X(sub_unsigned, unsigned, 5, atomicSub_system(p, v), total - v)                                \
    X(add_long, Bits, 5, atomicAdd(p, (Bits)v << 30), total + ((Bits)v << 30))                     \
    X(add_float, float, 5, atomicAdd_system(p, v / 4.0f), total + v / 4.0f)                        \
    X(add_double, double, 0x1p40, atomicAdd(p, v / 8.0), total + v / 8.0)                          \
    X(min_int, int, 0, atomicMin(p, v), v < total ? v : total)                                     \
    X(max_unsigned, unsigned, 0, atomicMax(p, v), (unsigned)v > total ? v : total)                 \
    X(min_long, long long, 0, atomicMin_system(p, v * (1ll << 33)), fmin(v * 0x1p33, total))       \
    X(max_long, Bits, 0, atomicMax(p, v), (Bits)v > total ? v : total)                             \
    X(inc, unsigned, 3, atomicInc(p, 10), (total + 1) % 11)                                        \
    X(dec, unsigned, 3, atomicDec(p, 10), (total + 10) % 11)                                       \
    X(and_int, int, -1, atomicAnd(p, v | 0x5a), total &(v | 0x5a))                                 \
    X(or_long, Bits, 0, atomicOr(p, 1ull << (v & 62)), total | 1ull << (v & 62))                   \
    X(xor_unsigned, unsigned, 0, atomicXor(p, v), total ^ v)                                       \
    X(exchange, float, 0, atomicExch(p, 2.5f), 2.5f)                                               \
    X(cas_int, int, 1, multiply(p, v | 1), (unsigned)total *(v | 1))                               \
    X(cas_long, Bits, 1, multiply(p, v | 1), total *(v | 1))                                       \
    X(cas_short, unsigned short, 1, multiply(p, v | 1), (unsigned)total *(v | 1))                  \
    X(add_half, half, 0, atomicAdd(p, __int2half_rn(v % 4)), (float)total + v % 4)

template <class T>
__device__ void multiply(T *p, int factor) {
    T seen = 1, expected;
    do {
        expected = seen;
        seen = atomicCAS(p, expected, (T)((Bits)expected * factor));
    } while (seen != expected);
}

#define FIELD(name, T, ...) T name;
struct Totals {
    ROWS(FIELD)
};

#define UPDATE(name, T, first, device, host)                                                       \
    {                                                                                              \
        T *p = &totals->name;                                                                      \
        device;                                                                                    \
    }
__global__ void update(const int *in, Totals *totals) {
    int v = __ldg(&in[blockIdx.x * blockDim.x + threadIdx.x]);
    ROWS(UPDATE)
}

// The last block to finish adds up the others' sums. Tickets are the values that atomics return.
__global__ void last_block_sums(const int *in, volatile int *sums, unsigned *done, int *tickets) {
    __shared__ int sum, arrived;
    if (threadIdx.x == 0)
        sum = arrived = 0;
    __syncthreads();
    atomicAdd_block(&sum, __ldcg(&in[blockIdx.x * blockDim.x + threadIdx.x]));
    __stcs(&tickets[blockIdx.x * blockDim.x + atomicAdd(&arrived, 1)], 1);
    __threadfence_block();
    __syncthreads();
    if (threadIdx.x != 0)
        return;
    sums[blockIdx.x] = sum;
    __threadfence();
    if (atomicInc(done, gridDim.x) == gridDim.x - 1) {
        __threadfence_system();
        sums[3] = sums[0] + sums[1] + sums[2];
    }
}

#define START(name, T, first, ...) totals->name = first;
#define CHECK(name, T, first, device, host)                                                        \
    {                                                                                              \
        T total = first;                                                                           \
        for (int i = 0, v; i < ITEMS; i++)                                                         \
            v = in[i], total = (T)(host);                                                          \
        report(totals->name == total, #name, 0, (double)totals->name, (double)total);              \
    }

int main() {
    int *in = managed<int>(ITEMS), *sums = managed<int>(4), *tickets = managed<int>(ITEMS);
    Totals *totals = managed<Totals>(1);
    for (int i = 0; i < ITEMS; i++)
        in[i] = (int)random_between(-1000, 1000);
    ROWS(START)
    update<<<3, ITEMS / 3>>>(in, totals);
    last_block_sums<<<3, ITEMS / 3>>>(in, sums, managed<unsigned>(1), tickets);
    wait_for_device();
    ROWS(CHECK)
    expect_bits("the last block's sum", 0, sums[3], totals->add_int - 5);
    for (int i = 0; i < ITEMS; i++)
        expect_bits("a ticket", i, tickets[i], 1);
    return verdict();
}

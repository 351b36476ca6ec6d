// CUB's reductions and scans against plain loops, and <cuComplex.h>.
#include "table.h"
#include <cuComplex.h>
#include <cub/block/block_reduce.cuh>
#include <sm_30_intrinsics.h>

#ifndef __NVCC__
#error programs test for this macro
#endif

enum { WIDE = 20, HIGH = 2, THREADS = WIDE * HIGH, GROUP = 8, COLUMNS = 15 };

// The maps x => (word >> 16) * x + (word & 0xffff), composed: associative, but not commutative.
struct Compose {
    __host__ __device__ unsigned operator()(unsigned a, unsigned b) const {
        return (a >> 16) * (b >> 16) << 16 | ((b >> 16) * a + b & 0xffff);
    }
};

__global__ void collect(const unsigned *in, unsigned *results) {
    typedef cub::BlockReduce<unsigned, WIDE, cub::BLOCK_REDUCE_RAKING, HIGH> Reduce;
    typedef cub::BlockScan<unsigned, WIDE, cub::BLOCK_SCAN_RAKING, HIGH> Scan;
    __shared__ union {
        Reduce::TempStorage reduce;
        Scan::TempStorage scan;
    } shared;
    __shared__ cub::WarpReduce<unsigned, GROUP>::TempStorage group_reduce[THREADS / GROUP];
    __shared__ cub::WarpScan<unsigned, GROUP>::TempStorage group_scan;
    int rank = threadIdx.y * WIDE + threadIdx.x;
    unsigned item = in[rank], pair[2] = {in[2 * rank], in[2 * rank + 1]}, sums[2];
    unsigned *out = results + rank * COLUMNS;
    out[0] = Reduce(shared.reduce).Reduce(item, Compose(), 33);
    __syncthreads();
    out[1] = Reduce(shared.reduce).Sum(pair);
    __syncthreads();
    Scan(shared.scan).InclusiveScan(item, out[2], Compose(), out[3]);
    __syncthreads();
    Scan(shared.scan).ExclusiveSum(item + 0, out[4]);
    __syncthreads();
    Scan(shared.scan).InclusiveSum(pair, sums);
    __syncthreads();
    Scan(shared.scan).ExclusiveScan(pair, pair, 0x30005, Compose(), out[5]);
    out[6] = sums[0], out[7] = sums[1], out[8] = pair[0], out[9] = pair[1];
    cub::WarpReduce<unsigned, GROUP> reduce(group_reduce[rank / GROUP]);
    out[10] = reduce.Reduce(item, Compose(), 7);
    out[11] = reduce.Reduce(item, cub::Max());
    cub::WarpScan<unsigned, GROUP> scan(group_scan);
    scan.ExclusiveScan(item, out[12], 0x30005, Compose(), out[13]);
    scan.InclusiveSum(item, out[14]);
}

__global__ void complex_numbers(cuDoubleComplex *z) {
    cuComplex a = cuComplexDoubleToFloat(z[0]), b = make_cuComplex(3e30f, -4e30f);
    z[2] = cuCfma(z[0], cuConj(z[1]), cuCsub(z[0], z[1]));
    z[3] = cuComplexFloatToDouble(cuCdivf(cuCmulf(a, b), b));
    z[4] = make_cuDoubleComplex(cuCabsf(b), cuCimag(cuCdiv(z[0], z[1])));
}

static const unsigned *items;

template <class Operator>
static unsigned fold(unsigned value, int from, int to, Operator combine) {
    for (int i = from; i < to; i++)
        value = combine(value, items[i]);
    return value;
}

static void check_thread(int rank, const unsigned *got) {
    auto add = [](unsigned a, unsigned b) { return a + b; };
    auto greater = [](unsigned a, unsigned b) { return a > b ? a : b; };
    const unsigned SAME = 0x10000, START = 0x30005;
    int first = rank / GROUP * GROUP;
    unsigned want[COLUMNS] = {fold(SAME, 0, 33, Compose()),
                              fold(0, 0, 2 * THREADS, add),
                              fold(SAME, 0, rank + 1, Compose()),
                              fold(SAME, 0, THREADS, Compose()),
                              fold(0, 0, rank, add),
                              fold(SAME, 0, 2 * THREADS, Compose()),
                              fold(0, 0, 2 * rank + 1, add),
                              fold(0, 0, 2 * rank + 2, add),
                              fold(START, 0, 2 * rank, Compose()),
                              fold(START, 0, 2 * rank + 1, Compose()),
                              fold(SAME, first, first + 7, Compose()),
                              fold(0, first, first + GROUP, greater),
                              fold(START, first, rank, Compose()),
                              fold(SAME, first, first + GROUP, Compose()),
                              fold(0, first, rank + 1, add)};
    for (int column = 0; column < COLUMNS; column++) {
        bool is_reduction = column < 2 || column == 10 || column == 11;
        if (!is_reduction || rank == (column < 2 ? 0 : first))
            expect_bits("a column", 100 * rank + column, got[column], want[column]);
    }
}

int main() {
    unsigned *in = managed<unsigned>(2 * THREADS), *out = managed<unsigned>(THREADS * COLUMNS);
    for (int i = 0; i < 2 * THREADS; i++)
        in[i] = (unsigned)random_bits() | 0x10000;
    items = in;
    cuDoubleComplex *z = managed<cuDoubleComplex>(5);
    z[0] = make_cuDoubleComplex(1, 2), z[1] = make_cuDoubleComplex(3, 4);
    collect<<<1, dim3(WIDE, HIGH)>>>(in, out);
    complex_numbers<<<1, 1>>>(z);
    wait_for_device();
    for (int rank = 0; rank < THREADS; rank++)
        check_thread(rank, out + rank * COLUMNS);
    const double got[] = {z[2].x, z[2].y, z[3].x, z[3].y, z[4].x, z[4].y};
    const double want[] = {9, 0, 1, 2, 5e30, 0.08};
    for (int i = 0; i < 6; i++)
        expect_near("a complex part", i, got[i], want[i], 1e-6 * want[i]);
    return verdict();
}

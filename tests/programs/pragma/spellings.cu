// Every forgiven way to write a pragma. No kernel has a barrier, and bursts are wider than their
// blocks, so a pragma that is missed or misread changes the result.
// targets: cpu hls
// flags: -DFROM_FLAG=3
#include "../checks.h"
#include "tasks.h"

#define WIDTH 1
#undef WIDTH
#define WIDTH (2 * THREADS)
#define TIMES(a, b) ((a) * (b))
enum { THREADS = 4 };
const int COUNT = 99;
namespace sizes {
constexpr int COUNT = 12;
}

#pragma fcuda grid X_DIM = THREADS
#pragma FCUDA COREINFO num_cores=FROM_FLAG pipeline=No
#pragma FCUDA SYNC type=simple comp (a,b)
#pragma FCUDA BLOCKS start_x=0 end_x=1
__global__ void values(const int *in, int *out, int n);

__global__ void values(const int *in, int *out, int n) {
    __shared__ int a[16], b[16];
    const int COUNT = 6;
    int t = threadIdx.x;
#pragma Fcuda Transfer BEGIN name=fetch pointer = in | in \
    size = [ WIDTH | TIMES(FROM_FLAG, 5) ] /* a comment
    that goes on */ dir=0|0 // and another
    a[t] = in[t];
    const int *shifted = in + 16;
    b[t] = shifted[t];
#pragma FCUDA TRANSFER end
#if 0
#pragma FCUDA COMPUTE begin name=skipped
#endif
    // clang-format off
    _Pragma("FCUDA TRANSFER begin name=write pointer=[out,out,out,out,out] size=[COUNT,sizes::COUNT,n+1,BLOCKDIM,2*BLOCKDIM_X_values]")
    out[t] = a[t];
    out[16 + t] = b[t];
    __syncthreads();
    out[32 + t] = b[t];
    out[48 + t] = a[t];
    out[64 + t] = a[t];
    _Pragma("FCUDA end")
#pragma FCUDA COMPUTE begin name=off disable=yes
    out[t] = -1;
#pragma FCUDA COMPUTE end
    // clang-format on
}
#undef WIDTH

template <typename T, int N>
#pragma FCUDA GRID x_dim=N/2
__global__ void sized(T *data) {
    __shared__ T tile[N];
#pragma FCUDA TRANSFER begin name=fetch pointer=data size=N
    tile[threadIdx.x] = data[threadIdx.x];
#pragma FCUDA end
    data[threadIdx.x] = tile[N - 1 - threadIdx.x];
}

__constant__ int weights[4];

__global__ void streamed(int *sums, const int *source, int pairs) {
    int chunk = 2 * pairs;
#pragma FCUDA TRANSFER begin name=feed type=stream pointer=source local=weights size=chunk rsize=3*chunk
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    sums[i] = 2 * sums[i] + weights[i % chunk];
}

static void check_values() {
    Buffer<int, 32> in(1);
    Buffer<int, 80> out(2);
    values<<<1, 3>>>(in.device, out.device, 9);
    const int sizes[] = {6, 12, 10, 3, 8}, starts[] = {0, 16, 16, 0, 0};
    for (int row = 0; row < 5; row++)
        for (int i = 0; i < sizes[row]; i++)
            out[16 * row + i] = in[starts[row] + i];
    out.check("values");
}

template <typename T, int N>
static void check_sized() {
    Buffer<T, N> data;
    sized<T, N><<<1, N / 2>>>(data.device);
    for (int i = 0; i < N / 2; i++)
        data[i] = data[N - 1 - i];
    data.check("sized");
}

static void check_header() {
    Buffer<int, 8> data, before;
    from_header<<<1, 8>>>(data.device);
    for (int i = 0; i < 8; i++)
        data[i] = before[7 - (i + 1) % 8];
    data.check("from_header");
}

static void check_stream() {
    Buffer<int, 15> sums(1);
    Buffer<int, 12> source(2);
    streamed<<<5, 3>>>(sums.device, source.device, 2);
    for (int i = 0; i < 15; i++)
        for (int chunk = 0; chunk < 3; chunk++)
            sums[i] = 2 * sums[i] + source[4 * chunk + i % 4];
    sums.check("streamed");
}

int main() {
    check_values();
    check_sized<int, 6>();
    check_sized<float, 10>();
    check_header();
    check_stream();
    return verdict();
}

// targets: hls
// Guards, addresses and loops whose values wrap round or outlive a loop, where a burst, a tile or a
// ping-pong buffer would lose them.
#include "../checks.h"

enum { W = 8, BLOCKS = 3, LIMIT = 20, N = 128, PITCH = 16, LAST_ROW = 3 * PITCH, TRIPS = 3 };

__global__ void halo(const int *in, int *out, unsigned n) {
    __shared__ int tile[W];
    unsigned start = blockIdx.x * W - 1;
    tile[threadIdx.x] = 0;
    __syncthreads();
    if (start + threadIdx.x < n)
        tile[threadIdx.x] = in[start + threadIdx.x];
    __syncthreads();
    out[blockIdx.x * W + threadIdx.x] = tile[W - 1 - threadIdx.x];
}

__global__ void wide_limit(const int *in, int *out, long n) {
    unsigned i = blockIdx.x * W + threadIdx.x - 1;
    if (i < n)
        out[i] = in[i] + 1;
}

__global__ void given_offset(const int *in, int *out, unsigned offset, unsigned n) {
    unsigned i = blockIdx.x * W + threadIdx.x + offset;
    if (i < n)
        out[i] = in[i] + 2;
}

__global__ void mixed_signs(const int *in, int *out) {
    int t = threadIdx.x;
    out[t] = in[threadIdx.x] + in[t - 1];
}

__global__ void upside_down(const int *in, int *out, long last_row, unsigned step) {
    int by_constant = threadIdx.y * -PITCH + threadIdx.x,
        by_step = threadIdx.y * step + threadIdx.x;
    out[threadIdx.y * W + threadIdx.x] = in[last_row + by_constant] + 2 * in[last_row + by_step];
}

// The second run of the inner loop reads the row that the first left.
__global__ void leftovers(const int *__restrict__ in, int *__restrict__ out, int trips) {
    __shared__ int rows[2][W];
    int sum = 0;
    for (int run = 0; run < 2; run++)
        for (int trip = 0; trip < trips; trip++) {
            rows[run][threadIdx.x] = in[(run * trips + trip) * W + threadIdx.x];
            __syncthreads();
            sum += rows[0][W - 1 - threadIdx.x] - 2 * rows[run][threadIdx.x];
            __syncthreads();
        }
    out[threadIdx.x] = sum;
}

// `to - from` does not fit an int.
__global__ void far_apart(const int *__restrict__ in, int *__restrict__ out, int from, int to) {
    __shared__ int tile[W];
    int sum = 0;
    for (int at = from; at < to; at += 1000000000) {
        tile[threadIdx.x] = in[threadIdx.x];
        __syncthreads();
        sum += tile[W - 1 - threadIdx.x];
        __syncthreads();
    }
    out[threadIdx.x] = sum;
}

static void check_guards(Buffer<int, N> &in, Buffer<int, N> &out) {
    halo<<<BLOCKS, W>>>(in.device, out.device, LIMIT);
    for (int i = 0; i < BLOCKS * W; i++) {
        int source = i / W * W + W - 2 - i % W;
        out[i] = source >= 0 && source < LIMIT ? in[source] : 0;
    }
    out.check("halo");
    wide_limit<<<BLOCKS, W>>>(in.device, out.device, LIMIT);
    for (int i = 0; i < LIMIT; i++)
        out[i] = in[i] + 1;
    out.check("wide_limit");
    given_offset<<<BLOCKS, W>>>(in.device, out.device, -1u, LIMIT);
    for (int i = 0; i < LIMIT; i++)
        out[i] = in[i] + 2;
    out.check("given_offset");
}

static void check_loops(Buffer<int, N> &in, Buffer<int, N> &out) {
    leftovers<<<1, W>>>(in.device, out.device, TRIPS);
    for (int t = 0; t < W; t++) {
        out[t] = 0;
        for (int trip = 0; trip < 2 * TRIPS; trip++)
            out[t] += in[(trip < TRIPS ? trip : TRIPS - 1) * W + W - 1 - t] - 2 * in[trip * W + t];
    }
    out.check("leftovers");
    far_apart<<<1, W>>>(in.device, out.device, -2000000000, 1000000000);
    for (int t = 0; t < W; t++)
        out[t] = 3 * in[W - 1 - t];
    out.check("far_apart");
}

static void check_addresses(Buffer<int, N> &in, Buffer<int, N> &out) {
    mixed_signs<<<1, W>>>(in.device + 1, out.device);
    for (int t = 0; t < W; t++)
        out[t] = in[t + 1] + in[t];
    out.check("mixed_signs");
    upside_down<<<1, dim3(W, 4)>>>(in.device, out.device, LAST_ROW, -PITCH);
    for (int i = 0; i < 4 * W; i++)
        out[i] = 3 * in[LAST_ROW - i / W * PITCH + i % W];
    out.check("upside_down");
}

int main() {
    Buffer<int, N> in(1), out(2);
    check_guards(in, out);
    check_loops(in, out);
    check_addresses(in, out);
    return verdict();
}

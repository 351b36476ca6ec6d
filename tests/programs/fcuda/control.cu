// Annotated control flow and variables for which FCUDA silently gives another result than CUDA.
#include "../checks.h"

#pragma FCUDA GRID x_dim=4 y_dim=4
__global__ void bounds_guard(int *out, int width, int height) {
#pragma FCUDA COMPUTE begin name=compute
    int x = blockIdx.x * 4 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y;
    if (x >= width || y >= height)
        return;
    out[y * 8 + x] = x + 10 * y;
#pragma FCUDA COMPUTE end name=compute
#pragma FCUDA COMPUTE begin name=again
    out[y * 8 + x] += 1000;
#pragma FCUDA COMPUTE end name=again
}

static void test_bounds_guard() {
    Buffer<int, 64> out;
    bounds_guard<<<dim3(2, 2), dim3(4, 4)>>>(out.device, 6, 7);
    for (int y = 0; y < 7; y++)
        for (int x = 0; x < 6; x++)
            out[y * 8 + x] = x + 10 * y + 1000;
    out.check("bounds_guard");
}

#pragma FCUDA GRID x_dim=8
__global__ void continue_and_break(int *data, int skip, int stop) {
    __shared__ int ring[8];
#pragma FCUDA COMPUTE begin name=compute
    int value = data[threadIdx.x];
    for (int i = 0; i < 100; i++) {
        if (i == skip)
            continue;
        ring[threadIdx.x] = value;
        __syncthreads();
        value = ring[(threadIdx.x + 1) % 8] + i;
        __syncthreads();
        if (i == stop)
            break;
    }
    data[threadIdx.x] = value;
#pragma FCUDA COMPUTE end name=compute
}

static void test_continue_and_break() {
    Buffer<int, 8> data, before;
    continue_and_break<<<1, 8>>>(data.device, 1, 3);
    for (int t = 0; t < 8; t++)
        data[t] = before[(t + 3) % 8] + 0 + 2 + 3;
    data.check("continue_and_break");
}

#pragma FCUDA GRID x_dim=8
__global__ void live_across_a_barrier(int *data) {
    __shared__ int ring[8];
#pragma FCUDA COMPUTE begin name=compute
    int t = threadIdx.x, value = t, step = 1, powers[3];
    for (int i = 0; i < 3; i++)
        powers[i] = data[t] << i;
    ring[t] = data[t];
    __syncthreads();
    value += ring[7 - t];
    step *= 2;
    __syncthreads();
    data[t] = value * step + powers[t % 3];
#pragma FCUDA COMPUTE end name=compute
}

static void test_live_across_a_barrier() {
    Buffer<int, 8> data, before;
    live_across_a_barrier<<<1, 8>>>(data.device);
    for (int t = 0; t < 8; t++)
        data[t] = (t + before[7 - t]) * 2 + (before[t] << t % 3);
    data.check("live_across_a_barrier");
}

#pragma FCUDA GRID x_dim=8
__global__ void shared_scalar(int *data) {
    __shared__ int last;
#pragma FCUDA COMPUTE begin name=publish
    if (threadIdx.x == 7)
        last = data[blockIdx.x * 8 + 7];
#pragma FCUDA COMPUTE end name=publish
    __syncthreads();
#pragma FCUDA COMPUTE begin name=use
    data[blockIdx.x * 8 + threadIdx.x] -= last;
#pragma FCUDA COMPUTE end name=use
}

static void test_shared_scalar() {
    Buffer<int, 24> data;
    shared_scalar<<<3, 8>>>(data.device);
    for (int i = 0; i < 24; i++)
        data[i] -= data[i | 7];
    data.check("shared_scalar");
}

#pragma FCUDA GRID x_dim=8
__global__ void signed_index(int *out) {
    int tx = threadIdx.x;
#pragma FCUDA COMPUTE begin name=compute
    if (tx - 1 >= 0)
        out[tx] = (tx - 5) / 2;
#pragma FCUDA COMPUTE end name=compute
}

static void test_signed_index() {
    Buffer<int, 8> out;
    signed_index<<<1, 8>>>(out.device);
    for (int t = 1; t < 8; t++)
        out[t] = (t - 5) / 2;
    out.check("signed_index");
}

#pragma FCUDA GRID x_dim=7 y_dim=3 z_dim=2
__global__ void three_dimensions(int *out) {
#pragma FCUDA COMPUTE begin name=compute
    int block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
    int i = block * 42 + threadIdx.x + 7 * (threadIdx.y + 3 * threadIdx.z);
    out[i] += i * gridDim.z;
#pragma FCUDA COMPUTE end name=compute
}

static void test_three_dimensions() {
    Buffer<int, 12 * 42> out;
    three_dimensions<<<dim3(2, 2, 3), dim3(7, 3, 2)>>>(out.device);
    for (int i = 0; i < 12 * 42; i++)
        out[i] += i * 3;
    out.check("three_dimensions");
}

int main() {
    test_bounds_guard();
    test_continue_and_break();
    test_live_across_a_barrier();
    test_shared_scalar();
    test_signed_index();
    test_three_dimensions();
    return verdict();
}

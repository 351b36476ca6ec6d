// Where the pragmas mean more than the CUDA does: a burst's size counts, not the block's width,
// and the ends of a task are barriers. The reference ignores pragmas.
// targets: cpu hls
#include "../checks.h"

// The burst goes beyond the block, so `i` is worked out for threads that do not exist.
#pragma FCUDA GRID x_dim=8
__global__ void wider(int *out, const int *in) {
    __shared__ int tile[20];
    int t = threadIdx.x;
    int i = blockIdx.x * 20 + t;
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[20]
    tile[t] = in[i];
#pragma FCUDA TRANSFER end name=fetch
#pragma FCUDA COMPUTE begin name=compute
    tile[19 - t] += 1000;
#pragma FCUDA COMPUTE end name=compute
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[out] size=[20]
    out[i] = tile[t];
#pragma FCUDA TRANSFER end name=write
}

static void test_wider() {
    Buffer<int, 44> out, in(1);
    wider<<<2, 8>>>(out.device, in.device);
    for (int i = 0; i < 40; i++)
        out[i] = in[i] + (i % 20 >= 12 ? 1000 : 0);
    out.check("wider");
}

#pragma FCUDA GRID x_dim=4 y_dim=2
__global__ void wider_and_strided(int *out, const int *in) {
    __shared__ int tile[2][6];
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[6]
    tile[threadIdx.y][threadIdx.x] = in[2 * threadIdx.x + threadIdx.y];
#pragma FCUDA TRANSFER end name=fetch
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[out] size=[6]
    out[6 * threadIdx.y + threadIdx.x] = tile[threadIdx.y][threadIdx.x];
#pragma FCUDA TRANSFER end name=write
}

static void test_wider_and_strided() {
    Buffer<int, 14> out, in(1);
    wider_and_strided<<<1, dim3(4, 2)>>>(out.device, in.device);
    for (int i = 0; i < 12; i++)
        out[i] = in[2 * (i % 6) + i / 6];
    out.check("wider_and_strided");
}

// As CUDA, the fetch would overrun the tile and each write would cover the one before.
#pragma FCUDA GRID x_dim=8
__global__ void narrower(int *out, const int *in) {
    __shared__ int tile[4];
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[4]
    tile[threadIdx.x] = in[threadIdx.x];
#pragma FCUDA TRANSFER end name=fetch
    for (int count = 4; count > 0; count /= 2) {
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[out] size=[count]
        out[count + threadIdx.x] = tile[threadIdx.x];
#pragma FCUDA TRANSFER end name=write
    }
}

static void test_narrower() {
    Buffer<int, 12> out, in(1);
    narrower<<<1, 8>>>(out.device, in.device);
    for (int count = 1; count <= 4; count *= 2)
        for (int i = 0; i < count; i++)
            out[count + i] = in[i];
    out.check("narrower");
}

#pragma FCUDA GRID x_dim=4
__global__ void no_thread_index(int *out, const int *in, int count) {
    __shared__ int tile[12];
    int base = blockIdx.x * 10;
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[10]
    tile[2] = in[base];
#pragma FCUDA TRANSFER end name=fetch
#pragma FCUDA COMPUTE begin name=compute
    tile[2 + threadIdx.x] *= 2;
#pragma FCUDA COMPUTE end name=compute
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[out] size=[count]
    out[base] = tile[2];
#pragma FCUDA TRANSFER end name=write
}

static void test_no_thread_index() {
    for (int count = 0; count <= 10; count += 5) {
        Buffer<int, 20> out, in(1);
        no_thread_index<<<2, 4>>>(out.device, in.device, count);
        for (int i = 0; i < 20; i++)
            if (i % 10 < count)
                out[i] = in[i] * (i % 10 < 4 ? 2 : 1);
        out.check("no_thread_index");
    }
}

#pragma FCUDA GRID x_dim=8
__global__ void part_of_a_private_row(int *out) {
#pragma FCUDA COMPUTE begin name=compute
    int square = threadIdx.x * threadIdx.x + out[8 + threadIdx.x];
#pragma FCUDA COMPUTE end name=compute
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[out] size=[5]
    out[threadIdx.x] = square;
#pragma FCUDA TRANSFER end name=write
}

static void test_part_of_a_private_row() {
    Buffer<int, 16> out;
    part_of_a_private_row<<<1, 8>>>(out.device);
    for (int t = 0; t < 5; t++)
        out[t] = t * t + out[8 + t];
    out.check("part_of_a_private_row");
}

// BLOCKDIM follows the launch, and the kernel's own constant follows GRID.
#pragma FCUDA GRID x_dim=8
__global__ void named_sizes(int *out, const int *in) {
    __shared__ int tile[8];
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[BLOCKDIM_X_named_sizes]
    tile[threadIdx.x] = in[threadIdx.x];
#pragma FCUDA TRANSFER end name=fetch
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[out] size=[BLOCKDIM]
    out[threadIdx.x] = tile[7 - threadIdx.x];
#pragma FCUDA TRANSFER end name=write
}

static void test_named_sizes() {
    Buffer<int, 8> out, in(1);
    named_sizes<<<1, 3>>>(out.device, in.device);
    for (int t = 0; t < 3; t++)
        out[t] = in[7 - t];
    out.check("named_sizes");
}

#pragma FCUDA GRID x_dim=8
__global__ void tasks_are_barriers(int *out) {
    __shared__ int ring[8], other[8];
    ring[threadIdx.x] = out[threadIdx.x];
#pragma FCUDA COMPUTE begin name=compute
    other[threadIdx.x] = ring[7 - threadIdx.x];
#pragma FCUDA COMPUTE end name=compute
    out[threadIdx.x] = other[(threadIdx.x + 1) % 8];
}

static void test_tasks_are_barriers() {
    Buffer<int, 8> out, before;
    tasks_are_barriers<<<1, 8>>>(out.device);
    for (int t = 0; t < 8; t++)
        out[t] = before[7 - (t + 1) % 8];
    out.check("tasks_are_barriers");
}

int main() {
    test_wider();
    test_wider_and_strided();
    test_narrower();
    test_no_thread_index();
    test_part_of_a_private_row();
    test_named_sizes();
    test_tasks_are_barriers();
    return verdict();
}

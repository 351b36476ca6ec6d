// Tuning values never change a result, even where they do not fit the kernel or its launch.
#include "../checks.h"

#pragma FCUDA GRID x_dim=16
__global__ void unroll_remainder(int *data) {
#pragma FCUDA COMPUTE begin name=compute unroll=4
    data[blockIdx.x * blockDim.x + threadIdx.x] += threadIdx.x + 1;
#pragma FCUDA COMPUTE end name=compute
}

static void test_unroll_remainder() {
    for (int threads = 1; threads <= 16; threads++) {
        Buffer<int, 40> data;
        unroll_remainder<<<2, threads>>>(data.device);
        for (int i = 0; i < 2 * threads; i++)
            data[i] += i % threads + 1;
        data.check("unroll_remainder");
    }
}

#pragma FCUDA GRID x_dim=10
__global__ void other_threads_bank(int *out, const int *in) {
    __shared__ int tile[10];
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[BLOCKDIM] unroll=4 mpart=4 array_split=[tile]
    tile[threadIdx.x] = in[threadIdx.x];
#pragma FCUDA TRANSFER end name=fetch
    __syncthreads();
#pragma FCUDA COMPUTE begin name=compute unroll=4 mpart=4 array_split=[tile]
    out[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x] + 2 * tile[in[threadIdx.x] % blockDim.x];
#pragma FCUDA COMPUTE end name=compute
}

static void test_other_threads_bank() {
    for (int threads = 7; threads <= 10; threads += 3) {
        Buffer<int, 10> out, in(1);
        other_threads_bank<<<1, threads>>>(out.device, in.device);
        for (int t = 0; t < threads; t++)
            out[t] = in[threads - 1 - t] + 2 * in[in[t] % threads];
        out.check("other_threads_bank");
    }
}

// The blocks do not divide among the cores, and make different numbers of trips.
#pragma FCUDA GRID x_dim=4
#pragma FCUDA COREINFO num_cores=1 pipeline=yes
__global__ void uneven_cores(int *__restrict__ out, const int *__restrict__ in) {
    __shared__ int tile[4];
    int sum = 0;
    for (unsigned i = 0; i < blockIdx.x; i++) {
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[4] cores=3
        tile[threadIdx.x] = in[4 * i + threadIdx.x];
#pragma FCUDA TRANSFER end name=fetch
        __syncthreads();
#pragma FCUDA COMPUTE begin name=compute cores=3
        sum += tile[3 - threadIdx.x] * (i + 1);
#pragma FCUDA COMPUTE end name=compute
        __syncthreads();
    }
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[out] size=[4] cores=3
    out[4 * blockIdx.x + threadIdx.x] = sum;
#pragma FCUDA TRANSFER end name=write
}

static void test_uneven_cores() {
    for (int blocks = 1; blocks <= 7; blocks++) {
        Buffer<int, 36> out, in(1);
        uneven_cores<<<blocks, 4>>>(out.device, in.device);
        for (int i = 0; i < 4 * blocks; i++) {
            out[i] = 0;
            for (int trip = 0; trip < i / 4; trip++)
                out[i] += in[4 * trip + 3 - i % 4] * (trip + 1);
        }
        out.check("uneven_cores");
    }
}

// Each trip fetches what the trip before wrote, so the fetch cannot run ahead.
#pragma FCUDA GRID x_dim=4
#pragma FCUDA COREINFO num_cores=1 pipeline=yes
__global__ void pipeline_with_feedback(int *next, const int *rows, int count) {
    __shared__ int tile[4], result[4];
    for (int row = 0; row < count; row++) {
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[rows] size=[4]
        tile[threadIdx.x] = rows[4 * row + threadIdx.x];
#pragma FCUDA TRANSFER end name=fetch
        __syncthreads();
#pragma FCUDA COMPUTE begin name=compute
        result[threadIdx.x] = tile[(threadIdx.x + 1) % 4] + row;
#pragma FCUDA COMPUTE end name=compute
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[next] size=[4]
        next[4 * row + threadIdx.x] = result[threadIdx.x];
#pragma FCUDA TRANSFER end name=write
        __syncthreads();
    }
}

static void test_pipeline_with_feedback() {
    Buffer<int, 24> rows;
    pipeline_with_feedback<<<1, 4>>>(rows.device + 4, rows.device, 5);
    for (int i = 0; i < 20; i++)
        rows[i + 4] = rows[i / 4 * 4 + (i + 1) % 4] + i / 4;
    rows.check("pipeline_with_feedback");
}

// Only the first trip fills half of the tile, which a second buffer would not have.
#pragma FCUDA GRID x_dim=4
#pragma FCUDA COREINFO num_cores=1 pipeline=yes
__global__ void pipeline_keeps_old_elements(int *__restrict__ out, const int *__restrict__ in,
                                            int count) {
    __shared__ int tile[4];
    for (int row = 0; row < count; row++) {
#pragma FCUDA COMPUTE begin name=fetch
        if (row == 0 || threadIdx.x < 2)
            tile[threadIdx.x] = in[4 * row + threadIdx.x];
#pragma FCUDA COMPUTE end name=fetch
        __syncthreads();
#pragma FCUDA COMPUTE begin name=compute
        out[4 * row + threadIdx.x] = tile[3 - threadIdx.x];
#pragma FCUDA COMPUTE end name=compute
        __syncthreads();
    }
}

static void test_pipeline_keeps_old_elements() {
    Buffer<int, 16> out, in(1);
    pipeline_keeps_old_elements<<<1, 4>>>(out.device, in.device, 4);
    for (int i = 0; i < 16; i++)
        out[i] = in[i % 4 < 2 ? 3 - i % 4 : i ^ 3];
    out.check("pipeline_keeps_old_elements");
}

int main() {
    test_unroll_remainder();
    test_other_threads_bank();
    test_uneven_cores();
    test_pipeline_with_feedback();
    test_pipeline_keeps_old_elements();
    return verdict();
}

// Valid CUDA that FCUDA crashes on, or turns into C that does not compile.
#include "../checks.h"

__global__ void no_pragmas(int *data) {
    data[blockIdx.x * blockDim.x + threadIdx.x] *= 3;
}

static void test_no_pragmas() {
    Buffer<int, 15> data;
    no_pragmas<<<3, 5>>>(data.device);
    for (int i = 0; i < 15; i++)
        data[i] *= 3;
    data.check("no_pragmas");
}

#pragma FCUDA GRID x_dim=8
__global__ void declarations_and_min(int *data) {
#pragma FCUDA COMPUTE begin name=compute
    int weights[3] = {2, 3, 5}, sum = 0;
    for (int i = 0; i < 3; i++)
        sum += weights[i] * min(data[threadIdx.x], 100 * i);
    data[threadIdx.x] = sum;
#pragma FCUDA COMPUTE end name=compute
}

static void test_declarations_and_min() {
    Buffer<int, 8> data;
    declarations_and_min<<<1, 8>>>(data.device);
    for (int t = 0; t < 8; t++)
        data[t] = 3 * (data[t] < 100 ? data[t] : 100) + 5 * (data[t] < 200 ? data[t] : 200);
    data.check("declarations_and_min");
}

#pragma FCUDA GRID x_dim=8
template <typename T, int FACTOR>
__global__ void templated(T *data) {
    __shared__ T tile[8];
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[data] size=[8]
    tile[threadIdx.x] = data[threadIdx.x];
#pragma FCUDA TRANSFER end name=fetch
    __syncthreads();
#pragma FCUDA COMPUTE begin name=compute
    data[threadIdx.x] = tile[7 - threadIdx.x] / FACTOR;
#pragma FCUDA COMPUTE end name=compute
}

static void test_templated() {
    Buffer<int, 8> before, whole;
    Buffer<double, 8> real;
    templated<int, 3><<<1, 8>>>(whole.device);
    templated<double, 4><<<1, 8>>>(real.device);
    for (int t = 0; t < 8; t++) {
        whole[t] = before[7 - t] / 3;
        real[t] = before[7 - t] / 4.0;
    }
    whole.check("templated<int>");
    real.check("templated<double>");
}

#pragma FCUDA GRID x_dim=32
__global__ void atomics_and_shuffles(int *total, const int *in) {
#pragma FCUDA COMPUTE begin name=compute cores=2 unroll=2
    int sum = in[blockIdx.x * 32 + threadIdx.x];
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (threadIdx.x == 0)
        atomicAdd(total, sum);
#pragma FCUDA COMPUTE end name=compute
}

static void test_atomics_and_shuffles() {
    Buffer<int, 1> total;
    Buffer<int, 96> in(1);
    atomics_and_shuffles<<<3, 32>>>(total.device, in.device);
    for (int i = 0; i < 96; i++)
        total[0] += in[i];
    total.check("atomics_and_shuffles");
}

#pragma FCUDA GRID x_dim=8
__global__ void dynamic_shared(int *data) {
    extern __shared__ int launch_sized[];
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[data] size=[BLOCKDIM]
    launch_sized[threadIdx.x] = data[threadIdx.x];
#pragma FCUDA TRANSFER end name=fetch
    __syncthreads();
#pragma FCUDA COMPUTE begin name=compute
    data[threadIdx.x] = launch_sized[blockDim.x - 1 - threadIdx.x];
#pragma FCUDA COMPUTE end name=compute
}

static void test_dynamic_shared() {
    Buffer<int, 8> data, before;
    dynamic_shared<<<1, 6, 6 * sizeof(int)>>>(data.device);
    for (int t = 0; t < 6; t++)
        data[t] = before[5 - t];
    data.check("dynamic_shared");
}

__device__ int lane() {
    return threadIdx.x;
}

__device__ int mirrored(int *scratch, int value) {
    scratch[lane()] = value;
    __syncthreads();
    return scratch[7 - lane()];
}

#pragma FCUDA GRID x_dim=8
__global__ void helpers(int *data) {
    __shared__ int scratch[8];
#pragma FCUDA COMPUTE begin name=compute
    data[lane()] = mirrored(scratch, data[lane()]) + lane();
#pragma FCUDA COMPUTE end name=compute
}

static void test_helpers() {
    Buffer<int, 8> data, before;
    helpers<<<1, 8>>>(data.device);
    for (int t = 0; t < 8; t++)
        data[t] = before[7 - t] + t;
    data.check("helpers");
}

// Macros as values, and the two slips of FCUDA's manual: BLOCKDIM, and `begin` where `end` is
// meant.
#define WIDTH 6
#define LANES 2
#pragma FCUDA GRID x_dim=WIDTH
__global__ void as_in_the_manual(int *out, const int *in) {
    __shared__ int tile[WIDTH];
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[BLOCKDIM]
    tile[threadIdx.x] = in[threadIdx.x];
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[BLOCKDIM]
#pragma FCUDA COMPUTE begin name=compute unroll=LANES
    tile[threadIdx.x] += 7;
#pragma FCUDA COMPUTE end name=compute
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[out] size=[WIDTH]
    out[threadIdx.x] = tile[threadIdx.x];
#pragma FCUDA TRANSFER end name=write
}

static void test_as_in_the_manual() {
    Buffer<int, 8> out, in(1);
    as_in_the_manual<<<1, WIDTH>>>(out.device, in.device);
    for (int t = 0; t < WIDTH; t++)
        out[t] = in[t] + 7;
    out.check("as_in_the_manual");
}

int main() {
    test_no_pragmas();
    test_declarations_and_min();
    test_templated();
    test_atomics_and_shuffles();
    test_dynamic_shared();
    test_helpers();
    test_as_in_the_manual();
    return verdict();
}

// Transfers that are not plain row copies keep the meaning that they have in CUDA.
#include "../checks.h"

#pragma FCUDA GRID x_dim=8
__global__ void strided(int *out, const int *in, int stride) {
    __shared__ int tile[16];
    int t = threadIdx.x;
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0|0] pointer=[in|in] size=[8|8]
    tile[2 * t] = in[t * stride];
    tile[2 * t + 1] = in[20 - t];
#pragma FCUDA TRANSFER end name=fetch
    __syncthreads();
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[out] size=[8]
    out[2 * t] = tile[t + 4];
#pragma FCUDA TRANSFER end name=write
}

static void test_strided() {
    Buffer<int, 24> out, in(1);
    strided<<<1, 8>>>(out.device, in.device, 3);
    for (int t = 0; t < 8; t++)
        out[2 * t] = t % 2 ? in[20 - (t + 4) / 2] : in[(t + 4) / 2 * 3];
    out.check("strided");
}

#pragma FCUDA GRID x_dim=5 y_dim=3
__global__ void halo_rows(int *out, const int *in) {
    __shared__ int tile[6][7];
    int tx = threadIdx.x, ty = threadIdx.y;
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0|0] pointer=[in|in] size=[5|5]
    tile[ty][tx + 1] = in[ty * 5 + tx];
    tile[ty + 3][tx + 1] = in[(ty + 3) * 5 + tx];
#pragma FCUDA TRANSFER end name=fetch
    __syncthreads();
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[out] size=[5]
    out[ty * 5 + tx] = tile[ty + 2][tx + 1];
#pragma FCUDA TRANSFER end name=write
}

static void test_halo_rows() {
    Buffer<int, 30> out, in(1);
    halo_rows<<<1, dim3(5, 3)>>>(out.device, in.device);
    for (int i = 0; i < 15; i++)
        out[i] = in[i + 10];
    out.check("halo_rows");
}

#pragma FCUDA GRID x_dim=5 y_dim=3
__global__ void transposed(int *out, const int *in) {
    __shared__ int tile[5][3];
    int tx = threadIdx.x, ty = threadIdx.y;
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[5]
    tile[tx][ty] = in[ty * 5 + tx];
#pragma FCUDA TRANSFER end name=fetch
    __syncthreads();
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[out] size=[5]
    out[tx * 3 + ty] = tile[4 - tx][ty];
#pragma FCUDA TRANSFER end name=write
}

static void test_transposed() {
    Buffer<int, 15> out, in(1);
    transposed<<<1, dim3(5, 3)>>>(out.device, in.device);
    for (int i = 0; i < 15; i++)
        out[i] = in[i % 3 * 5 + 4 - i / 3];
    out.check("transposed");
}

#pragma FCUDA GRID x_dim=8
__global__ void converting(int *out, const short *in) {
    __shared__ float tile[8];
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[8]
    tile[threadIdx.x] = in[threadIdx.x];
#pragma FCUDA TRANSFER end name=fetch
#pragma FCUDA COMPUTE begin name=compute
    tile[threadIdx.x] *= -1.5f;
#pragma FCUDA COMPUTE end name=compute
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[out] size=[8]
    out[threadIdx.x] = tile[threadIdx.x];
#pragma FCUDA TRANSFER end name=write
}

static void test_converting() {
    Buffer<int, 8> out;
    Buffer<short, 8> in(1);
    converting<<<1, 8>>>(out.device, in.device);
    for (int t = 0; t < 8; t++)
        out[t] = in[t] * -3 / 2;
    out.check("converting");
}

// The threads that have returned neither fetch nor write.
#pragma FCUDA GRID x_dim=8
__global__ void clipped_by_a_return(int *out, const int *in, int n) {
    __shared__ int tile[8];
    int i = blockIdx.x * 8 + threadIdx.x;
    if (i >= n)
        return;
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[8]
    tile[threadIdx.x] = in[i];
#pragma FCUDA TRANSFER end name=fetch
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[out] size=[8]
    out[i] = tile[threadIdx.x];
#pragma FCUDA TRANSFER end name=write
}

static void test_clipped_by_a_return() {
    Buffer<int, 24> out;
    Buffer<int, 13> in(1);
    clipped_by_a_return<<<3, 8>>>(out.device, in.device, 13);
    for (int i = 0; i < 13; i++)
        out[i] = in[i];
    out.check("clipped_by_a_return");
}

// A private scalar on the chip's side is a row of threads.
#pragma FCUDA GRID x_dim=5 y_dim=3
__global__ void private_scalars(int *out, const int *in) {
    int i = (blockIdx.x * 3 + threadIdx.y) * 5 + threadIdx.x, value;
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[5]
    value = in[i];
#pragma FCUDA TRANSFER end name=fetch
#pragma FCUDA COMPUTE begin name=compute
    int result = value * 2 + threadIdx.y;
#pragma FCUDA COMPUTE end name=compute
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[out] size=[5]
    out[i] = result;
#pragma FCUDA TRANSFER end name=write
}

static void test_private_scalars() {
    Buffer<int, 30> out, in(1);
    private_scalars<<<2, dim3(5, 3)>>>(out.device, in.device);
    for (int i = 0; i < 30; i++)
        out[i] = in[i] * 2 + i / 5 % 3;
    out.check("private_scalars");
}

int main() {
    test_strided();
    test_halo_rows();
    test_transposed();
    test_converting();
    test_clipped_by_a_return();
    test_private_scalars();
    return verdict();
}

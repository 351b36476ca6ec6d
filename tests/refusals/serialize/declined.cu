// Requests that cannot be met safely are warned about, and the kernel still translates.
#include <assert.h>

__global__ void unbounded(int *out) { // warning: CUDA's limit of 1024 threads is assumed
    out[threadIdx.x] = 1;
}

#pragma FCUDA GRID x_dim=32
__global__ void counting(int *total) {
#pragma FCUDA COMPUTE begin name=count cores=2 // warning: its blocks communicate
    atomicAdd(total, 1);
#pragma FCUDA COMPUTE end name=count
}

#pragma FCUDA GRID x_dim=32
#pragma FCUDA COREINFO pipeline=yes // warning: may alias
__global__ void aliased(const int *in, int *out, int *last) {
#pragma FCUDA COMPUTE begin name=store
    out[blockIdx.x * 32 + threadIdx.x] = 1;
#pragma FCUDA COMPUTE end name=store
    __shared__ int seen[32];
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[32]
    seen[threadIdx.x] = in[blockIdx.x * 32 + threadIdx.x];
#pragma FCUDA TRANSFER end name=fetch
    assert(seen[31 - threadIdx.x] && last);
}

#pragma FCUDA GRID x_dim=32
__global__ void narrow(const int *in, int *out) {
    __shared__ int tile[32];
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[8]
    tile[threadIdx.x] = in[threadIdx.x]; // warning: is not the block's width
#pragma FCUDA TRANSFER end name=fetch
    out[threadIdx.x] = tile[threadIdx.x % 8];
}

// Bursts whose size cannot be honoured.
#pragma FCUDA GRID x_dim=32
__global__ void overrun(const float *in, float *out) {
    __shared__ float tile[40];
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[32]
    tile[threadIdx.x + 9] = in[threadIdx.x]; // error: overruns 'tile': it reaches index 40 of 40
#pragma FCUDA TRANSFER end name=fetch
    out[threadIdx.x] = tile[40 - threadIdx.x / 2 - 1];
}

#pragma FCUDA GRID x_dim=32
__global__ void overrun_rows(const float *in, float *out) {
    __shared__ float tile[4][8];
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[33]
    tile[0][0] = in[0]; // error: overruns 'tile'
#pragma FCUDA TRANSFER end name=fetch
    out[threadIdx.x] = tile[threadIdx.x / 8][threadIdx.x % 8];
}

#pragma FCUDA GRID x_dim=32
__global__ void wider_than_its_values(const float *in, float *out) {
    float mine = in[threadIdx.x];
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[out] size=[64]
    out[threadIdx.x] = mine; // error: needs 'mine' beyond the block's 32 threads
#pragma FCUDA TRANSFER end name=write
}

#pragma FCUDA GRID x_dim=32
__global__ void size_of_each_thread(const float *in, float *out) {
    __shared__ float tile[32];
    int count = threadIdx.x + 1;
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[count]
    tile[threadIdx.x] = in[threadIdx.x]; // error: differs between threads
#pragma FCUDA TRANSFER end name=fetch
    out[threadIdx.x] = tile[0];
}

#pragma FCUDA GRID x_dim=64
__global__ void reverse(float *out, const float *in) {
    __shared__ float tile[64];
    int t = threadIdx.x;
    unsigned first = blockIdx.x * 64;
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[64]
    tile[t] = in[first + t];
#pragma FCUDA TRANSFER end
    __syncthreads();
#pragma FCUDA COMPUTE begin name=flip
    out[first + t] = tile[63 - t];
#pragma FCUDA COMPUTE end
}

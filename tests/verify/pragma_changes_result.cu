// The burst copies 64 elements with 32 threads. Without its pragma, half of them are not copied.
__global__ void widen(const int *in, int *out) {
    __shared__ int tile[64];
    tile[threadIdx.x + 32] = 0;
    __syncthreads();
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[64]
    tile[threadIdx.x] = in[threadIdx.x];
#pragma FCUDA TRANSFER end name=fetch
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x + 32];
}

int main(void) {
    int *in, *out;
    cudaMalloc(&in, 64 * sizeof *in);
    cudaMalloc(&out, 32 * sizeof *out);
    cudaMemset(in, 1, 64 * sizeof *in);
    widen<<<1, 32>>>(in, out);
    return 0;
}

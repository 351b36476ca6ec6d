// Needs its barrier, and needs `own` kept for each thread across it. It checks nothing itself.
__global__ void rotate(int *data) {
    __shared__ int tile[48];
    int own = data[threadIdx.x];
    tile[threadIdx.x] = own;
    data[threadIdx.x] = 0;
    __syncthreads();
    data[threadIdx.x] = 1000 * own + tile[(threadIdx.x + 1) % 48];
}

int main(void) {
    int *data;
    cudaMallocManaged(&data, 48 * sizeof *data);
    for (int i = 0; i < 48; i++)
        data[i] = 3 * i + 1;
    rotate<<<1, 48>>>(data);
    return cudaDeviceSynchronize();
}

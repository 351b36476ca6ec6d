// targets: simt
__global__ void too_much_shared(int *out) { // error: 64 KiB of shared memory
    __shared__ int tile[20000];
    tile[threadIdx.x] = 1;
    __syncthreads();
    *out = tile[5];
}

__global__ void named(int i, char *out) {
    static const char *const NAMES[] = {"one", "two"}; // error: with addresses
    *out = NAMES[i][0];
}

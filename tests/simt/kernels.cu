// Plain CUDA for four of the algorithms that SIMTight's users write by hand.

__global__ void vector_add(const int *a, const int *b, int *sum, int count) {
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        sum[i] = a[i] + b[i];
}

__global__ void histogram(const unsigned char *bytes, int *bins, int count) {
    __shared__ int local[256];
    for (int i = threadIdx.x; i < 256; i += blockDim.x)
        local[i] = 0;
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        atomicAdd(&local[bytes[i]], 1);
    __syncthreads();
    for (int i = threadIdx.x; i < 256; i += blockDim.x)
        bins[i] = local[i];
}

#define TILE 32

__global__ void matrix_product(const int *a, const int *b, int *c, int inner, int width) {
    __shared__ int left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x, sum = 0;
    for (int start = 0; start < inner; start += TILE) {
        left[y][x] = a[row * inner + start + x];
        right[y][x] = b[(start + y) * width + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * width + column] = sum;
}

__global__ void vector_gcd(const int *a, const int *b, int *gcd, int count) {
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
        int x = a[i], y = b[i];
        while (x != y) {
            if (x > y)
                x -= y;
            else
                y -= x;
        }
        gcd[i] = x;
    }
}

// Loops that the cpu target interchanges, jams or cuts short, for `verify` to compare with the
// reference.
enum { N = 4000, SIDE = 37 };

template <class Index, class Limit>
__global__ void stride_over(float *out, float *sums, const float *in, Index start, Limit n) {
    float sum = 0;
    Index i = start + blockIdx.x * blockDim.x + threadIdx.x;
    for (; i < n; i += gridDim.x * blockDim.x) {
        sum = sum * 0.5f + in[i % N];
        out[i % N] += sum;
    }
    sums[blockIdx.x * blockDim.x + threadIdx.x] = sum + i % 1000;
}

// Only the first guard is one that several rows can share.
__global__ void multiply(float *c, const float *a, int rows, int n) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
    if (x < n && y < rows) {
        float sum = y;
        for (int k = 0; k < n; k++)
            sum += a[y * n + k] * a[k * n + x];
        c[y * n + x] += sum;
        if (y % 3 != 1)
            for (int k = 0; k <= y; k++)
                c[y * n + x] -= a[k];
    }
}

// `t` is set in three places, and each thread's fields stay in registers unless `in` is `out`.
__global__ void pull(float4 *out, const float *in) {
    __shared__ float near[50];
    int t = threadIdx.x;
    for (int part = 0; part < 3; part++) {
        for (; t < 50; t += 32)
            near[t] = part + t;
        t = threadIdx.x;
        __syncthreads();
        for (; t < 50; t += 32)
            for (int j = 0; j < 50; j++) {
                (out + 2)[t].x += near[j] * in[4 * t + 9];
                (out + 2)[t].y -= near[t];
            }
        t = threadIdx.x;
        __syncthreads();
    }
}

// The three usual trees, in a block that is no multiple of a gang.
__global__ void trees(int *out, int n) {
    __shared__ int s[128];
    int t = threadIdx.x;
    for (int i = t; i < 128; i += blockDim.x)
        s[i] = out[i] % 1000;
    for (int d = 64; d > 0; d /= 2) {
        __syncthreads();
        if (t < d && t != n)
            s[t] += s[t + d];
    }
    for (int d = 1; d < 64; d *= 2) {
        __syncthreads();
        if (t % (2 * d) == 0 && t < 64)
            s[t] ^= s[t + d];
        __syncthreads();
        int at = 2 * d * t;
        if (at < 128)
            s[at] -= s[at + d];
    }
    __syncthreads();
    if (t == n)
        s[t] += s[3 * t % 128];
    __syncthreads();
    out[t] = s[t];
}

int main() {
    float *in, *out, *sums;
    cudaMallocManaged(&in, N * sizeof(float));
    cudaMallocManaged(&out, N * sizeof(float));
    cudaMallocManaged(&sums, N * sizeof(float));
    for (int i = 0; i < N; i++)
        in[i] = out[i] = i * 7919 % 101 / 8.0f;
    stride_over<<<3, 96>>>(out, sums, in, 5, N - 7);
    stride_over<<<3, 96>>>(out, sums, in, 0, 50);
    stride_over<<<2, 64>>>(out, sums, in, -40, (size_t)N);
    stride_over<<<2, 64>>>(out, sums, in, 0x7ffffc00u, 0x80000404u);
    stride_over<<<1, 40>>>(out, sums, in, 1ll << 32, (1ll << 32) + 999);
    multiply<<<dim3(3, 5), dim3(16, 8)>>>(out, in, SIDE - 3, SIDE);
    pull<<<1, 32>>>((float4 *)out, in);
    pull<<<1, 32>>>((float4 *)in, in);
    trees<<<1, 104>>>((int *)out, 33);
    return cudaDeviceSynchronize() != cudaSuccess;
}

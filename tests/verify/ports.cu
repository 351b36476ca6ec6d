// Every kind of port: structures with and without pointers, device and constant variables, a
// texture, dynamic shared memory, and two arguments into one allocation.
struct Window {
    int start;
    float *data;
};

struct Bias {
    double amount;
    short steps[2];
};

__constant__ float weights[3];
__device__ int visits;
texture<float, 1> samples;

__global__ void other(int *out) {
    *out = 1;
}

template <int SCALE>
__global__ void mix(Window window, Bias bias, const float4 *points, float *tail, bool negates) {
    extern __shared__ float staged[];
    int t = threadIdx.x;
    staged[t] = weights[t % 3] * points[t].y + tex1Dfetch(samples, t);
    __syncthreads();
    window.data[window.start + t] += SCALE * staged[(t + 1) % blockDim.x] + bias.amount;
    // With `tail` 8 beyond `data`, this is the element that the line above has just written.
    tail[t] = tail[t] * (negates ? -1 : 1) + bias.steps[t % 2];
    atomicAdd(&visits, 1);
}

int main(void) {
    const float host_weights[] = {0.5f, 2, -3};
    float *data, *texels;
    float4 *points;
    cudaMallocManaged(&data, 16 * sizeof *data);
    cudaMallocManaged(&texels, 4 * sizeof *texels);
    cudaMallocManaged(&points, 4 * sizeof *points);
    for (int i = 0; i < 16; i++) {
        data[i] = i;
        texels[i % 4] = 10 * i;
        points[i % 4] = make_float4(0, i + 0.25f, 0, 0);
    }
    cudaMemcpyToSymbol(weights, host_weights, sizeof host_weights);
    cudaBindTexture(NULL, samples, texels, 4 * sizeof *texels);
    other<<<1, 1>>>((int *)data);
    for (int threads = 3; threads <= 4; threads++)
        mix<2><<<1, threads, 16>>>({8, data}, {-0.125, {5, -7}}, points, data + 8, true);
    return cudaDeviceSynchronize();
}

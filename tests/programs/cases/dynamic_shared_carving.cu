// Launch-sized shared memory is declared under two names that alias, split into two typed regions,
// and used at three block sizes.
#include <stdio.h>

#define N 192

__device__ int first_word(void) {
    extern __shared__ int same_pool[];
    return same_pool[0];
}

__global__ void peak(const int *in, int *out) {
    extern __shared__ int pool[];
    int *best = pool, t = threadIdx.x;
    short *where = (short *)(pool + blockDim.x);
    best[t] = in[blockIdx.x * blockDim.x + t];
    where[t] = (short)t;
    for (int n = blockDim.x; n > 1; n = (n + 1) / 2) {
        int other = t + (n + 1) / 2;
        __syncthreads();
        if (other < n && best[other] > best[t]) {
            best[t] = best[other];
            where[t] = where[other];
        }
    }
    if (t == 0)
        out[blockIdx.x] = first_word() * 1000 + where[0];
}

int main(void) {
    int in[N], got[N], sizes[3] = {6, 48, 96}, *din, *dout, bad = 0;
    for (int i = 0; i < N; i++)
        in[i] = (i * 89 + 5) % 193;
    cudaMalloc((void **)&din, sizeof in);
    cudaMalloc((void **)&dout, sizeof got);
    cudaMemcpy(din, in, sizeof in, cudaMemcpyHostToDevice);
    for (int s = 0; s < 3; s++) {
        int w = sizes[s];
        peak<<<N / w, w, w * (sizeof(int) + sizeof(short))>>>(din, dout);
        cudaMemcpy(got, dout, N / w * sizeof(int), cudaMemcpyDeviceToHost);
        for (int b = 0; b < N / w; b++) {
            int at = 0;
            for (int i = 1; i < w; i++)
                if (in[b * w + i] > in[b * w + at])
                    at = i;
            bad += got[b] != in[b * w + at] * 1000 + at;
        }
    }
    cudaFree(din);
    cudaFree(dout);
    printf(bad ? "FAILED\n" : "PASSED\n");
    return bad != 0;
}

// Threads past the end of the data return early, and the barrier then waits only for the threads
// that have not exited.
#include <stdio.h>

#define T 64
#define N 147
#define PADDED (3 * T)

__global__ void neighbour_sum(int *data, int n) {
    __shared__ int tile[T];
    int t = threadIdx.x, i = blockIdx.x * T + t;
    if (i >= n)
        return;
    tile[t] = data[i];
    __syncthreads();
    int right = t + 1 < T && i + 1 < n ? tile[t + 1] : 0;
    data[i] = tile[t] + 2 * right;
}

int main(void) {
    int in[PADDED], got[PADDED], *d, bad = 0;
    for (int i = 0; i < PADDED; i++)
        in[i] = i * 29 % 101 + 1;
    cudaMalloc((void **)&d, sizeof in);
    cudaMemcpy(d, in, sizeof in, cudaMemcpyHostToDevice);
    neighbour_sum<<<PADDED / T, T>>>(d, N);
    cudaMemcpy(got, d, sizeof got, cudaMemcpyDeviceToHost);
    for (int i = 0; i < PADDED; i++) {
        int want = in[i];
        if (i + 1 < N && (i + 1) % T != 0)
            want += 2 * in[i + 1];
        bad += got[i] != want;
    }
    cudaFree(d);
    printf(bad ? "FAILED\n" : "PASSED\n");
    return bad != 0;
}

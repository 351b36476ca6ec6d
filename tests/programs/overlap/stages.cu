// Pipelines and cores keep results, above all where a buffer holds something from an earlier trip.
#include <stdio.h>

#define T 8
#define BLOCKS 5
#define N (BLOCKS * T)
#define ROWS 7

// The last trip fills only a part of the tile, and the sum counts the older values beside it.
#pragma FCUDA GRID x_dim=T
#pragma FCUDA COREINFO pipeline=yes
__global__ void stale(const int *in, int *out, int n) {
    __shared__ int tile[T];
    int t = threadIdx.x, sum = 0;
    for (int first = 0; first < n; first += T) {
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[T] cores=2
        if (first + t < n)
            tile[t] = in[first + t];
#pragma FCUDA TRANSFER end name=fetch
        __syncthreads();
#pragma FCUDA COMPUTE begin name=add
        sum += tile[T - 1 - t];
#pragma FCUDA COMPUTE end name=add
        __syncthreads();
    }
    out[blockIdx.x * T + t] = sum;
}

// Three tasks share one array, and a loaded scalar passes from the first to the last.
#pragma FCUDA GRID x_dim=T
#pragma FCUDA COREINFO pipeline=yes
__global__ void in_place(const int *in, int *out, int blocks) {
    __shared__ int tile[T];
    int t = threadIdx.x;
    if (blockIdx.x >= blocks)
        return;
    int shift = in[blockIdx.x] % T;
#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0] pointer=[in] size=[T] cores=3
    tile[t] = in[blockIdx.x * T + t];
#pragma FCUDA TRANSFER end name=fetch
#pragma FCUDA COMPUTE begin name=scale unroll=3 mpart=2 array_split=[tile]
    if (t % 2)
        tile[t] *= 3;
#pragma FCUDA COMPUTE end name=scale
    __syncthreads();
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[out] size=[T]
    out[blockIdx.x * T + (t + shift) % T] = tile[t];
#pragma FCUDA TRANSFER end name=write
}

// Each block makes a different number of trips, downwards, and uses the counter afterwards.
#pragma FCUDA GRID x_dim=T
#pragma FCUDA COREINFO pipeline=yes
__global__ void uneven(const int *in, int *out) {
    __shared__ int tile[T];
    int t = threadIdx.x, sum = 0, row;
    for (row = (int)blockIdx.x * 2 - 2; row >= 0; row -= 3) {
#pragma FCUDA COMPUTE begin name=fetch cores=2
        if (row + t < ROWS)
            tile[t] = in[row * T + t];
        else
            tile[t] = -1;
#pragma FCUDA COMPUTE end name=fetch
        __syncthreads();
#pragma FCUDA COMPUTE begin name=add
        sum += tile[(t + 1) % T];
#pragma FCUDA COMPUTE end name=add
        __syncthreads();
    }
    out[blockIdx.x * T + t] = sum * 10 + row;
}

static int in[ROWS * T], got[N];

static void fetch(int *out) {
    cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
    cudaMemset(out, 0, sizeof got);
}

int main() {
    int *d_in, *d_out, bad = 0;
    for (int i = 0; i < ROWS * T; i++)
        in[i] = i * 37 % 101;
    cudaMalloc(&d_in, sizeof in);
    cudaMalloc(&d_out, sizeof got);
    cudaMemcpy(d_in, in, sizeof in, cudaMemcpyHostToDevice);

    stale<<<BLOCKS, T>>>(d_in, d_out, 2 * T + 3);
    fetch(d_out);
    for (int i = 0; i < N; i++) {
        int at = T - 1 - i % T;
        bad += got[i] != in[at] + in[T + at] + in[(at < 3 ? 2 * T : T) + at];
    }

    in_place<<<BLOCKS, T>>>(d_in, d_out, BLOCKS - 1);
    fetch(d_out);
    for (int i = 0; i < N; i++) {
        int block = i / T, t = i % T;
        int want = block < BLOCKS - 1 ? in[i] * (t % 2 ? 3 : 1) : 0;
        bad += got[block * T + (t + in[block]) % T] != want;
    }

    uneven<<<BLOCKS, T>>>(d_in, d_out);
    fetch(d_out);
    for (int i = 0; i < N; i++) {
        int next = (i + 1) % T, sum = 0, row;
        for (row = i / T * 2 - 2; row >= 0; row -= 3)
            sum += row + next < ROWS ? in[row * T + next] : -1;
        bad += got[i] != sum * 10 + row;
    }
    puts(bad ? "FAILED" : "PASSED");
    return bad != 0;
}

// Threads in the two arms of an `if` cannot meet.
__global__ void split(int *out) {
    int t = threadIdx.x;
    if (t % 2) { // warning: hold a block barrier
        out[t] = 1;
        __syncthreads();
    } else {
        __syncthreads();
        out[t] = out[t + 1];
    }
    if (t < 16) // warning: hold an operation of the whole warp
        out[t] += __shfl_sync(0xFFFFFFFF, t, 20);
    else
        out[t] -= __shfl_sync(0xFFFFFFFF, t, 2);
}

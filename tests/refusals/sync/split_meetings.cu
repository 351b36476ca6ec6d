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

__global__ void leaves_early(int *out) {
    int t = threadIdx.x;
    if (t >= 60) { // This arm misses nothing by running first.
        __syncwarp();
        return;
    }
    if (t % 2) { // warning: the one that returns, and the code after it
        __syncwarp();
        out[t] = out[t - 1];
        return;
    }
    out[t] = t;
    __syncwarp();
}

__global__ void cases(int *out) {
    int t = threadIdx.x;
    switch (t % 2) { // warning: two of its cases
    case 0:
        out[t] = __shfl_xor_sync(0xFFFFFFFF, t, 1);
        break;
    default:
        out[t] = __shfl_xor_sync(0xFFFFFFFF, -t, 1);
    }
}

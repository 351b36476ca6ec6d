// Jumps that no thread loop can follow.
// targets: hls cpu
// flags: --block 32
__global__ void backwards(int *out) {
    int round = 0;
again:
    out[threadIdx.x] += round;
    __syncthreads();
    if (++round < 3)
        goto again; // error: a backward 'goto' across a barrier
}

__global__ void inwards(int *out, int n) {
    if (n > 5)
        goto inside; // error: a 'goto' into a statement that holds a barrier
    while (out[0] < n) {
        __syncthreads();
    inside:
        out[threadIdx.x]++;
        __syncthreads();
    }
}

__global__ void unwound(int *out, int n) {
    switch (n % 2) {
    case 0:
        do {
            __syncthreads();
        case 1: // error: a nested 'case'
            out[threadIdx.x]++;
        } while (--n > 0);
    }
}

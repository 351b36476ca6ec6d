// Loops that only a later thread or block could end.
// targets: hls cpu
__global__ void wait_for_thread(int *out) {
    __shared__ volatile int ready;
    if (threadIdx.x == 0)
        ready = 0;
    __syncthreads();
    if (threadIdx.x == 33)
        ready = 1;
    while (!ready) { // error: spin-wait for another thread or block to change 'ready'
    }
    out[threadIdx.x] = 1;
}

__global__ void grid_barrier(unsigned *arrived) {
    if (threadIdx.x == 0) {
        atomicAdd(arrived, 1);
        while (atomicAdd(arrived, 0) < gridDim.x) { // error: spin-wait
        }
    }
    __syncthreads();
}

__global__ void wait_with_backoff(volatile int *flags, int *naps) {
    int tries = 0;
    for (;;) { // error: spin-wait
        int all = 1;
        for (int i = 0; i < 4; i++)
            if (!flags[i])
                all = 0;
        if (all)
            break;
        tries++;
    }
    naps[threadIdx.x] = tries;
}

__global__ void take_turns(int *turn) {
    int me = threadIdx.x;
    while (atomicCAS(turn, me, -1) != me) { // error: spin-wait
    }
    atomicExch(turn, me - 1);
}

__global__ void lock_across_barrier(int *lock) {
    while (atomicCAS(lock, 0, 1)) { // error: held across the barrier
    }
    __syncthreads();
    atomicExch(lock, 0);
}

__global__ void wait_by_goto(int *flag) {
again: // error: spin-wait
    if (atomicOr(flag, 0) == 0)
        goto again;
    flag[1] = 1;
}

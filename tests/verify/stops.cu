// Each kernel fails to finish. A comment gives what `verify` must say about its line.
#include <assert.h>

// The translator would refuse these two waits, so only the reference gets them.
__global__ void never_signalled(volatile int *flag) {
#ifdef __CUDAC2C_REFERENCE__
    while (*flag == 0) { // error: kernel 'never_signalled' deadlocks
    }
#endif
}

__global__ void lock_never_released(int *lock) {
#ifdef __CUDAC2C_REFERENCE__
    while (atomicCAS(lock, 0, 1) != 0) { // error: kernel 'lock_never_released' deadlocks
    }
#endif
}

__global__ void split_warp(int *out) {
    if (threadIdx.x < 16)
        __syncwarp(); // error: kernel 'split_warp' deadlocks
    __syncthreads();  // note: thread (16,0,0) of block (0,0,0) waits here
    out[threadIdx.x] = 1;
}

__global__ void asserts(int *out) {
    assert(out[0] == 1); // error: Assertion `out[0] == 1` failed
}

__global__ void traps(int *out) {
    if (out[0] == 0)
        __trap(); // error: kernel 'traps' trapped
}

static int *fresh_zeros(void) {
    int *memory;
    cudaDeviceReset();
    cudaMalloc(&memory, 128);
    cudaMemset(memory, 0, 128);
    return memory;
}

int main(void) {
    never_signalled<<<1, 1>>>(fresh_zeros());
    lock_never_released<<<1, 2>>>(fresh_zeros());
    split_warp<<<1, 32>>>(fresh_zeros());
    asserts<<<1, 1>>>(fresh_zeros());
    traps<<<1, 1>>>(fresh_zeros());
    return 0;
}

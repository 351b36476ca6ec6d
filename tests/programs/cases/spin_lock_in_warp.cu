// Threads of one warp contend for a spin lock released after the loop, which needs the independent
// thread progress of sm_70 and later.
#include <stdio.h>

#define T 40
#define BLOCKS 2

__global__ void deposit(int *lock, volatile int *ledger) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
    int total = ledger[0], visits = ledger[1];
    __threadfence();
    ledger[0] = total + id * id;
    ledger[1] = visits + 1;
    __threadfence();
    atomicExch(lock, 0);
}

int main(void) {
    int got[3], *d, want = 0, bad = 0;
    cudaMalloc((void **)&d, sizeof got);
    cudaMemset(d, 0, sizeof got);
    deposit<<<BLOCKS, T>>>(d, d + 1);
    cudaMemcpy(got, d, sizeof got, cudaMemcpyDeviceToHost);
    for (int id = 0; id < BLOCKS * T; id++)
        want += id * id;
    bad += got[0] != 0;
    bad += got[1] != want;
    bad += got[2] != BLOCKS * T;
    cudaFree(d);
    printf(bad ? "FAILED\n" : "PASSED\n");
    return bad != 0;
}

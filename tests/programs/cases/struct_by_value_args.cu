// Padded structs passed by value between narrow scalars arrive intact, and each thread changes only
// its own copy.
#include <stdio.h>

#define T 8

struct Range {
    double lo, hi;
};
struct Job {
    char tag;
    long long base;
    short step[3];
    int *out;
};

__global__ void apply(char lead, struct Range r, short mid, struct Job job, float tail) {
    int t = threadIdx.x;
    job.step[t % 3] += t;
    r.hi += t;
    __syncthreads();
    int steps = job.step[0] + 2 * job.step[1] + 3 * job.step[2];
    job.out += blockIdx.x * T + t;
    *job.out = lead + mid + job.tag + (int)(job.base >> 33) + steps + (int)((r.hi - r.lo) * tail);
}

int main(void) {
    int got[2 * T], *d, bad = 0;
    cudaMalloc((void **)&d, sizeof got);
    struct Range r = {1.5, 6.0};
    struct Job job = {17, 300LL << 33, {10, -200, 3000}, d};
    apply<<<2, T>>>(5, r, -40, job, 4.0f);
    cudaMemcpy(got, d, sizeof got, cudaMemcpyDeviceToHost);
    for (int i = 0; i < 2 * T; i++) {
        int t = i % T, steps = 10 - 400 + 9000 + t * (t % 3 + 1);
        bad += got[i] != 5 - 40 + 17 + 300 + steps + 18 + 4 * t;
    }
    bad += job.out != d || job.step[1] != -200;
    cudaFree(d);
    printf(bad ? "FAILED\n" : "PASSED\n");
    return bad != 0;
}

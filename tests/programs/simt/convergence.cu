// targets: simt
// After each kind of divergence a warp is whole again, which __activemask() shows.
#include <stdio.h>

enum { THREADS = 64, CHECKS = 12 };
#define EVERY 0xffffffffu

__host__ __device__ int first_factor(int n) {
    for (int i = 2; i < n; i++)
        if (n % i == 0)
            return i;
    return n;
}

#ifdef __CUDA_ARCH__
#define RECORD(check) masks[check] &= __activemask()
#else
#define RECORD(check) (void)masks
#endif

__host__ __device__ int wander(int t, unsigned *masks, const int *table) {
    int sum = 0;
    if (t % 3 == 0)
        sum += table[t];
    RECORD(0);
    for (int i = 0; i < t % 7; i++)
        sum += table[i];
    RECORD(1);
    for (int i = 0; i < 6; i++) {
        RECORD(2);
        if ((t + i) % 4 == 0)
            continue;
        sum += table[t + i];
    }
    for (int i = 0; i < 9; i++) {
        if (table[t + i] % 2) {
            sum++;
            if (i > t % 5)
                break;
            sum += table[i];
        }
    }
    RECORD(3);
    switch (t % 4) {
    case 0:
        sum += table[1];
    case 1:
        if (sum % 2)
            break;
        sum *= 3;
    default:
        sum -= table[2];
    }
    RECORD(4);
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < t % 6; j++)
            if (table[i + j] % 5 == t % 5)
                goto found;
    sum += table[9];
found:
    RECORD(5);
again:
    sum += table[sum & 7];
    if (sum % 4)
        goto again;
    RECORD(6);
    sum += first_factor(t + 20);
    RECORD(7);
    sum += t & 1 ? table[t] : table[t + 3] / 2;
    RECORD(8);
    sum += (int)(table[t] / (t + 0.5) + 1e-3 * t);
    RECORD(9);
    if (t % 2 == 0 || table[t] > 0) {
        RECORD(10);
        sum++;
    }
    do
        sum += 5;
    while (sum % 3 != 0 && t > 9);
    RECORD(11);
    return sum;
}

__global__ void run(int *sums, unsigned *masks, const int *table) {
    sums[threadIdx.x] = wander(threadIdx.x, masks + threadIdx.x * CHECKS, table);
}

int main() {
    int *sums, *table, wrong = 0;
    unsigned *masks;
    cudaMallocManaged(&sums, THREADS * sizeof(int));
    cudaMallocManaged(&table, 2 * THREADS * sizeof(int));
    cudaMallocManaged(&masks, THREADS * CHECKS * sizeof(unsigned));
    for (int i = 0; i < 2 * THREADS; i++)
        table[i] = i < 8 ? 4 * i + 1 : i * 37 % 101 + 1;
    for (int i = 0; i < THREADS * CHECKS; i++)
        masks[i] = EVERY;
    run<<<1, THREADS>>>(sums, masks, table);
    cudaDeviceSynchronize();
    for (int i = 0; i < THREADS * CHECKS; i++)
        if (masks[i] != EVERY && wrong++ < CHECKS)
            printf("check %d: thread %d saw the lanes %08x\n", i % CHECKS, i / CHECKS, masks[i]);
    for (int t = 0; t < THREADS; t++)
        wrong += sums[t] != wander(t, masks, table);
    puts(wrong ? "FAILED" : "PASSED");
    return wrong != 0;
}

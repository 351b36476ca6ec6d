// Every atomic on shared and on global memory, retry loops, and the locks that serialize safely.
#include <stdio.h>

enum { THREADS = 37, BLOCKS = 4, ALL = THREADS * BLOCKS, SLOTS = 256, JOBS = 500 };

struct Cells {
    int sum, difference, least, most, exchanged, exchanged_sum;
    unsigned up, down, both, either, odd, tickets;
    float halves;
};

__host__ __device__ Cells start(void) {
    return {0, 0, 1000, -1000, 0, 0, 0, 0, ~0U, 0, 0, 0, 0};
}

__device__ void update(Cells *cells, int t) {
    atomicAdd(&cells->tickets, atomicAdd(&cells->sum, 1));
    atomicSub(&cells->difference, t);
    atomicMin(&cells->least, t - 9);
    atomicMax(&cells->most, t - 9);
    atomicAdd(&cells->exchanged_sum, atomicExch(&cells->exchanged, t));
    atomicInc(&cells->up, 9);
    atomicDec(&cells->down, 9);
    atomicAnd(&cells->both, ~(1U << t % 20));
    atomicOr(&cells->either, 1U << t % 20);
    atomicXor(&cells->odd, 1U << t % 2);
    atomicAdd(&cells->halves, 0.5f);
}

__global__ void count(Cells *global, Cells *per_block) {
    __shared__ Cells shared;
    if (threadIdx.x == 0)
        shared = start();
    __syncthreads();
    update(&shared, threadIdx.x);
    update(global, blockIdx.x * THREADS + threadIdx.x);
    __syncthreads();
    if (threadIdx.x == 0)
        per_block[blockIdx.x] = shared;
}

static bool is_right(const Cells &c, int n) {
    int triangle = n * (n - 1) / 2;
    return c.sum == n && c.tickets == (unsigned)triangle && c.difference == -triangle &&
           c.least == -9 && c.most == n - 10 && c.exchanged + c.exchanged_sum == triangle &&
           c.up == n % 10U && c.down == (10 - n % 10U) % 10 && c.both == ~0xFFFFFU &&
           c.either == 0xFFFFF && c.odd == ((n + 1) / 2 % 2U | n / 2 % 2U << 1) &&
           c.halves == 0.5f * n;
}

enum { RETRIED, RELOADED, NEXT_JOB, JOBS_DONE, LOCK, SPUN, TRIED, WATCHED, BLOCK_SUM, TOTALS };

__global__ void retry(int *totals, int *table) {
    int id = blockIdx.x * THREADS + threadIdx.x, old = totals[RETRIED], assumed;
    do {
        assumed = old;
        old = atomicCAS(&totals[RETRIED], assumed, assumed + id);
    } while (old != assumed);
    do
        old = *(volatile int *)&totals[RELOADED];
    while (atomicCAS(&totals[RELOADED], old, old + 2) != old);
    for (int slot = id % 7; atomicCAS(&table[slot], 0, id + 1) != 0;)
        slot = (slot + 1) % SLOTS;
    for (int job; (job = atomicAdd(&totals[NEXT_JOB], 1)) < JOBS;)
        atomicAdd(&totals[JOBS_DONE], job);
}

__device__ void release(int *lock) {
    __threadfence();
    atomicExch(lock, 0);
}

__global__ void exclude(int *totals) {
    volatile int *guarded = totals;
    while (atomicExch(&totals[LOCK], 1)) {
    }
    __threadfence();
    guarded[SPUN] += 1;
    release(&totals[LOCK]);
    __syncthreads();
    for (bool done = false; !done;)
        if (atomicCAS(&totals[LOCK], 0, 1) == 0) {
            __threadfence();
            guarded[TRIED] += 2;
            release(&totals[LOCK]);
            done = true;
        }
    __syncthreads();
    do {
        while (guarded[LOCK]) {
        }
    } while (atomicCAS(&totals[LOCK], 0, 1));
    __threadfence();
    guarded[WATCHED] += 3;
    release(&totals[LOCK]);
}

// One thread holds the lock for its block, across barriers.
__global__ void exclude_blocks(int *totals) {
    if (threadIdx.x == 0) {
        while (atomicCAS(&totals[LOCK], 0, 1)) {
        }
        __threadfence();
    }
    __syncthreads();
    if (threadIdx.x == 1)
        ((volatile int *)totals)[BLOCK_SUM] += blockIdx.x;
    __syncthreads();
    if (threadIdx.x == 0)
        release(&totals[LOCK]);
}

int main(void) {
    Cells *cells;
    int *totals, *table, wrong = 0, keys = 0;
    cudaMallocManaged(&cells, (BLOCKS + 1) * sizeof *cells);
    cudaMallocManaged(&totals, TOTALS * sizeof *totals);
    cudaMallocManaged(&table, SLOTS * sizeof *table);
    cudaMemset(totals, 0, TOTALS * sizeof *totals);
    cudaMemset(table, 0, SLOTS * sizeof *table);
    cudaDeviceSynchronize();
    cells[0] = start();
    count<<<BLOCKS, THREADS>>>(cells, cells + 1);
    retry<<<BLOCKS, THREADS>>>(totals, table);
    exclude<<<BLOCKS, THREADS>>>(totals);
    exclude_blocks<<<BLOCKS, THREADS>>>(totals);
    cudaDeviceSynchronize();

    for (int i = 0; i <= BLOCKS; i++)
        wrong += !is_right(cells[i], i ? THREADS : ALL);
    int want[TOTALS] = {ALL * (ALL - 1) / 2,
                        2 * ALL,
                        JOBS + ALL,
                        JOBS * (JOBS - 1) / 2,
                        0,
                        ALL,
                        2 * ALL,
                        3 * ALL,
                        BLOCKS * (BLOCKS - 1) / 2};
    for (int i = 0; i < TOTALS; i++)
        wrong += totals[i] != want[i];
    for (int i = 0; i < SLOTS; i++)
        keys += table[i];
    wrong += keys != ALL * (ALL + 1) / 2;
    puts(wrong ? "FAILED" : "PASSED");
    return wrong != 0;
}

// Breadth-first search, a launch per level. A node joins a level if one of the nodes that lead to
// it is in the level before, so no two threads write one word.
#include "benchmark.h"

#ifndef SIZE
#define SIZE 320 // nodes: a multiple of THREADS
#endif
#ifndef MAX_DEGREE
#define MAX_DEGREE 5
#endif
#ifndef THREADS
#define THREADS 64
#endif
#define UNSEEN (-1)

// The nodes with an edge to node v are sources[starts[v]] up to sources[starts[v + 1]].
#pragma FCUDA GRID x_dim=THREADS
#pragma FCUDA COREINFO num_cores=1 pipeline=PIPELINE
__global__ void bfs(int *__restrict__ next, int *__restrict__ grew, const int *__restrict__ level,
                    const int *__restrict__ starts, const int *__restrict__ sources, int depth) {
    __shared__ int own[THREADS], first[THREADS], last[THREADS];
    int t = threadIdx.x;
    int node = blockIdx.x * THREADS + t;

#pragma FCUDA TRANSFER begin name=fetch type=burst dir=[0|0|0] pointer=[level|starts|starts] size=[THREADS|THREADS|THREADS] cores=CORES unroll=UNROLL mpart=MPART array_split=[own|first|last]
    own[t] = level[node];
    first[t] = starts[node];
    last[t] = starts[node + 1];
#pragma FCUDA TRANSFER end name=fetch
#pragma FCUDA COMPUTE begin name=compute cores=CORES unroll=UNROLL mpart=MPART array_split=[own|first|last]
    for (int edge = first[t]; edge < last[t] && own[t] == UNSEEN; edge++)
        if (level[sources[edge]] == depth)
            own[t] = depth + 1;
    int joined = __syncthreads_or(own[t] == depth + 1);
    if (t == 0)
        grew[blockIdx.x] = joined;
#pragma FCUDA COMPUTE end name=compute
#pragma FCUDA TRANSFER begin name=write type=burst dir=[1] pointer=[next] size=[THREADS] cores=CORES unroll=UNROLL mpart=MPART array_split=[own]
    next[node] = own[t];
#pragma FCUDA TRANSFER end name=write
}

static bool any(Array<int> &flags) {
    flags.download();
    for (int i = 0; i < flags.count; i++)
        if (flags[i])
            return true;
    return false;
}

int main() {
    static_assert(SIZE % THREADS == 0, "SIZE must be a multiple of THREADS");
    Array<int> starts(SIZE + 1), sources(SIZE * MAX_DEGREE), grew(SIZE / THREADS);
    Array<int> even(SIZE), odd(SIZE), want(SIZE);
    unsigned seed = 10;
    for (int node = 0; node < SIZE; node++) {
        starts[node + 1] = starts[node] + random_int(&seed, 0, MAX_DEGREE);
        for (int edge = starts[node]; edge < starts[node + 1]; edge++)
            sources[edge] = random_int(&seed, 0, SIZE - 1);
        even[node] = want[node] = UNSEEN;
    }
    even[sources[0]] = want[sources[0]] = 0; // a root that has an edge
    starts.upload();
    sources.upload();
    even.upload();

    Array<int> *level[2] = {&even, &odd};
    int depth = 0;
    do {
        bfs<<<SIZE / THREADS, THREADS>>>(level[(depth + 1) % 2]->device, grew.device,
                                         level[depth % 2]->device, starts.device, sources.device,
                                         depth);
    } while (++depth < SIZE && any(grew));

    // Relaxes edges until no distance shrinks.
    for (bool changed = true; changed;) {
        changed = false;
        for (int node = 0; node < SIZE; node++)
            for (int edge = starts[node]; edge < starts[node + 1]; edge++) {
                int before = want[sources[edge]];
                if (before != UNSEEN && (want[node] == UNSEEN || before + 1 < want[node])) {
                    want[node] = before + 1;
                    changed = true;
                }
            }
    }
    return check(*level[depth % 2], want);
}

// Calls that must be inlined, in every position, with every kind of return and argument.
#include "../checks.h"

enum { N = 8 };

__device__ int *board() {
    __shared__ int cells[N];
    return cells;
}

// Pure, but it reads shared memory.
__device__ int find(int wanted) {
    for (int i = 0; i < N; i++)
        if (board()[i] == wanted)
            return i;
    return -1;
}

__device__ int classify(int x) {
    if (x < 0)
        return board()[0];
    for (int i = 0; i < 2; i++) {
        switch (x + i) {
        case 3:
            return 30;
        case 5:
            continue;
        }
        if (x == 6)
            return 60 + i;
    }
    if (x == 0) {
        if (board()[1] > 0)
            return 7;
        x = 50;
    }
    return x + 100;
}

__device__ int share(int &changed, int before) {
    changed += 1;
    __syncthreads();
    board()[threadIdx.x] = before * 3;
    __syncthreads();
    return before;
}

__device__ dim3 turned(dim3 d) {
    return board()[0] < 0 ? d : dim3(d.y, d.z, d.x);
}

__global__ void calls(int *out) {
    int t = threadIdx.x, x = t, steps = 0;
    out += t * N;
    int old = share(x, x);
    out[0] = old * 10 + x;
    out[1] = t % 2 && find(t) >= 0 ? classify(find(t) - 2) : classify(t);
    out[2] = t == 0 || board()[find(3 * t) - 1] > 5;
    for (int i = 0; find(i) != t; i += classify(-1) + 1) {
        if (i % 2)
            continue;
        steps++;
    }
    out[3] = steps;
    int v = 0;
    do {
        v += 3;
        if (v == 6)
            continue;
        steps++;
    } while (find(v) >= 0 && find(v) < t);
    out[4] = steps;
    dim3 d(1, 2, t);
    d = turned(d);
    out[5] = d.x * 100 + d.y * 10 + d.z;
}

// Its shared array is its own, though the function that declares it is shared with `calls`.
__global__ void second(int *out) {
    int x = threadIdx.x + 1;
    share(x, x);
    out[threadIdx.x * N + 6] = find(6);
}

int main() {
    static const int CLASSES[N] = {7, 101, 30, 0, 104, 105, 60, 107};
    Buffer<int, N * N> out;
    calls<<<1, N>>>(out.device);
    second<<<1, N>>>(out.device);
    for (int t = 0; t < N; t++) {
        int evens = (3 * t + 1) / 2, trips = t ? t : 1;
        out[t * N] = t * 10 + t + 1;
        out[t * N + 1] = CLASSES[t];
        out[t * N + 2] = t == 0 || t > 2;
        out[t * N + 3] = evens;
        out[t * N + 4] = evens + trips - (trips >= 2);
        out[t * N + 5] = 200 + t * 10 + 1;
        out[t * N + 6] = 1;
    }
    out.check("calls");
    return verdict();
}

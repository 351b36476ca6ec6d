// Control flow and values that come from memory which the block itself writes.
#include "../checks.h"

// The condition's address is uniform, and it must be read between the same barriers every trip.
__global__ void until_sorted(int *data) {
    __shared__ int keys[42], swapped;
    int t = threadIdx.x + 7 * (threadIdx.y + 3 * threadIdx.z);
    keys[t] = data[blockIdx.x * 42 + t];
    do {
        __syncthreads();
        if (t == 41)
            swapped = 0;
        __syncthreads();
        for (int parity = 0; parity < 2; parity++) {
            if (t % 2 == parity && t < 41 && keys[t] > keys[t + 1]) {
                int larger = keys[t];
                keys[t] = keys[t + 1];
                keys[t + 1] = larger;
                atomicOr(&swapped, 1);
            }
            __syncthreads();
        }
    } while (swapped);
    data[blockIdx.x * 42 + t] = keys[t];
}

static void test_until_sorted() {
    Buffer<int, 84> data;
    until_sorted<<<2, dim3(7, 3, 2)>>>(data.device);
    for (int i = 0; i < 84; i++)
        for (int j = i; j % 42 > 0 && data[j - 1] > data[j]; j--) {
            int larger = data[j - 1];
            data[j - 1] = data[j];
            data[j] = larger;
        }
    data.check("until_sorted");
}

// A uniform load is not read again after its word has changed.
__global__ void broadcast_in_turn(int *out) {
    __shared__ int word;
    int sum = 0, before = 0;
    for (unsigned turn = 0; turn < blockDim.x; turn++) {
        if (threadIdx.x == turn)
            word = out[turn];
        __syncthreads();
        sum += before * threadIdx.x;
        before = word;
        __syncthreads();
    }
    out[threadIdx.x] = sum + before;
}

static void test_broadcast_in_turn() {
    Buffer<int, 11> out;
    broadcast_in_turn<<<1, 11>>>(out.device);
    int sum = 0, last = out[10];
    for (int i = 0; i < 10; i++)
        sum += out[i];
    for (int t = 0; t < 11; t++)
        out[t] = sum * t + last;
    out.check("broadcast_in_turn");
}

// A thread sees its own store through a uniform address, with no barrier between them.
__global__ void own_store(int *out, int *alias) {
    if (threadIdx.x == 3) {
        out[0] = 500;
        int seen = alias[0];
        out[0] = seen + 1;
    }
    __syncthreads();
    out[threadIdx.x + 1] = alias[0] + threadIdx.x;
}

static void test_own_store() {
    Buffer<int, 6> out;
    own_store<<<1, 5>>>(out.device, out.device);
    out[0] = 501;
    for (int t = 0; t < 5; t++)
        out[t + 1] = 501 + t;
    out.check("own_store");
}

// Two halves of a shared array trade roles through pointers.
__global__ void scan(int *data) {
    __shared__ int halves[2][13];
    int t = threadIdx.x, *from = halves[0], *to = halves[1];
    data += 13 * (blockIdx.z * gridDim.y + blockIdx.y);
    from[t] = data[t];
    for (int distance = 1; distance < 13; distance *= 2) {
        __syncthreads();
        to[t] = from[t] + (t >= distance ? from[t - distance] : 0);
        int *written = to;
        to = from;
        from = written;
    }
    data[t] = from[t];
}

static void test_scan() {
    Buffer<int, 78> data;
    scan<<<dim3(1, 2, 3), 13>>>(data.device);
    for (int i = 0; i < 78; i++)
        if (i % 13 > 0)
            data[i] += data[i - 1];
    data.check("scan");
}

int main() {
    test_until_sorted();
    test_broadcast_in_turn();
    test_own_store();
    test_scan();
    return verdict();
}

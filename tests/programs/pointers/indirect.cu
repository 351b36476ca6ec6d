// Memory that is reached other than by its name: from a helper, or through a pointer that has been
// put away before a barrier.
#include "../checks.h"

#include <stdint.h>
#include <string.h>

enum { THREADS = 40 };

__device__ int totals[4] = {5, 6, 7, 8};

__device__ void raise_totals(int by) {
    for (int i = 0; i < 4; i++)
        totals[i] += by;
}

__device__ int *total_at(int i) {
    return &totals[i];
}

__device__ int unchanged_by_raise(int value) {
    __syncthreads();
    if (threadIdx.x == 0) {
        raise_totals(10);
        *total_at(1) += 100;
    }
    __syncthreads();
    return value;
}

__global__ void device_array(int *out) {
    int before = unchanged_by_raise(totals[0]);
    out[threadIdx.x] = 1000 * before + totals[threadIdx.x % 4];
}

struct Holder {
    int **pointer;
};

__device__ __noinline__ void hold(Holder holder, int *pointer) {
    *holder.pointer = pointer;
}

__global__ void put_away(int *out) {
    int t = threadIdx.x, *held, one = out[t], copy[2];
    hold(Holder{&held}, &one);
    int *copied = (int *)memcpy(copy, &out[t & ~1], sizeof copy);
    __align__(16) int padded[6];
    for (int i = 0; i < 6; i++)
        padded[i] = t + i;
    __syncthreads();
    out[t] = *held + 2 * copied[t & 1] + ((int4 *)padded)->w + (int)((uintptr_t)padded % 16);
}

// The second and third trips skip the pointer's definition.
__global__ void skipped_definition(int *out) {
    int trip = 0, sum = 0, values[4] = {1, 20, 300, 4000}, *value;
again:
    trip++;
    if (trip > 1)
        goto add;
    value = values + trip;
add:
    sum += *value;
    if (trip < 3)
        goto again;
    out[threadIdx.x] = sum;
}

// Only the sum of each pointer and its step is aligned.
__global__ void stepped_to_alignment(int *out, const char *bytes, const uchar2 *pairs) {
    const int *before = (const int *)(bytes - (uintptr_t)bytes % 4);
    out[threadIdx.x] = before[threadIdx.x] + 2 * ((const int *)(pairs + 1))[threadIdx.x];
}

int main() {
    Buffer<int, THREADS> out;
    put_away<<<1, THREADS>>>(out.device);
    for (int t = 0; t < THREADS; t++)
        out[t] = 3 * out[t] + t + 3;
    out.check("put_away");

    device_array<<<1, THREADS>>>(out.device);
    for (int t = 0; t < THREADS; t++)
        out[t] = 5015 + t % 4 + (t % 4 == 1 ? 100 : 0);
    out.check("device_array");

    skipped_definition<<<1, THREADS>>>(out.device);
    for (int t = 0; t < THREADS; t++)
        out[t] = 60;
    out.check("skipped_definition");

    Buffer<int, THREADS + 1> in(1);
    stepped_to_alignment<<<1, THREADS>>>(out.device, (char *)in.device + 3,
                                         (uchar2 *)in.device + 1);
    for (int t = 0; t < THREADS; t++)
        out[t] = in[t] + 2 * in[t + 1];
    out.check("stepped_to_alignment");
    return verdict();
}

// Each kernel leaves an object. A comment gives what `verify` must say about its line.
#include <stdlib.h>

__device__ int table[10];

__global__ void unguarded(float *out) {
    out[threadIdx.x] = 1; // error: out-of-bounds write of out[30]
}

__global__ void before_the_start(const int *in, int *out) {
    int t = threadIdx.x;
    out[t] = in[t - 1]; // error: out-of-bounds read of in[-1]
}

__global__ void into_a_neighbour(int *first, long distance) {
    first[distance] = 1; // error: out-of-bounds write of first[
}

__global__ void static_shared(int *out) {
    __shared__ int tile[8];
    tile[threadIdx.x] = 1; // error: out-of-bounds write of tile[8]
    out[threadIdx.x] = 0;
}

__global__ void dynamic_shared(int *out) {
    extern __shared__ int buffer[];
    buffer[threadIdx.x] = 1; // error: out-of-bounds write of buffer[4]
    out[threadIdx.x] = 0;
}

__global__ void variable(int *out) {
    out[threadIdx.x] = table[threadIdx.x]; // error: out-of-bounds read of table[10]
}

__global__ void local_array(int *out, int last) {
    int own[4];
    for (int i = 0; i <= last; i++)
        own[i] = i; // error: out-of-bounds write of a local variable
    out[0] = own[last / 2];
}

__global__ void host_pointer(int *out) {
    atomicAdd(out, 1); // error: out-of-bounds write at address
}

__global__ void null_pointer(int *out, const int *in) {
    out[0] = in[2]; // error: out-of-bounds read at address 0x8
}

__global__ void long_copy(char *to, const char *from, int bytes) {
    memcpy(to, from, bytes); // error: out-of-bounds write of to[0]
}

__global__ void after_free(int *out) {
    int *own = (int *)malloc(8);
    own[out[0] * 0 + 2] = 1; // error: out-of-bounds write
    free(own);
    out[0] = own[0]; // error: read of memory that has been freed
    free(own);       // error: free of a pointer that is not a live allocation
}

int main(void) {
    int *small, *large, on_host = 0;
    cudaMalloc(&small, 30 * sizeof(int));
    cudaMalloc(&large, 64 * sizeof(int));
    unguarded<<<1, 32>>>((float *)small);
    before_the_start<<<1, 4>>>(small, large);
    into_a_neighbour<<<1, 1>>>(small, large - small);
    static_shared<<<1, 9>>>(large);
    dynamic_shared<<<1, 5, 16>>>(large);
    variable<<<1, 11>>>(large);
    local_array<<<1, 1>>>(large, 4);
    host_pointer<<<1, 1>>>(&on_host);
    null_pointer<<<1, 1>>>(large, NULL);
    long_copy<<<1, 1>>>((char *)small, (char *)large, 121);
    after_free<<<1, 1>>>(large);
    return on_host;
}

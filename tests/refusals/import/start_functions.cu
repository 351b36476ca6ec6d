// Nothing runs a device function before the first kernel, or after the last.
__device__ int ready;

__attribute__((constructor)) __device__ void start() { // error: the attribute 'constructor'
    ready = 1;
}

__attribute__((constructor)) void start_host() {}

__global__ void use(int *out) {
    *out = ready;
}

// Calls that must be inlined and cannot be.
// targets: cpu

__device__ void countdown(int n) { // error: recursive function 'countdown' synchronizes threads
    __syncthreads();
    if (n)
        countdown(n - 1);
}

__global__ void barrier_in_recursion(int n) {
    countdown(n);
}

__shared__ int parents[32];

__device__ int root(int i) { // error: recursive function 'root' uses a __shared__ variable
    return parents[i] == i ? i : root(parents[i]);
}

__global__ void shared_in_recursion(int *out) {
    *out = root(threadIdx.x);
}

template <int DEPTH>
__device__ void doubling() {
    if constexpr (DEPTH == 0) {
        __syncthreads();
    } else {
        doubling<DEPTH - 1>(), doubling<DEPTH - 1>(); // error: larger than
    }
}

__global__ void too_large() {
    doubling<40>();
}

// What hardware cannot do is refused by name, at the user's own call.
__device__ int odd(int n);

__device__ int even(int n) {
    return n == 0 ? 1 : odd(n - 1);
}

__device__ int odd(int n) {
    return n == 0 ? 0 : even(n - 1); // error: recursion in 'even'
}

__global__ void recurse(int *out) {
    *out = even(*out);
}

__global__ void allocate(int *out) {
    int *cell = (int *)malloc(sizeof(int)); // error: dynamic allocation ('malloc')
    *cell = 1;
    *out = *cell;
    free(cell); // error: dynamic allocation ('free')
}

__global__ void construct(int *out) {
    int *cell = new int(1); // error: dynamic allocation
    *out = *cell;
    delete cell; // error: dynamic allocation
}

__global__ void measure(long long *out) {
    out[0] = clock64(); // error: 'clock64' is not synthesizable
    out[1] = clock();   // error: 'clock' is not synthesizable
}

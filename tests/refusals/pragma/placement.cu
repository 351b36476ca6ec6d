// Pragmas in the wrong place.
#define AMID(a, b) a; _Pragma("FCUDA COMPUTE begin name=amid") b

__device__ void helper(float *out) {
#pragma FCUDA COMPUTE begin name=inner // error: a function that is not a kernel
    *out = 1;
}

void on_the_host() {
#pragma FCUDA GRID x_dim=4 // error: a function that is not a kernel
}

#pragma FCUDA COMPUTE begin name=loose // error: a task cannot be outside a kernel

__global__ void unbraced(float *out, int n) {
#pragma FCUDA GRID x_dim=4 // error: GRID cannot be inside the kernel
    helper(out);
    if (n)
#pragma FCUDA COMPUTE begin name=a // error: not directly inside braces
        out[1] = 1;
    AMID(out[2] = 1, out[3] = 1); // error: not directly inside braces
#pragma FCUDA COMPUTE end // error: this `end` has no `begin`
}

__global__ void unpaired(float *out, int n) {
#pragma FCUDA COMPUTE begin name=first // error: task `first` has no `end`
    out[0] = 1;
#pragma FCUDA COMPUTE begin name=second
    for (int i = 0; i < n; i++) {
#pragma FCUDA COMPUTE begin name=nested // error: begins inside task `second`
        out[i] = 2;
#pragma FCUDA COMPUTE end
    }
#pragma FCUDA COMPUTE end name=third // error: does not match the open COMPUTE `second`
#pragma FCUDA COMPUTE begin name=crossing // error: task `crossing` has no `end`
    if (n) {
        out[0] = 3;
#pragma FCUDA COMPUTE end // error: not within the same braces
    }
}

#pragma FCUDA COREINFO num_cores=2 // error: no kernel follows

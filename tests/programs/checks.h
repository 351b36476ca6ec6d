// Host code for tests that compare a device buffer with values worked out by plain loops.
#ifndef CHECKS_H
#define CHECKS_H

#include <stdio.h>

static int wrong_buffers;

// `want` starts with the device's contents, which differ from element to element, so a store that
// is missing or misplaced shows.
template <typename T, int COUNT>
struct Buffer {
    T want[COUNT], *device;

    explicit Buffer(int seed = 0) {
        for (int i = 0; i < COUNT; i++)
            want[i] = (T)((i * 37 + seed * 101 + 11) % 1009);
        cudaMalloc((void **)&device, sizeof want);
        cudaMemcpy(device, want, sizeof want, cudaMemcpyHostToDevice);
    }
    ~Buffer() {
        cudaFree(device);
    }
    T &operator[](int i) {
        return want[i];
    }
    void check(const char *name) {
        T got[COUNT];
        cudaMemcpy(got, device, sizeof got, cudaMemcpyDeviceToHost);
        for (int i = 0; i < COUNT; i++)
            if (got[i] != want[i]) {
                printf("%s: element %d is %g, not %g\n", name, i, (double)got[i], (double)want[i]);
                wrong_buffers++;
                return;
            }
    }
};

static int verdict() {
    bool passed = wrong_buffers == 0 && cudaGetLastError() == cudaSuccess;
    puts(passed ? "PASSED" : "FAILED");
    return !passed;
}

#endif

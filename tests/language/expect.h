// Host code for programs that compare managed memory with values worked out on the host.
#ifndef EXPECT_H
#define EXPECT_H

#include <stdio.h>

static int wrong_values;

#define EXPECT(got, want) expect((got) == (want), #got, __LINE__, (double)(got), (double)(want))

static void expect(bool holds, const char *text, int line, double got, double want) {
    if (!holds && wrong_values++ < 20)
        printf("line %d: %s is %.17g, not %.17g\n", line, text, got, want);
}

template <class T>
T *managed(int count) {
    T *memory;
    cudaMallocManaged(&memory, count * sizeof(T));
    cudaMemset(memory, 0, count * sizeof(T));
    cudaDeviceSynchronize();
    return memory;
}

static unsigned random_word() {
    static unsigned long long state = 1;
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    return (unsigned)(state >> 32);
}

static int verdict() {
    bool passed = wrong_values == 0 && cudaDeviceSynchronize() == cudaSuccess;
    puts(passed ? "PASSED" : "FAILED");
    return !passed;
}

#endif

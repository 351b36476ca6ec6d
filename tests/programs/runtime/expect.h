// Host checks for tests of the runtime API. Each failure prints its line.
#ifndef EXPECT_H
#define EXPECT_H

#include <stdio.h>

static int failures;

static void expect(bool holds, const char *text, int line) {
    if (!holds) {
        printf("line %d: %s does not hold\n", line, text);
        failures++;
    }
}

// The error must also be left for cudaGetLastError, once.
static void expect_error(cudaError_t got, cudaError_t want, int line) {
    cudaError_t last = cudaGetLastError();
    if (got != want || last != want || cudaGetLastError() != cudaSuccess) {
        printf("line %d: got %s, then %s, but wanted %s\n", line, cudaGetErrorName(got),
               cudaGetErrorName(last), cudaGetErrorName(want));
        failures++;
    }
}

#define EXPECT(...) expect((__VA_ARGS__), #__VA_ARGS__, __LINE__)
#define EXPECT_ERROR(want, ...) expect_error((__VA_ARGS__), want, __LINE__)
#define OK(...) EXPECT_ERROR(cudaSuccess, __VA_ARGS__)

static int verdict() {
    puts(failures == 0 ? "PASSED" : "FAILED");
    return failures != 0;
}

#endif

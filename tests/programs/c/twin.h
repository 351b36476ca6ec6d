/* Runs one function on the host and on the device, and compares what each of its lines saw. */
#ifndef TWIN_H
#define TWIN_H

#include <stdio.h>

#define BOTH __host__ __device__
typedef unsigned long long Seen;
enum { LINES = 512 };

#define SEE(...)                                                                                   \
    do {                                                                                           \
        long long value_ = (long long)(__VA_ARGS__);                                               \
        seen[__LINE__] = seen[__LINE__] * 1000003 + (Seen)value_ + 1;                              \
    } while (0)

/* `n` is 5, but only at run time. */
#define TWIN_MAIN(function)                                                                        \
    __global__ void twin(Seen *seen, int n) {                                                      \
        function(seen, n);                                                                         \
    }                                                                                              \
    int main() {                                                                                   \
        static Seen expected[LINES], actual[LINES];                                                \
        Seen *device;                                                                              \
        cudaMalloc(&device, sizeof actual);                                                        \
        cudaMemset(device, 0, sizeof actual);                                                      \
        twin<<<1, 1>>>(device, 5);                                                                 \
        cudaMemcpy(actual, device, sizeof actual, cudaMemcpyDeviceToHost);                         \
        function(expected, 5);                                                                     \
        int wrong = 0, used = 0;                                                                   \
        for (int line = 0; line < LINES; line++) {                                                 \
            used += expected[line] != 0;                                                           \
            if (actual[line] != expected[line])                                                    \
                wrong += printf("line %d: %llu, not %llu\n", line, actual[line], expected[line]);  \
        }                                                                                          \
        puts(wrong || !used ? "FAILED" : "PASSED");                                                \
        return wrong || !used;                                                                     \
    }

#endif

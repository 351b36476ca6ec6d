// The argument says how the program ends, or how its kernel misbehaves on one side only.
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum Fault { NONE, DRIFTS, CRASHES, HANGS, LOOPS };

__global__ void worker(float *out, Fault fault, long far) {
    out[0] = 1;
#ifdef __CUDAC2C_REFERENCE__
    while (fault == LOOPS)
        out[0] += 1;
#else
    if (fault == DRIFTS)
        out[0] = 1.001f;
    if (fault == CRASHES)
        out[far] = 1;
    while (fault == HANGS && out[0] > 0)
        out[0] += 1;
#endif
}

int main(int argc, char **argv) {
    const char *how = argv[argc - 1], *faults[] = {"none", "drifts", "crashes", "hangs", "loops"};
    int fault = LOOPS;
    while (fault > NONE && strcmp(how, faults[fault]) != 0)
        fault--;
    float *out;
    cudaMalloc(&out, sizeof *out);
    if (strcmp(how, "no-launch") != 0)
        worker<<<1, 1>>>(out, (Fault)fault, -(long)out / 4);
    if (strcmp(how, "quick-exit") == 0)
        _exit(0);
    if (strcmp(how, "killed") == 0)
        raise(SIGKILL);
    return strcmp(how, "status") == 0 ? 3 : 0;
}

// Pragmas that come from a header, and from its macros.
#ifndef TASKS_H
#define TASKS_H

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define BEGIN_COMPUTE(task) PRAGMA(FCUDA COMPUTE begin name = task)
#define END_TASK _Pragma("FCUDA end")
#define COMPUTE(task, statement)                                                                   \
    BEGIN_COMPUTE(task)                                                                            \
    statement;                                                                                     \
    END_TASK

#pragma FCUDA GRID x_dim=8
__global__ void from_header(int *data) {
    __shared__ int first[8], second[8];
    int t = threadIdx.x;
    COMPUTE(fill, first[t] = data[t])
    BEGIN_COMPUTE(mirror)
    second[t] = first[7 - t];
    END_TASK
    COMPUTE(rotate, data[t] = second[(t + 1) % 8]);
}

#endif

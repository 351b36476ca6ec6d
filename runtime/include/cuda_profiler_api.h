/* There is no profiler to start or stop, and CUDA reports success in that case too. */
#ifndef CUDAC2C_CUDA_PROFILER_API_H
#define CUDAC2C_CUDA_PROFILER_API_H

#include "driver_types.h"

static __inline__ cudaError_t cudaProfilerStart(void) {
    return cudaSuccess;
}

static __inline__ cudaError_t cudaProfilerStop(void) {
    return cudaSuccess;
}

#endif

/* Comes before one of FCUDA's kernel files while it is translated. */
#ifndef CUDAC2C_FCUDA_PRELUDE_H
#define CUDAC2C_FCUDA_PRELUDE_H

#ifdef __cplusplus
#include <cuda_runtime.h>
#else
#include <host_defines.h>
#include <stdbool.h>
#include <stddef.h>
#include <vector_types.h>

/* A kernel's header often declares the translated function under the same name. */
#undef __global__
#define __global__ __attribute__((annotate("cuda_global"), overloadable))

extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
void __syncthreads(void);
void *memcpy(void *to, const void *from, size_t bytes);
#endif

#endif

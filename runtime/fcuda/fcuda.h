/* The header that FCUDA's kernel files, their host programs and the output of `fcuda` include.
 * It is valid C and C++, and may come before or after cuda_runtime.h. */
#ifndef CUDAC2C_FCUDA_H
#define CUDAC2C_FCUDA_H

#include <stdlib.h>

#include "cuda_include/builtin_types.h"

/* Declarations only: a program built from the output of `fcuda` links no CUDA runtime. */
#include "../lib/cudac2c/include/cuda_runtime_api.h"

/* FCUDA's 24-bit products do not truncate. A whole CUDA program keeps CUDA's own. */
#if defined(__FCUDA__) || !defined(__CUDACC__)
#define __mul24(a, b) ((a) * (b))
#define __umul24(a, b) ((a) * (b))
#endif

#ifndef __CUDACC__
#define rsqrtf(x) (1.0f / sqrtf(x))
#endif

#ifndef CUDA_SAFE_CALL
#define CUDA_SAFE_CALL(call) call
#endif
#ifndef CUT_SAFE_CALL
#define CUT_SAFE_CALL(call) call
#endif
#ifndef CUT_CHECK_ERROR
#define CUT_CHECK_ERROR(message)
#endif

#endif

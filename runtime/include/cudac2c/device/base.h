/* The C library's headers that nvcc includes for every file, and the ways to declare a function.
 *
 * Every translation parses the device library, so it leaves out the C++ library where it can. */
#ifndef CUDAC2C_DEVICE_BASE_H
#define CUDAC2C_DEVICE_BASE_H

#include "../../host_defines.h"
#include "../../vector_functions.h"

/* This makes libstdc++'s <math.h> and <stdlib.h> give the C library's and nothing more. */
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#include <math.h>
#include <stdlib.h>
#undef _GLIBCXX_INCLUDE_NEXT_C_HEADERS

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* A function that stays a function in the output, and a wrapper that does not. */
#define CUDAC2C_FUNCTION __device__ inline
#define CUDAC2C_WRAPPER __device__ CUDAC2C_INLINE
#define CUDAC2C_ANYWHERE __host__ CUDAC2C_WRAPPER

/* A function that nvcc gives to host code too, unless this version of glibc has it. */
#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 241
#define CUDAC2C_HOST_BEFORE_2_41
#else
#define CUDAC2C_HOST_BEFORE_2_41 __host__
#endif
#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 242
#define CUDAC2C_HOST_BEFORE_2_42
#else
#define CUDAC2C_HOST_BEFORE_2_42 __host__
#endif

/* Goes before a device function that <cmath> may also define. Plain C++ cannot overload on
 * __device__, but it lets a template stand beside a function of the same type. */
#ifdef __CUDA__
#define CUDAC2C_OVERLOAD
#else
#define CUDAC2C_OVERLOAD template <int = 0>
#endif

#endif

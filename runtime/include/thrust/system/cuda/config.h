/* Hides the header that ties Thrust's CUDA system to NVIDIA's CUB. */
#pragma once

#include <thrust/detail/config.h>
#include <thrust/version.h>

#if THRUST_VERSION / 100 != 1017
#error "cudac2c needs Thrust 1.17, as in Debian 12's libthrust-dev"
#endif

/* A kernel launches nothing, even with -rdc: an algorithm that it calls runs in its own thread. */
#if defined(__CUDACC__) && !defined(__CUDA_ARCH__)
#define __THRUST_HAS_CUDART__ 1
#else
#define __THRUST_HAS_CUDART__ 0
#endif

#define THRUST_FUNCTION __host__ __device__ inline
#define THRUST_RUNTIME_FUNCTION THRUST_FUNCTION
#define THRUST_DEVICE_FUNCTION __device__ inline
#define THRUST_HOST_FUNCTION __host__ inline

#error "cudac2c does not support arrive-and-wait barriers: call __syncthreads() instead"

#error "cudac2c does not support 8-bit floating point: use half from <cuda_fp16.h>"

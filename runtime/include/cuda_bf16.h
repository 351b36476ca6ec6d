#error "cudac2c does not support bfloat16: use float, or half from <cuda_fp16.h>"

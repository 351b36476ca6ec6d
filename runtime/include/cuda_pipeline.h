#error                                                                                             \
    "cudac2c does not support asynchronous copy pipelines: copy with plain assignments, then call __syncthreads()"

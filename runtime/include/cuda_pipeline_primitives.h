/* Asynchronous copies to shared memory. Each is done at once, so there is nothing to wait for. */
#ifndef CUDAC2C_CUDA_PIPELINE_PRIMITIVES_H
#define CUDAC2C_CUDA_PIPELINE_PRIMITIVES_H

#include "cudac2c/hide_macros.h"

#ifdef __CUDACC__
#include "cuda_awbarrier_primitives.h"

/* The last `zeros` of the bytes are filled, and not copied. */
template <class To, class From>
CUDAC2C_WRAPPER void __pipeline_memcpy_async(To *to, const From *from, size_t bytes, size_t zeros) {
    memcpy(to, from, bytes - zeros);
    memset((unsigned char *)to + (bytes - zeros), 0, zeros);
}
template <class To, class From>
CUDAC2C_WRAPPER void __pipeline_memcpy_async(To *to, const From *from, size_t bytes) {
    memcpy(to, from, bytes);
}
CUDAC2C_WRAPPER void __pipeline_commit() {}
CUDAC2C_WRAPPER void __pipeline_wait_prior(size_t) {}
CUDAC2C_WRAPPER void __pipeline_arrive_on(__mbarrier_t *) {}
#endif

#include "cudac2c/restore_macros.h"

#endif

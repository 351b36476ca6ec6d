/* The C functions of arrive-and-wait barriers. */
#ifndef CUDAC2C_CUDA_AWBARRIER_PRIMITIVES_H
#define CUDAC2C_CUDA_AWBARRIER_PRIMITIVES_H

#include "cudac2c/hide_macros.h"

#ifdef __CUDACC__
#include "cuda_runtime.h"

#include "cudac2c/device/split_barrier.h"

typedef cudac2c::SplitBarrier __mbarrier_t;
typedef unsigned long __mbarrier_token_t;

CUDAC2C_ANYWHERE unsigned __mbarrier_maximum_count() {
    return (1u << 20) - 1;
}
CUDAC2C_WRAPPER void __mbarrier_init(__mbarrier_t *barrier, unsigned count) {
    barrier->reset(count);
}
CUDAC2C_WRAPPER void __mbarrier_inval(__mbarrier_t *) {}
CUDAC2C_WRAPPER __mbarrier_token_t __mbarrier_arrive(__mbarrier_t *barrier) {
    return barrier->arrive(1, cudac2c::NoCompletion());
}
CUDAC2C_WRAPPER __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t *barrier) {
    barrier->drop();
    return __mbarrier_arrive(barrier);
}
CUDAC2C_WRAPPER bool __mbarrier_test_wait(__mbarrier_t *barrier, __mbarrier_token_t token) {
    return barrier->has_ended((unsigned)token);
}
CUDAC2C_WRAPPER bool __mbarrier_test_wait_parity(__mbarrier_t *barrier, bool parity) {
    return barrier->has_ended(parity, 1);
}
/* These may give up sooner than they are asked to, and do so at once. */
CUDAC2C_WRAPPER bool __mbarrier_try_wait(__mbarrier_t *barrier, __mbarrier_token_t token,
                                         unsigned) {
    return __mbarrier_test_wait(barrier, token);
}
CUDAC2C_WRAPPER bool __mbarrier_try_wait_parity(__mbarrier_t *barrier, bool parity, unsigned) {
    return __mbarrier_test_wait_parity(barrier, parity);
}
#endif

#include "cudac2c/restore_macros.h"

#endif

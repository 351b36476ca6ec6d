/* Hides the header on which Thrust's CUDA system builds for_each, transform, fill and the like. */
#pragma once

#ifdef __CUDACC__
#include <cudac2c/algorithms/work.h>

#include <thrust/detail/type_traits/result_of_adaptable_function.h>
#include <thrust/system/cuda/detail/par_to_seq.h>
#include <thrust/system/cuda/detail/raw_bodies.h>
#include <thrust/system/cuda/detail/util.h>

/* The body of a function that both sides have. The device's side names the host's call too, in
 * code that never runs, since only that instantiates the kernels. */
#ifdef __CUDA_ARCH__
#define CUDAC2C_ON_EACH_SIDE(host_call, device_call)                                               \
    if (false)                                                                                     \
        (void)[&]() __host__ {                                                                     \
            host_call;                                                                             \
        };                                                                                         \
    return device_call
#else
#define CUDAC2C_ON_EACH_SIDE(host_call, device_call) return host_call
#endif

THRUST_NAMESPACE_BEGIN
namespace cuda_cub {

template <class Body, class Size>
void launch_for(cudaStream_t stream, Body body, Size count) {
    char unused;
    ::cudac2c::algorithms::Work work(&unused, stream);
    ::cudac2c::algorithms::for_each(work, count, body);
    cuda_cub::throw_on_error(work.status, "parallel_for failed");
}

template <class Body, class Size>
__device__ void serial_for(Body body, Size count) {
    for (Size i = 0; i < count; i++)
        body(i);
}

template <class Derived, class Body, class Size>
__host__ __device__ void parallel_for(execution_policy<Derived> &policy, Body body, Size count) {
    CUDAC2C_ON_EACH_SIDE(
        cuda_cub::launch_for(cuda_cub::stream(policy), cuda_cub::raw_body(body), count),
        cuda_cub::serial_for(cuda_cub::raw_body(body), count));
}

} // namespace cuda_cub
THRUST_NAMESPACE_END
#endif

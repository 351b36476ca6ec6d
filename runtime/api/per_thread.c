/* The calls that use a default stream, as files built with `--default-stream per-thread` link to
 * them. Other files of the same program keep the legacy stream. */
#include "runtime/api/stream.h"

#define CUDAC2C_STREAM_CALL(name, parameters, ...)                                                 \
    cudaError_t name##_per_thread parameters;                                                      \
    cudaError_t name##_per_thread parameters {                                                     \
        cudac2c_set_default_stream(cudaStreamPerThread);                                           \
        cudaError_t error = name(__VA_ARGS__);                                                     \
        cudac2c_set_default_stream(NULL);                                                          \
        return error;                                                                              \
    }
#include "cudac2c/stream_calls.h"

/* The launch itself is a later call, by the compiler's code. */
unsigned __cudaPushCallConfiguration_per_thread(dim3 grid, dim3 block, size_t shared_bytes,
                                                cudaStream_t stream);
unsigned __cudaPushCallConfiguration_per_thread(dim3 grid, dim3 block, size_t shared_bytes,
                                                cudaStream_t stream) {
    return __cudaPushCallConfiguration(grid, block, shared_bytes,
                                       stream ? stream : cudaStreamPerThread);
}

/* How each API function begins and ends, and the handles that it gives out. */
#ifndef RUNTIME_API_CALL_H
#define RUNTIME_API_CALL_H

#include "runtime/api/device.h"

/* Evaluates `action` under the lock, unless a kernel has failed, and records its error. */
#define API_CALL(action) cudac2c_leave(cudac2c_enter() ? (action) : cudac2c_sticky_error())

/* The same for a call that only stores `value` through `pointer`. */
#define API_ANSWER(pointer, value)                                                                 \
    API_CALL((pointer) ? (*(pointer) = (value), cudaSuccess) : cudaErrorInvalidValue)

/* Leaves the calling function if `action` fails. */
#define TRY(action)                                                                                \
    do {                                                                                           \
        cudaError_t tried = (action);                                                              \
        if (tried != cudaSuccess)                                                                  \
            return tried;                                                                          \
    } while (0)

static inline cudaError_t require(bool condition) {
    return condition ? cudaSuccess : cudaErrorInvalidValue;
}

static inline cudaError_t check_device(int device) {
    return device == 0 ? cudaSuccess : cudaErrorInvalidDevice;
}

bool cudac2c_enter(void);
cudaError_t cudac2c_leave(cudaError_t error);

/* A failed kernel's error, which every call gives until it is set back to cudaSuccess. */
cudaError_t cudac2c_sticky_error(void);
void cudac2c_set_sticky_error(cudaError_t error);

/* For the runtime's own records: these end the program if there is no memory. */
void *cudac2c_new(size_t bytes);
void *cudac2c_resize(void *items, size_t count, size_t item_size);

typedef enum {
    HANDLE_STREAM,
    HANDLE_EVENT,
    HANDLE_ARRAY,
    HANDLE_POOL,
    HANDLE_GRAPH,
    HANDLE_NODE,
    HANDLE_EXECUTABLE,
    HANDLE_KINDS
} HandleKind;

/* A zeroed object, known to be live so that a stale or made-up handle is an error. */
void *cudac2c_new_handle(HandleKind kind, size_t bytes);
cudaError_t cudac2c_check_handle(HandleKind kind, const void *handle);
cudaError_t cudac2c_free_handle(HandleKind kind, void *handle);
void cudac2c_free_handles(HandleKind kind);

#endif

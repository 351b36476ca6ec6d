/* How each API function begins and ends, and the handles that it gives out. */
#ifndef RUNTIME_API_CALL_H
#define RUNTIME_API_CALL_H

#include "runtime/api/context.h"

/* Evaluates `action` under the lock, unless the device is known to have failed, and records its
 * error. */
#define API_CALL(action) cudac2c_leave(cudac2c_enter() ? (action) : cudac2c_sticky_error())

/* The same for a call that works on a failed device too. */
#define API_ALWAYS(action) (cudac2c_enter(), cudac2c_leave(action))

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

bool cudac2c_enter(void);
cudaError_t cudac2c_leave(cudaError_t error);

/* Gives up the lock however often this thread holds it, and then takes it back. */
unsigned cudac2c_suspend_lock(void);
void cudac2c_resume_lock(unsigned depth);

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
    HANDLE_LIBRARY,
    HANDLE_KINDS
} HandleKind;

/* A zeroed object, known to be live so that a stale or made-up handle is an error. */
void *cudac2c_new_handle(HandleKind kind, size_t bytes);
cudaError_t cudac2c_check_handle(HandleKind kind, const void *handle);
cudaError_t cudac2c_free_handle(HandleKind kind, void *handle);
/* Those that were made on the current device. `release` sees each first, unless it is NULL. */
void cudac2c_free_handles(HandleKind kind, void (*release)(void *handle));

#endif

/* The lock, the error state and the sets of live handles. */
#include "runtime/api/call.h"

#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t device_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static cudaError_t sticky_error;
static _Thread_local cudaError_t last_error;
static void *live_handles[HANDLE_KINDS];

void cudac2c_lock(void) {
    pthread_mutex_lock(&device_lock);
}

void cudac2c_unlock(void) {
    pthread_mutex_unlock(&device_lock);
}

bool cudac2c_enter(void) {
    cudac2c_lock();
    return sticky_error == cudaSuccess;
}

cudaError_t cudac2c_leave(cudaError_t error) {
    cudac2c_unlock();
    if (error != cudaSuccess)
        last_error = error;
    return error;
}

cudaError_t cudac2c_sticky_error(void) {
    return sticky_error;
}

void cudac2c_set_sticky_error(cudaError_t error) {
    sticky_error = error;
}

cudaError_t cudaPeekAtLastError(void) {
    return last_error;
}

cudaError_t cudaGetLastError(void) {
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorName(cudaError_t error) {
    switch (error) {
#define CUDAC2C_ERROR(name, value, text)                                                           \
    case name:                                                                                     \
        return #name;
#include "cudac2c/errors.def"
#undef CUDAC2C_ERROR
    }
    return "unrecognized error code";
}

const char *cudaGetErrorString(cudaError_t error) {
    switch (error) {
#define CUDAC2C_ERROR(name, value, text)                                                           \
    case name:                                                                                     \
        return text;
#include "cudac2c/errors.def"
#undef CUDAC2C_ERROR
    }
    return "unrecognized error code";
}

void cudac2c_print_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    flockfile(stderr);
    fputs("cudac2c: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
    va_end(arguments);
}

static void *or_exit(void *memory) {
    if (!memory) {
        cudac2c_print_error("out of memory");
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *cudac2c_new(size_t bytes) {
    return or_exit(calloc(1, bytes ? bytes : 1));
}

void *cudac2c_resize(void *items, size_t count, size_t item_size) {
    return or_exit(reallocarray(items, count, item_size));
}

static int compare_addresses(const void *left, const void *right) {
    return ((uintptr_t)left > (uintptr_t)right) - ((uintptr_t)left < (uintptr_t)right);
}

void *cudac2c_new_handle(HandleKind kind, size_t bytes) {
    void *handle = cudac2c_new(bytes);
    or_exit(tsearch(handle, &live_handles[kind], compare_addresses));
    return handle;
}

cudaError_t cudac2c_check_handle(HandleKind kind, const void *handle) {
    bool is_live = tfind(handle, &live_handles[kind], compare_addresses);
    return is_live ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t cudac2c_free_handle(HandleKind kind, void *handle) {
    TRY(cudac2c_check_handle(kind, handle));
    tdelete(handle, &live_handles[kind], compare_addresses);
    free(handle);
    return cudaSuccess;
}

void cudac2c_free_handles(HandleKind kind) {
    tdestroy(live_handles[kind], free);
    live_handles[kind] = NULL;
}

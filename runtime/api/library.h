/* What the libraries, such as cuBLAS, need of the runtime. They compute on the host, as work in a
 * stream. None of this needs the API's lock. */
#ifndef RUNTIME_API_LIBRARY_H
#define RUNTIME_API_LIBRARY_H

#include "runtime/api/call.h"
#include "runtime/api/work.h"

/* Adds the work to the stream, or to the graph that it is capturing. Work that is awaited cannot be
 * captured. */
cudaError_t cudac2c_submit_library_work(cudaStream_t stream, LibraryWork work, bool waits);
/* Waits for the work of all devices. */
void cudac2c_finish_library_work(void);

/* Running work calls this before it reads or writes device memory. If the bytes are not all in one
 * allocation, it prints an error that names `function`. */
cudaError_t cudac2c_fetch_operand(const char *function, const void *start, size_t bytes);
/* It calls this after it has written, and before it fetches again. */
cudaError_t cudac2c_commit_operand(const void *start, size_t bytes);

typedef enum {
    OBJECT_GENERATOR,
    OBJECT_BLAS,
    OBJECT_SPARSE,
    OBJECT_MATRIX_PROPERTIES,
    OBJECT_SPARSE_MATRIX,
    OBJECT_DENSE_MATRIX,
    OBJECT_DENSE_VECTOR,
} ObjectKind;

/* A zeroed object whose first member is its kind. A stale or made-up handle is not one. */
void *cudac2c_new_object(ObjectKind kind, size_t bytes);
bool cudac2c_is_object(ObjectKind kind, const void *handle);
/* False if it is not one. */
bool cudac2c_free_object(ObjectKind kind, const void *handle);

/* A part of a version, for a library's GetProperty. False if there is no such part. */
bool cudac2c_version_part(int major, int minor, int part, int *value);

#endif

/* A transform of up to three dimensions, and where its input and output lie. */
#ifndef RUNTIME_LIBRARIES_CUFFT_TRANSFORM_H
#define RUNTIME_LIBRARIES_CUFFT_TRANSFORM_H

#include "runtime/api/library.h"
#include "runtime/libraries/numbers.h"

enum { RANK = 3 }; /* a transform with fewer dimensions has leading ones of size 1 */

typedef struct {
    cudaDataType type;
    bool is_packed;      /* the plan gave no layout, so each call chooses it */
    int64_t steps[RANK]; /* between neighbours in each dimension, in elements */
    int64_t distance;    /* between the signals of a batch */
    void *start;
} Layout;

typedef struct {
    int64_t sizes[RANK], batch;
    Layout in, out;
    bool is_inverse;
    const char *name;
} Transform;

/* As a library's work. */
cudaError_t cudac2c_run_transform(const void *transform);

#endif

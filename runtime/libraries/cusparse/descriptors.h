/* What cuSPARSE's handles and descriptors hold. */
#ifndef RUNTIME_LIBRARIES_CUSPARSE_DESCRIPTORS_H
#define RUNTIME_LIBRARIES_CUSPARSE_DESCRIPTORS_H

#include "cusparse.h"
#include "runtime/api/library.h"
#include "runtime/libraries/numbers.h"

struct cusparseContext {
    ObjectKind kind;
    cudaStream_t stream;
    cusparsePointerMode_t pointer_mode;
};

typedef struct cusparseSpMatDescr {
    ObjectKind kind;
    cusparseFormat_t format;
    int64_t rows, columns, count;
    const void *outer; /* where each row starts in CSR, and each column in CSC; COO's rows */
    const void *inner; /* each entry's column; its row in CSC */
    const void *values;
    cusparseIndexType_t outer_type, inner_type;
    cusparseIndexBase_t base;
    cudaDataType type;
    int batch;
    int64_t outer_stride, stride; /* between the matrices of a batch, in elements */
} Sparse;

/* A vector is one column. */
typedef struct {
    ObjectKind kind;
    int64_t rows, columns, pitch;
    void *values;
    cudaDataType type;
    cusparseOrder_t order;
    int batch;
    int64_t stride;
} Dense;

struct cusparseDnVecDescr {
    Dense dense;
};

struct cusparseDnMatDescr {
    Dense dense;
};

#endif

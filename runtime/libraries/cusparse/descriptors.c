/* cuSPARSE's handles and descriptors. */
#include "runtime/libraries/cusparse/descriptors.h"

/* Evaluates `action` if the object is live and the other arguments are valid. */
#define IF_VALID(kind, object, is_valid, action)                                                   \
    (!cudac2c_is_object(kind, object) ? status_without(kind)                                       \
     : (is_valid)                     ? ((action), CUSPARSE_STATUS_SUCCESS)                        \
                                      : CUSPARSE_STATUS_INVALID_VALUE)

static cusparseStatus_t status_without(ObjectKind kind) {
    return kind == OBJECT_SPARSE ? CUSPARSE_STATUS_NOT_INITIALIZED : CUSPARSE_STATUS_INVALID_VALUE;
}

static cusparseStatus_t destroy(ObjectKind kind, const void *object) {
    return !object || cudac2c_free_object(kind, object) ? CUSPARSE_STATUS_SUCCESS
                                                        : status_without(kind);
}

/* Stores, at `handle`, the address of a new copy of `object`. */
static cusparseStatus_t create(const void *handle, const void *object, size_t bytes) {
    if (!handle)
        return CUSPARSE_STATUS_INVALID_VALUE;
    void *made = memcpy(cudac2c_new_object(*(const ObjectKind *)object, bytes), object, bytes);
    memcpy((void *)handle, (const void *)&made, sizeof made);
    return CUSPARSE_STATUS_SUCCESS;
}

#define CREATE(handle, object) create((const void *)(handle), &(object), sizeof(object))

const char *cusparseGetErrorName(cusparseStatus_t status) {
#define NAME(name) [CUSPARSE_STATUS_##name] = "CUSPARSE_STATUS_" #name
    static const char *const NAMES[] = {
        NAME(SUCCESS),          NAME(NOT_INITIALIZED), NAME(ALLOC_FAILED),
        NAME(INVALID_VALUE),    NAME(ARCH_MISMATCH),   NAME(MAPPING_ERROR),
        NAME(EXECUTION_FAILED), NAME(INTERNAL_ERROR),  NAME(MATRIX_TYPE_NOT_SUPPORTED),
        NAME(ZERO_PIVOT),       NAME(NOT_SUPPORTED),   NAME(INSUFFICIENT_RESOURCES)};
    return (unsigned)status < sizeof NAMES / sizeof *NAMES ? NAMES[status] : "unknown status";
}

const char *cusparseGetErrorString(cusparseStatus_t status) {
    return cusparseGetErrorName(status);
}

cusparseStatus_t cusparseGetProperty(libraryPropertyType type, int *value) {
    return cudac2c_version_part(CUSPARSE_VER_MAJOR, CUSPARSE_VER_MINOR, type, value)
               ? CUSPARSE_STATUS_SUCCESS
               : CUSPARSE_STATUS_INVALID_VALUE;
}

cusparseStatus_t cusparseCreate(cusparseHandle_t *handle) {
    return CREATE(handle, (struct cusparseContext){OBJECT_SPARSE});
}

cusparseStatus_t cusparseDestroy(cusparseHandle_t handle) {
    return IF_VALID(OBJECT_SPARSE, handle, true, cudac2c_free_object(OBJECT_SPARSE, handle));
}

cusparseStatus_t cusparseGetVersion(cusparseHandle_t handle, int *version) {
    return IF_VALID(OBJECT_SPARSE, handle, version, *version = CUSPARSE_VERSION);
}

cusparseStatus_t cusparseSetStream(cusparseHandle_t handle, cudaStream_t stream) {
    return IF_VALID(OBJECT_SPARSE, handle, true, handle->stream = stream);
}

cusparseStatus_t cusparseGetStream(cusparseHandle_t handle, cudaStream_t *stream) {
    return IF_VALID(OBJECT_SPARSE, handle, stream, *stream = handle->stream);
}

cusparseStatus_t cusparseSetPointerMode(cusparseHandle_t handle, cusparsePointerMode_t mode) {
    return IF_VALID(OBJECT_SPARSE, handle, (unsigned)mode <= CUSPARSE_POINTER_MODE_DEVICE,
                    handle->pointer_mode = mode);
}

cusparseStatus_t cusparseGetPointerMode(cusparseHandle_t handle, cusparsePointerMode_t *mode) {
    return IF_VALID(OBJECT_SPARSE, handle, mode, *mode = handle->pointer_mode);
}

/* The older descriptor. */

struct cusparseMatDescr {
    ObjectKind kind;
    unsigned type, fill, diagonal, base;
};

cusparseStatus_t cusparseCreateMatDescr(cusparseMatDescr_t *matrix) {
    return CREATE(matrix, (struct cusparseMatDescr){OBJECT_MATRIX_PROPERTIES});
}

cusparseStatus_t cusparseDestroyMatDescr(cusparseMatDescr_t matrix) {
    return destroy(OBJECT_MATRIX_PROPERTIES, matrix);
}

#define PROPERTY(name, Type, member, last)                                                         \
    cusparseStatus_t cusparseSetMat##name(cusparseMatDescr_t matrix, Type value) {                 \
        return IF_VALID(OBJECT_MATRIX_PROPERTIES, matrix, (unsigned)value <= (last),               \
                        matrix->member = value);                                                   \
    }                                                                                              \
    Type cusparseGetMat##name(cusparseMatDescr_t matrix) {                                         \
        return cudac2c_is_object(OBJECT_MATRIX_PROPERTIES, matrix) ? matrix->member : 0;           \
    }

PROPERTY(Type, cusparseMatrixType_t, type, CUSPARSE_MATRIX_TYPE_TRIANGULAR)
PROPERTY(FillMode, cusparseFillMode_t, fill, CUSPARSE_FILL_MODE_UPPER)
PROPERTY(DiagType, cusparseDiagType_t, diagonal, CUSPARSE_DIAG_TYPE_UNIT)
PROPERTY(IndexBase, cusparseIndexBase_t, base, CUSPARSE_INDEX_BASE_ONE)

/* Sparse matrices. */

static bool is_index(cusparseIndexType_t type) {
    return type == CUSPARSE_INDEX_32I || type == CUSPARSE_INDEX_64I;
}

static cusparseStatus_t create_sparse(const void *handle, Sparse matrix) {
    if (matrix.rows < 0 || matrix.columns < 0 || matrix.count < 0 ||
        (unsigned)matrix.base > CUSPARSE_INDEX_BASE_ONE ||
        (double)matrix.count > (double)matrix.rows * (double)matrix.columns)
        return CUSPARSE_STATUS_INVALID_VALUE;
    if (!is_index(matrix.outer_type) || !is_index(matrix.inner_type) || !size_of(matrix.type))
        return CUSPARSE_STATUS_NOT_SUPPORTED;
    return CREATE(handle, matrix);
}

#define SPARSE(format, outer_type, inner_type)                                                     \
    create_sparse((const void *)matrix,                                                            \
                  (Sparse){OBJECT_SPARSE_MATRIX, CUSPARSE_FORMAT_##format, rows, columns, count,   \
                           outer, inner, values, outer_type, inner_type, base, type, 1})

cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t *matrix, int64_t rows, int64_t columns,
                                   int64_t count, void *outer, void *inner, void *values,
                                   cusparseIndexType_t outer_type, cusparseIndexType_t inner_type,
                                   cusparseIndexBase_t base, cudaDataType type) {
    return SPARSE(CSR, outer_type, inner_type);
}

cusparseStatus_t cusparseCreateCsc(cusparseSpMatDescr_t *matrix, int64_t rows, int64_t columns,
                                   int64_t count, void *outer, void *inner, void *values,
                                   cusparseIndexType_t outer_type, cusparseIndexType_t inner_type,
                                   cusparseIndexBase_t base, cudaDataType type) {
    return SPARSE(CSC, outer_type, inner_type);
}

cusparseStatus_t cusparseCreateCoo(cusparseSpMatDescr_t *matrix, int64_t rows, int64_t columns,
                                   int64_t count, void *outer, void *inner, void *values,
                                   cusparseIndexType_t index_type, cusparseIndexBase_t base,
                                   cudaDataType type) {
    return SPARSE(COO, index_type, index_type);
}

cusparseStatus_t cusparseCreateConstCsr(cusparseConstSpMatDescr_t *matrix, int64_t rows,
                                        int64_t columns, int64_t count, const void *outer,
                                        const void *inner, const void *values,
                                        cusparseIndexType_t outer_type,
                                        cusparseIndexType_t inner_type, cusparseIndexBase_t base,
                                        cudaDataType type) {
    return SPARSE(CSR, outer_type, inner_type);
}

cusparseStatus_t cusparseCreateConstCsc(cusparseConstSpMatDescr_t *matrix, int64_t rows,
                                        int64_t columns, int64_t count, const void *outer,
                                        const void *inner, const void *values,
                                        cusparseIndexType_t outer_type,
                                        cusparseIndexType_t inner_type, cusparseIndexBase_t base,
                                        cudaDataType type) {
    return SPARSE(CSC, outer_type, inner_type);
}

cusparseStatus_t cusparseCreateConstCoo(cusparseConstSpMatDescr_t *matrix, int64_t rows,
                                        int64_t columns, int64_t count, const void *outer,
                                        const void *inner, const void *values,
                                        cusparseIndexType_t index_type, cusparseIndexBase_t base,
                                        cudaDataType type) {
    return SPARSE(COO, index_type, index_type);
}

cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t matrix) {
    return destroy(OBJECT_SPARSE_MATRIX, matrix);
}

cusparseStatus_t cusparseSpMatGetSize(cusparseConstSpMatDescr_t matrix, int64_t *rows,
                                      int64_t *columns, int64_t *count) {
    return IF_VALID(OBJECT_SPARSE_MATRIX, matrix, rows && columns && count,
                    (*rows = matrix->rows, *columns = matrix->columns, *count = matrix->count));
}

cusparseStatus_t cusparseSpMatGetFormat(cusparseConstSpMatDescr_t matrix,
                                        cusparseFormat_t *format) {
    return IF_VALID(OBJECT_SPARSE_MATRIX, matrix, format, *format = matrix->format);
}

cusparseStatus_t cusparseSpMatGetIndexBase(cusparseConstSpMatDescr_t matrix,
                                           cusparseIndexBase_t *base) {
    return IF_VALID(OBJECT_SPARSE_MATRIX, matrix, base, *base = matrix->base);
}

cusparseStatus_t cusparseSpMatGetValues(cusparseSpMatDescr_t matrix, void **values) {
    return IF_VALID(OBJECT_SPARSE_MATRIX, matrix, values, *values = (void *)matrix->values);
}

cusparseStatus_t cusparseSpMatSetValues(cusparseSpMatDescr_t matrix, void *values) {
    return IF_VALID(OBJECT_SPARSE_MATRIX, matrix, true, matrix->values = values);
}

cusparseStatus_t cusparseCsrSetPointers(cusparseSpMatDescr_t matrix, void *outer, void *inner,
                                        void *values) {
    return IF_VALID(OBJECT_SPARSE_MATRIX, matrix, matrix->format == CUSPARSE_FORMAT_CSR,
                    (matrix->outer = outer, matrix->inner = inner, matrix->values = values));
}

cusparseStatus_t cusparseCscSetPointers(cusparseSpMatDescr_t matrix, void *outer, void *inner,
                                        void *values) {
    return IF_VALID(OBJECT_SPARSE_MATRIX, matrix, matrix->format == CUSPARSE_FORMAT_CSC,
                    (matrix->outer = outer, matrix->inner = inner, matrix->values = values));
}

cusparseStatus_t cusparseCooSetPointers(cusparseSpMatDescr_t matrix, void *outer, void *inner,
                                        void *values) {
    return IF_VALID(OBJECT_SPARSE_MATRIX, matrix, matrix->format == CUSPARSE_FORMAT_COO,
                    (matrix->outer = outer, matrix->inner = inner, matrix->values = values));
}

cusparseStatus_t cusparseCsrSetStridedBatch(cusparseSpMatDescr_t matrix, int batch,
                                            int64_t outer_stride, int64_t stride) {
    return IF_VALID(
        OBJECT_SPARSE_MATRIX, matrix,
        matrix->format == CUSPARSE_FORMAT_CSR && batch > 0 && outer_stride >= 0 && stride >= 0,
        (matrix->batch = batch, matrix->outer_stride = outer_stride, matrix->stride = stride));
}

cusparseStatus_t cusparseCooSetStridedBatch(cusparseSpMatDescr_t matrix, int batch,
                                            int64_t stride) {
    return IF_VALID(OBJECT_SPARSE_MATRIX, matrix,
                    matrix->format == CUSPARSE_FORMAT_COO && batch > 0 && stride >= 0,
                    (matrix->batch = batch, matrix->outer_stride = matrix->stride = stride));
}

/* Dense vectors and matrices. */

static cusparseStatus_t create_dense(const void *handle, Dense dense) {
    bool is_by_rows = dense.order == CUSPARSE_ORDER_ROW;
    if (dense.rows < 0 || dense.columns < 0 || (!is_by_rows && dense.order != CUSPARSE_ORDER_COL) ||
        dense.pitch < (is_by_rows ? dense.columns : dense.rows))
        return CUSPARSE_STATUS_INVALID_VALUE;
    return size_of(dense.type) ? CREATE(handle, dense) : CUSPARSE_STATUS_NOT_SUPPORTED;
}

cusparseStatus_t cusparseCreateDnVec(cusparseDnVecDescr_t *vector, int64_t size, void *values,
                                     cudaDataType type) {
    return create_dense((const void *)vector, (Dense){OBJECT_DENSE_VECTOR, size, 1, size,
                                                      (void *)values, type, CUSPARSE_ORDER_COL, 1});
}

cusparseStatus_t cusparseCreateDnMat(cusparseDnMatDescr_t *matrix, int64_t rows, int64_t columns,
                                     int64_t pitch, void *values, cudaDataType type,
                                     cusparseOrder_t order) {
    return create_dense((const void *)matrix, (Dense){OBJECT_DENSE_MATRIX, rows, columns, pitch,
                                                      (void *)values, type, order, 1});
}

cusparseStatus_t cusparseCreateConstDnVec(cusparseConstDnVecDescr_t *vector, int64_t size,
                                          const void *values, cudaDataType type) {
    return create_dense((const void *)vector, (Dense){OBJECT_DENSE_VECTOR, size, 1, size,
                                                      (void *)values, type, CUSPARSE_ORDER_COL, 1});
}

cusparseStatus_t cusparseCreateConstDnMat(cusparseConstDnMatDescr_t *matrix, int64_t rows,
                                          int64_t columns, int64_t pitch, const void *values,
                                          cudaDataType type, cusparseOrder_t order) {
    return create_dense((const void *)matrix, (Dense){OBJECT_DENSE_MATRIX, rows, columns, pitch,
                                                      (void *)values, type, order, 1});
}

cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t vector) {
    return destroy(OBJECT_DENSE_VECTOR, vector);
}

cusparseStatus_t cusparseDnVecGetValues(cusparseDnVecDescr_t vector, void **values) {
    return IF_VALID(OBJECT_DENSE_VECTOR, vector, values, *values = vector->dense.values);
}

cusparseStatus_t cusparseDnVecSetValues(cusparseDnVecDescr_t vector, void *values) {
    return IF_VALID(OBJECT_DENSE_VECTOR, vector, true, vector->dense.values = values);
}

cusparseStatus_t cusparseDestroyDnMat(cusparseConstDnMatDescr_t matrix) {
    return destroy(OBJECT_DENSE_MATRIX, matrix);
}

cusparseStatus_t cusparseDnMatGetValues(cusparseDnMatDescr_t matrix, void **values) {
    return IF_VALID(OBJECT_DENSE_MATRIX, matrix, values, *values = matrix->dense.values);
}

cusparseStatus_t cusparseDnMatSetValues(cusparseDnMatDescr_t matrix, void *values) {
    return IF_VALID(OBJECT_DENSE_MATRIX, matrix, true, matrix->dense.values = values);
}

cusparseStatus_t cusparseDnVecGet(cusparseDnVecDescr_t vector, int64_t *size, void **values,
                                  cudaDataType *type) {
    return IF_VALID(
        OBJECT_DENSE_VECTOR, vector, size && values && type,
        (*size = vector->dense.rows, *values = vector->dense.values, *type = vector->dense.type));
}

cusparseStatus_t cusparseDnMatGet(cusparseDnMatDescr_t matrix, int64_t *rows, int64_t *columns,
                                  int64_t *pitch, void **values, cudaDataType *type,
                                  cusparseOrder_t *order) {
    return IF_VALID(
        OBJECT_DENSE_MATRIX, matrix, rows && columns && pitch && values && type && order,
        (*rows = matrix->dense.rows, *columns = matrix->dense.columns, *pitch = matrix->dense.pitch,
         *values = matrix->dense.values, *type = matrix->dense.type, *order = matrix->dense.order));
}

cusparseStatus_t cusparseDnMatSetStridedBatch(cusparseDnMatDescr_t matrix, int batch,
                                              int64_t stride) {
    return IF_VALID(OBJECT_DENSE_MATRIX, matrix, batch > 0 && stride >= 0,
                    (matrix->dense.batch = batch, matrix->dense.stride = stride));
}

/* cuBLAS's handles and their modes, and its copies of vectors and matrices. */
#include "runtime/libraries/cublas/call.h"

static cublasStatus_t check(cublasHandle_t handle, bool is_valid) {
    return !cudac2c_is_object(OBJECT_BLAS, handle) ? CUBLAS_STATUS_NOT_INITIALIZED
           : is_valid                              ? CUBLAS_STATUS_SUCCESS
                                                   : CUBLAS_STATUS_INVALID_VALUE;
}

/* Evaluates `action` if the handle is live and the other arguments are valid. */
#define IF_VALID(is_valid, action)                                                                 \
    (check(handle, is_valid) ? check(handle, is_valid) : ((action), CUBLAS_STATUS_SUCCESS))

cublasStatus_t cublasCreate(cublasHandle_t *handle) {
    if (!handle)
        return CUBLAS_STATUS_INVALID_VALUE;
    *handle = cudac2c_load_blas() ? cudac2c_new_object(OBJECT_BLAS, sizeof **handle) : NULL;
    return check(*handle, true);
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
    return IF_VALID(true,
                    (cudac2c_finish_library_work(), cudac2c_free_object(OBJECT_BLAS, handle)));
}

cublasStatus_t cublasGetVersion(cublasHandle_t handle, int *version) {
    (void)handle;
    if (!version)
        return CUBLAS_STATUS_INVALID_VALUE;
    *version = CUBLAS_VERSION;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value) {
    return cudac2c_version_part(CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, type, value)
               ? CUBLAS_STATUS_SUCCESS
               : CUBLAS_STATUS_INVALID_VALUE;
}

typedef struct {
    const char *name, *text;
} Description;

static Description describe(cublasStatus_t status) {
#define STATUS(name, text) [CUBLAS_STATUS_##name] = {"CUBLAS_STATUS_" #name, text}
    static const Description ALL[] = {
        STATUS(SUCCESS, "success"),
        STATUS(NOT_INITIALIZED, "the handle is not initialized"),
        STATUS(ALLOC_FAILED, "there is not enough memory"),
        STATUS(INVALID_VALUE, "an argument has an invalid value"),
        STATUS(ARCH_MISMATCH, "the device lacks a feature"),
        STATUS(MAPPING_ERROR, "a copy to or from the device failed"),
        STATUS(EXECUTION_FAILED, "the routine could not run"),
        STATUS(INTERNAL_ERROR, "an internal error"),
        STATUS(NOT_SUPPORTED, "the request is not supported"),
        STATUS(LICENSE_ERROR, "a licence is missing"),
    };
    bool is_known = (unsigned)status < sizeof ALL / sizeof *ALL && ALL[status].name;
    return is_known ? ALL[status] : (Description){"unknown status", "unknown status"};
}

const char *cublasGetStatusName(cublasStatus_t status) {
    return describe(status).name;
}

const char *cublasGetStatusString(cublasStatus_t status) {
    return describe(status).text;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t bytes) {
    (void)bytes;
    return check(handle, (uintptr_t)workspace % 256 == 0);
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
    return IF_VALID(true, handle->stream = stream);
}

cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t *stream) {
    return IF_VALID(stream, *stream = handle->stream);
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
    return IF_VALID((unsigned)mode <= CUBLAS_POINTER_MODE_DEVICE, handle->pointer_mode = mode);
}

cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t *mode) {
    return IF_VALID(mode, *mode = handle->pointer_mode);
}

cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode) {
    return IF_VALID((unsigned)mode <= CUBLAS_ATOMICS_ALLOWED, handle->atomics_mode = mode);
}

cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t *mode) {
    return IF_VALID(mode, *mode = handle->atomics_mode);
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
    unsigned plain = mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    return IF_VALID(plain <= CUBLAS_TF32_TENSOR_OP_MATH, handle->math_mode = mode);
}

cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t *mode) {
    return IF_VALID(mode, *mode = handle->math_mode);
}

/* With no stream, it waits. */
static cublasStatus_t copy(int m, int n, int size, const void *a, int lda, void *b, int ldb,
                           const cudaStream_t *stream) {
    if (m < 0 || n < 0 || size <= 0 || lda <= 0 || ldb <= 0 || (n > 1 && (lda < m || ldb < m)))
        return CUBLAS_STATUS_INVALID_VALUE;
    if (m == 0 || n == 0)
        return CUBLAS_STATUS_SUCCESS;
    size_t width = (size_t)m * size, height = n, from = (size_t)lda * size, to = (size_t)ldb * size;
    enum cudaMemcpyKind kind = cudaMemcpyDefault;
    cudaError_t error;
    if (n == 1 || (lda == m && ldb == m))
        error = stream ? cudaMemcpyAsync(b, a, width * height, kind, *stream)
                       : cudaMemcpy(b, a, width * height, kind);
    else
        error = stream ? cudaMemcpy2DAsync(b, to, a, from, width, height, kind, *stream)
                       : cudaMemcpy2D(b, to, a, from, width, height, kind);
    return error ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}

#define COPIES(direction)                                                                          \
    cublasStatus_t cublas##direction##Vector(int n, int size, const void *x, int incx, void *y,    \
                                             int incy) {                                           \
        return copy(1, n, size, x, incx, y, incy, NULL);                                           \
    }                                                                                              \
    cublasStatus_t cublas##direction##VectorAsync(int n, int size, const void *x, int incx,        \
                                                  void *y, int incy, cudaStream_t stream) {        \
        return copy(1, n, size, x, incx, y, incy, &stream);                                        \
    }                                                                                              \
    cublasStatus_t cublas##direction##Matrix(int m, int n, int size, const void *a, int lda,       \
                                             void *b, int ldb) {                                   \
        return copy(m, n, size, a, lda, b, ldb, NULL);                                             \
    }                                                                                              \
    cublasStatus_t cublas##direction##MatrixAsync(int m, int n, int size, const void *a, int lda,  \
                                                  void *b, int ldb, cudaStream_t stream) {         \
        return copy(m, n, size, a, lda, b, ldb, &stream);                                          \
    }

COPIES(Set)
COPIES(Get)

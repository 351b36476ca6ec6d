/* cuBLAS's routines, as calls: the typed ones from their table, and then those that take types. */
#include "runtime/libraries/cublas/call.h"

#define TYPE_S CUDA_R_32F
#define TYPE_D CUDA_R_64F
#define TYPE_C CUDA_C_32F
#define TYPE_Z CUDA_C_64F

#define CUDAC2C_BLAS(name, P, how, parameters, ...)                                                \
    cublasStatus_t cublas##name CUDAC2C_WITH_HANDLE parameters {                                   \
        Call call = {__func__, #name, TYPE_##P, cudac2c_method_##how, {__VA_ARGS__}};              \
        return cudac2c_submit_blas(handle, &call);                                                 \
    }                                                                                              \
    cublasStatus_t cublas##name##_v2 CUDAC2C_WITH_HANDLE parameters                                \
        __attribute__((alias("cublas" #name)));
#include "cudac2c/cublas_routines.def"

static Pointer input(const void *start, cudaDataType type) {
    return at(start, (Pointer){.type = type});
}

static Pointer output(void *start, cudaDataType type) {
    return (Pointer){start, type, true};
}

static Argument scalar(Pointer data) {
    return array(ARGUMENT_SCALAR, data, 1);
}

static cublasStatus_t unsupported(cublasHandle_t handle) {
    return cudac2c_is_object(OBJECT_BLAS, handle) ? CUBLAS_STATUS_NOT_SUPPORTED
                                                  : CUBLAS_STATUS_NOT_INITIALIZED;
}

/* The place of a type among S, D, C and Z. */
static size_t place_of(cudaDataType type) {
    return 2 * is_complex(type) + is_double(type);
}

static bool is_short(cudaDataType type) {
    return type == CUDA_R_16F || type == CUDA_R_16BF;
}

/* Whether level 1 computes such vectors in that type. */
static bool computes(cudaDataType compute, cudaDataType type) {
    if (is_short(type))
        return compute == CUDA_R_32F;
    return compute == type && (type == CUDA_R_32F || type == CUDA_R_64F || is_complex(type));
}

static cudaDataType real_part_of(cudaDataType type) {
    return type == CUDA_C_32F ? CUDA_R_32F : type == CUDA_C_64F ? CUDA_R_64F : type;
}

cublasStatus_t cublasAxpyEx(cublasHandle_t handle, int n, const void *alpha,
                            cudaDataType alpha_type, const void *x, cudaDataType x_type, int incx,
                            void *y, cudaDataType y_type, int incy, cudaDataType compute) {
    static const char *const ROUTINES[] = {"saxpy", "daxpy", "caxpy", "zaxpy"};
    if (!computes(compute, x_type) || y_type != x_type || alpha_type != compute)
        return unsupported(handle);
    Call call = {__func__,
                 ROUTINES[place_of(compute)],
                 compute,
                 cudac2c_method_blas,
                 {LENGTH(n), scalar(input(alpha, compute)),
                  vector(input(x, x_type), n, incx, false),
                  vector(output(y, y_type), n, incy, false)}};
    return cudac2c_submit_blas(handle, &call);
}

cublasStatus_t cublasScalEx(cublasHandle_t handle, int n, const void *alpha,
                            cudaDataType alpha_type, void *x, cudaDataType x_type, int incx,
                            cudaDataType compute) {
    static const char *const ROUTINES[] = {"sscal", "dscal", "cscal", "zscal"};
    if (!computes(compute, x_type) || alpha_type != compute)
        return unsupported(handle);
    Call call = {__func__,
                 ROUTINES[place_of(compute)],
                 compute,
                 cudac2c_method_blas,
                 {LENGTH(n), scalar(input(alpha, compute)),
                  vector(output(x, x_type), incx > 0 ? n : 0, incx, false)}};
    return cudac2c_submit_blas(handle, &call);
}

cublasStatus_t cublasNrm2Ex(cublasHandle_t handle, int n, const void *x, cudaDataType x_type,
                            int incx, void *result, cudaDataType result_type,
                            cudaDataType compute) {
    static const char *const ROUTINES[] = {"snrm2", "dnrm2", "scnrm2", "dznrm2"};
    if (!computes(real_part_of(compute), real_part_of(x_type)) ||
        result_type != real_part_of(x_type))
        return unsupported(handle);
    n = incx > 0 ? n : 0;
    Call call = {
        __func__,
        ROUTINES[place_of(x_type)],
        compute,
        cudac2c_method_reduce,
        {LENGTH(n), vector(input(x, x_type), n, incx, false), scalar(output(result, result_type))}};
    return cudac2c_submit_blas(handle, &call);
}

static cublasStatus_t dot(const char *name, bool conjugates, cublasHandle_t handle, int n,
                          Pointer x, int incx, Pointer y, int incy, Pointer result,
                          cudaDataType compute) {
    static const char *const ROUTINES[2][4] = {{"sdot", "ddot", "cdotu", "zdotu"},
                                               {"sdot", "ddot", "cdotc", "zdotc"}};
    if (!computes(compute, x.type) || y.type != x.type || result.type != x.type)
        return unsupported(handle);
    Call call = {name,
                 ROUTINES[conjugates][place_of(compute)],
                 compute,
                 cudac2c_method_reduce,
                 {LENGTH(n), vector(x, n, incx, false), vector(y, n, incy, false), scalar(result)}};
    return cudac2c_submit_blas(handle, &call);
}

cublasStatus_t cublasDotEx(cublasHandle_t handle, int n, const void *x, cudaDataType x_type,
                           int incx, const void *y, cudaDataType y_type, int incy, void *result,
                           cudaDataType result_type, cudaDataType compute) {
    return dot(__func__, false, handle, n, input(x, x_type), incx, input(y, y_type), incy,
               output(result, result_type), compute);
}

cublasStatus_t cublasDotcEx(cublasHandle_t handle, int n, const void *x, cudaDataType x_type,
                            int incx, const void *y, cudaDataType y_type, int incy, void *result,
                            cudaDataType result_type, cudaDataType compute) {
    return dot(__func__, true, handle, n, input(x, x_type), incx, input(y, y_type), incy,
               output(result, result_type), compute);
}

/* The type of a product's alpha and beta. False if cuBLAS has no product of these types. */
static bool find_scale_type(cublasComputeType_t compute, cudaDataType in, cudaDataType out,
                            cudaDataType *scale) {
    switch (compute) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC:
        *scale = CUDA_R_16F;
        return in == CUDA_R_16F && out == in;
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC:
        *scale = CUDA_R_32I;
        return in == CUDA_R_8I && out == CUDA_R_32I;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
        *scale = out;
        return is_double(in) && out == in;
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
        *scale = is_complex(out) ? CUDA_C_32F : CUDA_R_32F;
        return in == out ? computes(*scale, in)
                         : out == CUDA_R_32F && (is_short(in) || in == CUDA_R_8I);
    }
    return false;
}

typedef struct {
    Pointer data;
    int pitch;
    long long stride;
} Factor;

/* Doubles hold the sums of an integer product exactly. */
static cublasStatus_t multiply(const char *name, cublasHandle_t handle, cublasOperation_t ta,
                               cublasOperation_t tb, int m, int n, int k, const void *alpha,
                               Factor a, Factor b, const void *beta, Factor c, int count,
                               cublasComputeType_t compute) {
    static const char *const ROUTINES[] = {"sgemm", "dgemm", "cgemm", "zgemm"};
    cudaDataType scale;
    if (a.data.type != b.data.type || !find_scale_type(compute, a.data.type, c.data.type, &scale))
        return unsupported(handle);
    cudaDataType type = scale == CUDA_R_32I ? CUDA_R_64F : scale;
    Call call = {name,
                 ROUTINES[place_of(type)],
                 type,
                 cudac2c_method_blas,
                 {OP(ta), OP(tb), SIZE(m), SIZE(n), SIZE(k), scalar(input(alpha, scale)),
                  every(a.stride, matrix(a.data, ta ? k : m, ta ? m : k, a.pitch)),
                  every(b.stride, matrix(b.data, tb ? n : k, tb ? k : n, b.pitch)),
                  scalar(input(beta, scale)), every(c.stride, matrix(c.data, m, n, c.pitch)),
                  BATCH(count)}};
    return cudac2c_submit_blas(handle, &call);
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t ta, cublasOperation_t tb,
                            int m, int n, int k, const void *alpha, const void *a,
                            cudaDataType a_type, int lda, const void *b, cudaDataType b_type,
                            int ldb, const void *beta, void *c, cudaDataType c_type, int ldc,
                            cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
    (void)algorithm;
    return multiply(__func__, handle, ta, tb, m, n, k, alpha, (Factor){input(a, a_type), lda},
                    (Factor){input(b, b_type), ldb}, beta, (Factor){output(c, c_type), ldc}, 1,
                    compute);
}

cublasStatus_t cublasSgemmEx(cublasHandle_t handle, cublasOperation_t ta, cublasOperation_t tb,
                             int m, int n, int k, const float *alpha, const void *a,
                             cudaDataType a_type, int lda, const void *b, cudaDataType b_type,
                             int ldb, const float *beta, void *c, cudaDataType c_type, int ldc) {
    if (is_complex(c_type))
        return unsupported(handle);
    return cublasGemmEx(handle, ta, tb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,
                        c_type, ldc, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

cublasStatus_t cublasCgemmEx(cublasHandle_t handle, cublasOperation_t ta, cublasOperation_t tb,
                             int m, int n, int k, const cuComplex *alpha, const void *a,
                             cudaDataType a_type, int lda, const void *b, cudaDataType b_type,
                             int ldb, const cuComplex *beta, void *c, cudaDataType c_type,
                             int ldc) {
    if (!is_complex(c_type))
        return unsupported(handle);
    return cublasGemmEx(handle, ta, tb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,
                        c_type, ldc, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t ta,
                                   cublasOperation_t tb, int m, int n, int k, const void *alpha,
                                   const void *const *a, cudaDataType a_type, int lda,
                                   const void *const *b, cudaDataType b_type, int ldb,
                                   const void *beta, void *const *c, cudaDataType c_type, int ldc,
                                   int count, cublasComputeType_t compute,
                                   cublasGemmAlgo_t algorithm) {
    (void)algorithm;
    return multiply(__func__, handle, ta, tb, m, n, k, alpha,
                    (Factor){{(void *)a, a_type, false, true}, lda},
                    (Factor){{(void *)b, b_type, false, true}, ldb}, beta,
                    (Factor){{(void *)c, c_type, true, true}, ldc}, count, compute);
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t ta,
                                          cublasOperation_t tb, int m, int n, int k,
                                          const void *alpha, const void *a, cudaDataType a_type,
                                          int lda, long long sa, const void *b, cudaDataType b_type,
                                          int ldb, long long sb, const void *beta, void *c,
                                          cudaDataType c_type, int ldc, long long sc, int count,
                                          cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
    (void)algorithm;
    return multiply(__func__, handle, ta, tb, m, n, k, alpha, (Factor){input(a, a_type), lda, sa},
                    (Factor){input(b, b_type), ldb, sb}, beta, (Factor){output(c, c_type), ldc, sc},
                    count, compute);
}

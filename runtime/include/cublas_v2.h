/* cuBLAS. Valid C and C++. */
#ifndef CUBLAS_V2_H_
#define CUBLAS_V2_H_

/* Programs test for this macro to see whether the library is declared. */
#define CUBLAS_API_H_

#include "cudac2c/hide_macros.h"

#include "cuComplex.h"
#include "cuda_runtime_api.h"
#include "library_types.h"
#ifdef __cplusplus
#include "cuda_bf16.h"
#include "cuda_fp16.h"
#endif

#define CUBLASAPI
#define CUBLASWINAPI
#define CUBLAS_VER_MAJOR 11
#define CUBLAS_VER_MINOR 11
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 111100

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    CUBLAS_STATUS_SUCCESS = 0,
    CUBLAS_STATUS_NOT_INITIALIZED = 1,
    CUBLAS_STATUS_ALLOC_FAILED = 3,
    CUBLAS_STATUS_INVALID_VALUE = 7,
    CUBLAS_STATUS_ARCH_MISMATCH = 8,
    CUBLAS_STATUS_MAPPING_ERROR = 11,
    CUBLAS_STATUS_EXECUTION_FAILED = 13,
    CUBLAS_STATUS_INTERNAL_ERROR = 14,
    CUBLAS_STATUS_NOT_SUPPORTED = 15,
    CUBLAS_STATUS_LICENSE_ERROR = 16
} cublasStatus_t;

typedef enum {
    CUBLAS_FILL_MODE_LOWER,
    CUBLAS_FILL_MODE_UPPER,
    CUBLAS_FILL_MODE_FULL
} cublasFillMode_t;
typedef enum { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT } cublasDiagType_t;
typedef enum { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT } cublasSideMode_t;
typedef enum {
    CUBLAS_OP_N,
    CUBLAS_OP_T,
    CUBLAS_OP_C,
    CUBLAS_OP_HERMITAN = 2,
    CUBLAS_OP_CONJG
} cublasOperation_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;
typedef enum { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED } cublasAtomicsMode_t;

typedef enum {
    CUBLAS_DEFAULT_MATH,
    CUBLAS_TENSOR_OP_MATH,
    CUBLAS_PEDANTIC_MATH,
    CUBLAS_TF32_TENSOR_OP_MATH,
    CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16
} cublasMath_t;

typedef enum {
    CUBLAS_COMPUTE_16F = 64,
    CUBLAS_COMPUTE_16F_PEDANTIC = 65,
    CUBLAS_COMPUTE_32F = 68,
    CUBLAS_COMPUTE_32F_PEDANTIC = 69,
    CUBLAS_COMPUTE_64F = 70,
    CUBLAS_COMPUTE_64F_PEDANTIC = 71,
    CUBLAS_COMPUTE_32I = 72,
    CUBLAS_COMPUTE_32I_PEDANTIC = 73,
    CUBLAS_COMPUTE_32F_FAST_16F = 74,
    CUBLAS_COMPUTE_32F_FAST_16BF = 75,
    CUBLAS_COMPUTE_32F_FAST_TF32 = 77
} cublasComputeType_t;

/* clang-format off */
typedef enum {
    CUBLAS_GEMM_DFALT = -1, CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_ALGO0, CUBLAS_GEMM_ALGO1,
    CUBLAS_GEMM_ALGO2, CUBLAS_GEMM_ALGO3, CUBLAS_GEMM_ALGO4, CUBLAS_GEMM_ALGO5, CUBLAS_GEMM_ALGO6,
    CUBLAS_GEMM_ALGO7, CUBLAS_GEMM_ALGO8, CUBLAS_GEMM_ALGO9, CUBLAS_GEMM_ALGO10, CUBLAS_GEMM_ALGO11,
    CUBLAS_GEMM_ALGO12, CUBLAS_GEMM_ALGO13, CUBLAS_GEMM_ALGO14, CUBLAS_GEMM_ALGO15,
    CUBLAS_GEMM_ALGO16, CUBLAS_GEMM_ALGO17, CUBLAS_GEMM_ALGO18, CUBLAS_GEMM_ALGO19,
    CUBLAS_GEMM_ALGO20, CUBLAS_GEMM_ALGO21, CUBLAS_GEMM_ALGO22, CUBLAS_GEMM_ALGO23,
    CUBLAS_GEMM_DFALT_TENSOR_OP = 99, CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99,
    CUBLAS_GEMM_ALGO0_TENSOR_OP, CUBLAS_GEMM_ALGO1_TENSOR_OP, CUBLAS_GEMM_ALGO2_TENSOR_OP,
    CUBLAS_GEMM_ALGO3_TENSOR_OP, CUBLAS_GEMM_ALGO4_TENSOR_OP, CUBLAS_GEMM_ALGO5_TENSOR_OP,
    CUBLAS_GEMM_ALGO6_TENSOR_OP, CUBLAS_GEMM_ALGO7_TENSOR_OP, CUBLAS_GEMM_ALGO8_TENSOR_OP,
    CUBLAS_GEMM_ALGO9_TENSOR_OP, CUBLAS_GEMM_ALGO10_TENSOR_OP, CUBLAS_GEMM_ALGO11_TENSOR_OP,
    CUBLAS_GEMM_ALGO12_TENSOR_OP, CUBLAS_GEMM_ALGO13_TENSOR_OP, CUBLAS_GEMM_ALGO14_TENSOR_OP,
    CUBLAS_GEMM_ALGO15_TENSOR_OP
} cublasGemmAlgo_t;
/* clang-format on */

typedef cudaDataType cublasDataType_t;
typedef struct cublasContext *cublasHandle_t;
struct __half;

#define cublasCreate cublasCreate_v2
#define cublasDestroy cublasDestroy_v2
#define cublasGetVersion cublasGetVersion_v2
#define cublasSetWorkspace cublasSetWorkspace_v2
#define cublasSetStream cublasSetStream_v2
#define cublasGetStream cublasGetStream_v2
#define cublasSetPointerMode cublasSetPointerMode_v2
#define cublasGetPointerMode cublasGetPointerMode_v2

cublasStatus_t cublasCreate(cublasHandle_t *handle);
cublasStatus_t cublasDestroy(cublasHandle_t handle);
cublasStatus_t cublasGetVersion(cublasHandle_t handle, int *version);
cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value);
const char *cublasGetStatusName(cublasStatus_t status);
const char *cublasGetStatusString(cublasStatus_t status);
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t bytes);
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t *stream);
cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode);
cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t *mode);
cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode);
cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t *mode);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t *mode);

cublasStatus_t cublasSetVector(int n, int size, const void *x, int incx, void *y, int incy);
cublasStatus_t cublasSetMatrix(int m, int n, int size, const void *a, int lda, void *b, int ldb);
cublasStatus_t cublasGetVector(int n, int size, const void *x, int incx, void *y, int incy);
cublasStatus_t cublasGetMatrix(int m, int n, int size, const void *a, int lda, void *b, int ldb);
cublasStatus_t cublasSetVectorAsync(int n, int size, const void *x, int incx, void *y, int incy,
                                    cudaStream_t stream);
cublasStatus_t cublasSetMatrixAsync(int m, int n, int size, const void *a, int lda, void *b,
                                    int ldb, cudaStream_t stream);
cublasStatus_t cublasGetVectorAsync(int n, int size, const void *x, int incx, void *y, int incy,
                                    cudaStream_t stream);
cublasStatus_t cublasGetMatrixAsync(int m, int n, int size, const void *a, int lda, void *b,
                                    int ldb, cudaStream_t stream);

#define CUDAC2C_CUBLAS_LACKS(name)                                                                 \
    CUDAC2C_LIBRARY_LACKS(cublasStatus_t, "this routine of cuBLAS", cublas##name)
#define CUDAC2C_WITH_HANDLE(...) (cublasHandle_t handle, __VA_ARGS__)
#define CUDAC2C_BLAS(name, P, how, parameters, ...)                                                \
    cublasStatus_t cublas##name CUDAC2C_WITH_HANDLE parameters;                                    \
    cublasStatus_t cublas##name##_v2 CUDAC2C_WITH_HANDLE parameters;                               \
    CUDAC2C_LIBRARY_LACKS(cublasStatus_t, "cuBLAS's 64-bit sizes", cublas##name##_64)
#include "cudac2c/cublas_routines.def"
#undef CUDAC2C_BLAS

/* Routines whose types are arguments. */

cublasStatus_t cublasAxpyEx(cublasHandle_t handle, int n, const void *alpha,
                            cudaDataType alpha_type, const void *x, cudaDataType x_type, int incx,
                            void *y, cudaDataType y_type, int incy, cudaDataType compute);
cublasStatus_t cublasScalEx(cublasHandle_t handle, int n, const void *alpha,
                            cudaDataType alpha_type, void *x, cudaDataType x_type, int incx,
                            cudaDataType compute);
cublasStatus_t cublasNrm2Ex(cublasHandle_t handle, int n, const void *x, cudaDataType x_type,
                            int incx, void *result, cudaDataType result_type, cudaDataType compute);
cublasStatus_t cublasDotEx(cublasHandle_t handle, int n, const void *x, cudaDataType x_type,
                           int incx, const void *y, cudaDataType y_type, int incy, void *result,
                           cudaDataType result_type, cudaDataType compute);
cublasStatus_t cublasDotcEx(cublasHandle_t handle, int n, const void *x, cudaDataType x_type,
                            int incx, const void *y, cudaDataType y_type, int incy, void *result,
                            cudaDataType result_type, cudaDataType compute);
cublasStatus_t cublasSgemmEx(cublasHandle_t handle, cublasOperation_t ta, cublasOperation_t tb,
                             int m, int n, int k, const float *alpha, const void *a,
                             cudaDataType a_type, int lda, const void *b, cudaDataType b_type,
                             int ldb, const float *beta, void *c, cudaDataType c_type, int ldc);
cublasStatus_t cublasCgemmEx(cublasHandle_t handle, cublasOperation_t ta, cublasOperation_t tb,
                             int m, int n, int k, const cuComplex *alpha, const void *a,
                             cudaDataType a_type, int lda, const void *b, cudaDataType b_type,
                             int ldb, const cuComplex *beta, void *c, cudaDataType c_type, int ldc);
cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t ta, cublasOperation_t tb,
                            int m, int n, int k, const void *alpha, const void *a,
                            cudaDataType a_type, int lda, const void *b, cudaDataType b_type,
                            int ldb, const void *beta, void *c, cudaDataType c_type, int ldc,
                            cublasComputeType_t compute, cublasGemmAlgo_t algorithm);
cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t ta,
                                   cublasOperation_t tb, int m, int n, int k, const void *alpha,
                                   const void *const *a, cudaDataType a_type, int lda,
                                   const void *const *b, cudaDataType b_type, int ldb,
                                   const void *beta, void *const *c, cudaDataType c_type, int ldc,
                                   int count, cublasComputeType_t compute,
                                   cublasGemmAlgo_t algorithm);
cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t ta,
                                          cublasOperation_t tb, int m, int n, int k,
                                          const void *alpha, const void *a, cudaDataType a_type,
                                          int lda, long long sa, const void *b, cudaDataType b_type,
                                          int ldb, long long sb, const void *beta, void *c,
                                          cudaDataType c_type, int ldc, long long sc, int count,
                                          cublasComputeType_t compute, cublasGemmAlgo_t algorithm);

/* clang-format off */
#define CUDAC2C_CUBLAS_LACKS_ALL(name)                                                             \
    CUDAC2C_CUBLAS_LACKS(S##name) CUDAC2C_CUBLAS_LACKS(D##name)                                    \
    CUDAC2C_CUBLAS_LACKS(C##name) CUDAC2C_CUBLAS_LACKS(Z##name)
CUDAC2C_CUBLAS_LACKS_ALL(syrkx) CUDAC2C_CUBLAS_LACKS_ALL(tpttr) CUDAC2C_CUBLAS_LACKS_ALL(trttp)
CUDAC2C_CUBLAS_LACKS_ALL(matinvBatched) CUDAC2C_CUBLAS_LACKS_ALL(geqrfBatched)
CUDAC2C_CUBLAS_LACKS_ALL(gelsBatched) CUDAC2C_CUBLAS_LACKS_ALL(gemmGroupedBatched)
CUDAC2C_CUBLAS_LACKS(Cherkx) CUDAC2C_CUBLAS_LACKS(Zherkx) CUDAC2C_CUBLAS_LACKS(CopyEx)
CUDAC2C_CUBLAS_LACKS(SwapEx) CUDAC2C_CUBLAS_LACKS(IamaxEx) CUDAC2C_CUBLAS_LACKS(IaminEx)
CUDAC2C_CUBLAS_LACKS(AsumEx) CUDAC2C_CUBLAS_LACKS(RotEx) CUDAC2C_CUBLAS_LACKS(RotgEx)
CUDAC2C_CUBLAS_LACKS(RotmEx) CUDAC2C_CUBLAS_LACKS(RotmgEx) CUDAC2C_CUBLAS_LACKS(Cgemm3mEx)
CUDAC2C_CUBLAS_LACKS(CsyrkEx) CUDAC2C_CUBLAS_LACKS(Csyrk3mEx) CUDAC2C_CUBLAS_LACKS(CherkEx)
CUDAC2C_CUBLAS_LACKS(Cherk3mEx) CUDAC2C_CUBLAS_LACKS(GemmGroupedBatchedEx)
CUDAC2C_CUBLAS_LACKS(GemmEx_64) CUDAC2C_CUBLAS_LACKS(GemmBatchedEx_64)
CUDAC2C_CUBLAS_LACKS(GemmStridedBatchedEx_64) CUDAC2C_CUBLAS_LACKS(HSHgemvBatched)
CUDAC2C_CUBLAS_LACKS(HSSgemvBatched) CUDAC2C_CUBLAS_LACKS(TSTgemvBatched)
CUDAC2C_CUBLAS_LACKS(TSSgemvBatched) CUDAC2C_CUBLAS_LACKS(HSHgemvStridedBatched)
CUDAC2C_CUBLAS_LACKS(HSSgemvStridedBatched) CUDAC2C_CUBLAS_LACKS(TSTgemvStridedBatched)
CUDAC2C_CUBLAS_LACKS(TSSgemvStridedBatched) CUDAC2C_CUBLAS_LACKS(Uint8gemmBias)
CUDAC2C_CUBLAS_LACKS(SetSmCountTarget) CUDAC2C_CUBLAS_LACKS(GetSmCountTarget)
CUDAC2C_CUBLAS_LACKS(LoggerConfigure) CUDAC2C_CUBLAS_LACKS(SetLoggerCallback)
CUDAC2C_CUBLAS_LACKS(GetLoggerCallback)
/* clang-format on */

#ifdef __cplusplus
}

/* Before CUDA 11, a product's last type was a cudaDataType. */
inline cublasComputeType_t cudac2c_compute_type(cudaDataType type) {
    return type == CUDA_R_16F                         ? CUBLAS_COMPUTE_16F
           : type == CUDA_R_32I                       ? CUBLAS_COMPUTE_32I
           : type == CUDA_R_32F || type == CUDA_C_32F ? CUBLAS_COMPUTE_32F
           : type == CUDA_R_64F || type == CUDA_C_64F ? CUBLAS_COMPUTE_64F
                                                      : cublasComputeType_t();
}

inline cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t ta,
                                   cublasOperation_t tb, int m, int n, int k, const void *alpha,
                                   const void *a, cudaDataType a_type, int lda, const void *b,
                                   cudaDataType b_type, int ldb, const void *beta, void *c,
                                   cudaDataType c_type, int ldc, cudaDataType compute,
                                   cublasGemmAlgo_t algorithm) {
    return cublasGemmEx(handle, ta, tb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c,
                        c_type, ldc, cudac2c_compute_type(compute), algorithm);
}

inline cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t ta,
                                          cublasOperation_t tb, int m, int n, int k,
                                          const void *alpha, const void *const *a,
                                          cudaDataType a_type, int lda, const void *const *b,
                                          cudaDataType b_type, int ldb, const void *beta,
                                          void *const *c, cudaDataType c_type, int ldc, int count,
                                          cudaDataType compute, cublasGemmAlgo_t algorithm) {
    return cublasGemmBatchedEx(handle, ta, tb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta,
                               c, c_type, ldc, count, cudac2c_compute_type(compute), algorithm);
}

inline cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, cublasOperation_t ta, cublasOperation_t tb, int m, int n, int k,
    const void *alpha, const void *a, cudaDataType a_type, int lda, long long sa, const void *b,
    cudaDataType b_type, int ldb, long long sb, const void *beta, void *c, cudaDataType c_type,
    int ldc, long long sc, int count, cudaDataType compute, cublasGemmAlgo_t algorithm) {
    return cublasGemmStridedBatchedEx(handle, ta, tb, m, n, k, alpha, a, a_type, lda, sa, b, b_type,
                                      ldb, sb, beta, c, c_type, ldc, sc, count,
                                      cudac2c_compute_type(compute), algorithm);
}
#endif

#include "cudac2c/restore_macros.h"

#endif

/* cuFFT. Valid C and C++. */
#ifndef _CUFFT_H_
#define _CUFFT_H_

#include "cudac2c/hide_macros.h"

#include "cuComplex.h"
#include "driver_types.h"
#include "library_types.h"

#define CUFFTAPI
#define CUFFT_VER_MAJOR 10
#define CUFFT_VER_MINOR 9
#define CUFFT_VER_PATCH 0
#define CUFFT_VERSION 10900

#define CUFFT_FORWARD (-1)
#define CUFFT_INVERSE 1
#define CUFFT_PLAN_NULL (-1)

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cufftResult_t {
    CUFFT_SUCCESS,
    CUFFT_INVALID_PLAN,
    CUFFT_ALLOC_FAILED,
    CUFFT_INVALID_TYPE,
    CUFFT_INVALID_VALUE,
    CUFFT_INTERNAL_ERROR,
    CUFFT_EXEC_FAILED,
    CUFFT_SETUP_FAILED,
    CUFFT_INVALID_SIZE,
    CUFFT_UNALIGNED_DATA,
    CUFFT_INCOMPLETE_PARAMETER_LIST,
    CUFFT_INVALID_DEVICE,
    CUFFT_PARSE_ERROR,
    CUFFT_NO_WORKSPACE,
    CUFFT_NOT_IMPLEMENTED,
    CUFFT_LICENSE_ERROR,
    CUFFT_NOT_SUPPORTED,
    CUFFT_MISSING_DEPENDENCY,
    CUFFT_NVRTC_FAILURE,
    CUFFT_NVJITLINK_FAILURE,
    CUFFT_NVSHMEM_FAILURE
} cufftResult;

typedef enum cufftType_t {
    CUFFT_C2C = 0x29,
    CUFFT_R2C = 0x2a,
    CUFFT_C2R = 0x2c,
    CUFFT_Z2Z = 0x69,
    CUFFT_D2Z = 0x6a,
    CUFFT_Z2D = 0x6c
} cufftType;

typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;
typedef int cufftHandle;

cufftResult cufftGetVersion(int *version);
cufftResult cufftGetProperty(libraryPropertyType type, int *value);
cufftResult cufftCreate(cufftHandle *plan);
cufftResult cufftDestroy(cufftHandle plan);
cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream);
cufftResult cufftGetSize(cufftHandle plan, size_t *bytes);
cufftResult cufftSetWorkArea(cufftHandle plan, void *area);
cufftResult cufftSetAutoAllocation(cufftHandle plan, int allocates);

/* The four ways to state one shape. No plan needs a work area. */
#define CUDAC2C_FFT_SHAPE(name, ...)                                                               \
    cufftResult cufftPlan##name(cufftHandle *plan, __VA_ARGS__);                                   \
    cufftResult cufftMakePlan##name(cufftHandle plan, __VA_ARGS__, size_t *bytes);                 \
    cufftResult cufftGetSize##name(cufftHandle plan, __VA_ARGS__, size_t *bytes);                  \
    cufftResult cufftEstimate##name(__VA_ARGS__, size_t *bytes);
CUDAC2C_FFT_SHAPE(1d, int nx, cufftType type, int batch)
CUDAC2C_FFT_SHAPE(2d, int nx, int ny, cufftType type)
CUDAC2C_FFT_SHAPE(3d, int nx, int ny, int nz, cufftType type)
CUDAC2C_FFT_SHAPE(Many, int rank, int *n, int *inembed, int istride, int idist, int *onembed,
                  int ostride, int odist, cufftType type, int batch)
#undef CUDAC2C_FFT_SHAPE

cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long *n, long long *inembed,
                                long long istride, long long idist, long long *onembed,
                                long long ostride, long long odist, cufftType type, long long batch,
                                size_t *bytes);
cufftResult cufftGetSizeMany64(cufftHandle plan, int rank, long long *n, long long *inembed,
                               long long istride, long long idist, long long *onembed,
                               long long ostride, long long odist, cufftType type, long long batch,
                               size_t *bytes);

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex *in, cufftComplex *out, int direction);
cufftResult cufftExecR2C(cufftHandle plan, cufftReal *in, cufftComplex *out);
cufftResult cufftExecC2R(cufftHandle plan, cufftComplex *in, cufftReal *out);
cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex *in, cufftDoubleComplex *out,
                         int direction);
cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal *in, cufftDoubleComplex *out);
cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex *in, cufftDoubleReal *out);

CUDAC2C_LIBRARY_LACKS(cufftResult, "cuFFT's plan properties", cufftSetPlanPropertyInt64)
CUDAC2C_LIBRARY_LACKS(cufftResult, "cuFFT's plan properties", cufftGetPlanPropertyInt64)
CUDAC2C_LIBRARY_LACKS(cufftResult, "cuFFT's plan properties", cufftResetPlanProperty)

#ifdef __cplusplus
}
#endif

#include "cudac2c/restore_macros.h"

#endif

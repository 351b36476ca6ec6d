/* cuFFT's plans whose types are arguments. Valid C and C++. */
#ifndef _CUFFTXT_H_
#define _CUFFTXT_H_

#include "cudac2c/hide_macros.h"

#include "cufft.h"

#ifdef __cplusplus
extern "C" {
#endif

cufftResult cufftXtMakePlanMany(cufftHandle plan, int rank, long long *n, long long *inembed,
                                long long istride, long long idist, cudaDataType in_type,
                                long long *onembed, long long ostride, long long odist,
                                cudaDataType out_type, long long batch, size_t *bytes,
                                cudaDataType compute);
cufftResult cufftXtExec(cufftHandle plan, void *in, void *out, int direction);

#define CUDAC2C_CUFFT_LACKS(feature, name)                                                         \
    CUDAC2C_LIBRARY_LACKS(cufftResult, "cuFFT's " feature, cufftXt##name)
CUDAC2C_CUFFT_LACKS("plans for several devices", SetGPUs)
CUDAC2C_CUFFT_LACKS("plans for several devices", Malloc)
CUDAC2C_CUFFT_LACKS("plans for several devices", Memcpy)
CUDAC2C_CUFFT_LACKS("plans for several devices", Free)
CUDAC2C_CUFFT_LACKS("plans for several devices", SetWorkArea)
CUDAC2C_CUFFT_LACKS("plans for several devices", QueryPlan)
CUDAC2C_CUFFT_LACKS("plans for several devices", ExecDescriptor)
CUDAC2C_CUFFT_LACKS("plans for several devices", ExecDescriptorC2C)
CUDAC2C_CUFFT_LACKS("plans for several devices", ExecDescriptorR2C)
CUDAC2C_CUFFT_LACKS("plans for several devices", ExecDescriptorC2R)
CUDAC2C_CUFFT_LACKS("plans for several devices", ExecDescriptorZ2Z)
CUDAC2C_CUFFT_LACKS("plans for several devices", ExecDescriptorD2Z)
CUDAC2C_CUFFT_LACKS("plans for several devices", ExecDescriptorZ2D)
CUDAC2C_CUFFT_LACKS("callbacks", SetCallback)
CUDAC2C_CUFFT_LACKS("callbacks", ClearCallback)
CUDAC2C_CUFFT_LACKS("callbacks", SetCallbackSharedSize)
CUDAC2C_CUFFT_LACKS("callbacks", SetJITCallback)
CUDAC2C_CUFFT_LACKS("work area policies", GetSizeMany)
CUDAC2C_CUFFT_LACKS("work area policies", SetWorkAreaPolicy)
#undef CUDAC2C_CUFFT_LACKS

#ifdef __cplusplus
}
#endif

#include "cudac2c/restore_macros.h"

#endif

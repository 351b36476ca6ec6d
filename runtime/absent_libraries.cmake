# Headers of libraries that cudac2c cannot supply. Many CUDA files include one and use nothing of it,
# so there it is empty and warns. Elsewhere it stops the compiler with an error that names the library.
set(absent ${PROJECT_BINARY_DIR}/${home}/absent)

function(cudac2c_absent_library name remedy)
  set(message "\"cudac2c does not support ${name}: ${remedy}\"")
  set(text "#error ${message}\n#include <${name} is absent>\n")
  if(NOT name STREQUAL NoCL)
    set(is_cuda "defined(__CUDA__) || defined(__CUDAC2C_TRANSLATE__)")
    set(text "#if ${is_cuda}\n#warning ${message}\n#else\n${text}#endif\n")
  endif()
  foreach(header ${ARGN})
    file(CONFIGURE OUTPUT ${absent}/${header} CONTENT "${text}")
  endforeach()
endfunction()

set(closed "it is a closed library, so write the kernels that it stands for")
cudac2c_absent_library("cuBLAS's first API" "use cublas_v2.h" cublas.h)
cudac2c_absent_library(cuBLASLt "use cublas_v2.h" cublasLt.h)
cudac2c_absent_library(cuBLASXt "use cublas_v2.h" cublasXt.h)
cudac2c_absent_library(cuFFTW "use cufft.h, or FFTW itself" cufftw.h)
cudac2c_absent_library(MTGP32 "use curandState, from curand_kernel.h" curand_mtgp32.h
  curand_mtgp32_host.h curand_mtgp32_kernel.h curand_mtgp32dc_p_11213.h)
cudac2c_absent_library(cuSOLVER "${closed}" cusolverDn.h cusolverRf.h cusolverSp.h)
cudac2c_absent_library(cuDNN "${closed}" cudnn.h)
cudac2c_absent_library(NPP "${closed}" npp.h nppi.h npps.h)
cudac2c_absent_library(nvJPEG "${closed}" nvjpeg.h)
cudac2c_absent_library(NoCL "it needs --target simt, and a program with no .cu file" NoCL.h)
cudac2c_absent_library(NCCL "there is only one device" nccl.h)
cudac2c_absent_library(NVML "there is no GPU to manage" nvml.h)
cudac2c_absent_library(NVRTC "put the kernels in a .cu file" nvrtc.h)
cudac2c_absent_library(libcu++ "use CUDA's atomic functions and __syncthreads"
  cuda/atomic cuda/barrier cuda/pipeline cuda/std/atomic cuda/std/type_traits)
set(thrust adjacent_difference binary_search copy count device_free device_malloc device_ptr
  device_vector execution_policy extrema fill find for_each functional gather generate host_vector
  inner_product iterator/constant_iterator iterator/counting_iterator iterator/transform_iterator
  iterator/zip_iterator random reduce remove scan scatter sequence sort transform transform_reduce
  tuple unique version)
list(TRANSFORM thrust REPLACE ".+" "thrust/\\0.h")
cudac2c_absent_library(Thrust "write the kernels that it stands for" ${thrust})

# Parts of CUDA's runtime header that programs name. An installed toolkit must not supply them.
foreach(part common_functions cuda_surface_types device_double_functions device_types host_config
    sm_11_atomic_functions sm_12_atomic_functions sm_13_double_functions sm_20_atomic_functions
    sm_20_intrinsics sm_30_intrinsics sm_32_atomic_functions sm_32_intrinsics sm_35_atomic_functions
    sm_35_intrinsics sm_60_atomic_functions sm_61_intrinsics surface_functions
    surface_indirect_functions texture_indirect_functions crt/device_functions crt/host_defines
    crt/math_functions)
  file(CONFIGURE OUTPUT ${absent}/${part}.h CONTENT "#include <cuda_runtime.h>\n")
endforeach()
foreach(part lognormal normal philox4x32_x uniform)
  file(CONFIGURE OUTPUT ${absent}/curand_${part}.h CONTENT "#include <curand_kernel.h>\n")
endforeach()

install(DIRECTORY ${absent} DESTINATION ${home})

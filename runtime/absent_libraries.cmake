# Headers of libraries that cudac2c cannot supply. Including one is an error that names the library.
set(absent ${PROJECT_BINARY_DIR}/${home}/absent)

function(cudac2c_absent_library name remedy)
  foreach(header ${ARGN})
    file(CONFIGURE OUTPUT ${absent}/${header} CONTENT
         "#error \"cudac2c does not support ${name}: ${remedy}\"\n#include <${name} is absent>\n")
  endforeach()
endfunction()

set(closed "it is a closed library, so write the kernels that it stands for")
cudac2c_absent_library(cuBLAS "${closed}" cublas.h cublas_v2.h cublasLt.h cublasXt.h)
cudac2c_absent_library(cuFFT "${closed}" cufft.h cufftw.h cufftXt.h)
cudac2c_absent_library(cuRAND "${closed}" curand.h curand_kernel.h)
cudac2c_absent_library(cuSPARSE "${closed}" cusparse.h cusparse_v2.h)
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
cudac2c_absent_library(CUB "write the kernels that it stands for" cub/cub.cuh)
set(thrust adjacent_difference binary_search copy count device_free device_malloc device_ptr
  device_vector execution_policy extrema fill find for_each functional gather generate host_vector
  inner_product iterator/constant_iterator iterator/counting_iterator iterator/transform_iterator
  iterator/zip_iterator random reduce remove scan scatter sequence sort transform transform_reduce
  tuple unique version)
list(TRANSFORM thrust REPLACE ".+" "thrust/\\0.h")
cudac2c_absent_library(Thrust "write the kernels that it stands for" ${thrust})

install(DIRECTORY ${absent} DESTINATION ${home})

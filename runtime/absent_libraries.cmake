# Headers of libraries that cudac2c cannot supply. Many CUDA files include one and use nothing of it,
# so there it is empty and warns. Elsewhere it stops the compiler with an error that names the library.
set(absent ${PROJECT_BINARY_DIR}/${home}/absent)
# One that is left from an earlier build or installation would hide the real header.
file(REMOVE_RECURSE ${absent}/cub ${absent}/thrust)
install(CODE "file(REMOVE_RECURSE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${home}/absent\")")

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
cudac2c_absent_library(nvJitLink "link with cudac2c cc -dlink" nvJitLink.h)
cudac2c_absent_library(NVRTC "put the kernels in a .cu file" nvrtc.h)
cudac2c_absent_library(libcu++ "use CUDA's atomic functions and __syncthreads"
  cuda/atomic cuda/std/atomic)
set(thrust addressof adjacent_difference advance allocate_unique binary_search complex copy count
  device_allocator device_delete device_free device_make_unique device_malloc
  device_malloc_allocator device_new device_new_allocator device_ptr device_reference device_vector
  distance equal execution_policy extrema fill find for_each functional gather generate host_vector
  inner_product iterator/constant_iterator iterator/counting_iterator iterator/discard_iterator
  iterator/iterator_adaptor iterator/iterator_categories iterator/iterator_facade
  iterator/iterator_traits iterator/permutation_iterator iterator/retag
  iterator/reverse_iterator
  iterator/transform_input_output_iterator iterator/transform_iterator
  iterator/transform_output_iterator iterator/zip_iterator logical memory merge mismatch pair
  partition per_device_resource random random/discard_block_engine random/linear_congruential_engine
  random/linear_feedback_shift_engine random/normal_distribution random/subtract_with_carry_engine
  random/uniform_int_distribution random/uniform_real_distribution random/xor_combine_engine reduce
  remove replace reverse scan scatter sequence set_operations shuffle sort swap system_error
  tabulate transform transform_reduce transform_scan tuple uninitialized_copy uninitialized_fill
  unique universal_allocator universal_ptr universal_vector version zip_function mr/allocator
  mr/pool system/cuda/error system/cuda/execution_policy system/cuda/vector
  system/omp/execution_policy)
list(TRANSFORM thrust REPLACE ".+" "thrust/\\0.h")
cudac2c_absent_library("what Thrust 2 added" "use an iterator of Thrust 1.17"
  thrust/iterator/offset_iterator.h thrust/iterator/tabulate_output_iterator.h)
cudac2c_absent_library("Thrust's asynchronous algorithms" "use thrust::cuda::par_nosync.on(stream)"
  thrust/async/copy.h thrust/async/for_each.h thrust/async/reduce.h thrust/async/scan.h
  thrust/async/sort.h thrust/async/transform.h thrust/event.h thrust/future.h)
# The compiler looks in this folder last, so it finds these only if the package is missing.
block()
  set(absent ${absent}/last)
  cudac2c_absent_library("Thrust without its package" "install libthrust-dev" ${thrust})
endblock()

# These hide the parts of Thrust's CUDA system that have kernels. Programs count on the headers that
# each of them includes, which follow its name.
foreach(part adjacent_difference copy_if:copy extrema:extrema merge:merge:extrema partition:partition
  reduce:reduce:memory reduce_by_key:reduce remove scan:scan scan_by_key:scan
  set_operations:set_operations:extrema sort:sort:extrema:sequence unique:unique:memory
  unique_by_key:unique)
  string(REPLACE ":" ";" headers ${part})
  list(POP_FRONT headers name)
  list(TRANSFORM headers REPLACE ".+" "#include <thrust/\\0.h>\n")
  string(JOIN "" text "#pragma once\n#ifdef __CUDACC__\n"
    "#include <thrust/system/cuda/detail/algorithms.h>\n" ${headers} "#endif\n")
  file(CONFIGURE OUTPUT ${absent}/thrust/system/cuda/detail/${name}.h CONTENT "${text}")
endforeach()

# The parts into which CUB divides its header. Thrust's package brings NVIDIA's, which these hide.
function(cudac2c_cub_parts header prefix)
  foreach(part ${ARGN})
    file(CONFIGURE OUTPUT ${absent}/cub/${prefix}${part}.cuh CONTENT "#include <${header}>\n")
  endforeach()
endfunction()

set(collectives cudac2c/device/collectives.h)
cudac2c_cub_parts(${collectives} block/block_ adjacent_difference discontinuity exchange histogram
  load merge_sort radix_rank radix_sort raking_layout reduce run_length_decode scan shuffle store)
cudac2c_cub_parts(${collectives} warp/warp_ exchange load merge_sort reduce scan store)
cudac2c_cub_parts(${collectives} thread/thread_ load reduce scan search sort store)
cudac2c_cub_parts(${collectives} "" block/radix_rank_sort_operations util_math util_ptx)
cudac2c_cub_parts(cub/cub.cuh device/device_ adjacent_difference copy for histogram memcpy merge
  merge_sort partition radix_sort reduce run_length_encode scan segmented_radix_sort
  segmented_reduce segmented_sort select spmv transform)
cudac2c_cub_parts(cudac2c/cub/types.h iterator/ arg_index_input_iterator
  cache_modified_input_iterator cache_modified_output_iterator constant_input_iterator
  counting_input_iterator discard_output_iterator tex_obj_input_iterator tex_ref_input_iterator
  transform_input_iterator)
cudac2c_cub_parts(cudac2c/cub/types.h "" thread/thread_operators util_allocator util_debug
  util_device util_policy_wrapper_t util_temporary_storage util_type util_vsmem)
cudac2c_cub_parts(cub/version.cuh "" config detail/device_synchronize util_arch util_compiler
  util_cpp_dialect util_deprecated util_macro util_namespace)
cudac2c_absent_library("CUB's grid-wide helpers" "use a device-wide algorithm, or two kernels"
  cub/grid/grid_barrier.cuh cub/grid/grid_even_share.cuh cub/grid/grid_mapping.cuh
  cub/grid/grid_queue.cuh)

# The parts of libcu++ for which the C++ library will do.
foreach(part array cassert cfloat climits cmath cstddef cstdint cstdlib functional initializer_list
  iterator limits tuple type_traits utility)
  file(CONFIGURE OUTPUT ${absent}/cuda/std/${part}
       CONTENT "#include <${part}>\n#include <cudac2c/cuda_std.h>\n")
endforeach()
file(CONFIGURE OUTPUT ${absent}/cuda/functional CONTENT "#include <cuda/std/functional>\n")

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

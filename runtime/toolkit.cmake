# The runtime as a shared library, and a folder in the shape of a CUDA toolkit for build systems.

# It has no SONAME, so what links it records its whole path. The rest of the runtime is linked from
# the archive, since a program that does not verify must lack the verifier.
add_library(cudac2c_shared SHARED
  "$<FILTER:$<TARGET_OBJECTS:cudac2c_runtime>,INCLUDE,[.]dir/[./]*(api|cpu)/>")
target_link_libraries(cudac2c_shared PRIVATE Threads::Threads m ${CMAKE_DL_LIBS})
add_dependencies(cudac2c_shared cudac2c_runtime)
set_target_properties(cudac2c_shared PROPERTIES
  LINKER_LANGUAGE C
  NO_SONAME ON
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${home})
install(TARGETS cudac2c_shared LIBRARY DESTINATION ${home})

set(toolkit ${PROJECT_BINARY_DIR}/${home}/toolkit)
file(MAKE_DIRECTORY ${toolkit}/bin)
file(CREATE_LINK ../../../../bin/cudac2c ${toolkit}/bin/nvcc SYMBOLIC)
file(CREATE_LINK ../include ${toolkit}/include SYMBOLIC)

# Each library is a linker script, whose names are relative to its own folder.
function(cudac2c_toolkit_library inputs)
  foreach(name ${ARGN})
    file(CONFIGURE OUTPUT ${toolkit}/lib64/${name} CONTENT "GROUP(${inputs})\n")
  endforeach()
endfunction()

cudac2c_toolkit_library("../../libcudac2c_reduce.a ../../libcudac2c_shared.so ../../libcudart.a -lm"
  libcudart.so libcudart_static.a)
cudac2c_toolkit_library(-lc libcuda.so libcudadevrt.a libculibos.a libnvToolsExt.so
  libcublasLt.so libcublasLt_static.a)
# A project that names one of these still configures, and its other targets build. A use of the
# library is refused at its header.
foreach(library cusolver nvJitLink nvjpeg nvrtc nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu
    nppitc npps)
  cudac2c_toolkit_library(-lc lib${library}.so lib${library}_static.a)
endforeach()
cudac2c_toolkit_library(-lc ../nvvm/lib64/libnvvm.so)
file(CONFIGURE OUTPUT ${toolkit}/nvvm/include/nvvm.h
  CONTENT "#error \"cudac2c does not support libNVVM: put the kernels in a .cu file\"\n")
foreach(library cublas cufft curand cusparse)
  cudac2c_toolkit_library("../../lib${library}.a libcudart.so -lstdc++"
    lib${library}.so lib${library}_static.a)
endforeach()
install(DIRECTORY ${toolkit} DESTINATION ${home})

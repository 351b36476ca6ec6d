# cuBLAS, cuFFT, cuRAND and cuSPARSE. Each folder is an archive with CUDA's name, beside the runtime.
get_target_property(sources cudac2c_runtime SOURCES)
list(FILTER sources EXCLUDE REGEX "/runtime/libraries/[^/]+/[^/]+$")
set_property(TARGET cudac2c_runtime PROPERTY SOURCES ${sources})

foreach(library cublas cufft curand cusparse)
  file(GLOB sources CONFIGURE_DEPENDS ${library}/*.c ${library}/*.cpp)
  add_library(cudac2c_${library} STATIC ${sources})
  target_include_directories(cudac2c_${library} PRIVATE ${PROJECT_SOURCE_DIR} ../include)
  target_compile_options(cudac2c_${library} PRIVATE -O2)
  set_target_properties(cudac2c_${library} PROPERTIES
    OUTPUT_NAME ${library}
    POSITION_INDEPENDENT_CODE ON
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${home})
  install(TARGETS cudac2c_${library} ARCHIVE DESTINATION ${home})
endforeach()

# OpenBLAS is loaded when a program runs. KISS FFT is a header, which libcufft.a is built from.
find_file(KISSFFT_HEADER kissfft/kissfft.hh)
if(KISSFFT_HEADER)
  get_filename_component(folder ${KISSFFT_HEADER} DIRECTORY)
  target_include_directories(cudac2c_cufft SYSTEM PRIVATE ${folder}/..)
  target_compile_definitions(cudac2c_cufft PRIVATE HAS_KISSFFT)
  target_compile_features(cudac2c_cufft PRIVATE cxx_std_14)
  install(FILES /usr/share/doc/libkissfft-dev/copyright DESTINATION share/doc/cudac2c
          RENAME copyright.kissfft OPTIONAL)
else()
  message(STATUS "KISS FFT (libkissfft-dev) was not found: cuFFT's plans will fail, and say so")
endif()

# libFuzzer harnesses for the parsers. Each has its own instrumented copy of the code that it needs.
if(NOT CMAKE_C_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "CUDAC2C_FUZZ needs clang: add -DCMAKE_C_COMPILER=clang-19")
endif()
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)

function(cudac2c_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(fuzz_${name} ${name}.c ${sources})
  target_include_directories(fuzz_${name} PRIVATE
    ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtime/include)
  target_compile_options(fuzz_${name} PRIVATE -O1 -fsanitize=fuzzer ${sanitizers})
  target_link_libraries(fuzz_${name} PRIVATE -fsanitize=fuzzer ${sanitizers} m)
endfunction()

set(files ir/arena.c ir/basics.c ir/diag.c translator/driver/file.c translator/driver/status.c)
set(stages read resolve flatten schedule generate print support)
list(TRANSFORM stages REPLACE ".+" "benchmarks/fungpu/\\0.c")
cudac2c_fuzzer(pragma ir/*.c pragma/*.c)
cudac2c_fuzzer(elf runtime/sim/*.c)
cudac2c_fuzzer(recording translator/synth/recording.c ${files})
cudac2c_fuzzer(tuning translator/report/tuning_file.c ${files})
cudac2c_fuzzer(sexpr ${stages})
set_source_files_properties(${PROJECT_SOURCE_DIR}/benchmarks/fungpu/support.c PROPERTIES
  COMPILE_DEFINITIONS "calloc=fuzz_calloc;exit=fuzz_exit")
# Instrumented vector code takes minutes to optimize.
set(vector_code execute.c access.c coalesce.c timing.c)
list(TRANSFORM vector_code PREPEND ${PROJECT_SOURCE_DIR}/runtime/sim/)
set_source_files_properties(${vector_code} PROPERTIES COMPILE_OPTIONS "-O0;-fno-sanitize=undefined")

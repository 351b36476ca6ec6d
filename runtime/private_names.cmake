# A script. Lists the names that HEADERS use for themselves, for cudac2c/hide_macros.h, in the folder
# OUT. Macros, names that conditions test, and names that C or CUDA reserves are left out.
cmake_minimum_required(VERSION 3.25)

set(name "[A-Za-z_][A-Za-z_0-9]*")
set(system "")
foreach(header assert ctype errno float limits math stdbool stddef stdint stdio stdlib string time)
  string(APPEND system "#include <${header}.h>\n")
endforeach()
file(WRITE ${OUT}/system.c "${system}")
execute_process(COMMAND ${COMPILER} -D_GNU_SOURCE -E -dM ${OUT}/system.c OUTPUT_VARIABLE system
                COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE ${OUT}/system.c)

set(code "")
foreach(header ${HEADERS})
  file(READ ${header} text)
  string(REGEX REPLACE "/\\*[^*]*\\*+([^/*][^*]*\\*+)*/|\"[^\"\n]*\"" " " text "${text}")
  string(APPEND code "${text}")
endforeach()

string(REGEX MATCHALL "#define ${name}|#(el)?if[^\n]*" directives "${code}${system}")
string(REGEX MATCHALL "${name}" macros "${directives}")
string(REGEX MATCHALL "[A-Za-z_0-9]+" names "${code}")
list(REMOVE_DUPLICATES names)
list(FILTER names EXCLUDE REGEX "^([_0-9]|cuda|Cuda|CUDA|cu(blas|fft|rand|sparse)|CU(BLAS|FFT|RAND|SPARSE)|(and|or|xor|not|compl|bitand|bitor)$)")
list(REMOVE_ITEM names ${macros})

list(TRANSFORM names REPLACE ".+" "#pragma push_macro(\"\\0\")\n#undef \\0\n" OUTPUT_VARIABLE pushes)
list(TRANSFORM names REPLACE ".+" "#pragma pop_macro(\"\\0\")\n" OUTPUT_VARIABLE pops)
file(WRITE ${OUT}/cudac2c_push_names.h ${pushes})
file(WRITE ${OUT}/cudac2c_pop_names.h ${pops})

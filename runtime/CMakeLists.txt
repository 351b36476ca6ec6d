# What users' programs include and link. The build tree links to the headers, so edits show at once.
set(home lib/cudac2c)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${home})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/${home}/include SYMBOLIC)
# These are linked one by one, since they include the others by a relative path.
if(IS_SYMLINK ${PROJECT_BINARY_DIR}/include)
  file(REMOVE ${PROJECT_BINARY_DIR}/include)
endif()
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/fcuda fcuda/*.h)
foreach(header ${headers})
  get_filename_component(folder ${PROJECT_BINARY_DIR}/include/${header} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/fcuda/${header} ${PROJECT_BINARY_DIR}/include/${header}
       SYMBOLIC)
endforeach()
install(DIRECTORY include/ DESTINATION ${home}/include)
install(DIRECTORY fcuda/ DESTINATION include)
# Sources and linker scripts for the simulated core, which are built along with each program.
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/nocl ${PROJECT_BINARY_DIR}/${home}/nocl SYMBOLIC)
install(DIRECTORY nocl DESTINATION ${home})

# The C++ that is built along with each design's Verilated model.
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/rtl/adapter ${PROJECT_BINARY_DIR}/${home}/rtl SYMBOLIC)
install(DIRECTORY rtl/adapter/ DESTINATION ${home}/rtl)

# A program for another processor is linked with a runtime that is built from these, when it is.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${home}/source/runtime)
foreach(folder api cpu system)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder}
       ${PROJECT_BINARY_DIR}/${home}/source/runtime/${folder} SYMBOLIC)
  install(DIRECTORY ${folder} DESTINATION ${home}/source/runtime)
endforeach()

include(absent_libraries.cmake)

file(GLOB_RECURSE own_headers CONFIGURE_DEPENDS include/*.h include/*.def)
list(FILTER own_headers EXCLUDE REGEX "/include/(cudac2c/simt|thrust)/")
add_custom_command(OUTPUT ${absent}/cudac2c_push_names.h ${absent}/cudac2c_pop_names.h
  COMMAND ${CMAKE_COMMAND} "-DHEADERS=${own_headers}" -DOUT=${absent} -DCOMPILER=${CMAKE_C_COMPILER}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/private_names.cmake
  DEPENDS ${own_headers} private_names.cmake
  COMMENT "Listing the names in CUDA's headers" VERBATIM)
add_custom_target(cudac2c_private_names DEPENDS ${absent}/cudac2c_push_names.h)

find_package(Threads REQUIRED)
cudac2c_folder_library(cudac2c_runtime Threads::Threads m)
add_dependencies(cudac2c_runtime cudac2c_private_names)
target_include_directories(cudac2c_runtime PUBLIC include)
# It has CUDA's name, so that `-L PREFIX/lib/cudac2c -lcudart` works with any linker driver.
set_target_properties(cudac2c_runtime PROPERTIES
  OUTPUT_NAME cudart
  POSITION_INDEPENDENT_CODE ON
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${home})
# Users' programs run on it, so it is optimized in every build.
# Instrumented vector code would take minutes.
target_compile_options(cudac2c_runtime PRIVATE $<IF:$<BOOL:${CUDAC2C_SANITIZE}>,-O0,-O2>)
install(TARGETS cudac2c_runtime ARCHIVE DESTINATION ${home})

add_subdirectory(libraries)
include(toolkit.cmake)

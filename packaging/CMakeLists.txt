# What other tools find cudac2c by, and the Debian package.
include(CMakePackageConfigHelpers)

# Puts a file in the build tree, which is laid out like a prefix, and installs it.
function(cudac2c_ship file folder name)
  configure_file(${file} ${PROJECT_BINARY_DIR}/${folder}/${name} @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${folder}/${name} DESTINATION ${folder})
endfunction()

write_basic_package_version_file(version.cmake COMPATIBILITY SameMajorVersion)
cudac2c_ship(${CMAKE_CURRENT_BINARY_DIR}/version.cmake lib/cmake/cudac2c
             cudac2c-config-version.cmake)
cudac2c_ship(cudac2c-config.cmake lib/cmake/cudac2c cudac2c-config.cmake)
cudac2c_ship(cudac2c.pc lib/pkgconfig cudac2c.pc)
cudac2c_ship(cudac2c.1 share/man/man1 cudac2c.1)
cudac2c_ship(fcuda.1 share/man/man1 fcuda.1)
cudac2c_ship(completion.bash share/bash-completion/completions cudac2c)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples
        ${PROJECT_SOURCE_DIR}/benchmarks DESTINATION share/doc/cudac2c)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/cudac2c)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/cudac2c RENAME copyright)

get_directory_property(llvm DIRECTORY ${PROJECT_SOURCE_DIR}/translator DEFINITION llvm_major)
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "cudac2c maintainers" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "CUDA to C for FPGA high-level synthesis")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Translates CUDA kernels into readable, synthesizable C, runs whole CUDA
programs on a CPU, a simulated SIMT core or simulated Verilog, and
verifies each translation.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libc6, libstdc++6, clang-${llvm}, libclang1-${llvm}, libclang-cpp${llvm}, libllvm${llvm}, lld-${llvm}, verilator (>= 5)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "gcc-riscv64-unknown-elf, picolibc-riscv64-unknown-elf, libomp-${llvm}-dev, libclang-rt-${llvm}-dev, libopenblas0, libthrust-dev")
include(CPack)

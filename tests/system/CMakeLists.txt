# A cudac2c whose C runs each launch in parts, and a printer of systems that have empty cores.
add_executable(cudac2c_in_parts in_parts.c ${PROJECT_SOURCE_DIR}/translator/cli/cudac2c_main.c)
target_link_libraries(cudac2c_in_parts PRIVATE cudac2c_translator)
target_link_options(cudac2c_in_parts PRIVATE $<TARGET_PROPERTY:cudac2c,LINK_OPTIONS>
  LINKER:--wrap=runs_in_parts LINKER:--wrap=build_top_function)
add_executable(print_fabric print_fabric.c)
target_link_libraries(print_fabric PRIVATE cudac2c_synthesizer)
set_target_properties(cudac2c_in_parts print_fabric PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

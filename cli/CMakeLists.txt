add_subdirectory(runner)
add_subdirectory(probe_file)

file(GLOB_RECURSE cli_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.c)
list(FILTER cli_files EXCLUDE REGEX "^(runner|probe_file)/")
spvmend_add_program(spvmend "${SPVMEND_BIN_DIR}" ${cli_files})
target_link_libraries(spvmend PRIVATE spvmend_probing PkgConfig::LIBARCHIVE PkgConfig::MPFR m)
# Distributions ship SPIRV-Tools as a static C++ library.
set_target_properties(spvmend PROPERTIES LINKER_LANGUAGE CXX)

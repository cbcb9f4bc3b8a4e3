file(GLOB_RECURSE cli_files CONFIGURE_DEPENDS *.c)
spvmend_add_program(spvmend "${SPVMEND_BIN_DIR}" ${cli_files})
target_link_libraries(spvmend PRIVATE spvmend_probing PkgConfig::LIBARCHIVE)
# Distributions ship SPIRV-Tools as a static C++ library.
set_target_properties(spvmend PROPERTIES LINKER_LANGUAGE CXX)

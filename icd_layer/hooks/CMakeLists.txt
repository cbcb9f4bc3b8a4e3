file(GLOB hook_files CONFIGURE_DEPENDS *.c)
add_library(spvmend_opencl_hooks STATIC ${hook_files})
target_link_libraries(spvmend_opencl_hooks PUBLIC spvmend_engine)

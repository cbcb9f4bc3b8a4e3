set(common main.c runner.c serve.c ../launch/wire.c)

spvmend_add_program(spvmend-opencl "${SPVMEND_LIB_DIR}" ${common} opencl.c opencl_build.c opencl_memory.c)
target_link_libraries(spvmend-opencl PRIVATE spvmend_opencl_hooks PkgConfig::OPENCL_LOADER)

spvmend_add_program(spvmend-vulkan "${SPVMEND_LIB_DIR}" ${common} vulkan.c vulkan_device.c vulkan_pipeline.c)
target_link_libraries(spvmend-vulkan PRIVATE spvmend_vulkan_describe PkgConfig::VULKAN_LOADER)

spvmend_add_program(spvmend-opencl "${SPVMEND_LIB_DIR}" main.c opencl.c)
target_link_libraries(spvmend-opencl PRIVATE spvmend_opencl_hooks PkgConfig::OPENCL_LOADER)

spvmend_add_program(spvmend-vulkan "${SPVMEND_LIB_DIR}" main.c vulkan.c vulkan_device.c)
target_link_libraries(spvmend-vulkan PRIVATE spvmend_vulkan_describe PkgConfig::VULKAN_LOADER)

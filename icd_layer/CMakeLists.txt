add_subdirectory(hooks)
add_subdirectory(lifter)
add_subdirectory(preload)

spvmend_add_entrance(spvmend-opencl-layer layer.c)
target_link_libraries(spvmend-opencl-layer PRIVATE spvmend_opencl_hooks)

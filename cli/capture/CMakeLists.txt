file(GLOB capture_files CONFIGURE_DEPENDS *.c)
spvmend_add_interposer(spvmend-capture ${capture_files} ../launch/wire.c ../saved/write.c)
target_link_libraries(spvmend-capture PRIVATE spvmend_opencl_hooks)

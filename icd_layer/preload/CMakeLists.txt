spvmend_add_interposer(spvmend-preload entries.c gate.c)
target_link_libraries(spvmend-preload PRIVATE spvmend_opencl_hooks)

spvmend_add_entrance(spvmend-audit auditor.c)
# It lives in a namespace of its own, where a sanitizer's runtime would be a second copy.
target_compile_options(spvmend-audit PRIVATE -fno-sanitize=all)
target_link_options(spvmend-audit PRIVATE -fno-sanitize=all)

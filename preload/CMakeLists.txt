add_library(spvmend_interpose STATIC interpose.c)
target_link_libraries(spvmend_interpose PUBLIC spvmend_engine)

# spvmend_add_interposer(NAME SOURCE...) makes an entrance for LD_PRELOAD, with the versions in ./exports.map.
function(spvmend_add_interposer name)
    set(map "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
    spvmend_add_entrance(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE spvmend_interpose)
    target_link_options(${name} PRIVATE "LINKER:--version-script=${map}")
    # Link-time optimisation loses .symver directives.
    target_compile_options(${name} PRIVATE -fno-lto)
    set_target_properties(${name} PROPERTIES LINK_DEPENDS "${map}")
endfunction()

spvmend_add_interposer(spvmend-preload entries.c gate.c)
target_link_libraries(spvmend-preload PRIVATE spvmend_opencl_hooks)

spvmend_add_entrance(spvmend-audit auditor.c)
# It lives in a namespace of its own, where a sanitizer's runtime would be a second copy.
target_compile_options(spvmend-audit PRIVATE -fno-sanitize=all)
target_link_options(spvmend-audit PRIVATE -fno-sanitize=all)

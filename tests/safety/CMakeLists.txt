add_executable(safety-opencl host.c opencl.c)
target_link_libraries(safety-opencl PRIVATE spvmend_engine PkgConfig::OPENCL_LOADER)
add_executable(safety-vulkan host.c vulkan.c)
target_link_libraries(safety-vulkan PRIVATE spvmend_engine PkgConfig::VULKAN_LOADER)
if(TARGET spvmend-level-zero)
    add_executable(safety-level-zero host.c level_zero.c)
    target_link_libraries(safety-level-zero PRIVATE spvmend_engine)
endif()

add_executable(safety-reload reload.c)
add_executable(safety-setuid setuid.c)
target_link_libraries(safety-setuid PRIVATE PkgConfig::OPENCL_LOADER)

add_library(failing-allocator MODULE failing_allocator.c)

# These two read the shipped patches.
set_source_files_properties(starve.c corpus.c PROPERTIES COMPILE_DEFINITIONS SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")

add_executable(safety-starve starve.c)
target_link_libraries(safety-starve PRIVATE spvmend_engine)
target_link_options(safety-starve PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray)

add_executable(safety-corpus corpus.c)
target_link_libraries(safety-corpus PRIVATE spvmend_engine)

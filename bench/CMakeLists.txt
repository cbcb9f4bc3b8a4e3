set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

add_executable(bench-modules modules.c driver.c layer.c heap.c optimizer.cpp)
target_link_libraries(bench-modules PRIVATE spvmend_engine PkgConfig::SPIRV_TOOLS PkgConfig::VULKAN_LOADER)
set_target_properties(bench-modules PROPERTIES CXX_STANDARD 17)

add_executable(bench-startup startup.c)
target_link_libraries(bench-startup PRIVATE PkgConfig::VULKAN_LOADER)

# The probes' own runners, with their one launch repeated and timed.
function(add_timed_runner api wrapped)
    get_target_property(sources spvmend-${api} SOURCES)
    get_target_property(libraries spvmend-${api} LINK_LIBRARIES)
    list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/cli/runner/")
    add_executable(bench-${api} launch_${api}.c ${sources})
    target_link_libraries(bench-${api} PRIVATE ${libraries})
    target_link_options(bench-${api} PRIVATE LINKER:--wrap=${wrapped})
endfunction()
add_timed_runner(opencl clEnqueueNDRangeKernel)
add_timed_runner(vulkan vkQueueSubmit)

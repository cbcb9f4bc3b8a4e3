add_library(routes-linked MODULE linked.c)
target_link_libraries(routes-linked PRIVATE PkgConfig::OPENCL_LOADER)

add_test_layer(routes-khr-layer khr_layer.c)

add_library(pocl_standalone MODULE pocl_standalone.c)
add_executable(routes-pocl-caller pocl_caller.c)
target_link_libraries(routes-pocl-caller PRIVATE spvmend_engine)

add_executable(routes-weak-caller weak_caller.c)

add_library(routes-linked MODULE linked.c)
target_link_libraries(routes-linked PRIVATE PkgConfig::OPENCL_LOADER)

add_library(routes-khr-layer MODULE khr_layer.c)

add_library(pocl_standalone MODULE pocl_standalone.c)
add_executable(routes-pocl-caller pocl_caller.c)
target_link_libraries(routes-pocl-caller PRIVATE spvmend_engine)

add_executable(routes-weak-caller weak_caller.c)

find_library(LEVEL_ZERO_LOADER ze_loader)
if(TARGET spvmend-level-zero AND LEVEL_ZERO_LOADER)
    add_library(routes-ze-driver MODULE ze_driver.c ze_empty_tables.c)
    target_compile_options(routes-ze-driver PRIVATE -Wno-unused-parameter)
    add_library(routes-ze-linked MODULE ze_client.c)
    add_executable(routes-ze-client ze_client.c)
    add_executable(routes-ze-dlsym-client ze_client.c)
    target_compile_definitions(routes-ze-dlsym-client PRIVATE THROUGH_DLSYM)
    foreach(target IN ITEMS routes-ze-linked routes-ze-client routes-ze-dlsym-client)
        target_link_libraries(${target} PRIVATE spvmend_engine "${LEVEL_ZERO_LOADER}")
    endforeach()
endif()

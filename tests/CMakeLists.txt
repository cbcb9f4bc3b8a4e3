# The tests' own programs and libraries all land in the build tree's tests folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

function(add_test_layer name source)
    add_library(${name} MODULE ${source} "${PROJECT_SOURCE_DIR}/tests/support/test_layer/layer.c")
    target_link_libraries(${name} PRIVATE spvmend_engine)
    target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL)
endfunction()

file(GLOB_RECURSE lists CONFIGURE_DEPENDS CMakeLists.txt)
list(REMOVE_ITEM lists "${CMAKE_CURRENT_LIST_FILE}")
foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory("${folder}")
endforeach()

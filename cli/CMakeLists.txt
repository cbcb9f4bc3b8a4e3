# A folder with a CMakeLists.txt builds something of its own. The rest is the command.
file(GLOB own_folders CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
list(TRANSFORM own_folders REPLACE "/.*" "")
foreach(folder IN LISTS own_folders)
    add_subdirectory(${folder})
endforeach()
list(JOIN own_folders "|" own_folders)

file(GLOB_RECURSE cli_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.c)
list(FILTER cli_files EXCLUDE REGEX "^(${own_folders})/")
spvmend_add_program(spvmend "${SPVMEND_BIN_DIR}" ${cli_files})
target_link_libraries(spvmend PRIVATE spvmend_probing PkgConfig::LIBARCHIVE PkgConfig::ZLIB PkgConfig::MPFR m)
# Distributions ship SPIRV-Tools as a static C++ library.
set_target_properties(spvmend PROPERTIES LINKER_LANGUAGE CXX)

add_library(spvmend_vulkan_describe STATIC describe.c)
target_link_libraries(spvmend_vulkan_describe PUBLIC spvmend_engine)

find_file(VULKAN_REGISTRY vk.xml HINTS "${VULKAN_LOADER_PREFIX}" PATH_SUFFIXES share/vulkan/registry REQUIRED)
add_custom_command(
    OUTPUT device_nodes.c
    COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/generate_features.py" "${VULKAN_REGISTRY}" device_nodes.c
    DEPENDS generate_features.py "${VULKAN_REGISTRY}"
    VERBATIM)

file(GLOB layer_files CONFIGURE_DEPENDS *.c)
list(FILTER layer_files EXCLUDE REGEX "/describe.c$")
spvmend_add_entrance(spvmend-vulkan-layer ${layer_files} device_nodes.c)
target_link_libraries(spvmend-vulkan-layer PRIVATE spvmend_vulkan_describe)

# The loader takes a relative path from the manifest's folder, so an installation can be moved.
set(manifest_dir "${SPVMEND_SHARE_DIR}/vulkan/implicit_layer.d")
file(RELATIVE_PATH library_path "/${manifest_dir}" "/${SPVMEND_LIB_DIR}/libspvmend-vulkan-layer.so")
configure_file(manifest.json.in "${PROJECT_BINARY_DIR}/${manifest_dir}/spvmend.json" @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/${manifest_dir}/spvmend.json" DESTINATION "${manifest_dir}" COMPONENT programs)

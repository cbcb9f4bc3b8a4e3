# The database, rules, preludes and probes. The build tree links to them, so an edit needs no rebuild.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${SPVMEND_DATA_DIR}")
foreach(name IN ITEMS quirks.db patches probes)
    file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${name}" "${PROJECT_BINARY_DIR}/${SPVMEND_DATA_DIR}/${name}" SYMBOLIC)
endforeach()

file(GLOB patch_data CONFIGURE_DEPENDS patches/*.rule patches/*.ptxrule patches/*.cl)
file(GLOB probe_data CONFIGURE_DEPENDS probes/*.cl probes/*.spvasm)
install(FILES quirks.db DESTINATION "${SPVMEND_DATA_DIR}" COMPONENT data)
install(FILES ${patch_data} DESTINATION "${SPVMEND_DATA_DIR}/patches" COMPONENT data)
install(FILES ${probe_data} DESTINATION "${SPVMEND_DATA_DIR}/probes" COMPONENT data)

# What `spvmend update` installs. The same files give the same bytes.
list(TRANSFORM patch_data REPLACE "^.*/" "patches/" OUTPUT_VARIABLE bundled_patches)
list(TRANSFORM probe_data REPLACE "^.*/" "probes/" OUTPUT_VARIABLE bundled_probes)
add_custom_target(bundle
    COMMAND spvmend check "${PROJECT_BINARY_DIR}/${SPVMEND_DATA_DIR}"
    COMMAND tar --create --xz --file "${PROJECT_BINARY_DIR}/spvmend-data.tar.xz" --transform "s,^,spvmend-data/,"
        --dereference --owner=0 --group=0 --numeric-owner --mode=644 --mtime=2000-01-01T00:00Z
        quirks.db ${bundled_patches} ${bundled_probes}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Making spvmend-data.tar.xz"
    VERBATIM)

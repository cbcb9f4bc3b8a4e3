# The build tree has the layout of an installation, so everything runs from there too.
file(RELATIVE_PATH SPVMEND_BIN_DIR "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_BINDIR}")
file(RELATIVE_PATH SPVMEND_LIB_DIR "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}/spvmend")
file(RELATIVE_PATH SPVMEND_SHARE_DIR "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_DATADIR}")
set(SPVMEND_DATA_DIR "${SPVMEND_SHARE_DIR}/spvmend")

# spvmend_add_entrance(NAME SOURCE...) makes lib/spvmend/libNAME.so, which runs inside other people's processes.
# It exports only what is marked EXPORT, and stays mapped, as drivers and fork handlers keep pointers into it.
function(spvmend_add_entrance name)
    add_library(${name} MODULE ${ARGN})
    target_link_libraries(${name} PRIVATE spvmend_engine)
    target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete LINKER:-Bsymbolic)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${SPVMEND_LIB_DIR}")
    install(TARGETS ${name} LIBRARY DESTINATION "${SPVMEND_LIB_DIR}" COMPONENT programs)
endfunction()

function(spvmend_add_program name folder)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE spvmend_engine)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
    install(TARGETS ${name} RUNTIME DESTINATION "${folder}" COMPONENT programs)
endfunction()

# spvmend_add_interposer(NAME SOURCE...) makes an entrance for LD_PRELOAD, with the versions in ./exports.map.
function(spvmend_add_interposer name)
    set(map "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
    spvmend_add_entrance(${name} ${ARGN})
    target_link_options(${name} PRIVATE "LINKER:--version-script=${map}")
    # Link-time optimisation loses .symver directives.
    target_compile_options(${name} PRIVATE -fno-lto)
    set_target_properties(${name} PROPERTIES LINK_DEPENDS "${map}")
endfunction()

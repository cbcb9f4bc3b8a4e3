# It lies beside the command, as it finds the runners and the layers from there.
file(GLOB client_files CONFIGURE_DEPENDS ../../cli/launch/*.c ../../cli/common/*.c ../../cli/process/*.c)
add_executable(launch-client client.c ${client_files})
target_link_libraries(launch-client PRIVATE spvmend_probing)
set_target_properties(launch-client PROPERTIES LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${SPVMEND_BIN_DIR}")

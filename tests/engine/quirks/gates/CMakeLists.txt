add_executable(matching-quirks matching.c)
target_link_libraries(matching-quirks PRIVATE spvmend_engine)
add_executable(plan-for planning.c)
target_link_libraries(plan-for PRIVATE spvmend_engine)
set_target_properties(plan-for PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${SPVMEND_LIB_DIR}") # where it finds the data

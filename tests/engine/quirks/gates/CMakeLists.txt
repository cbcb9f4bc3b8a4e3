add_executable(matching-quirks matching.c)
target_link_libraries(matching-quirks PRIVATE spvmend_engine)

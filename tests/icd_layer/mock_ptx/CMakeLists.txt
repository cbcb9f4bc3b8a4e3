add_library(mock-ptx MODULE layer.c)
target_link_libraries(mock-ptx PRIVATE spvmend_engine)
target_link_options(mock-ptx PRIVATE LINKER:--exclude-libs,ALL)

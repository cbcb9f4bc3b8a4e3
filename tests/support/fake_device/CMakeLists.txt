add_library(fake-device MODULE layer.c)
target_link_libraries(fake-device PRIVATE spvmend_engine)
target_link_options(fake-device PRIVATE LINKER:--exclude-libs,ALL)

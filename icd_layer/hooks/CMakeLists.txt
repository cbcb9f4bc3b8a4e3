add_library(spvmend_opencl_hooks STATIC compile.c create.c describe.c queries.c records.c targets.c)
target_link_libraries(spvmend_opencl_hooks PUBLIC spvmend_engine)

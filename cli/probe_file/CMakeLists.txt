add_library(spvmend_probing STATIC glsl.c numbers.c probe.c search.c spirv_text.c values.c)
target_link_libraries(spvmend_probing PUBLIC spvmend_engine PkgConfig::SPIRV_TOOLS m)

add_library(planting-layer MODULE planting_layer.c)
target_link_libraries(planting-layer PRIVATE spvmend_engine)
target_link_options(planting-layer PRIVATE LINKER:--exclude-libs,ALL)

file(GLOB evaluator CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/cli/evaluate/*.c")
list(FILTER evaluator EXCLUDE REGEX "/(agreement|circuit|gates)\\.c$")
add_executable(evaluate evaluate.c ${evaluator})
target_link_libraries(evaluate PRIVATE spvmend_engine PkgConfig::MPFR m)

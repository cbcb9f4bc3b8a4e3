add_test_layer(planting-layer planting_layer.c)

file(GLOB evaluator CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/cli/evaluate/*.c")
list(FILTER evaluator EXCLUDE REGEX "/(agreement|circuit|gates)\\.c$")
add_executable(evaluate evaluate.c ${evaluator})
target_link_libraries(evaluate PRIVATE spvmend_engine PkgConfig::MPFR m)

# Everything below the entrances, as one static library.
set(grammar_dir "${SPIRV_HEADERS_DIR}/spirv/unified1")
add_custom_command(
    OUTPUT generated/grammar.c
    COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/spirv/generate_grammar.py" "${grammar_dir}" generated/grammar.c
    DEPENDS spirv/generate_grammar.py "${grammar_dir}/spirv.core.grammar.json"
    VERBATIM)

# patches/some_name.c is the patch "some-name"; a large one keeps its other files in patches/some_name/.
file(GLOB pass_files CONFIGURE_DEPENDS ../patches/*.c)
foreach(file IN LISTS pass_files)
    cmake_path(GET file STEM stem)
    string(REPLACE "_" "-" name "${stem}")
    string(APPEND pass_declarations "extern const struct pass pass_${stem};\n")
    string(APPEND pass_rows "    {\"${name}\", &pass_${stem}},\n")
endforeach()
file(CONFIGURE OUTPUT generated/passes.c @ONLY CONTENT "#include \"patches/pass.h\"
@pass_declarations@const struct named_pass PASSES[] = {
@pass_rows@    {NULL, NULL},
};
")

file(GLOB_RECURSE engine_files CONFIGURE_DEPENDS *.c ../patches/*.c)
add_library(spvmend_engine STATIC ${engine_files} generated/grammar.c "${CMAKE_CURRENT_BINARY_DIR}/generated/passes.c")
target_include_directories(spvmend_engine SYSTEM PUBLIC "${SPIRV_HEADERS_DIR}")
target_link_libraries(spvmend_engine PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(spvmend_engine PUBLIC
    SPVMEND_VERSION="${PROJECT_VERSION}"
    SPVMEND_PREFIX="${CMAKE_INSTALL_PREFIX}"
    SPVMEND_BIN_DIR="${SPVMEND_BIN_DIR}"
    SPVMEND_LIB_DIR="${SPVMEND_LIB_DIR}"
    SPVMEND_SHARE_DIR="${SPVMEND_SHARE_DIR}"
    SPVMEND_DATA_DIR="${SPVMEND_DATA_DIR}")
include(quirks/tables.cmake OPTIONAL)

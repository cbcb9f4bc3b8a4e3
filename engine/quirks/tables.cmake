# Compiles in what quirks.db says of drivers, for use beside a database that is older than format 3.
add_custom_command(
    OUTPUT generated/tables.c
    COMMAND Python3::Interpreter "${CMAKE_CURRENT_LIST_DIR}/generate_tables.py" "${PROJECT_SOURCE_DIR}/quirks.db" generated/tables.c
    DEPENDS "${CMAKE_CURRENT_LIST_DIR}/generate_tables.py" "${PROJECT_SOURCE_DIR}/quirks.db"
    VERBATIM)
target_sources(spvmend_engine PRIVATE generated/tables.c)

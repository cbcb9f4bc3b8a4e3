spvmend_add_program(spvmend-lift "${SPVMEND_LIB_DIR}" main.c)

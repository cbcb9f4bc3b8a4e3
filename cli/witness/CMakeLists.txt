spvmend_add_program(signal-witness "${SPVMEND_LIB_DIR}" main.c)

/* SPIR-V assembly under construction. Types and constants are declared when they are first named. */
#pragma once

#include "cli/hunt/code/term.h"

struct module {
    struct arena arena;
    const struct kernel *kernel;
    bool is_shader;
    uint32_t minor;
    struct text capabilities, interface, decorations, globals;
    struct text variables, code; /* of the function in hand */
    bool imports;
    unsigned next_id;
    const char *ids[ID_COUNT], *buffer; /* values of the function in hand */
    const char *prefix;                 /* of its variables' names */
};

const char *new_id(struct module *m);
/* Adds an instruction, and returns its result. */
const char *emit(struct module *m, const char *pattern, ...) PRINTF_LIKE(2);
void emit_effect(struct module *m, const char *pattern, ...) PRINTF_LIKE(2);
void need_capability(struct module *m, const char *name);
/* Returns `name`, which gets this definition unless it has one. */
const char *declare(struct module *m, const char *name, const char *pattern, ...) PRINTF_LIKE(3);
const char *type_id(struct module *m, struct spv_shape type);
const char *pointer_id(struct module *m, const char *storage, const char *type);
const char *array_id(struct module *m, uint32_t words);
const char *constant_id(struct module *m, struct spv_shape type, const uint64_t *bits);
const char *word_id(struct module *m, uint32_t value);

/* spirv_memory.c */
const char *emit_id(struct module *m, enum id id);
/* A pointer to the variable or the place. In a shader's buffer, to its first word. */
const char *emit_pointer(struct module *m, const struct term *place);
/* The operands of vloadn and vstoren that say where. */
const char *emit_address(struct module *m, const struct term *place);
const char *emit_load(struct module *m, const struct term *place);
void emit_store(struct module *m, const struct term *place, const char *value);

/* spirv_terms.c */
const char *emit_term(struct module *m, const struct term *term);
/* `target` is the place, for an instruction that stores. */
const char *emit_call(struct module *m, const struct term *term, const struct term *target);

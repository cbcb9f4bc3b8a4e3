/* Finds the functions and instructions in PTX text. It goes by the grammar and knows no instruction, so it
 * reads versions that are newer than itself. Nothing is copied: an edit splices the original text. */
#pragma once

#include "engine/base/list.h"
#include "engine/ptx/lexer.h"

enum {
    PTX_SIZE_LIMIT = 256 * 1024 * 1024,
    PTX_OPCODE_LIMIT = 128,
};

/* Offsets into the text, for "@!p opcode.modifiers operands;". */
struct ptx_instruction {
    uint32_t start, opcode, operands;
    uint32_t semicolon;
    uint32_t function;
};

struct ptx_function {
    struct span name;
    struct span header; /* its results, name and parameters */
    bool is_kernel;
};

struct ptx_module {
    struct span text;                    /* up to the first NUL */
    size_t after_version;                /* the offset of the token that follows the .version directive */
    LIST(struct ptx_function) functions; /* those that have a body */
    LIST(struct ptx_instruction) instructions;
};

/* Looks at the first token only. */
bool ptx_is_text(const void *code, size_t size);
/* Returns NULL, or why the code cannot be read, as a clause. The module must be closed either way. */
const char *ptx_module_open(struct ptx_module *module, struct span code);
void ptx_module_close(struct ptx_module *module);
/* Adds the kernels' names, as words, as far as the code can be read. */
void ptx_add_kernels(struct span code, struct text *kernels);

/* The opcode with its modifiers, without spaces; "" if it is past the limit. */
const char *ptx_opcode(const struct ptx_module *module, const struct ptx_instruction *instruction,
                       char buffer[PTX_OPCODE_LIMIT]);
/* Whether the opcode matches one of `patterns`: words, in which '*' stands for any text. */
bool ptx_opcode_matches(const struct ptx_module *module, const struct ptx_instruction *instruction,
                        const char *patterns);
struct ptx_lexer ptx_lex_operands(const struct ptx_module *module, const struct ptx_instruction *instruction);
/* Takes one operand, and the comma after it. */
struct span ptx_take_operand(struct ptx_lexer *lexer);

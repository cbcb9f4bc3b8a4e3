/* A kernel as text. It has one argument, the buffer. */
#pragma once

#include "cli/hunt/code/term.h"

void print_source(struct text *text, const struct kernel *kernel);
/* Assembly. Returns the minor version of SPIR-V that it needs. */
uint32_t print_spirv(struct text *text, const struct kernel *kernel);
/* For people, as OpenCL C would spell it but with the dialect's names. Operands are a, b, c and so on. */
void print_formula(struct text *text, const struct term *formula, enum dialect dialect);

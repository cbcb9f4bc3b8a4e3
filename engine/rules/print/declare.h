/* An overload's signature, and the #if that it stands under. */
#pragma once

#include "engine/rules/print/builtins.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `operand` is a name being declared
#define for_each_parameter(operand, overload)                                   \
    for (const struct overload_operand *operand = (overload)->operands;         \
         operand < (overload)->operands + (overload)->operand_count; operand++) \
        if (operand->kind == GIVEN_BY_CALLER)
// NOLINTEND(bugprone-macro-parentheses)

bool device_has_overload(const struct overload *overload, uint32_t features);
void condition_start(struct text *condition, const struct overload *overload);
/* `part` may be NULL. */
void condition_require(struct text *condition, const char *part);
void condition_require_types(struct text *condition, bool has_half, bool has_double);
/* `between` goes on both sides of the name. */
void add_signature(struct text *code, const struct overload *overload, const char *between);

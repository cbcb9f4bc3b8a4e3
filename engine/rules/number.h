/* Arithmetic on the numbers in a rule, and their bits as SPIR-V constants. */
#pragma once

#include "engine/rules/syntax.h"

struct number number_of(int64_t integer);
/* An unknown number counts as true, so that checking goes on. */
bool number_is_true(struct number number);
/* `kind` is NODE_POW2 or later; `b` is ignored where there is one operand. Returns NULL, or what is wrong. */
const char *number_compute(enum node_kind kind, struct number a, struct number b, struct number *result);

/* False if the number has a fraction and the type has none. Integers wrap. */
bool number_to_bits(struct number number, struct spv_shape shape, uint64_t *bits);
/* Integers are read as signed. */
struct number number_from_bits(uint64_t bits, struct spv_shape shape);

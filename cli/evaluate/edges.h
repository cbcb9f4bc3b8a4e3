/* Operands on which drivers and rules go wrong, and seeded random ones. */
#pragma once

#include "engine/spirv/types.h"

/* The same state gives the same numbers on every machine. */
struct random {
    uint64_t state;
};

uint64_t random_next(struct random *random);
unsigned random_below(struct random *random, size_t limit);
bool one_in(struct random *random, unsigned count);
/* A generator of its own for each `key`. */
struct random random_branch(struct random parent, uint64_t key);

/* What an operand is for. */
struct purpose {
    enum {
        FOR_VALUE,
        FOR_COUNT,    /* of bits or components */
        FOR_EXPONENT, /* of a float */
    } kind;
    uint8_t width; /* of what is counted, or of that float */
};

/* From an instruction's signature. */
struct purpose purpose_of_letter(char letter, struct spv_shape main);
/* The most telling come first. */
unsigned edge_count(struct spv_shape type, struct purpose purpose);
uint64_t edge_value(struct spv_shape type, struct purpose purpose, unsigned index);
/* Each failed `attempt` to find operands for which something is defined makes the next one tamer. */
uint64_t random_value(struct random *random, struct spv_shape type, struct purpose purpose, unsigned attempt);

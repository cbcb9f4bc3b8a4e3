/* From one instruction of a rule to its part of a circuit. */
#pragma once

#include "cli/evaluate/circuit.h"

struct builder {
    struct circuit *circuit;
    const struct typing *typing;
    struct evaluation e; /* its `does_not_apply` stops the work */
    struct wires names[RULE_MAX_NAMES], stored;
    unsigned instructions; /* of the pattern, so far */
    uint32_t own_types;    /* a bit for each scalar type in the pattern */
    bool is_in_pattern;
};

void *circuit_memory(struct builder *b, size_t size);
struct wires circuit_give_up(struct builder *b);
struct wires typed_wires(struct spv_shape shape);
struct wires constant_wires(struct builder *b, struct number number, struct spv_shape shape);
/* `given` is as for type_instruction. */
struct wires wire_instruction(struct builder *b, const struct node *node, const struct operation *operation,
                              struct wires *args, const struct value *given);

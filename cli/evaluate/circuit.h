/* Both sides of a rule, at one combination of types, as a list of calls to the evaluator. */
#pragma once

#include "cli/evaluate/compute.h"
#include "cli/evaluate/edges.h"
#include "engine/base/arena.h"
#include "engine/base/list.h"
#include "engine/rules/typings.h"

/* A value, whose components are where the calls leave them. */
struct wires {
    struct value value;
    const struct answer *first[SPV_MAX_LANES];
    const struct answer *second[SPV_MAX_LANES]; /* of a pair, or what goes through a pointer */
    struct spv_shape second_type;
};

struct gate {
    struct call call;
    const struct answer *operands[MAX_OPERANDS][SPV_MAX_LANES];
    struct answer result[SPV_MAX_LANES];
};

/* A name of the pattern that stands for any value. */
struct input {
    struct spv_shape type;
    struct purpose purpose;
    struct answer components[SPV_MAX_LANES];
};

struct circuit {
    struct arena arena;
    enum dialect dialect;
    /* If there is one, the inputs are constants, and this draws them. */
    struct random *constants;

    LIST(struct input *) inputs;
    LIST(struct gate *) gates;
    struct wires matched, replacement, condition; /* the last is a `when`'s */
    bool asks_about_constants;
    bool needs_more;    /* than the pattern's own types, so a device may be left to the next rule */
    const char *coarse; /* an instruction of the replacement whose bound is wider than the matched one's */
};

/* False if the rule does not apply, or has an instruction whose result the evaluator does not know. */
bool circuit_build(struct circuit *circuit, const struct typing *typing);
void circuit_run(struct circuit *circuit);
void circuit_free(struct circuit *circuit);

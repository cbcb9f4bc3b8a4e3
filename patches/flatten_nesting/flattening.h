/* A flattened function is a row of steps, each of them `if (next == its number) { ...; next = ...; }`. Loops
 * stay loops around their steps. A step holds one block, or several with the shallow constructs between them.
 */
#pragma once

#include "engine/spirv/structure.h"

struct block_plan {
    uint32_t step;     /* the number of its step's first block */
    uint32_t loop_end; /* if it heads a loop of steps: the first block after that */
    bool is_kept;      /* its terminator stays as it is, so its step goes on */
    struct feed *feeds;
};

/* What a block hands to a phi. */
struct feed {
    spv_id phi, value;
    struct feed *next;
};

/* An id that a flattened function defines. */
struct value_plan {
    uint32_t block;
    spv_id variable;               /* takes it to other steps */
    spv_id phi_variable;           /* brings a phi its value from other steps */
    uint32_t marked_in, copied_in; /* the last step that asked for it */
    spv_id copy;                   /* its name there */
};

struct flattening {
    struct spv_builder *b;
    struct spv_structure structure;
    struct block_plan *blocks;
    struct value_plan *values; /* for each slot */
    const struct spv_placed_function *function;
    uint32_t step;
};

/* values.c: a value that one step defines no longer dominates the others, so it goes through a variable. */

/* Finds the function's values that cross from step to step. */
void flatten_find_crossings(struct flattening *f);
/* Loads, in the current step, what this block needs from other steps. */
void flatten_import(struct flattening *f, uint32_t block);
/* Stores what other steps need from this block. */
void flatten_export(struct flattening *f, uint32_t number);
/* The value's name in the current step. */
spv_id flatten_name(struct flattening *f, spv_id id);
/* Emits the instruction, with the current step's names for its operands. `result` 0 asks for a new id. */
spv_id flatten_copy(struct flattening *f, struct spv_inst inst, spv_id result);
spv_id flatten_variable(struct flattening *f, spv_id type);

static inline struct value_plan *flatten_value(struct flattening *f, spv_id id)
{
    return &f->values[spv_slot(f->b, id)];
}

/* kernels.c: a kernel does not say where its branches meet again, or what its loops are. */

/* Fills `depths` with the number of conditions around each block of the module. */
void flatten_measure_kernel(struct flattening *f, uint32_t *depths);
/* Moves the function's blocks so that each loop's are together, and makes each a step. */
void flatten_plan_kernel(struct flattening *f);

/* steps.c: writes the function anew, by the plan for its blocks. */
void flatten_function(struct flattening *f);

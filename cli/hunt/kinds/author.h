/* What writes a random program. Each expression is defined for all values of its variables. */
#pragma once

#include "cli/hunt/kinds/test.h"

enum {
    UNIFORMS = 2 /* words of the buffer that all work-items read */
};

struct author {
    struct arena *arena;
    struct random *random;
    const struct abilities *abilities;
    uint32_t traits, items, groups;
    unsigned statements; /* that may still be written */
    bool is_in_function;
};

/* Where a statement stands. */
struct context {
    unsigned depth, loops;
    unsigned uniform_loops; /* the outermost so many have counters that all work-items share */
    bool is_uniform;        /* all work-items get here together */
    bool may_jump_apart;    /* the innermost loop has no barrier */
};

bool has_trait(const struct author *author, enum trait trait);
const struct term *author_apply(struct author *author, const char *name, const struct term *a,
                                const struct term *b);
const struct term *author_number(struct author *author, uint32_t value);
/* With `is_uniform`, all work-items of a group get the same value. */
const struct term *random_word(struct author *author, const struct context *context, bool is_uniform,
                               unsigned depth);
const struct term *random_condition(struct author *author, const struct context *context, bool is_uniform);
/* A small multiple of a power of 2, so that no step rounds. */
const struct term *random_float(struct author *author, const struct context *context);
const struct term *float_as_word(struct author *author, const struct term *value);
const struct term *random_private_place(struct author *author, const struct context *context);

/* A column has a word for each work-item. */
const struct term *global_word(struct author *author, uint32_t column, uint32_t word,
                               const struct term *index);
const struct term *own_index(struct author *author);
void add_statements(struct author *author, const struct context *context, struct actions *list,
                    unsigned count);

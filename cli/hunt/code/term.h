/* The programs that hunt writes, before they become OpenCL C or SPIR-V. Nothing here changes once it is made.
 */
#pragma once

#include "cli/evaluate/compute.h"
#include "cli/evaluate/edges.h"
#include "engine/base/arena.h"

enum term_kind {
    TERM_CONSTANT,
    TERM_OPERAND, /* of a formula; it becomes a load when the formula gets its rows */
    TERM_CALL,
    TERM_VARIABLE,
    TERM_MEMORY, /* its argument, if it has one, is the index */
    TERM_ID,
    TERM_GROUP,
    TERM_ATOMIC,   /* the first argument is the place */
    TERM_FUNCTION, /* a call of the program's one function, whose v0 and u0 are the arguments */
};

enum space {
    SPACE_GLOBAL,
    SPACE_LOCAL,
    SPACE_GENERIC, /* local memory, through a generic pointer */
    SPACE_PRIVATE,
    SPACE_WILD, /* the index is an address that points nowhere, so only code that never runs may load there */
};

enum {
    ITEM_LIMIT = 64, /* also the words of local memory */
    PRIVATE_WORDS = 4,
    LOOP_DEPTH = 3,
    OPERAND_LIMIT = 6,
};

enum variable {
    VARIABLE_VARYING = 0,
    VARIABLE_UNIFORM = 4,
    VARIABLE_SUBGROUP = 6, /* for a value that depends on the subgroup's size */
    VARIABLE_FLOAT = 7,
    VARIABLE_COUNTER = 9,
    VARIABLE_LIMIT = VARIABLE_COUNTER + LOOP_DEPTH,
    VARIABLE_COUNT = VARIABLE_LIMIT + LOOP_DEPTH,
};
extern const char *const VARIABLE_NAMES[VARIABLE_COUNT];

enum id {
    ID_GLOBAL,
    ID_LOCAL,
    ID_GROUP,
    ID_LANE,   /* this and the rest ask about the subgroup */
    ID_LEADER, /* 1 in one of its work-items */
    ID_SUBGROUP_SIZE,
    ID_SUBGROUP_COUNT,
    ID_COUNT,
};

enum group_form {
    GROUP_REDUCE,
    GROUP_INCLUSIVE,
    GROUP_EXCLUSIVE,
    GROUP_BROADCAST,
    GROUP_SHUFFLE,
    GROUP_ALL,
    GROUP_ANY,
    GROUP_FORM_COUNT,
};

enum combiner {
    COMBINE_ADD,
    COMBINE_MIN,
    COMBINE_MAX,
    COMBINE_AND,
    COMBINE_OR,
    COMBINE_XOR,
    COMBINE_SUB, /* only atomics have the rest */
    COMBINE_INC,
    COMBINE_DEC,
    COMBINE_EXCHANGE,
    COMBINE_COMPARE_EXCHANGE,
    COMBINER_COUNT,
};

struct term {
    enum term_kind kind;
    struct spv_shape type;
    const struct term *args[MAX_OPERANDS];
    unsigned count;
    uint32_t number;        /* of an operand, variable or id; the offset in bytes of global memory */
    const uint64_t *bits;   /* a constant's components */
    struct purpose purpose; /* an operand's */

    struct call call;
    struct spv_shape main; /* the T of its signature */
    bool is_cast; /* OpenCL C spells this conversion as a cast; a broadcast in SPIR-V passes a bool */

    enum space space;
    bool is_unpadded;
    char name; /* if a load has one, OpenCL C puts it in a variable first */

    enum group_form form;
    enum combiner combiner;
    bool is_in_subgroup;
    bool is_explicit; /* an atomic in the spelling of OpenCL C 2.0 */
};

enum action_kind {
    DO_ASSIGN, /* with no target, the value is dropped */
    DO_IF,
    DO_LOOP, /* the value is the count, and the number the depth */
    DO_BREAK,
    DO_CONTINUE,
    DO_RETURN,
    DO_BARRIER, /* the number has the fences */
};

enum {
    FENCE_LOCAL = 1,
    FENCE_GLOBAL = 2,
};

struct action {
    enum action_kind kind;
    uint32_t number;
    const struct term *target, *value;
    const struct action *body, *otherwise, *next;
};

struct kernel {
    enum dialect dialect;
    const struct action *body, *function;
    uint32_t items, groups;
    uint32_t subgroup_size; /* 0 leaves it to the driver */
    bool is_strict;         /* float operations must not be fused */
};

/* A list under construction. */
struct actions {
    struct action *first, *last;
};

extern const struct spv_shape WORD, SIGNED_WORD, FLOAT_WORD;

/* Each exits when memory runs out. */
void *make(struct arena *arena, size_t count, size_t size);
char *make_text(struct arena *arena, const char *pattern, ...) PRINTF_LIKE(2);
struct term *term_new(struct arena *arena, struct term term);
const struct term *term_constant(struct arena *arena, struct spv_shape type, uint64_t bits);
const struct term *term_variable(struct arena *arena, unsigned number);
const struct term *term_id(struct arena *arena, enum id id);
const struct term *term_memory(struct arena *arena, enum space space, struct spv_shape type, uint32_t offset,
                               const struct term *index);
/* With the types of the signature, and no arguments yet. */
struct term *term_call(struct arena *arena, enum dialect dialect, const struct instruction *instruction,
                       struct spv_shape main, struct spv_shape second);
/* The instruction of this SPIR-V name. Its T is the type of the last argument; `b` and `c` may be NULL. */
const struct term *term_apply(struct arena *arena, enum dialect dialect, const char *name,
                              const struct term *a, const struct term *b, const struct term *c);
/* A plain conversion. `is_signed` says how to read an integer. */
const struct term *term_convert(struct arena *arena, enum dialect dialect, const struct term *value,
                                bool is_signed, struct spv_shape to);
void actions_add(struct arena *arena, struct actions *list, struct action action);
void actions_assign(struct arena *arena, struct actions *list, const struct term *target,
                    const struct term *value);

/* Such as "uint4". It lasts until the eighth call after this one. */
const char *type_text(struct spv_shape type);
/* In OpenCL C or in SPIR-V, such as "convert_int4_sat" and "ConvertFToS". */
void add_term_name(struct text *text, const struct term *term, enum dialect dialect);
/* In the buffer. A shader has a word or more for each component, so that it needs no narrow storage. */
uint32_t component_stride(enum dialect dialect, struct spv_shape type);
uint32_t element_stride(enum dialect dialect, struct spv_shape type, bool is_unpadded);

/* What some code uses. */
struct usage {
    uint32_t features, variables, spaces, ids, fences;
    bool needs_cl_2, calls_function;
};
void add_term_usage(struct usage *usage, const struct term *term, enum dialect dialect);
void add_usage(struct usage *usage, const struct action *actions, enum dialect dialect);
struct usage kernel_usage(const struct kernel *kernel);

/* Works out a rule's replacement. The same code serves three times: on made-up types for `spvmend check`, as
 * a rehearsal that changes nothing, and then to write the instructions. */
#pragma once

#include "engine/rules/number.h"
#include "engine/spirv/pieces.h"

struct value {
    enum {
        VALUE_NONE, /* not bound yet, no result, or an error */
        VALUE_NUMBER,
        VALUE_TYPED,  /* a scalar or vector */
        VALUE_OPAQUE, /* handed on as it is */
        VALUE_PAIR,   /* a struct of two values of `shape` */
    } kind;
    struct spv_shape shape;
    spv_id id;
    spv_id type; /* for what has no shape, and for the matched instruction */
    struct number number;
};

/* An instruction that is offered to the rules: one of the module's, or one that a rule is about to write. */
struct site {
    struct spv_inst inst;
    struct decorations decorations;
};

struct evaluation {
    const struct rule *rule;
    struct value names[RULE_MAX_NAMES];
    struct value result; /* of the matched instruction */
    const struct operation *matched;
    struct decorations matched_decorations;

    struct spv_builder *b; /* NULL while checking */
    struct spv_inst inst, function;
    spv_id label; /* of the input's block */
    struct spv_pieces *pieces;
    spv_id otherwise; /* where an open branch goes if its condition fails; else 0 */
    /* Takes each new instruction; NULL when nothing is written. */
    void (*write)(void *context, const struct site *site);
    void *context;

    uint8_t lanes;       /* of the rule's first typed name, even while one component is worked on */
    bool does_not_apply; /* a condition failed, which is no error */
    char error[160];
    unsigned error_line;
};

/* False if the rule does not apply, or on an error. */
bool evaluate_rule(struct evaluation *e);
/* The same, but it stops before the replacement. */
bool evaluate_conditions(struct evaluation *e);

/* Types (typing.c) */
void evaluation_error(struct evaluation *e, const struct node *node, const char *format, ...) PRINTF_LIKE(3);
bool evaluation_stopped(const struct evaluation *e);
/* Signedness does not count: a rule's integers have none. */
bool same_shape(struct spv_shape a, struct spv_shape b);
/* For messages. */
struct type_name {
    char text[24];
};
struct type_name type_name(const struct value *value);

/* The type that `spec` stands for, beside a value of type `basis`. */
struct value resolve_type(struct evaluation *e, const struct node *node, struct type_spec spec,
                          struct spv_shape basis);
/* Checks an instruction's operands, and gives each number among them the shape that it will have. Returns the
 * result's type. `given` is the type that a pattern's instruction is assumed to have; NULL elsewhere. */
struct value type_instruction(struct evaluation *e, const struct node *node,
                              const struct operation *operation, struct value *args,
                              const struct value *given);

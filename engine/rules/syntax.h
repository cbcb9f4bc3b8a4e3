/* A parsed rule. */
#pragma once

#include "engine/rules/rules.h"
#include "engine/spirv/types.h"

enum {
    RULE_MAX_NAMES = 64,
    RULE_MAX_DEPTH = 32,
    RULE_MAX_ARGS = 18, /* a shuffle of 16 components */
    RULE_MAX_ALTERNATIVES = 32,
    RULE_MAX_DECORATIONS = 4,
};

/* A value that is known while the rule is applied, and has no SPIR-V type yet. */
struct number {
    enum {
        NUMBER_INTEGER,
        NUMBER_REAL,
        NUMBER_UNKNOWN, /* only while checking */
    } kind;
    int64_t integer;
    double real;
};

/* What follows a colon. */
struct type_spec {
    enum {
        TYPE_NONE,
        TYPE_SCALARS,
        TYPE_ANY,
        TYPE_WIDE,
        TYPE_NARROW,
        TYPE_RESULT,
        TYPE_OF_NAME,
    } kind;
    uint8_t scalars; /* a bit for each of RULE_SCALARS */
    uint8_t lanes;   /* 0: not given */
    uint8_t name;
};

enum {
    RULE_SCALAR_COUNT = 8
};
extern const struct spv_shape RULE_SCALARS[RULE_SCALAR_COUNT];

struct decoration {
    uint32_t kind;
    uint32_t operand;
    bool has_operand;
};

struct decorations {
    struct decoration items[RULE_MAX_DECORATIONS];
    unsigned count;
};

struct operation {
    const struct spv_op_info *info;
    const struct signature *signature;
};

enum node_kind {
    NODE_NUMBER,
    NODE_NAME,
    NODE_INSTRUCTION,
    NODE_SAME,
    /* These make SPIR-V values. */
    NODE_VOLATILE,
    NODE_SPLAT,
    NODE_PAIR,
    NODE_IF,
    /* These make numbers from values or from the module. */
    NODE_BITS,
    NODE_LANES,
    NODE_CONSTANT,
    NODE_VALUE,
    NODE_KERNEL,
    NODE_SHADER,
    /* These make numbers from numbers. */
    NODE_POW2,
    NODE_NEGATE,
    NODE_NOT,
    NODE_OR,
    NODE_AND,
    NODE_EQUAL,
    NODE_UNEQUAL,
    NODE_LESS,
    NODE_AT_MOST,
    NODE_GREATER,
    NODE_AT_LEAST,
    NODE_BIT_OR,
    NODE_BIT_AND,
    NODE_SHIFT_LEFT,
    NODE_SHIFT_RIGHT,
    NODE_ADD,
    NODE_SUBTRACT,
    NODE_MULTIPLY,
    NODE_DIVIDE,
};

#define NO_NAME UINT8_MAX

struct node {
    enum node_kind kind;
    unsigned line;
    uint8_t depth;
    uint8_t name; /* a NODE_NAME's; in a pattern, also the name that an instruction's value gets */
    uint8_t arg_count;
    uint8_t operation_count; /* a pattern may give alternatives */
    struct type_spec type;
    struct number number;
    struct decorations decorations;
    const struct node **args;
    const struct operation *operations;
};

struct statement {
    enum {
        STATEMENT_LET,
        STATEMENT_WHERE,
        STATEMENT_WHEN,
        STATEMENT_STORE,
    } kind;
    uint8_t name; /* a `let`'s */
    const struct node *value;
    const struct node *pointer; /* a `store`'s */
    const struct statement *next;
};

struct rule {
    unsigned line;
    const struct node *pattern;
    const struct statement *statements;
    const struct node *replacement;
    uint8_t name_count;
    uint8_t capture_count; /* the pattern's names come first */
    uint8_t reference;     /* the first name with a scalar or vector type: `bits` and `lanes` are its */
    bool for_each_component;
    bool uses_same;
    bool has_when;
    bool keeps_instruction; /* it replaces the instruction by itself, only to keep later rules off */
    bool is_self_contained; /* it computes the same in a function of its own */
    unsigned weight;        /* roughly how much code it writes */
    const struct rule *next;
};

/* OpenCL C's built-in functions, and the SPIR-V instruction that each overload stands for. */
#pragma once

#include "engine/rules/print/types.h"

enum {
    OVERLOAD_MAX_OPERANDS = 4,
    NO_ROUNDING = -1,
};

struct overload_operand {
    enum {
        GIVEN_BY_CALLER,
        GIVEN_AS_CONSTANT,
        GIVEN_AS_LITERAL,
    } kind;
    struct c_type type;     /* as the function takes it */
    struct spv_shape shape; /* as the instruction does: a scalar may become a vector, or an int a bool */
    uint32_t value;
    bool is_output; /* a pointer that only takes a second result */
};

struct overload {
    char name[48];
    const char *guard;            /* the #if under which drivers have it, apart from its types; or NULL */
    const struct spv_op_info *op; /* NULL where it needs no instruction */
    bool is_conversion, saturates;
    int rounding;
    struct overload_operand result, operands[OVERLOAD_MAX_OPERANDS];
    unsigned operand_count;
};

struct overload_search {
    /* Each is optional. An instruction is asked about first, and then a name. Overloads of that name with
     * other instructions may be visited too. */
    bool (*wants_op)(void *context, const struct spv_op_info *op);
    bool (*wants_name)(void *context, const char *name);
    void (*visit)(void *context, const struct overload *overload);
    void *context;
    bool has_stand_ins; /* also functions that only serve to print an instruction, as fmod does for FRem */
};

/* All but the conversions. */
void functions_for_each(const struct overload_search *search);

/* Conversions (conversions.c) */

void conversions_for_each(const struct overload_search *search);
struct overload conversion_of(struct spv_shape from, struct spv_shape to, bool saturates, int rounding);

extern const char *const ROUNDING_SUFFIXES[4];

/* The types that an instruction takes and gives, which the grammar does not say. */
#pragma once

#include "engine/spirv/grammar.h"

/* What an id operand must be. Scopes, semantics and literals are not listed. */
enum operand_code {
    /* The main operand, which the others are measured against. */
    OPERAND_INT = 'i',
    OPERAND_FLOAT = 'f',
    OPERAND_BOOL = 'b',
    OPERAND_MAIN = 'n',
    OPERAND_LIKE_MAIN = '=',
    OPERAND_INT_LANES = 'j', /* integers of any width, as many as the main operand has components */
    OPERAND_CONDITION = 'c',
    OPERAND_SCALAR_INT = 's',
    OPERAND_ANY = '*',
};

enum result_code {
    RESULT_MAIN,
    RESULT_BOOLS,
    RESULT_ONE_BOOL,
    RESULT_COMPONENT,
    RESULT_TO_INT,
    RESULT_TO_FLOAT,
    RESULT_BITCAST,
    RESULT_CONSTRUCT,
    RESULT_SHUFFLE,
    RESULT_PAIR,
    RESULT_PACKED,
    RESULT_TWO_FLOATS,
    RESULT_FOUR_FLOATS,
    RESULT_UNCHECKED, /* the main operand's type, unless the rule gives another */
};

struct signature {
    const char *operands; /* the last code repeats */
    enum result_code result;
    const char *names;
};

const struct signature *signature_of(const struct spv_op_info *op);

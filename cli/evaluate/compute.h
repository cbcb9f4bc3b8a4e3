/* The evaluator: what one instruction may give for its operands. hunt and check both use it. */
#pragma once

#include "cli/evaluate/answer.h"
#include "cli/evaluate/instruction.h"

/* SPIR-V's FPRoundingMode, plus 1. */
enum rounding {
    ROUNDING_DEFAULT,
    ROUNDING_RTE,
    ROUNDING_RTZ,
    ROUNDING_RTP,
    ROUNDING_RTN,
};

struct call {
    const struct instruction *instruction;
    enum dialect dialect;
    enum rounding rounding;
    struct spv_shape result, operands[MAX_OPERANDS];
    unsigned count;
};

/* Each operand and the result is an array of components. An elementwise instruction works out only the first
 * `lanes`. If an operand is not exact, nothing is promised of the result. */
void compute(const struct call *call, const struct answer *const *operands, struct answer *result,
             unsigned lanes);

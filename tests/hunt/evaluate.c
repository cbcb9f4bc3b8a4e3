/* Reads lines of "INSTRUCTION OPERAND_TYPE RESULT_TYPE BITS BITS BITS", where a type is its place in SCALARS,
 * and prints the ideal result's bits and what OpenCL allows. */
#include "cli/evaluate/compute.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t next_number(void)
{
    const char *word = strtok(NULL, " \n");
    return word ? strtoull(word, NULL, 10) : 0;
}

int main(void)
{
    for (char line[256]; fgets(line, sizeof(line), stdin);) {
        const char *name = strtok(line, " ");
        struct call call = {.instruction = instruction_named(name, 0), .dialect = DIALECT_KERNEL};
        call.instruction = call.instruction ? call.instruction : instruction_named(name, SATURATES);
        if (!call.instruction)
            return 1;
        struct spv_shape type = SCALARS[next_number() % SCALAR_COUNT];
        call.result = SCALARS[next_number() % SCALAR_COUNT];
        call.count = operand_count(call.instruction);
        struct answer operands[MAX_OPERANDS], result;
        for (unsigned i = 0; i < call.count; i++) {
            call.operands[i] = type;
            operands[i] = exactly(next_number());
        }
        compute(&call, (const struct answer *[]){&operands[0], &operands[1], &operands[2]}, &result, 1);
        AUTO_TEXT struct text allowed = {0};
        add_answer_text(&allowed, call.result, &result);
        printf("%" PRIu64 " %s\n", result.bits, text_string(&allowed));
    }
    return 0;
}

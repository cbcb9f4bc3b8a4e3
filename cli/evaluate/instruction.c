#include "cli/evaluate/instruction.h"

#include <string.h>

const struct spv_shape SCALARS[SCALAR_COUNT] = {
    {SPV_INT, 8, 1, true},     {SPV_INT, 8, 1, false},    {SPV_INT, 16, 1, true},    {SPV_INT, 16, 1, false},
    {SPV_INT, 32, 1, true},    {SPV_INT, 32, 1, false},   {SPV_INT, 64, 1, true},    {SPV_INT, 64, 1, false},
    {SPV_FLOAT, 16, 1, false}, {SPV_FLOAT, 32, 1, false}, {SPV_FLOAT, 64, 1, false},
};

static const struct instructions *const TABLES[] = {&INTEGER_INSTRUCTIONS, &FLOAT_INSTRUCTIONS,
                                                    &GLSL_INSTRUCTIONS, &MIXED_INSTRUCTIONS};

size_t instruction_count(void)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        count += TABLES[i]->count;
    return count;
}

const struct instruction *instruction_at(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(TABLES); index -= TABLES[i++]->count)
        if (index < TABLES[i]->count)
            return &TABLES[i]->items[index];
    return NULL;
}

const struct instruction *instruction_named(const char *spirv, uint32_t flags)
{
    const struct instruction *row;
    for (size_t i = 0; (row = instruction_at(i)); i++)
        if (row->spirv && (row->flags & (SATURATES | SECOND)) == flags && strcmp(row->spirv, spirv) == 0)
            return row;
    return NULL;
}

bool is_in_dialect(const struct instruction *instruction, enum dialect dialect)
{
    if (dialect == DIALECT_SOURCE)
        return instruction->source;
    bool is_kernel = dialect == DIALECT_KERNEL;
    return instruction->spirv && !has_prefix(instruction->spirv, is_kernel ? "GLSL." : "OpenCL.") &&
           !(instruction->flags & (is_kernel ? NOT_IN_KERNELS : NOT_IN_SHADERS));
}

unsigned operand_count(const struct instruction *instruction)
{
    return (unsigned)strcspn(instruction->signature + 2, "/");
}

struct spv_shape type_of_letter(char letter, struct spv_shape main, struct spv_shape second)
{
    uint8_t lanes = letter >= 'a' ? 1 : main.lanes;
    switch (letter) {
    case 'R':
    case 'K':
        return second;
    case 'V':
        return (struct spv_shape){main.kind, main.bits, second.lanes, main.is_signed};
    case 'U':
    case 'S':
        return (struct spv_shape){SPV_INT, main.bits, lanes, letter == 'S'};
    case 'M':
        return (struct spv_shape){SPV_INT, lanes == 1 ? 32 : main.bits, lanes, true};
    case 'W':
        return (struct spv_shape){SPV_INT, (uint8_t)(2 * main.bits), lanes, main.is_signed};
    case 'F':
    case 'H':
        return (struct spv_shape){SPV_FLOAT, letter == 'H' ? 16 : main.bits, lanes, false};
    case 'B':
    case 'b':
        return (struct spv_shape){SPV_BOOL, main.bits, lanes, false};
    case 'N':
    case 'n':
    case 'o':
    case 'p':
        return (struct spv_shape){SPV_INT, 32, lanes, letter == 'N' || letter == 'n'};
    default:
        return (struct spv_shape){main.kind, main.bits, lanes, main.is_signed};
    }
}

bool is_elementwise(const struct instruction *instruction)
{
    return instruction->meaning < DOT;
}

unsigned scalar_bit(struct spv_shape type)
{
    int width = __builtin_ctz(type.bits);
    return type.kind == SPV_FLOAT ? 1u << (width + 4) : 1u << (2 * (width - 3) + !type.is_signed);
}

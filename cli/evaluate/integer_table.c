/* Operators and built-ins on integers and bools. */
#include "cli/evaluate/instruction.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* OpenCL C has one name where SPIR-V has a signed and an unsigned instruction. */
#define BY_SIGN(name, signature, types, meaning, flags)                     \
    {"OpenCL.s_" name, name, signature, (types)&SIGNED, meaning, flags},    \
    {                                                                       \
        "OpenCL.u_" name, name, signature, (types)&UNSIGNED, meaning, flags \
    }
#define ORDER(name, symbol, orders)                                                         \
    {"S" name, "%0 " symbol " %1", "B:TT", SIGNED, COMPARE, CHAINS, .detail = (orders)},    \
    {                                                                                       \
        "U" name, "%0 " symbol " %1", "B:TT", UNSIGNED, COMPARE, CHAINS, .detail = (orders) \
    }
#define VECTORS (~3u)

static const struct instruction ROWS[] = {
    {"IAdd", "%0 + %1", "T:TT", INTEGERS, ADD, CHAINS},
    {"ISub", "%0 - %1", "T:TT", INTEGERS, SUBTRACT, CHAINS},
    {"IMul", "%0 * %1", "T:TT", INTEGERS, MULTIPLY, CHAINS},
    {"SDiv", "%0 / %1", "T:TT", SIGNED, DIVIDE, CHAINS},
    {"UDiv", "%0 / %1", "T:TT", UNSIGNED, DIVIDE, CHAINS},
    {"SRem", "%0 % %1", "T:TT", SIGNED, REMAINDER, CHAINS},
    {"UMod", "%0 % %1", "T:TT", UNSIGNED, REMAINDER, CHAINS},
    {"SMod", NULL, "T:TT", SIGNED, MODULO},
    {"SNegate", "-%0", "T:T", INTEGERS, NEGATE, CHAINS},
    {"Not", "~%0", "T:T", INTEGERS, INVERT, CHAINS},
    {"BitwiseAnd", "%0 & %1", "T:TT", INTEGERS, AND, CHAINS},
    {"BitwiseOr", "%0 | %1", "T:TT", INTEGERS, OR, CHAINS},
    {"BitwiseXor", "%0 ^ %1", "T:TT", INTEGERS, XOR, CHAINS},
    {"ShiftLeftLogical", "%0 << %1", "T:TC", INTEGERS, SHIFT_LEFT, CHAINS},
    {"ShiftRightLogical", "%0 >> %1", "T:TC", UNSIGNED, SHIFT_RIGHT, CHAINS},
    {"ShiftRightArithmetic", "%0 >> %1", "T:TC", SIGNED, SHIFT_RIGHT, CHAINS},
    {"ShiftLeftLogical", NULL, "T:TK", UNSIGNED, SHIFT_LEFT, .second_types = UNSIGNED},
    {"ShiftRightLogical", NULL, "T:TK", UNSIGNED, SHIFT_RIGHT, .second_types = UNSIGNED},
    {"ShiftRightArithmetic", NULL, "T:TK", SIGNED, SHIFT_RIGHT, .second_types = UNSIGNED},
    {"IEqual", "%0 == %1", "B:TT", INTEGERS, COMPARE, CHAINS, .detail = EQUAL},
    {"INotEqual", "%0 != %1", "B:TT", INTEGERS, COMPARE, CHAINS, .detail = LESS | GREATER},
    ORDER("LessThan", "<", LESS),
    ORDER("LessThanEqual", "<=", LESS | EQUAL),
    ORDER("GreaterThan", ">", GREATER),
    ORDER("GreaterThanEqual", ">=", GREATER | EQUAL),

    {"IAddCarry", NULL, "T:TT/T", UNSIGNED, ADD},
    {"IAddCarry", NULL, "T:TT/T", UNSIGNED, CARRY, SECOND},
    {"ISubBorrow", NULL, "T:TT/T", UNSIGNED, SUBTRACT},
    {"ISubBorrow", NULL, "T:TT/T", UNSIGNED, BORROW, SECOND},
    {"UMulExtended", NULL, "T:TT/T", UNSIGNED, MULTIPLY},
    {"UMulExtended", NULL, "T:TT/T", UNSIGNED, MUL_HIGH, SECOND | CHAINS},
    {"SMulExtended", NULL, "T:TT/T", SIGNED, MULTIPLY},
    {"SMulExtended", NULL, "T:TT/T", SIGNED, MUL_HIGH, SECOND | CHAINS},
    {"BitCount", NULL, "T:T", UNSIGNED, ONES, SHADERS_TAKE_32 | CHAINS},
    {"BitReverse", NULL, "T:T", UNSIGNED, REVERSE, NOT_IN_KERNELS | SHADERS_TAKE_32 | CHAINS},
    {"BitFieldSExtract", NULL, "T:Too", SIGNED, FIELD_EXTRACT, NOT_IN_KERNELS | SHADERS_TAKE_32},
    {"BitFieldUExtract", NULL, "T:Too", UNSIGNED, FIELD_EXTRACT, NOT_IN_KERNELS | SHADERS_TAKE_32},
    {"BitFieldInsert", NULL, "T:TToo", UNSIGNED, FIELD_INSERT, NOT_IN_KERNELS | SHADERS_TAKE_32},

    {"LogicalAnd", "%0 && %1", "B:BB", INT_32 &UNSIGNED, BOTH},
    {"LogicalOr", "%0 || %1", "B:BB", INT_32 &UNSIGNED, EITHER},
    {"LogicalNot", "!%0", "B:B", INT_32 &UNSIGNED, NEITHER},
    {"LogicalEqual", NULL, "B:BB", INT_32 &UNSIGNED, COMPARE, .detail = EQUAL},
    {"LogicalNotEqual", NULL, "B:BB", INT_32 &UNSIGNED, COMPARE, .detail = LESS | GREATER},
    {NULL, "%0 && %1", "B:TT", INTEGERS, BOTH},
    {NULL, "%0 || %1", "B:TT", INTEGERS, EITHER},
    {NULL, "!%0", "B:T", INTEGERS, NEITHER},
    {"Any", NULL, "b:B", INT_32 &UNSIGNED, ANY, .sizes = VECTORS},
    {"All", NULL, "b:B", INT_32 &UNSIGNED, ALL, .sizes = VECTORS},
    {NULL, "any", "n:T", SIGNED, ANY},
    {NULL, "all", "n:T", SIGNED, ALL},

    {"OpenCL.s_abs", "abs", "U:T", SIGNED, ABS, CHAINS},
    {"OpenCL.u_abs", "abs", "U:T", UNSIGNED, ABS},
    BY_SIGN("abs_diff", "U:TT", INTEGERS, ABS_DIFF, CHAINS),
    BY_SIGN("add_sat", "T:TT", INTEGERS, ADD, SATURATES | CHAINS),
    BY_SIGN("sub_sat", "T:TT", INTEGERS, SUBTRACT, SATURATES | CHAINS),
    BY_SIGN("mad_sat", "T:TTT", INTEGERS, MAD, SATURATES),
    BY_SIGN("hadd", "T:TT", INTEGERS, HALF_SUM, CHAINS),
    BY_SIGN("rhadd", "T:TT", INTEGERS, HALF_SUM_UP, CHAINS),
    BY_SIGN("min", "T:TT", INTEGERS, MIN, CHAINS),
    BY_SIGN("max", "T:TT", INTEGERS, MAX, CHAINS),
    BY_SIGN("clamp", "T:TTT", INTEGERS, CLAMP, CHAINS),
    BY_SIGN("mul_hi", "T:TT", INTEGERS, MUL_HIGH, CHAINS),
    BY_SIGN("mad_hi", "T:TTT", INTEGERS, MAD_HIGH, 0),
    BY_SIGN("mul24", "T:TT", INT_32, MAD_24, 0),
    BY_SIGN("mad24", "T:TTT", INT_32, MAD_24, 0),
    BY_SIGN("upsample", "W:TU", INTEGERS & ~INT_64, UPSAMPLE, 0),
    {NULL, "min", "T:Tt", INTEGERS, MIN, .sizes = VECTORS},
    {NULL, "max", "T:Tt", INTEGERS, MAX, .sizes = VECTORS},
    {NULL, "clamp", "T:Ttt", INTEGERS, CLAMP, .sizes = VECTORS},
    {"OpenCL.rotate", "rotate", "T:TC", INTEGERS, ROTATE, CHAINS},
    {"OpenCL.clz", "clz", "T:T", INTEGERS, LEADING_ZEROS, CHAINS},
    {"OpenCL.ctz", "ctz", "T:T", INTEGERS, TRAILING_ZEROS, NEEDS_CL_2},
    {"OpenCL.popcount", "popcount", "T:T", INTEGERS, ONES, CHAINS},
};

const struct instructions INTEGER_INSTRUCTIONS = {ROWS, COUNT_OF(ROWS)};

/* What converts, chooses, moves, loads and stores values of any type. */
#include "cli/evaluate/instruction.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define CONVERSION(name, from, to, meaning, flags)                                               \
    {                                                                                            \
        name, "convert", "R:T", from, meaning, CONVERTS | ROUNDS | (flags), .second_types = (to) \
    }
#define SATURATING (SATURATES | NOT_IN_SHADERS)
#define VECTORS (~3u)
#define POWERS_OF_2 (1 << 2 | 1 << 4 | 1 << 8 | 1 << 16)

static const struct instruction ROWS[] = {
    CONVERSION("SConvert", SIGNED, INTEGERS, RESIZE, 0),
    CONVERSION("UConvert", UNSIGNED, INTEGERS, RESIZE, 0),
    CONVERSION("SConvert", SIGNED, SIGNED, RESIZE, SATURATING),
    CONVERSION("UConvert", UNSIGNED, UNSIGNED, RESIZE, SATURATING),
    CONVERSION("SatConvertSToU", SIGNED, UNSIGNED, RESIZE, SATURATING),
    CONVERSION("SatConvertUToS", UNSIGNED, SIGNED, RESIZE, SATURATING),
    CONVERSION("ConvertFToS", FLOATS, SIGNED, TO_INTEGER, 0),
    CONVERSION("ConvertFToU", FLOATS, UNSIGNED, TO_INTEGER, 0),
    CONVERSION("ConvertFToS", FLOATS, SIGNED, TO_INTEGER, SATURATING),
    CONVERSION("ConvertFToU", FLOATS, UNSIGNED, TO_INTEGER, SATURATING),
    CONVERSION("ConvertSToF", SIGNED, FLOATS, TO_FLOAT, 0),
    CONVERSION("ConvertUToF", UNSIGNED, FLOATS, TO_FLOAT, 0),
    CONVERSION("FConvert", FLOATS, FLOATS, TO_FLOAT, 0),
    {"Bitcast", "as", "R:T", NUMBERS, BITCAST, CONVERTS, .second_types = NUMBERS},

    {"CopyObject", NULL, "T:T", NUMBERS, COPY},
    {"Select", "%0 ? %1 : %2", "T:BTT", NUMBERS, SELECT},
    {"OpenCL.select", "select", "T:TTU", NUMBERS, SELECT_BY_SIGN},
    {NULL, "select", "T:TTS", NUMBERS, SELECT_BY_SIGN},
    {"OpenCL.bitselect", "bitselect", "T:TTT", NUMBERS, SELECT_BITS},
    {"OpenCL.shuffle", "shuffle", "V:TR", NUMBERS, SHUFFLE, .second_types = UNSIGNED, .sizes = POWERS_OF_2},
    {"OpenCL.shuffle2", "shuffle2", "V:TTR", NUMBERS, SHUFFLE, .second_types = UNSIGNED,
     .sizes = POWERS_OF_2},
    {"VectorExtractDynamic", NULL, "t:To", NUMBERS, EXTRACT, .sizes = VECTORS},
    {"VectorInsertDynamic", NULL, "T:Tto", NUMBERS, INSERT, .sizes = VECTORS},

    {"OpenCL.vloadn", "vload", "T:T", NUMBERS, COPY, LOADS | UNPADDED, .sizes = VECTORS},
    {"OpenCL.vstoren", "vstore", "T:T", NUMBERS, COPY, STORES | UNPADDED, .sizes = VECTORS},
    {"OpenCL.vload_half", "vload_half", "T:H", FLOAT, TO_FLOAT, LOADS, .sizes = 1 << 1},
    {"OpenCL.vload_halfn", "vload_half", "T:H", FLOAT, TO_FLOAT, LOADS | UNPADDED, .sizes = VECTORS},
    {"OpenCL.vloada_halfn", "vloada_half", "T:H", FLOAT, TO_FLOAT, LOADS, .sizes = VECTORS},
    {"OpenCL.vstore_half", "vstore_half", "H:T", FLOAT | DOUBLE, TO_FLOAT, STORES | ROUNDS, .sizes = 1 << 1},
    {"OpenCL.vstore_halfn", "vstore_half", "H:T", FLOAT | DOUBLE, TO_FLOAT, STORES | ROUNDS | UNPADDED,
     .sizes = VECTORS},
    {"OpenCL.vstorea_halfn", "vstorea_half", "H:T", FLOAT | DOUBLE, TO_FLOAT, STORES | ROUNDS,
     .sizes = VECTORS},
};

const struct instructions MIXED_INSTRUCTIONS = {ROWS, COUNT_OF(ROWS)};

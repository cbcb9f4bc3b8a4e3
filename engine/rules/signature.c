#include "engine/rules/signature.h"

#include <fnmatch.h>
#include <string.h>

/* Names are shell patterns, and the first row that matches counts. */
static const struct signature CORE[] = {
    {"i=", RESULT_PAIR, "IAddCarry ISubBorrow ?MulExtended"},
    {"i=", RESULT_MAIN, "IAdd ISub IMul [SU]Div [SU]Mod SRem SNegate Not Bitwise* BitReverse"},
    {"f=", RESULT_MAIN, "FAdd FSub FMul FDiv FRem FMod FNegate QuantizeToF16"},
    {"ij", RESULT_MAIN, "Shift*"},
    {"is", RESULT_MAIN, "BitField?Extract"},
    {"i=s", RESULT_MAIN, "BitFieldInsert"},
    {"i=", RESULT_BOOLS, "IEqual INotEqual [SU]GreaterThan* [SU]LessThan*"},
    {"f=", RESULT_BOOLS, "FOrd* FUnord* IsNan IsInf IsFinite IsNormal SignBitSet Ordered Unordered"},
    {"b=", RESULT_MAIN, "Logical*"},
    {"b", RESULT_ONE_BOOL, "Any All"},
    {"cn=", RESULT_MAIN, "Select"},
    {"i", RESULT_TO_INT, "[SU]Convert SatConvert* BitCount"},
    {"f", RESULT_TO_INT, "ConvertFTo?"},
    {"i", RESULT_TO_FLOAT, "Convert?ToF"},
    {"f", RESULT_TO_FLOAT, "FConvert"},
    {"n", RESULT_BITCAST, "Bitcast"},
    {"f=", RESULT_COMPONENT, "Dot"},
    {"ns", RESULT_COMPONENT, "CompositeExtract VectorExtractDynamic"},
    {"*n", RESULT_MAIN, "CompositeInsert"},
    {"n*", RESULT_CONSTRUCT, "CompositeConstruct"},
    {"n*", RESULT_SHUFFLE, "VectorShuffle"},
    {"ns", RESULT_MAIN, "CopyObject Group*Broadcast* Group*Shuffle* GroupNonUniformQuad*"},
    {"is", RESULT_MAIN, "Group*[SU]M[ia][nx] Group*IAdd Group*IMul Group*Bitwise*"},
    {"fs", RESULT_MAIN, "Group*FM[ia][nx] Group*FAdd Group*FMul"},
    {"*n=", RESULT_UNCHECKED, "Atomic*"},
    {"n*", RESULT_UNCHECKED, "*"},
};

static const struct signature GLSL[] = {
    {"i=", RESULT_MAIN, "SAbs SSign [SU]Min [SU]Max [SU]Clamp Find*"},
    {"fj", RESULT_MAIN, "Ldexp"},
    {"f=", RESULT_COMPONENT, "Length Distance"},
    {"n*", RESULT_UNCHECKED, "*Double2x32 Modf* Frexp* Determinant MatrixInverse Refract Interpolate*"},
    {"f", RESULT_PACKED, "Pack*"},
    {"i", RESULT_TWO_FLOATS, "Unpack*2x16"},
    {"i", RESULT_FOUR_FLOATS, "Unpack*4x8"},
    {"f=", RESULT_MAIN, "*"},
};

static const struct signature OPENCL[] = {
    {"n*", RESULT_UNCHECKED,
     "?_upsample vload* vstore* shuffle* printf prefetch select fract frexp modf sincos remquo lgamma_r"},
    {"i=", RESULT_MAIN, "[su]_* clz ctz rotate popcount"},
    {"n=", RESULT_MAIN, "bitselect"},
    {"fj", RESULT_MAIN, "ldexp pown rootn"},
    {"f", RESULT_TO_INT, "ilogb"},
    {"i", RESULT_TO_FLOAT, "nan"},
    {"f=", RESULT_COMPONENT, "*length *distance"},
    {"f=", RESULT_MAIN, "*"},
};

const struct signature *signature_of(const struct spv_op_info *op)
{
    static const struct signature *const TABLES[] = {
        [SPV_SET_CORE] = CORE, [SPV_SET_GLSL] = GLSL, [SPV_SET_OPENCL] = OPENCL};
    for (const struct signature *row = TABLES[op->set];; row++) {
        for_each_word (word, row->names, " ") {
            char pattern[32] = "";
            if (fnmatch(strncat(pattern, word.start, word.length), op->name, 0) == 0)
                return row;
        }
    }
}

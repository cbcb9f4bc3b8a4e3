#include "engine/rules/print/site.h"

#include <string.h>

enum {
    IMPORT = 1,
    RESULT,
    FIRST_FREE_ID,
};

static void add_words(struct overload_site *site, uint32_t opcode, const uint32_t *args, uint32_t count)
{
    site->words[site->size++] = (count + 1) << SpvWordCountShift | opcode;
    for (uint32_t i = 0; i < count; i++)
        site->words[site->size++] = args[i];
}
#define ADD(site, opcode, ...) add_words((site), (opcode), SPV_WORDS(__VA_ARGS__))

static spv_id new_id(struct overload_site *site)
{
    return site->words[3]++;
}

/* SPIR-V allows each type once. Unused arguments are 0. */
static spv_id add_type(struct overload_site *site, uint32_t opcode, uint32_t count, uint32_t first,
                       uint32_t second)
{
    for (struct spv_inst inst = {site->words + SPV_HEADER_WORDS}; inst.words < site->words + site->size;
         inst = spv_next(inst))
        if (spv_opcode(inst) == opcode && spv_arg(inst, 0) == first && spv_arg(inst, 1) == second)
            return spv_result(inst);
    spv_id id = new_id(site);
    add_words(site, opcode, (const uint32_t[]){id, first, second}, count + 1);
    return id;
}

static spv_id type_of(struct overload_site *site, const struct overload_operand *operand)
{
    struct spv_shape shape = operand->shape;
    spv_id type = shape.kind == SPV_INT ? add_type(site, SpvOpTypeInt, 2, shape.bits, 0)
                  : shape.kind == SPV_FLOAT
                      ? add_type(site, SpvOpTypeFloat, 1, shape.bits, 0)
                      : add_type(site, shape.kind ? SpvOpTypeBool : SpvOpTypeVoid, 0, 0, 0);
    if (shape.lanes > 1)
        type = add_type(site, SpvOpTypeVector, 2, type, shape.lanes);
    uint32_t storage_class = operand->is_output ? SpvStorageClassFunction : operand->type.storage_class;
    return operand->type.is_pointer ? add_type(site, SpvOpTypePointer, 2, storage_class, type) : type;
}

static bool has_floats(const struct overload *overload, unsigned bits)
{
    bool has = overload->result.shape.kind == SPV_FLOAT && overload->result.shape.bits == bits;
    for (const struct overload_operand *at = overload->operands;
         at < overload->operands + overload->operand_count; at++)
        has |= at->shape.kind == SPV_FLOAT && at->shape.bits == bits && !at->type.is_pointer;
    return has;
}

static void add_preamble(struct overload_site *site, const struct overload *overload)
{
    static const uint32_t HEADER[] = {SpvMagicNumber, SPV_VERSION_WORD(1, 2), 0, FIRST_FREE_ID, 0};
    static const uint32_t CAPABILITIES[] = {SpvCapabilityKernel,  SpvCapabilityAddresses,
                                            SpvCapabilityLinkage, SpvCapabilityInt8,
                                            SpvCapabilityInt16,   SpvCapabilityVector16};
    memcpy(site->words, HEADER, sizeof(HEADER));
    site->size = SPV_HEADER_WORDS;
    for (size_t i = 0; i < COUNT_OF(CAPABILITIES); i++)
        ADD(site, SpvOpCapability, CAPABILITIES[i]);
    if (has_floats(overload, 16))
        ADD(site, SpvOpCapability, SpvCapabilityFloat16);
    if (has_floats(overload, 64))
        ADD(site, SpvOpCapability, SpvCapabilityFloat64);
    if (overload->op->set == SPV_SET_CORE && overload->guard)
        ADD(site, SpvOpCapability, SpvCapabilityGroups);

    uint32_t import[4] = {IMPORT};
    memcpy(import + 1, "OpenCL.std", sizeof("OpenCL.std"));
    add_words(site, SpvOpExtInstImport, import, COUNT_OF(import));
    ADD(site, SpvOpMemoryModel, SpvAddressingModelPhysical64, SpvMemoryModelOpenCL);
    if (overload->saturates)
        ADD(site, SpvOpDecorate, RESULT, SpvDecorationSaturatedConversion);
    if (overload->rounding != NO_ROUNDING)
        ADD(site, SpvOpDecorate, RESULT, SpvDecorationFPRoundingMode, (uint32_t)overload->rounding);
}

bool overload_site_make(struct overload_site *site, const struct overload *overload)
{
    add_preamble(site, overload);
    spv_id result_type = type_of(site, &overload->result);
    bool is_core = overload->op->set == SPV_SET_CORE;
    uint32_t signature[2 + OVERLOAD_MAX_OPERANDS] = {new_id(site), result_type},
                           parameters[OVERLOAD_MAX_OPERANDS];
    uint32_t instruction[4 + OVERLOAD_MAX_OPERANDS] = {result_type, RESULT, IMPORT, overload->op->opcode};
    uint32_t count = 0, length = is_core ? 2 : 4;
    for (const struct overload_operand *at = overload->operands;
         at < overload->operands + overload->operand_count; at++) {
        spv_id type = at->kind == GIVEN_AS_LITERAL ? 0 : type_of(site, at);
        uint32_t word = instruction[length++] = type ? new_id(site) : at->value;
        if (at->kind == GIVEN_AS_CONSTANT)
            ADD(site, SpvOpConstant, type, word, at->value);
        if (at->kind == GIVEN_BY_CALLER) {
            signature[2 + count] = type;
            parameters[count++] = word;
        }
    }
    add_words(site, SpvOpTypeFunction, signature, 2 + count);

    ADD(site, SpvOpFunction, result_type, new_id(site), SpvFunctionControlMaskNone, signature[0]);
    for (uint32_t i = 0; i < count; i++)
        ADD(site, SpvOpFunctionParameter, signature[2 + i], parameters[i]);
    ADD(site, SpvOpLabel, new_id(site));
    add_words(site, is_core ? overload->op->opcode : SpvOpExtInst, instruction, length);
    if (overload->result.shape.kind)
        ADD(site, SpvOpReturnValue, RESULT);
    else
        add_words(site, SpvOpReturn, NULL, 0);
    add_words(site, SpvOpFunctionEnd, NULL, 0);
    return !spv_module_open(&site->module, site->words, site->size * sizeof(uint32_t));
}

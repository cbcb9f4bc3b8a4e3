#include "engine/spirv/module.h"

#include <string.h>

enum {
    PREFETCH_WORDS = 512
};

static const uint32_t NOP = 1u << SpvWordCountShift | SpvOpNop;
const struct spv_inst SPV_NO_INST = {&NOP};

const uint16_t SPV_SHUFFLES[] = {
    SpvOpGroupNonUniformShuffle,   SpvOpGroupNonUniformShuffleXor,
    SpvOpGroupNonUniformShuffleUp, SpvOpGroupNonUniformShuffleDown,
    SpvOpGroupNonUniformRotateKHR, SpvOpSubgroupShuffleINTEL,
    SpvOpSubgroupShuffleDownINTEL, SpvOpSubgroupShuffleUpINTEL,
    SpvOpSubgroupShuffleXorINTEL,  0,
};

bool spv_has_magic(const void *code, size_t size)
{
    uint32_t first = 0;
    if (code && size >= sizeof(first))
        memcpy(&first, code, sizeof(first));
    return first == SpvMagicNumber || __builtin_bswap32(first) == SpvMagicNumber;
}

static const char *check_header(const uint32_t *code, size_t size)
{
    if (size == 0)
        return "it is empty";
    if (!spv_has_magic(code, size))
        return "it is not SPIR-V: the magic number is missing";
    if (code[0] != SpvMagicNumber)
        return "it is byte-swapped SPIR-V; only this machine's byte order is read";
    if (size > SPV_SIZE_LIMIT)
        return "it is larger than the limit of 256 MiB";
    if (size % sizeof(uint32_t))
        return "it is cut short: its size is not a multiple of 4 bytes";
    if (size <= SPV_HEADER_WORDS * sizeof(uint32_t))
        return "it is cut short: no instruction follows the header";
    return NULL;
}

const char *spv_module_open(struct spv_module *module, const uint32_t *code, size_t size)
{
    const char *problem = check_header(code, size);
    if (problem)
        return problem;

    uint32_t words = (uint32_t)(size / sizeof(uint32_t));
    *module = (struct spv_module){
        .words = code, .size = words, .version = code[1], .generator = code[2] >> 16, .bound = code[3]};

    const uint32_t *at = code + SPV_HEADER_WORDS, *end = code + words, *functions = end;
    uint32_t count = 0, last_function = 0, last_end = 0;
    for (ptrdiff_t length; at < end; at += length) {
        length = spv_length((struct spv_inst){at});
        if (length == 0)
            return "it is damaged: an instruction has a length of 0";
        if (length > end - at)
            return "it is cut short: the last instruction runs past the end";
        /* Each step waits for the one before, so the processor would not run ahead by itself. */
        if (end - at > PREFETCH_WORDS)
            __builtin_prefetch(at + PREFETCH_WORDS);
        uint32_t opcode = *at & SpvOpCodeMask;
        module->has_opcode[spv_opcode_slot(opcode)] = true;
        count++;
        if (__builtin_expect(opcode == SpvOpFunction, false)) {
            functions = last_function ? functions : at;
            last_function = count;
        } else if (__builtin_expect(opcode == SpvOpFunctionEnd, false)) {
            last_end = count;
        }
    }
    if (last_function > last_end)
        return "it is cut short: the last function has no end";

    module->instruction_count = count;
    module->functions = (uint32_t)(functions - code);
    module->is_kernel = spv_has_capability(module, SpvCapabilityKernel);
    return NULL;
}

bool spv_has_capability(const struct spv_module *module, uint32_t capability)
{
    spv_for_each (inst, module) {
        if (spv_opcode(inst) != SpvOpCapability)
            break;
        if (spv_arg(inst, 0) == capability)
            return true;
    }
    return false;
}

const char *spv_string_arg(struct spv_inst inst, uint32_t index)
{
    if (index >= spv_arg_count(inst))
        return "";
    const char *string = (const char *)(spv_args(inst) + index);
    return memchr(string, '\0', (spv_arg_count(inst) - index) * sizeof(uint32_t)) ? string : "";
}

uint32_t spv_string_words(const char *string)
{
    return (uint32_t)(strlen(string) / sizeof(uint32_t) + 1);
}

struct spv_inst spv_after_modes(const struct spv_module *module)
{
    spv_for_each (inst, module) {
        switch (spv_opcode(inst)) {
        case SpvOpCapability:
        case SpvOpExtension:
        case SpvOpExtInstImport:
        case SpvOpMemoryModel:
        case SpvOpSamplerImageAddressingModeNV:
        case SpvOpEntryPoint:
        case SpvOpExecutionMode:
        case SpvOpExecutionModeId:
            continue;
        default:
            if (spv_is(inst, SPV_OP_KNOWN))
                return inst;
        }
    }
    return spv_end(module);
}

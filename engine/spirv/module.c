#include "engine/spirv/module.h"

#include <stdlib.h>
#include <string.h>

enum {
    PREFETCH_BYTES = 2048,
    CACHE_LINE = 64,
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

static const int8_t DECISIONS[SPV_OPCODE_SLOTS] = {[SpvOpBranchConditional] = 1, [SpvOpLoopMerge] = -1};

void spv_module_note(struct spv_module *module, struct spv_inst inst)
{
    uint32_t opcode = spv_opcode(inst);
    module->has_opcode[spv_opcode_slot(opcode)] = true;
    module->decision_count += DECISIONS[spv_opcode_slot(opcode)];
    if (opcode == SpvOpSwitch)
        module->decision_count += (int32_t)spv_length(inst) / 2 + 1;
    else if (opcode == SpvOpExtInst)
        module->has_extended[spv_word(inst, 4) % SPV_EXTENDED_SLOTS] = true;
    else if (opcode == SpvOpTypeInt)
        module->int_widths |= spv_word(inst, 2);
    else if (opcode == SpvOpTypeFloat)
        module->float_widths |= spv_word(inst, 2);
}

struct walk {
    size_t offset, count;
    bool is_in_function;
};

static __attribute__((noinline)) void note_rare(struct spv_module *module, struct walk *walk, size_t offset)
{
    struct spv_inst inst = spv_at(module, (uint32_t)offset);
    if (spv_length(inst) > module->size - offset)
        return;
    spv_module_note(module, inst);
    if (spv_opcode(inst) == SpvOpFunction && offset < module->functions)
        module->functions = (uint32_t)offset;
    if (spv_opcode(inst) == SpvOpFunction || spv_opcode(inst) == SpvOpFunctionEnd)
        walk->is_in_function = spv_opcode(inst) == SpvOpFunction;
}

/* Goes on to the module's end, a length of 0, or `most` instructions. Most modules need nothing but this
 * loop. */
static inline __attribute__((always_inline)) void walk_words(struct spv_module *module, struct walk *walk,
                                                             uint32_t *starts, size_t most)
{
    static const bool IS_RARE[SPV_OPCODE_SLOTS] = {
        [SpvOpExtInst] = true,   [SpvOpSwitch] = true,   [SpvOpTypeInt] = true,
        [SpvOpTypeFloat] = true, [SpvOpFunction] = true, [SpvOpFunctionEnd] = true};
    const uint32_t *words = module->words;
    size_t offset = walk->offset, count = walk->count, end = module->size;
    int32_t decisions = 0;
    for (size_t length;
         offset < end && count < most && (length = spv_length((struct spv_inst){words + offset}));
         offset += length, count++) {
        /* Each step waits for the one before, so the processor would not run ahead by itself. */
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie past the module
        __builtin_prefetch((const void *)((uintptr_t)(words + offset) + PREFETCH_BYTES));
        size_t slot = spv_opcode_slot(words[offset] & SpvOpCodeMask);
        module->has_opcode[slot] = true;
        decisions += DECISIONS[slot];
        if (starts)
            starts[count] = (uint32_t)offset;
        if (__builtin_expect(IS_RARE[slot], false))
            note_rare(module, walk, offset);
    }
    module->decision_count += decisions;
    walk->offset = offset;
    walk->count = count;
}

/* Without the memory, the module does without `starts`. */
static void walk_noting_starts(struct spv_module *module, struct walk *walk)
{
    for (size_t most = module->size / 4 + 64;; most += most / 2) {
        uint32_t *starts = reallocarray(module->starts, most, sizeof(*starts));
        if (!starts) {
            spv_module_close(module);
            return;
        }
        module->starts = starts;
        walk_words(module, walk, starts, most);
        if (walk->count < most)
            return;
    }
}

static const char *open_module(struct spv_module *module, const uint32_t *code, size_t size,
                               bool notes_starts)
{
    module->starts = NULL;
    const char *problem = check_header(code, size);
    if (problem)
        return problem;

    /* The walk's own prefetching starts past these. */
    for (size_t byte = 0; byte < PREFETCH_BYTES && byte < size; byte += CACHE_LINE)
        __builtin_prefetch((const char *)code + byte);
    uint32_t words = (uint32_t)(size / sizeof(uint32_t));
    *module = (struct spv_module){.words = code,
                                  .size = words,
                                  .version = code[1],
                                  .generator = code[2] >> 16,
                                  .bound = code[3],
                                  .functions = words};
    struct walk walk = {.offset = SPV_HEADER_WORDS};
    if (notes_starts)
        walk_noting_starts(module, &walk);
    if (!module->starts)
        walk_words(module, &walk, NULL, SIZE_MAX);

    if (walk.offset < words)
        return "it is damaged: an instruction has a length of 0";
    if (walk.offset > words)
        return "it is cut short: the last instruction runs past the end";
    if (walk.is_in_function)
        return "it is cut short: the last function has no end";
    module->instruction_count = (uint32_t)walk.count;
    module->is_kernel = spv_has_capability(module, SpvCapabilityKernel);
    spv_module_find_modes_end(module);
    return NULL;
}

const char *spv_module_open(struct spv_module *module, const uint32_t *code, size_t size)
{
    return open_module(module, code, size, false);
}

const char *spv_module_load(struct spv_module *module, const uint32_t *code, size_t size)
{
    return open_module(module, code, size, true);
}

void spv_module_close(struct spv_module *module)
{
    free(module->starts);
    module->starts = NULL;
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

static struct spv_inst find_modes_end(const struct spv_module *module)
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

void spv_module_find_modes_end(struct spv_module *module)
{
    module->after_modes = (uint32_t)(find_modes_end(module).words - module->words);
}

/* Changes a module one instruction at a time. Changes to bytes alone leave few modules that can be walked. */
#include "tests/fuzz/fuzz.h"

#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

struct mutator {
    uint32_t *words;
    size_t size, room; /* in words */
    unsigned seed;
};

static uint32_t below(struct mutator *m, size_t limit)
{
    return (uint32_t)((size_t)rand_r(&m->seed) % limit);
}

static uint32_t *pick(struct mutator *m, const struct spv_module *module)
{
    struct spv_inst inst = spv_begin(module);
    for (uint32_t skip = below(m, module->instruction_count); skip; skip--)
        inst = spv_next(inst);
    return m->words + (inst.words - module->words);
}

/* Puts `added` words in the place of `removed` words; false if they do not fit. */
static bool splice(struct mutator *m, uint32_t *at, size_t removed, size_t added)
{
    if (m->size - removed + added > m->room)
        return false;
    memmove(at + added, at + removed, (m->size - (size_t)(at - m->words) - removed) * sizeof(uint32_t));
    m->size = m->size - removed + added;
    return true;
}

static void resize(struct mutator *m, uint32_t *inst, uint32_t old_length, uint32_t length)
{
    uint32_t kept = length < old_length ? length : old_length;
    if (length > UINT16_MAX || !splice(m, inst + kept, old_length - kept, length - kept))
        return;
    *inst = length << SpvWordCountShift | (*inst & SpvOpCodeMask);
    for (uint32_t i = kept; i < length; i++)
        inst[i] = below(m, 100);
}

static void insert_copy(struct mutator *m, uint32_t *at, const uint32_t *original)
{
    struct spv_inst inst = {original};
    uint32_t length = spv_length(inst), result = spv_result(inst) ? spv_first_arg(inst) - 1 : 0;
    if (!splice(m, at, 0, length))
        return;
    memmove(at, original >= at ? original + length : original, length * sizeof(uint32_t));
    if (result && below(m, 4))
        at[result] = m->words[3]++;
}

static void mutate(struct mutator *m, const struct spv_module *module)
{
    uint32_t *inst = pick(m, module), *other = pick(m, module);
    uint32_t length = *inst >> SpvWordCountShift, other_length = *other >> SpvWordCountShift;
    uint32_t *operand = length > 1 ? inst + 1 + below(m, length - 1) : &m->words[4];
    switch (below(m, 12)) {
    case 0:
        splice(m, inst, length, 0);
        break;
    case 1:
        insert_copy(m, inst, other);
        break;
    case 2:
        *inst = length << SpvWordCountShift | (below(m, 2) ? *other & SpvOpCodeMask : below(m, 420));
        break;
    case 3:
        resize(m, inst, length, 1 + below(m, length + 3));
        break;
    case 4:
        LLVMFuzzerMutate((uint8_t *)operand, sizeof(uint32_t), sizeof(uint32_t));
        break;
    case 5:
        *operand = below(m, 2) ? 1u << below(m, 8) : below(m, 200);
        break;
    case 6:
        *operand += below(m, 5) - 2;
        break;
    case 7:
        m->words[1 + below(m, SPV_HEADER_WORDS - 1)] ^= 1u << below(m, 32);
        break;
    case 8:
        *operand = other[below(m, other_length)];
        break;
    default:
        *operand = spv_result((struct spv_inst){other});
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    struct mutator m = {(uint32_t *)(void *)data, size / sizeof(uint32_t), max_size / sizeof(uint32_t), seed};
    struct spv_module module;
    if (below(&m, 10) == 0 || spv_module_open(&module, m.words, size))
        return LLVMFuzzerMutate(data, size, max_size);
    for (uint32_t count = 1 + below(&m, 3); count; count--)
        if (!spv_module_open(&module, m.words, m.size * sizeof(uint32_t)))
            mutate(&m, &module);
    return m.size * sizeof(uint32_t);
}

/* Finds a type or constant by its words. */
#include "engine/spirv/types.h"

enum {
    /* Hashing all of a module's globals costs about as much as searching them this often. */
    MOST_SEARCHES = 16,
    FIRST_CAPACITY = 64,
};

static bool is_interned(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpTypeVector:
    case SpvOpTypePointer:
    case SpvOpTypeFunction:
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstant:
    case SpvOpConstantComposite:
    case SpvOpConstantNull:
        return true;
    default:
        return false;
    }
}

static bool has_words(struct spv_inst inst, uint32_t opcode, spv_id type, const uint32_t *args,
                      uint32_t count)
{
    if (spv_opcode(inst) != opcode || spv_result_type(inst) != type || spv_arg_count(inst) != count)
        return false;
    const uint32_t *own = spv_args(inst);
    for (uint32_t i = 0; i < count; i++)
        if (own[i] != args[i])
            return false;
    return true;
}

/* The entry that holds these words, or the empty one where they belong. */
static struct spv_inst *find_entry(struct spv_builder *b, uint32_t opcode, spv_id type, const uint32_t *args,
                                   uint32_t count)
{
    const uint64_t spread = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = ((uint64_t)type << 16 | opcode) * spread;
    for (uint32_t i = 0; i < count; i++)
        hash = (hash ^ hash >> 32 ^ args[i]) * spread;

    for (uint32_t i = (uint32_t)(hash >> 32);; i++) {
        struct spv_inst *entry = &b->interned[i & (b->interned_capacity - 1)];
        if (!entry->words || has_words(*entry, opcode, type, args, count))
            return entry;
    }
}

static void remember(struct spv_builder *b, struct spv_inst inst)
{
    struct spv_inst *entry =
        find_entry(b, spv_opcode(inst), spv_result_type(inst), spv_args(inst), spv_arg_count(inst));
    if (!entry->words) {
        *entry = inst;
        b->interned_count++;
    }
}

/* Keeps the table at most three quarters full. */
static bool make_room(struct spv_builder *b, uint32_t more)
{
    struct spv_inst *old = b->interned;
    uint32_t old_capacity = b->interned_capacity, capacity = old ? old_capacity : FIRST_CAPACITY;
    while (b->interned_count + more > capacity / 4 * 3)
        capacity *= 2;
    if (capacity == old_capacity)
        return true;
    struct spv_inst *table = calloc(capacity, sizeof(*table));
    if (!table) {
        spv_fail_memory(b);
        return false;
    }
    b->interned = table;
    b->interned_capacity = capacity;
    b->interned_count = 0;
    for (uint32_t i = 0; old && i < old_capacity; i++)
        if (old[i].words)
            remember(b, old[i]);
    free(old);
    return true;
}

static void remember_all(struct spv_builder *b)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < b->global_count; i++)
        count += is_interned(spv_opcode(spv_at(b->module, b->starts[i])));
    if (!make_room(b, count + 1))
        return;
    for (uint32_t i = 0; i < b->global_count; i++)
        if (is_interned(spv_opcode(spv_at(b->module, b->starts[i]))))
            remember(b, spv_at(b->module, b->starts[i]));
}

static struct spv_inst search_globals(const struct spv_builder *b, uint32_t opcode, spv_id type,
                                      const uint32_t *args, uint32_t count)
{
    uint32_t length = count + 2 + (spv_op_flags[opcode] & SPV_OP_HAS_TYPE ? 1 : 0);
    uint32_t first = length << SpvWordCountShift | opcode;
    const uint32_t *words = b->module->words;
    for (const uint32_t *start = b->starts, *end = start + b->global_count; start < end; start++)
        if (words[*start] == first && (!count || words[*start + length - 1] == args[count - 1]) &&
            has_words(spv_at(b->module, *start), opcode, type, args, count))
            return spv_at(b->module, *start);
    return SPV_NO_INST;
}

spv_id spv_intern(struct spv_builder *b, uint32_t opcode, spv_id type, const uint32_t *args, uint32_t count)
{
    if (spv_failed(b) || !spv_starts(b))
        return 0;
    if (b->global_searches == MOST_SEARCHES) {
        b->global_searches++;
        remember_all(b);
    }
    if (spv_failed(b) || !make_room(b, 1))
        return 0;
    struct spv_inst inst = *find_entry(b, opcode, type, args, count);
    if (inst.words)
        return spv_result(inst);

    inst = SPV_NO_INST;
    if (b->global_searches < MOST_SEARCHES && is_interned(opcode)) {
        b->global_searches++;
        inst = search_globals(b, opcode, type, args, count);
    }
    if (!spv_exists(inst))
        inst = spv_def(b, spv_insert(b, spv_section(b, SPV_SECTION_GLOBALS), opcode, type, 0, args, count));
    if (spv_exists(inst))
        remember(b, inst);
    return spv_result(inst);
}

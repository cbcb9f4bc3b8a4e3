/* Finds the instruction that defines an id, and hands out new ids. */
#include "engine/spirv/builder.h"

/* The specification's universal limit, which spirv-val enforces. */
#define ID_BOUND_LIMIT 0x3fffffu

static int compare_ids(const void *left, const void *right)
{
    spv_id a = *(const spv_id *)left, b = *(const spv_id *)right;
    return a < b ? -1 : a > b;
}

static uint32_t find_slot(const struct spv_builder *b, spv_id id)
{
    if (!b->sparse_ids)
        return id < b->slot_count ? id : 0;
    const spv_id *found = bsearch(&id, b->sparse_ids, b->slot_count, sizeof(id), compare_ids);
    return found ? (uint32_t)(found - b->sparse_ids) : 0;
}

/* With a bound far above the module's size, only the ids in use get a slot. */
static void collect_sparse_ids(struct spv_builder *b)
{
    spv_id *ids = spv_alloc(b, b->module->instruction_count + 1, sizeof(spv_id));
    if (!ids)
        return;
    uint32_t count = 1, highest = 0;
    bool all_known = true;
    spv_for_each (inst, b->module) {
        all_known &= spv_is(inst, SPV_OP_KNOWN);
        ids[count] = spv_result(inst);
        highest = ids[count] > highest ? ids[count] : highest;
        count += ids[count] != 0;
    }
    /* The bound may leave no room above it. An unknown instruction could define any id below it. */
    if (all_known && highest < b->first_new_id)
        b->first_new_id = highest + 1;
    if (highest < b->module->size && highest < b->first_new_id) {
        b->slot_count = highest + 1;
        return;
    }
    qsort(ids, count, sizeof(spv_id), compare_ids);
    b->sparse_ids = ids;
    b->slot_count = count;
}

static bool start_index(struct spv_builder *b)
{
    const struct spv_module *module = b->module;
    b->first_new_id = module->bound ? module->bound : 1;
    if (b->first_new_id <= module->size)
        b->slot_count = b->first_new_id;
    else
        collect_sparse_ids(b);
    b->definitions = spv_alloc(b, b->slot_count, sizeof(uint32_t));
    b->dense_count = b->definitions && !b->sparse_ids ? b->slot_count : 0;
    return b->definitions;
}

static bool has_index(struct spv_builder *b)
{
    return b->definitions || (!spv_failed(b) && start_index(b));
}

const uint32_t *spv_starts(struct spv_builder *b)
{
    if (b->starts)
        return b->starts;
    const struct spv_module *module = b->module;
    uint32_t *starts = module->starts, count = 0;
    if (!starts && (starts = spv_alloc(b, module->instruction_count, sizeof(*starts))))
        spv_for_each (inst, module)
            starts[count++] = (uint32_t)(inst.words - module->words);

    for (uint32_t high = starts ? module->instruction_count : 0; b->global_count < high;) {
        uint32_t middle = b->global_count + (high - b->global_count) / 2;
        if (starts[middle] < module->functions)
            b->global_count = middle + 1;
        else
            high = middle;
    }
    return b->starts = starts;
}

static void index_instruction(struct spv_builder *b, uint32_t offset)
{
    spv_id id = spv_result(spv_at(b->module, offset));
    if (id >= b->first_new_id)
        spv_fail(b, "id %u is not below the module's id bound, %u", id, b->module->bound);
    b->definitions[find_slot(b, id)] = offset;
}

/* Much of the time of a rewrite is spent here, so the loop does not branch on the instruction, or look at its
 * length. One that is too short to have its id yields a word of the next, and two words must follow. */
static void index_dense(struct spv_builder *b, uint32_t count)
{
    const uint32_t *words = b->module->words;
    uint32_t *definitions = b->definitions, slots = b->dense_count;
    for (const uint32_t *start = b->starts + b->indexed_count, *end = b->starts + count; start < end;
         start++) {
        const uint32_t *inst = words + *start;
        size_t place = spv_op_flags[*inst & SpvOpCodeMask] / SPV_OP_ID_PLACE;
        spv_id id = inst[place] & -(uint32_t)(place != 0);
        if (__builtin_expect(id < slots, true))
            definitions[id] = *start;
        else
            index_instruction(b, *start);
    }
    b->indexed_count = count;
}

static void index_first(struct spv_builder *b, uint32_t count)
{
    if (b->dense_count && b->indexed_count + 2 < count)
        index_dense(b, count - 2);
    for (; b->indexed_count < count; b->indexed_count++)
        index_instruction(b, b->starts[b->indexed_count]);
    b->definitions[0] = 0;
}

void spv_index_all(struct spv_builder *b)
{
    if (has_index(b) && spv_starts(b))
        index_first(b, b->module->instruction_count);
}

uint32_t spv_slot_count(struct spv_builder *b)
{
    return has_index(b) ? b->slot_count : 1;
}

uint32_t spv_slot(struct spv_builder *b, spv_id id)
{
    return has_index(b) ? find_slot(b, id) : 0;
}

struct spv_inst spv_find_def(struct spv_builder *b, spv_id id)
{
    if (!has_index(b))
        return SPV_NO_INST;
    if (id >= b->first_new_id)
        return id - b->first_new_id < b->new_definitions.count
                   ? b->new_definitions.items[id - b->first_new_id]
                   : SPV_NO_INST;
    const uint32_t *offset = &b->definitions[find_slot(b, id)];
    if (!*offset && id && spv_starts(b))
        index_first(b, b->global_count);
    if (!*offset && id)
        spv_index_all(b);
    return *offset ? spv_at(b->module, *offset) : SPV_NO_INST;
}

spv_id spv_new_id(struct spv_builder *b)
{
    if (!has_index(b))
        return 0;
    uint32_t limit = b->module->bound > ID_BOUND_LIMIT ? UINT32_MAX : ID_BOUND_LIMIT;
    spv_id id = b->first_new_id + (spv_id)b->new_definitions.count;
    if (id >= limit)
        spv_fail(b, "the module has no ids left below the limit of %u", limit);
    else if (!list_push(b->new_definitions, SPV_NO_INST))
        spv_fail_memory(b);
    return spv_failed(b) ? 0 : id;
}

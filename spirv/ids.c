/* Finds the instruction that defines an id, and hands out new ids. */
#include "spirv/builder.h"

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
    uint32_t count = 1;
    bool all_known = true;
    spv_for_each (inst, b->module) {
        all_known &= spv_is(inst, SPV_OP_KNOWN);
        ids[count] = spv_result(inst);
        count += ids[count] != 0;
    }
    qsort(ids, count, sizeof(spv_id), compare_ids);
    b->sparse_ids = ids;
    b->slot_count = count;
    /* The bound may leave no room above it. An unknown instruction could define any id below it. */
    if (all_known && ids[count - 1] < b->first_new_id)
        b->first_new_id = ids[count - 1] + 1;
}

static bool index_definitions(struct spv_builder *b)
{
    const struct spv_module *module = b->module;
    b->first_new_id = module->bound ? module->bound : 1;
    if (b->first_new_id <= module->size / 2)
        b->slot_count = b->first_new_id;
    else
        collect_sparse_ids(b);

    uint32_t *definitions = spv_alloc(b, b->slot_count, sizeof(uint32_t));
    if (!definitions)
        return false;
    spv_id highest = 0;
    spv_for_each (inst, module) {
        spv_id id = spv_result(inst);
        highest = id > highest ? id : highest;
        definitions[find_slot(b, id)] = (uint32_t)(inst.words - module->words);
    }
    definitions[0] = 0;
    if (highest >= b->first_new_id) {
        spv_fail(b, "id %u is not below the module's id bound, %u", highest, module->bound);
        return false;
    }
    b->definitions = definitions;
    return true;
}

static bool is_indexed(struct spv_builder *b)
{
    return b->definitions || (!spv_failed(b) && index_definitions(b));
}

uint32_t spv_slot_count(struct spv_builder *b)
{
    return is_indexed(b) ? b->slot_count : 1;
}

uint32_t spv_slot(struct spv_builder *b, spv_id id)
{
    return is_indexed(b) ? find_slot(b, id) : 0;
}

struct spv_inst spv_def(struct spv_builder *b, spv_id id)
{
    if (!is_indexed(b))
        return SPV_NO_INST;
    if (id >= b->first_new_id)
        return id - b->first_new_id < b->new_definitions.count
                   ? b->new_definitions.items[id - b->first_new_id]
                   : SPV_NO_INST;
    uint32_t offset = b->definitions[find_slot(b, id)];
    return offset ? spv_at(b->module, offset) : SPV_NO_INST;
}

spv_id spv_type_of(struct spv_builder *b, spv_id value)
{
    return spv_result_type(spv_def(b, value));
}

spv_id spv_new_id(struct spv_builder *b)
{
    if (!is_indexed(b))
        return 0;
    uint32_t limit = b->module->bound > ID_BOUND_LIMIT ? UINT32_MAX : ID_BOUND_LIMIT;
    spv_id id = b->first_new_id + (spv_id)b->new_definitions.count;
    if (id >= limit)
        spv_fail(b, "the module has no ids left below the limit of %u", limit);
    else if (!list_push(b->new_definitions, SPV_NO_INST))
        spv_fail_memory(b);
    return spv_failed(b) ? 0 : id;
}

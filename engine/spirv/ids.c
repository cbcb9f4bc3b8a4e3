/* Finds the instruction that defines an id, and hands out new ids. */
#include "engine/spirv/scan.h"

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
    b->indexed_to = SPV_HEADER_WORDS;
    return b->definitions;
}

static bool has_index(struct spv_builder *b)
{
    return b->definitions || (!spv_failed(b) && start_index(b));
}

/* Indexes from `scan->offset` up to `end`, or until the sites are full. Most of the time of a rewrite is
 * spent here, so nothing in the loop branches on the instruction. */
static inline __attribute__((always_inline)) void scan_words(struct spv_builder *b, struct spv_scan *scan,
                                                             uint32_t end, bool is_sparse)
{
    const uint32_t *words = b->module->words;
    const bool *wanted = scan->wanted;
    uint32_t *definitions = b->definitions, slots = b->slot_count, highest = 0;
    size_t offset = scan->offset, previous = scan->previous, count = 0;
    while (offset < end && count < SPV_SCAN_SITES) {
        uint32_t opcode = words[offset] & SpvOpCodeMask,
                 length = spv_length((struct spv_inst){words + offset});
        uint32_t flags = spv_op_flags[opcode], place = 1 + (flags & SPV_OP_HAS_TYPE);
        uint32_t has_id = -(uint32_t)((flags / SPV_OP_HAS_RESULT) & (place < length));
        spv_id id = words[offset + (place & has_id)] & has_id;
        highest = id > highest ? id : highest;
        definitions[is_sparse ? find_slot(b, id) : id < slots ? id : 0] = (uint32_t)offset;

        scan->sites[count] = (struct spv_site){(uint32_t)offset, (uint32_t)previous};
        count += wanted[spv_opcode_slot(opcode)];
        previous = offset;
        offset += length;
    }
    definitions[0] = 0;
    scan->offset = (uint32_t)offset;
    scan->previous = (uint32_t)previous;
    scan->count = (uint32_t)count;
    b->indexed_to = scan->offset > b->indexed_to ? scan->offset : b->indexed_to;
    if (highest >= b->first_new_id)
        spv_fail(b, "id %u is not below the module's id bound, %u", highest, b->module->bound);
}

static void scan_to(struct spv_builder *b, struct spv_scan *scan, uint32_t end)
{
    if (b->sparse_ids)
        scan_words(b, scan, end, true);
    else
        scan_words(b, scan, end, false);
}

bool spv_index_to(struct spv_builder *b, uint32_t end)
{
    static const bool NOTHING[SPV_OPCODE_SLOTS];
    if (has_index(b) && b->indexed_to < end) {
        struct spv_scan scan; /* `sites` is large, and is only written */
        scan.wanted = NOTHING;
        scan.offset = scan.previous = b->indexed_to;
        scan_to(b, &scan, end);
    }
    return !spv_failed(b);
}

bool spv_scan(struct spv_builder *b, struct spv_scan *scan)
{
    if (scan->offset >= b->module->size || !spv_index_to(b, scan->offset))
        return false;
    scan_to(b, scan, b->module->size);
    return !spv_failed(b);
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
    if (!*offset && id)
        spv_index_to(b, b->module->size);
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

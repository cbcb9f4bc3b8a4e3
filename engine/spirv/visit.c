#include "engine/spirv/builder.h"

enum {
    BATCH = 256
};

/* Both count instructions. */
struct site {
    uint32_t index, label;
};

struct scan {
    uint32_t next, label;
    struct site sites[BATCH];
};

static bool is_line(uint32_t opcode)
{
    return opcode == SpvOpLine || opcode == SpvOpNoLine;
}

/* Finds the wanted instructions among the next ones, up to a function's start. Whether one is wanted cannot
 * be predicted, so nothing branches on it. */
static size_t find_sites(const struct spv_builder *b, const struct spv_opcodes *opcodes, struct scan *scan)
{
    const uint32_t *words = b->module->words, *starts = b->starts;
    uint32_t index = scan->next, label = scan->label, left = b->module->instruction_count - index;
    size_t count = 0;
    for (uint32_t end = index + (left < BATCH ? left : BATCH); index < end; index++) {
        uint32_t opcode = words[starts[index]] & SpvOpCodeMask;
        if (__builtin_expect(opcode == SpvOpFunction, false))
            break;
        label = opcode == SpvOpLabel ? index : label;
        scan->sites[count] = (struct site){index, label};
        count += opcodes->has[spv_opcode_slot(opcode)];
    }
    scan->next = index;
    scan->label = label;
    return count;
}

static struct spv_inst instruction_at(const struct spv_builder *b, uint32_t index)
{
    return spv_at(b->module, b->starts[index]);
}

void spv_visit(struct spv_builder *b, const struct spv_opcodes *opcodes, spv_visitor *visit, void *context)
{
    if (!spv_starts(b))
        return;
    struct scan scan; /* `sites` is large, and is written first */
    scan.next = b->global_count;
    scan.label = 0;
    while (scan.next < b->module->instruction_count && !spv_failed(b)) {
        if (spv_opcode(instruction_at(b, scan.next)) == SpvOpFunction)
            b->function = instruction_at(b, scan.next++);
        size_t count = find_sites(b, opcodes, &scan);
        for (const struct site *site = scan.sites; site < scan.sites + count && !spv_failed(b); site++) {
            struct spv_inst inst = instruction_at(b, site->index);
            if (site->index == site->label || is_line(spv_opcode(inst)))
                continue;
            uint32_t previous = site->index - 1;
            while (is_line(spv_opcode(instruction_at(b, previous))))
                previous--;
            b->label = site->label ? instruction_at(b, site->label) : SPV_NO_INST;
            b->previous = instruction_at(b, previous);
            visit(context, inst);
        }
    }
}

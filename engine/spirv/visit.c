#include "engine/spirv/scan.h"

static bool is_line(uint32_t opcode)
{
    return opcode == SpvOpLine || opcode == SpvOpNoLine;
}

void spv_visit(struct spv_builder *b, struct spv_opcodes *opcodes, spv_visitor *visit, void *context)
{
    opcodes->has[SpvOpFunction] = opcodes->has[SpvOpLabel] = true;
    opcodes->has[SpvOpLine] = opcodes->has[SpvOpNoLine] = true;
    struct spv_scan scan; /* `sites` is large, and is written first */
    scan.wanted = opcodes->has;
    scan.offset = scan.previous = b->module->functions;

    struct spv_inst function = SPV_NO_INST, label = SPV_NO_INST, previous = SPV_NO_INST;
    while (spv_scan(b, &scan)) {
        for (const struct spv_site *site = scan.sites; site < scan.sites + scan.count; site++) {
            struct spv_inst inst = spv_at(b->module, site->offset),
                            before = spv_at(b->module, site->previous);
            previous = is_line(spv_opcode(before)) ? previous : before;
            if (spv_opcode(inst) == SpvOpFunction) {
                function = inst;
            } else if (spv_opcode(inst) == SpvOpLabel) {
                label = inst;
            } else if (!is_line(spv_opcode(inst))) {
                b->function = function;
                b->label = label;
                b->previous = previous;
                visit(context, inst);
                if (spv_failed(b))
                    return;
            }
        }
    }
}

/* These attributes only tell the compiler what it could find out. */
#include "patches/pass.h"

static void drop_no_write(struct spv_builder *b)
{
    spv_for_each_in (inst, spv_after_modes(b->module), spv_functions(b->module))
        if (spv_opcode(inst) == SpvOpDecorate && spv_arg(inst, 1) == SpvDecorationFuncParamAttr &&
            (spv_arg(inst, 2) == SpvFunctionParameterAttributeNoWrite ||
             spv_arg(inst, 2) == SpvFunctionParameterAttributeNoReadWrite))
            spv_remove(b, inst);
}

const struct pass pass_drop_no_write = {
    .summary = "Take NoWrite and NoReadWrite off a kernel's parameters",
    .run = drop_no_write,
};

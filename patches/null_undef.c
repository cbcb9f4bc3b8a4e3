/* Zero is one of the values that an undefined number may have. */
#include "patches/pass.h"

static void null_undef(struct spv_builder *b)
{
    spv_for_each (inst, b->module) {
        if (spv_opcode(inst) != SpvOpUndef || !spv_shape_of(b, spv_result_type(inst)).kind)
            continue;
        /* A constant cannot stand in a function. */
        bool is_global = inst.words < spv_functions(b->module).words;
        spv_cursor cursor = is_global ? spv_before(b, inst) : spv_section(b, SPV_SECTION_GLOBALS);
        spv_insert(b, cursor, SpvOpConstantNull, spv_result_type(inst), spv_result(inst), NULL, 0);
        spv_remove(b, inst);
    }
}

static bool has_undef(const struct spv_module *module)
{
    return spv_has_opcode(module, SpvOpUndef);
}

const struct pass pass_null_undef = {
    .summary = "Replace undefined scalars and vectors by zeros",
    .applies = has_undef,
    .run = null_undef,
};

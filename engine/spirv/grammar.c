#include "engine/spirv/grammar.h"

#include <stdlib.h>

static int compare_ops(const void *left, const void *right)
{
    const struct spv_op_info *a = left, *b = right;
    return a->set != b->set ? (int)a->set - (int)b->set : a->opcode - b->opcode;
}

const struct spv_op_info *spv_op_by_code(enum spv_set set, uint32_t opcode)
{
    if (set == SPV_SET_CORE)
        return opcode < spv_core_op_limit && spv_core_ops[opcode] ? &spv_op_infos[spv_core_ops[opcode] - 1]
                                                                  : NULL;
    struct spv_op_info key; /* large, and only these two are read */
    key.set = set;
    key.opcode = (uint16_t)opcode;
    return opcode > UINT16_MAX ? NULL
                               : bsearch(&key, spv_op_infos, spv_op_info_count, sizeof(key), compare_ops);
}

static bool sorts_before(const char *string, struct span name)
{
    size_t i = 0;
    while (i < name.length && string[i] && ascii_lower(string[i]) == ascii_lower(name.start[i]))
        i++;
    return i < name.length && ascii_lower(string[i]) < ascii_lower(name.start[i]);
}

const struct spv_op_info *spv_op_by_name(enum spv_set set, struct span name)
{
    size_t low = 0;
    for (size_t high = spv_op_info_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (sorts_before(spv_op_infos[spv_ops_by_name[middle]].name, name))
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < spv_op_info_count && span_is(name, spv_op_infos[spv_ops_by_name[low]].name); low++)
        if (spv_op_infos[spv_ops_by_name[low]].set == set)
            return &spv_op_infos[spv_ops_by_name[low]];
    return NULL;
}

const struct spv_enumerant *spv_enumerant_by_name(struct span name)
{
    for (size_t i = 0; i < spv_enumerant_count; i++)
        if (span_is(name, spv_enumerants[i].name))
            return &spv_enumerants[i];
    return NULL;
}

char spv_operand_kind(const struct spv_op_info *op, uint32_t index)
{
    for (const char *at = op->operands; *at; at += at[1] == '?' ? 2 : 1)
        if (index-- == 0 || at[1] == '*')
            return *at;
    return 0;
}

bool spv_is_id_operand(const struct spv_op_info *op, uint32_t index)
{
    char kind = spv_operand_kind(op, index);
    /* The grammar's list ends with an image instruction's mask, and ids follow that. */
    return kind ? kind != 'l' || op->opcode == SpvOpPhi : has_prefix(op->name, "Image");
}

uint32_t spv_required_operands(const struct spv_op_info *op)
{
    uint32_t count = 0;
    while (op->operands[count] && op->operands[count + 1] != '?' && op->operands[count + 1] != '*')
        count++;
    return count;
}

const char *spv_opcode_name(uint32_t opcode)
{
    const struct spv_op_info *op = spv_op_by_code(SPV_SET_CORE, opcode);
    return op ? op->name : "Unknown";
}

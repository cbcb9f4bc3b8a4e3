/* OpCopyLogical copies between types that differ only in layout. Before SPIR-V 1.4 that was done part by
 * part. */
#include "patches/pass.h"

enum {
    MOST_PARTS = 16384,
    DEEPEST = 64,
};

struct copier {
    struct spv_builder *b;
    uint32_t parts;
};

static spv_id part_type(struct spv_inst type, uint32_t index)
{
    return spv_arg(type, spv_opcode(type) == SpvOpTypeStruct ? index : 0);
}

/* `result` 0 asks for a new id. */
static spv_id copy(struct copier *c, spv_id value, spv_id from, spv_id to, spv_id result, unsigned depth)
{
    struct spv_builder *b = c->b;
    struct spv_inst source = spv_def(b, from), target = spv_def(b, to);
    uint64_t count = spv_arg_count(target);
    if (spv_opcode(target) != SpvOpTypeStruct &&
        !(spv_opcode(target) == SpvOpTypeArray && spv_is_splat(b, spv_arg(target, 1), &count)))
        spv_fail(b, "a logical copy is of no struct or array of a fixed length");
    else if (count > MOST_PARTS - c->parts || depth > DEEPEST)
        spv_fail(b, "a logical copy is past the limit of %d parts or %d levels", MOST_PARTS, DEEPEST);
    uint32_t *parts = spv_alloc(b, count, sizeof(uint32_t));
    if (!parts)
        return 0;

    c->parts += (uint32_t)count;
    for (uint32_t i = 0; i < count && !spv_failed(b); i++) {
        parts[i] = spv_emit(b, SpvOpCompositeExtract, part_type(source, i), value, i);
        if (part_type(source, i) != part_type(target, i))
            parts[i] = copy(c, parts[i], part_type(source, i), part_type(target, i), 0, depth + 1);
    }
    return spv_insert(b, b->cursor, SpvOpCompositeConstruct, to, result, parts, (uint32_t)count);
}

static bool split_copy(struct spv_builder *b, struct spv_inst inst, void *state)
{
    (void)state;
    spv_id value = spv_arg(inst, 0);
    b->cursor = spv_before(b, inst);
    copy(&(struct copier){b, 0}, value, spv_type_of(b, value), spv_result_type(inst), spv_result(inst), 0);
    spv_remove(b, inst);
    return true;
}

const struct pass pass_split_copy_logical = {
    .summary = "Copy between two layouts of a struct or array part by part",
    .opcodes = (const uint16_t[]){SpvOpCopyLogical, 0},
    .visit = split_copy,
};

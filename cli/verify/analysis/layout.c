#include "cli/verify/analysis/layout.h"

#include "engine/spirv/preamble.h"

enum {
    TYPE_SIZE_LIMIT = 256 * 1024,
    TYPE_DEPTH_LIMIT = 32,
    CALL_DEPTH_LIMIT = 3,
};

static struct type finish(struct arena *arena, const struct text *layout, size_t alignment)
{
    return (struct type){layout->failed ? NULL : arena_strdup(arena, text_string(layout)), alignment};
}

struct type array_type(struct arena *arena, struct type element, uint64_t count)
{
    AUTO_TEXT struct text layout = {.failed = !element.layout || count > TYPE_SIZE_LIMIT ||
                                              count * strlen(element.layout) > TYPE_SIZE_LIMIT};
    for (uint64_t i = 0; !layout.failed && i < count; i++)
        text_add(&layout, element.layout);
    return finish(arena, &layout, element.alignment);
}

struct type padded_type(struct arena *arena, struct type type, size_t alignment)
{
    AUTO_TEXT struct text layout = {.failed = !type.layout || !alignment || alignment > TYPE_SIZE_LIMIT};
    if (!layout.failed)
        text_add(&layout, type.layout);
    while (!layout.failed && layout.length % alignment)
        text_add_bytes(&layout, &(char){LAYOUT_PADDING}, 1);
    return finish(arena, &layout, alignment > type.alignment ? alignment : type.alignment);
}

struct type scalar_type(struct arena *arena, char kind, size_t size, size_t lanes)
{
    struct type one = {
        size >= 1 && size <= 8 ? arena_printf(arena, "%c%.*s", kind, (int)size - 1, "-------") : NULL, size};
    return padded_type(arena, array_type(arena, one, lanes), size * (lanes == 3 ? 4 : lanes));
}

struct type with_member(struct arena *arena, struct type whole, struct type member)
{
    whole = padded_type(arena, whole, member.alignment);
    bool is_known = whole.layout && member.layout && strlen(whole.layout) < TYPE_SIZE_LIMIT;
    return (struct type){is_known ? arena_printf(arena, "%s%s", whole.layout, member.layout) : NULL,
                         whole.alignment};
}

const char *layout_of_pointee(struct type type)
{
    return type.layout && strlen(type.layout) > 1 ? type.layout : UNKNOWN_LAYOUT;
}

static bool is_member_named(struct spv_builder *b, spv_id type, uint32_t member)
{
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module)) {
        uint32_t opcode = spv_opcode(inst);
        bool has_element = opcode == SpvOpPtrAccessChain || opcode == SpvOpInBoundsPtrAccessChain;
        if ((has_element || opcode == SpvOpAccessChain || opcode == SpvOpInBoundsAccessChain) &&
            spv_pointee_type(b, spv_arg(inst, 0)) == type &&
            spv_is_splat_of(b, spv_arg(inst, 1 + has_element), member))
            return true;
    }
    return false;
}

/* clang writes some padding as a short array of bytes that nothing names. */
static bool is_written_padding(struct spv_builder *b, struct spv_inst whole, uint32_t index,
                               struct type member, size_t alignment)
{
    return member.layout && member.alignment == 1 && strlen(member.layout) < alignment &&
           spv_opcode(spv_def(b, spv_arg(whole, index))) == SpvOpTypeArray &&
           !is_member_named(b, spv_result(whole), index);
}

// NOLINTNEXTLINE(misc-no-recursion): it has a limit
static struct type module_type(struct arena *arena, struct spv_builder *b, spv_id id, unsigned depth)
{
    struct spv_inst type = depth < TYPE_DEPTH_LIMIT ? spv_def(b, id) : SPV_NO_INST;
    struct spv_shape shape = spv_shape_of(b, id);
    uint64_t count;
    if (shape.kind == SPV_INT || shape.kind == SPV_FLOAT)
        return scalar_type(arena, shape.kind == SPV_FLOAT ? LAYOUT_FLOAT : LAYOUT_SIGNED, shape.bits / 8,
                           shape.lanes);
    if (spv_opcode(type) == SpvOpTypePointer)
        return scalar_type(arena, LAYOUT_UNSIGNED, sizeof(uint64_t), 1);
    if (spv_opcode(type) == SpvOpTypeArray && spv_is_splat(b, spv_arg(type, 1), &count))
        return array_type(arena, module_type(arena, b, spv_arg(type, 0), depth + 1), count);
    struct type whole = {spv_opcode(type) == SpvOpTypeStruct ? "" : NULL, 1};
    for (uint32_t i = 0; whole.layout && i < spv_arg_count(type); i++) {
        struct type member = module_type(arena, b, spv_arg(type, i), depth + 1);
        if (is_written_padding(b, type, i, member, whole.alignment))
            member = array_type(arena, (struct type){(char[]){LAYOUT_PADDING, 0}, 1}, strlen(member.layout));
        member.alignment = spv_is_decorated(b, id, SpvDecorationCPacked) ? 1 : member.alignment;
        whole = with_member(arena, whole, member);
    }
    return padded_type(arena, whole, whole.alignment);
}

/* The ids in one function that are the pointer, or are places that hold it. */
struct trail {
    LIST(spv_id) pointers;
    LIST(spv_id) places;
};

static bool is_among(const spv_id *ids, size_t count, spv_id id)
{
    while (count && ids[count - 1] != id)
        count--;
    return count;
}

/* Returns whether the instruction's result is the pointer. */
static bool follow(struct trail *trail, struct spv_inst inst)
{
    uint32_t opcode = spv_opcode(inst);
    bool is_of_pointer =
        is_among(trail->pointers.items, trail->pointers.count, spv_arg(inst, opcode == SpvOpStore));
    bool is_of_place = is_among(trail->places.items, trail->places.count, spv_arg(inst, 0));
    if ((opcode == SpvOpStore && is_of_pointer) || (opcode == SpvOpBitcast && is_of_place))
        (void)list_push(trail->places, opcode == SpvOpStore ? spv_arg(inst, 0) : spv_result(inst));
    return (opcode == SpvOpLoad && is_of_place) ||
           ((opcode == SpvOpBitcast || opcode == SpvOpPtrCastToGeneric) && is_of_pointer);
}

/* A compiler with opaque pointers gives a parameter as bytes, and its type only where it is used. */
// NOLINTNEXTLINE(misc-no-recursion): it has a limit
static const char *find_layout(struct arena *arena, struct spv_builder *b, spv_id function, uint32_t index,
                               unsigned depth)
{
    struct spv_inst inst = spv_def(b, function);
    struct trail trail = {0};
    const char *layout = NULL;
    if (spv_opcode(inst) != SpvOpFunction || depth > CALL_DEPTH_LIMIT)
        return NULL;
    for (uint32_t parameter = 0;
         !layout && inst.words < spv_end(b->module).words && spv_opcode(inst) != SpvOpFunctionEnd;
         inst = spv_next(inst)) {
        if (spv_opcode(inst) == SpvOpFunctionParameter ? parameter++ == index : follow(&trail, inst)) {
            struct type type = module_type(arena, b, spv_pointee_type(b, spv_result(inst)), 0);
            layout = type.layout && strlen(type.layout) > 1 ? type.layout : NULL;
            (void)list_push(trail.pointers, spv_result(inst));
        }
        for (uint32_t i = 1; spv_opcode(inst) == SpvOpFunctionCall && !layout && i < spv_arg_count(inst); i++)
            if (is_among(trail.pointers.items, trail.pointers.count, spv_arg(inst, i)))
                layout = find_layout(arena, b, spv_arg(inst, 0), i - 1, depth + 1);
    }
    list_free(trail.pointers);
    list_free(trail.places);
    return layout;
}

const char *layout_of_parameter(struct arena *arena, struct spv_builder *b, spv_id function, uint32_t index)
{
    return layout_of_pointee((struct type){find_layout(arena, b, function, index, 0), 1});
}

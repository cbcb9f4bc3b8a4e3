#include "cli/verify/analysis/layout.h"

#include "engine/spirv/preamble.h"

enum {
    TYPE_SIZE_LIMIT = 256 * 1024,
    TYPE_DEPTH_LIMIT = 32,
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
        member.alignment = spv_is_decorated(b, id, SpvDecorationCPacked) ? 1 : member.alignment;
        whole = with_member(arena, whole, member);
    }
    return padded_type(arena, whole, whole.alignment);
}

const char *layout_of_module_type(struct arena *arena, struct spv_builder *b, spv_id type)
{
    struct spv_inst pointer = spv_def(b, type);
    return spv_opcode(pointer) == SpvOpTypePointer
               ? layout_of_pointee(module_type(arena, b, spv_arg(pointer, 1), 0))
               : UNKNOWN_LAYOUT;
}

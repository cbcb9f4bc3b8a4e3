#include "engine/spirv/aliases.h"

#include <string.h>

/* NULL if it is no alias. */
static const char *after_tag(const char *name)
{
    const char *end = has_prefix(name, ALIAS_PREFIX) ? strchr(name + strlen(ALIAS_PREFIX), '_') : NULL;
    return end ? end + 1 : NULL;
}

const char *alias_original(const char *name)
{
    while (after_tag(name))
        name = after_tag(name);
    return name;
}

uint64_t alias_globals(const char *name, struct span *starter)
{
    if (!after_tag(name) || !has_prefix(name, ALIAS_PREFIX "g"))
        return 0;
    if (starter)
        *starter = (struct span){name, (size_t)(after_tag(name) - name)};
    return strtoull(name + strlen(ALIAS_PREFIX "g"), NULL, 10);
}

struct entry_point spv_read_entry_point(struct spv_inst inst)
{
    const char *name = spv_string_arg(inst, 2);
    uint32_t count = spv_arg_count(inst), first = 2 + spv_string_words(name);
    first = first < count ? first : count;
    return (struct entry_point){spv_arg(inst, 1), name, NULL, spv_args(inst) + first, count - first};
}

void spv_emit_kernel_entry(struct spv_builder *b, struct entry_point entry)
{
    const char *name =
        entry.tag ? arena_printf(&b->arena, ALIAS_PREFIX "%s_%s", entry.tag, entry.name) : entry.name;
    if (!name) {
        spv_fail_memory(b);
        return;
    }
    uint32_t first = 2 + spv_string_words(name),
             *args = spv_alloc(b, first + entry.interface_count, sizeof(uint32_t));
    if (!args)
        return;
    args[0] = SpvExecutionModelKernel;
    args[1] = entry.function;
    memcpy(args + 2, name, strlen(name) + 1);
    for (uint32_t i = 0; i < entry.interface_count; i++)
        args[first + i] = entry.interface[i];
    spv_insert(b, b->cursor, SpvOpEntryPoint, 0, 0, args, first + entry.interface_count);
}

#include "engine/quirks/quirk.h"

#include <stdio.h>
#include <string.h>

const char *route_name(enum route route)
{
    static const char *const NAMES[] = {
        [ROUTE_SOURCE] = "source", [ROUTE_SPIRV] = "spirv", [ROUTE_BINARY] = "binary", [ROUTE_PTX] = "ptx"};
    return NAMES[route];
}

bool parse_id_range(struct span word, uint32_t *first, uint32_t *last)
{
    const char *dash = memchr(word.start, '-', word.length);
    struct span low = {word.start, dash ? (size_t)(dash - word.start) : word.length};
    struct span high = dash ? (struct span){dash + 1, word.length - low.length - 1} : low;
    return span_to_number(low, first) && span_to_number(high, last) && *first <= *last;
}

bool ranges_contain(const char *ranges, uint32_t id)
{
    uint32_t first, last;
    for_each_word (word, ranges, WORD_SEPARATORS)
        if (parse_id_range(word, &first, &last) && id >= first && id <= last)
            return true;
    return false;
}

struct span pattern_as_meant(struct span pattern)
{
    for (size_t i = 1; i < pattern.length; i++)
        if (strchr("#;", pattern.start[i]) && strchr(" \t", pattern.start[i - 1]))
            pattern.length = i;
    pattern = span_trim(pattern);

    static const char *const QUOTES[] = {"\"", "'", "\u201c", "\u201d", "\u2018", "\u2019"};
    for (size_t i = 0; i < COUNT_OF(QUOTES); i++) {
        size_t length = strlen(QUOTES[i]);
        span_take_prefix(&pattern, QUOTES[i]);
        const char *end = pattern.start + pattern.length;
        if (pattern.length > length && memcmp(end - length, QUOTES[i], length) == 0 &&
            *(end - length - 1) != '\\')
            pattern.length -= length;
    }
    return pattern;
}

bool patterns_match(const struct quirk *quirk, enum key key, const char *name)
{
    for_each_word (word, quirk->values[key], key_pattern_separators(key)) {
        struct span typed = span_trim(word), meant = pattern_as_meant(typed);
        if (glob_matches(typed, name) || (meant.length != typed.length && glob_matches(meant, name)))
            return true;
    }
    return false;
}

static bool lacks_all(const char *names, uint32_t features)
{
    for_each_word (name, names, WORD_SEPARATORS)
        if (features & feature_from_name(name))
            return false;
    return true;
}

static bool device_key_matches(const struct quirk *quirk, enum key key, const struct device *device)
{
    const char *value = quirk->values[key];
    switch (key) {
    case KEY_API:
        return words_contain(value, api_name(device->api));
    case KEY_DRIVER:
        return words_contain(value, device->driver);
    case KEY_DRIVER_VERSION:
        return version_in_range(&device->version, value);
    case KEY_PLATFORM:
        return patterns_match(quirk, key, device->platform);
    case KEY_DEVICE:
        return patterns_match(quirk, key, device->name);
    case KEY_VENDOR_ID:
        return ranges_contain(value, device->vendor_id);
    case KEY_DEVICE_ID:
        return ranges_contain(value, device->device_id);
    case KEY_MISSING_FEATURE:
        return lacks_all(value, device->features);
    default:
        return true;
    }
}

static enum key first_mismatch(const struct quirk *quirk, const struct device *device, unsigned roles)
{
    for (enum key key = 0; key < KEY_COUNT; key++)
        if (quirk->values[key] && key_has_role(key, roles) && !device_key_matches(quirk, key, device))
            return key;
    return KEY_COUNT;
}

bool quirk_fits(const struct quirk *quirk, const struct device *device, unsigned roles)
{
    return first_mismatch(quirk, device, roles) == KEY_COUNT;
}

enum key quirk_device_mismatch(const struct quirk *quirk, const struct device *device)
{
    return first_mismatch(quirk, device, ROLE_DEVICE);
}

bool quirk_covers_program(const struct quirk *quirk, const char *const *names)
{
    for (; *names; names++)
        if (patterns_match(quirk, KEY_PROGRAM, *names))
            return true;
    return !quirk->values[KEY_PROGRAM];
}

bool quirk_covers_route(const struct quirk *quirk, enum route route)
{
    return !quirk->values[KEY_ROUTE] || route == ROUTE_BINARY ||
           words_contain(quirk->values[KEY_ROUTE], route_name(route));
}

static bool has_shuffle(const struct spv_module *module)
{
    for (const uint16_t *opcode = SPV_SHUFFLES; *opcode; opcode++)
        if (spv_has_opcode(module, *opcode))
            return true;
    return false;
}

static bool has_wide_atomic(const struct spv_module *module)
{
    /* A shader may have a signed and an unsigned 64-bit type, besides double. */
    spv_id wide[4] = {0};
    size_t count = 0;
    spv_for_each (inst, module) {
        bool is_number = spv_opcode(inst) == SpvOpTypeInt || spv_opcode(inst) == SpvOpTypeFloat;
        if (is_number && spv_arg(inst, 0) == 64 && count < COUNT_OF(wide))
            wide[count++] = spv_result(inst);
        for (size_t i = 0; spv_is(inst, SPV_OP_ATOMIC) && i < count; i++)
            if (spv_result_type(inst) == wide[i])
                return true;
    }
    return false;
}

static bool has_subgroup_size(const struct spv_module *module, uint32_t size)
{
    spv_for_each_in (inst, spv_begin(module), spv_after_modes(module))
        if (spv_opcode(inst) == SpvOpExecutionMode && spv_arg(inst, 1) == SpvExecutionModeSubgroupSize &&
            spv_arg(inst, 2) == size)
            return true;
    return false;
}

bool module_has(const struct spv_module *module, struct span word)
{
    uint32_t size;
    if (span_is(word, "shuffle"))
        return !module || has_shuffle(module);
    if (span_is(word, "atomic64"))
        return !module || has_wide_atomic(module);
    if (span_take_prefix(&word, "subgroup-size="))
        return span_to_number(word, &size) && (!module || has_subgroup_size(module, size));
    const struct spv_op_info *op = span_take_prefix(&word, "Op") ? spv_op_by_name(SPV_SET_CORE, word) : NULL;
    return op && (!module || spv_has_opcode(module, op->opcode));
}

static bool has_kernel(const struct quirk *quirk, const char *kernels)
{
    for_each_word (kernel, kernels, " ") {
        char name[1024];
        snprintf(name, sizeof(name), "%.*s", SPAN_ARGS(kernel));
        if (patterns_match(quirk, KEY_KERNEL, name))
            return true;
    }
    return false;
}

bool quirk_covers_code(const struct quirk *quirk, const struct code_facts *facts)
{
    const char *generators = quirk->values[KEY_GENERATOR];
    if (generators && !(facts->module && ranges_contain(generators, facts->module->generator)))
        return false;
    for_each_word (property, quirk->values[KEY_MODULE_HAS], WORD_SEPARATORS)
        if (!facts->module || !module_has(facts->module, property))
            return false;
    return !quirk->values[KEY_KERNEL] || has_kernel(quirk, facts->kernels);
}

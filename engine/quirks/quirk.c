#include "engine/quirks/quirk.h"

#include <string.h>

/* A database can set only these: a variable such as LD_PRELOAD would let data run code. The driver must read
 * each one when it compiles, as we learn the device only after the driver has started. */
static const char ALLOWED_VARIABLES[] = "POCL_PREGION_VALUE_REMAT POCL_WORK_GROUP_METHOD";

static bool is_api(struct span word)
{
    return api_from_name(word);
}

static bool is_feature(struct span word)
{
    return feature_from_name(word);
}

static bool is_id_range(struct span word)
{
    uint32_t first, last;
    return parse_id_range(word, &first, &last);
}

static bool is_module_property(struct span word)
{
    return module_has(NULL, word);
}

static bool is_route(struct span word)
{
    return span_is(word, "source") || span_is(word, "spirv");
}

static bool is_option(struct span word)
{
    return word.start[0] == '-';
}

static bool is_bool(struct span word)
{
    bool value;
    return span_to_bool(word, &value);
}

static bool is_preference(struct span word)
{
    return span_is(word, "variable");
}

static bool is_evidence(struct span word)
{
    return span_is(word, "reproduced") || span_is(word, "reported");
}

static bool is_assignment(struct span word)
{
    for_each_word (name, ALLOWED_VARIABLES, " ") {
        if (word.length <= name.length + 1 || memcmp(word.start, name.start, name.length) != 0 ||
            word.start[name.length] != '=')
            continue;
        return is_plain_name((struct span){word.start + name.length + 1, word.length - name.length - 1});
    }
    return false;
}

static const struct {
    const char *name;
    bool (*check_word)(struct span word);
    const char *separators;
    const char *expected;
} KEYS[KEY_COUNT] = {
    [KEY_SUMMARY] = {.name = "summary"},
    [KEY_API] = {"api", is_api, WORD_SEPARATORS, "opencl, vulkan or level-zero"},
    [KEY_DRIVER] = {"driver", driver_is_known, WORD_SEPARATORS,
                    "a driver's name, as `spvmend doctor` shows it"},
    [KEY_DRIVER_VERSION] = {.name = "driver-version"},
    [KEY_PLATFORM] = {.name = "platform"},
    [KEY_DEVICE] = {.name = "device"},
    [KEY_VENDOR_ID] = {"vendor-id", is_id_range, WORD_SEPARATORS, "a number such as 0x8086"},
    [KEY_DEVICE_ID] = {"device-id", is_id_range, WORD_SEPARATORS,
                       "a number, or a range such as 0x5690-0x5697"},
    [KEY_MISSING_FEATURE] = {"missing-feature", is_feature, WORD_SEPARATORS, "a feature such as int64"},
    [KEY_PROGRAM] = {.name = "program"},
    [KEY_GENERATOR] = {"generator", is_id_range, WORD_SEPARATORS, "a generator's number"},
    [KEY_MODULE_HAS] = {"module-has", is_module_property, WORD_SEPARATORS,
                        "shuffle, atomic64, subgroup-size=N, or an instruction such as OpSwitch"},
    [KEY_KERNEL] = {.name = "kernel"},
    [KEY_ROUTE] = {"route", is_route, "", "source or spirv"},
    [KEY_PATCH] = {"patch", is_plain_name, WORD_SEPARATORS, "a patch's name"},
    [KEY_OPTION] = {"option", is_option, " \t", "an option that starts with '-'; write -DNAME as one word"},
    [KEY_LINK_OPTION] = {"link-option", is_option, " \t", "an option that starts with '-'"},
    [KEY_VARIABLE] = {"variable", is_assignment, " \t", "NAME=VALUE, with one of the allowed names: "},
    [KEY_PREFER] = {"prefer", is_preference, "", "the word 'variable'"},
    [KEY_DISABLES] = {"disables", is_plain_name, WORD_SEPARATORS, "a quirk's id"},
    [KEY_DEFAULT] = {"default", is_bool, "", "on or off"},
    [KEY_PROBE] = {"probe", is_plain_name, WORD_SEPARATORS, "a probe's name"},
    [KEY_EVIDENCE] = {"evidence", is_evidence, "", "reproduced or reported"},
    [KEY_LINK] = {.name = "link"},
};

const char *key_name(enum key key)
{
    return KEYS[key].name;
}

enum key key_from_name(struct span name)
{
    enum key key = 0;
    /* Every program's start pays for this, once for each line of the database. */
    char first = ascii_lower(*name.start);
    while (key < KEY_COUNT && (KEYS[key].name[0] != first || !span_is(name, KEYS[key].name)))
        key++;
    return key;
}

bool key_check(enum key key, const char *value, struct text *problem)
{
    const char *name = KEYS[key].name;
    if (!value[strspn(value, WORD_SEPARATORS)] && key != KEY_SUMMARY && key != KEY_LINK) {
        text_printf(problem, "'%s' has no value", name);
        return false;
    }
    if (key == KEY_DRIVER_VERSION && !version_range_is_valid(value)) {
        text_printf(problem, "%s: '%s' is not a range such as '>=7.0 <7.2'", name, value);
        return false;
    }
    for_each_word (word, KEYS[key].check_word ? value : "",
                   KEYS[key].separators ? KEYS[key].separators : "") {
        if (KEYS[key].check_word(word))
            continue;
        text_printf(problem, "%s: '%.*s' is not %s%s", name, SPAN_ARGS(word), KEYS[key].expected,
                    key == KEY_VARIABLE ? ALLOWED_VARIABLES : "");
        if (word.start[0] == '#' || word.start[0] == ';')
            text_add(problem, "; a comment needs a line of its own");
        return false;
    }
    return true;
}

bool quirk_is_on_by_default(const struct quirk *quirk)
{
    bool is_on = true;
    if (quirk->values[KEY_DEFAULT])
        span_to_bool(span_of(quirk->values[KEY_DEFAULT]), &is_on);
    return is_on;
}

const char *quirk_evidence(const struct quirk *quirk)
{
    const char *evidence = quirk->values[KEY_EVIDENCE];
    return evidence && same_name(evidence, "reproduced") ? "reproduced" : "reported";
}

void quirk_add_text(const struct quirk *quirk, struct text *text)
{
    text_printf(text, "[quirk %s]\n", quirk->id);
    for (enum key key = 0; key < KEY_COUNT; key++) {
        if (!quirk->values[key])
            continue;
        text_printf(text, "%-14s = ", KEYS[key].name);
        for (const char *c = quirk->values[key]; *c; c++)
            text_add_bytes(text, (unsigned char)*c < ' ' ? " " : c, 1);
        text_add(text, "\n");
    }
}

void add_literal_pattern(struct text *pattern, const char *name)
{
    for (const char *c = name; *c; c++) {
        /* What would end the value, split it or be trimmed from it becomes "any character". */
        if ((unsigned char)*c < ' ' || *c == '|' || (*c == ' ' && (c == name || !c[1])))
            text_add(pattern, "?");
        else
            text_printf(pattern, strchr("*?[\\", *c) ? "\\%c" : "%c", *c);
    }
}

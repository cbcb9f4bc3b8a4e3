#include "engine/quirks/keys.h"

#include "engine/quirks/quirk.h"

#include <string.h>

/* A database can set only these: a variable such as LD_PRELOAD would let data run code. The driver must read
 * each one when it compiles, as we learn the device only after the driver has started. */
static const char ALLOWED_VARIABLES[] =
    "POCL_PREGION_VALUE_REMAT POCL_WORK_GROUP_METHOD CL_CONFIG_CPU_VECTORIZER_MODE";

/* Other options could load code. */
static const char *const CONTEXT_OPTIONS[] = {
    "-disable-x86-scalar-to-vector",
    "-opt-disable=sycl-kernel-loop-strided-code-motion",
    "-opt-bisect-verbose=false",
    "-vplan-enable-divergent-branches=false",
};

const char *context_option_of(struct span assignment)
{
    if (span_take_prefix(&assignment, CONTEXT_VARIABLE "="))
        for (size_t i = 0; i < COUNT_OF(CONTEXT_OPTIONS); i++)
            if (span_is(assignment, CONTEXT_OPTIONS[i]))
                return CONTEXT_OPTIONS[i];
    return NULL;
}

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
    return span_is(word, "source") || span_is(word, "spirv") || span_is(word, "ptx");
}

/* A word with no '-' belongs to the option before it, as in "-I /path". */
static bool is_option(struct span word)
{
    return word.start[0] != '#' && word.start[0] != ';';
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

static bool is_cost(struct span word)
{
    return span_is(word, "low") || span_is(word, "high");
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
    return context_option_of(word);
}

static bool is_vulkan_extension(struct span word)
{
    return span_take_prefix(&word, "VK_") && is_plain_name(word);
}

static const char NAMES[] = "|", WORDS[] = WORD_SEPARATORS "|";

static const struct {
    const char *name;
    unsigned roles;
    bool (*check_word)(struct span word);
    const char *expected;
    const char *separators; /* WORD_SEPARATORS if NULL */
    bool has_patterns;
    bool may_be_empty;
} KEYS[KEY_COUNT] = {
    [KEY_FAULT] = {.name = "fault", ROLE_NOTE, is_plain_name, "a fault's id", ""},
    [KEY_SUMMARY] = {.name = "summary", ROLE_NOTE, .may_be_empty = true},
    [KEY_API] = {.name = "api", ROLE_DRIVER, is_api, "opencl, vulkan or level-zero"},
    [KEY_DRIVER] = {.name = "driver",
                    ROLE_DRIVER,
                    is_plain_name,
                    "a driver's name, as `spvmend doctor` shows it"},
    [KEY_DRIVER_VERSION] = {.name = "driver-version", ROLE_MODEL},
    [KEY_PLATFORM] = {.name = "platform",
                      ROLE_MODEL | ROLE_IDENTITY,
                      .separators = NAMES,
                      .has_patterns = true},
    [KEY_DEVICE] = {.name = "device", ROLE_MODEL, .separators = NAMES, .has_patterns = true},
    [KEY_VENDOR_ID] = {.name = "vendor-id", ROLE_MODEL, is_id_range, "a number such as 0x8086"},
    [KEY_DEVICE_ID] = {.name = "device-id",
                       ROLE_MODEL,
                       is_id_range,
                       "a number, or a range such as 0x5690-0x5697"},
    [KEY_MISSING_FEATURE] = {.name = "missing-feature", ROLE_OPENING, is_feature, "a feature such as int64"},
    [KEY_PROGRAM] = {.name = "program", ROLE_PROGRAM, .separators = WORDS, .has_patterns = true},
    [KEY_GENERATOR] = {.name = "generator", ROLE_CODE, is_id_range, "a generator's number"},
    [KEY_MODULE_HAS] = {.name = "module-has",
                        ROLE_CODE,
                        is_module_property,
                        "shuffle, atomic64, subgroup-size=N, or an instruction such as OpSwitch"},
    [KEY_KERNEL] = {.name = "kernel", ROLE_CODE, .separators = WORDS, .has_patterns = true},
    [KEY_ROUTE] = {.name = "route", ROLE_CONDITION, is_route, "source, spirv or ptx"},
    [KEY_PATCH] = {.name = "patch", ROLE_FIX, is_plain_name, "a patch's name"},
    [KEY_OPTION] = {.name = "option", ROLE_FIX, is_option, "an option", " \t"},
    [KEY_LINK_OPTION] = {.name = "link-option", ROLE_FIX, is_option, "an option", " \t"},
    [KEY_VARIABLE] =
        {.name = "variable", ROLE_FIX, is_assignment, "NAME=VALUE, with one of the allowed names: ", " \t"},
    [KEY_VULKAN_EXTENSION] = {.name = "vulkan-extension",
                              ROLE_FIX,
                              is_vulkan_extension,
                              "a name that starts with VK_"},
    [KEY_VULKAN_FEATURE] = {.name = "vulkan-feature",
                            ROLE_FIX,
                            is_plain_name,
                            "a feature such as robustBufferAccess"},
    [KEY_PREFER] = {.name = "prefer", ROLE_FIX, is_preference, "the word 'variable'", ""},
    [KEY_WARNING] = {.name = "warning", ROLE_WARNING},
    [KEY_DISABLES] = {.name = "disables", ROLE_DISABLES, is_plain_name, "a quirk's id"},
    [KEY_DEFAULT] = {.name = "default", ROLE_NOTE, is_bool, "on or off", ""},
    [KEY_PROBE] = {.name = "probe", ROLE_NOTE, is_plain_name, "a probe's name"},
    [KEY_EVIDENCE] = {.name = "evidence", ROLE_NOTE, is_evidence, "reproduced or reported", ""},
    [KEY_LINK] = {.name = "link", ROLE_NOTE, .may_be_empty = true},
    [KEY_ICD_SUFFIX] = {.name = "icd-suffix", ROLE_IDENTITY, is_plain_name, "a suffix such as POCL"},
    [KEY_RENAMED_BY] = {.name = "renamed-by", ROLE_IDENTITY, is_plain_name, "a variable's name", ""},
    [KEY_VULKAN_ID] = {.name = "vulkan-id", ROLE_IDENTITY, is_id_range, "the number of a VkDriverId"},
    /* An update may state facts that only a later release knows, so these names are not checked. */
    [KEY_FACTS] = {.name = "facts", ROLE_BEHAVIOUR, is_plain_name, "a fact's name"},
    [KEY_FEATURES] = {.name = "features", ROLE_BEHAVIOUR, is_feature, "a feature such as int64"},
    [KEY_COST] = {.name = "cost", ROLE_COST, is_cost, "low or high", ""},
};

bool key_has_role(enum key key, unsigned roles)
{
    return KEYS[key].roles & roles;
}

enum key next_key(enum key key, unsigned roles)
{
    while (key < KEY_COUNT && !key_has_role(key, roles))
        key++;
    return key;
}

const char *key_pattern_separators(enum key key)
{
    return KEYS[key].has_patterns ? KEYS[key].separators : NULL;
}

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
    if (!value[strspn(value, WORD_SEPARATORS)] && !KEYS[key].may_be_empty) {
        text_printf(problem, "'%s' has no value", name);
        return false;
    }
    if (key == KEY_DRIVER_VERSION && !version_range_is_valid(value)) {
        text_printf(problem, "%s: '%s' is not a range such as '>=7.0 <7.2'", name, value);
        return false;
    }
    if (KEYS[key].check_word == is_option && value[0] != '-') {
        text_printf(problem, "%s: '%s' is not an option, which starts with '-'", name, value);
        return false;
    }
    for_each_word (word, KEYS[key].check_word ? value : "",
                   KEYS[key].separators ? KEYS[key].separators : WORD_SEPARATORS) {
        if (KEYS[key].check_word(word))
            continue;
        text_printf(problem, "%s: '%.*s' is not %s%s", name, SPAN_ARGS(word), KEYS[key].expected,
                    key == KEY_VARIABLE ? ALLOWED_VARIABLES : "");
        if (word.start[0] == '#' || word.start[0] == ';')
            text_add(problem, "; a comment needs a line of its own");
        else if (word.start[0] == '"' || word.start[0] == '\'')
            text_add(problem, "; a value takes no quotes");
        return false;
    }
    return true;
}

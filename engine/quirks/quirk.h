/* One entry of the database. docs/spvmend-quirks.5 describes the keys. */
#pragma once

#include "engine/quirks/device.h"
#include "engine/spirv/module.h"

enum {
    QUIRK_ID_LIMIT = 40
};

enum key {
    KEY_SUMMARY,
    /* Device keys decide the match. */
    KEY_API,
    KEY_DRIVER,
    KEY_DRIVER_VERSION,
    KEY_PLATFORM,
    KEY_DEVICE,
    KEY_VENDOR_ID,
    KEY_DEVICE_ID,
    KEY_MISSING_FEATURE,
    /* Limits narrow the default, and --enable lifts them. */
    KEY_PROGRAM,
    KEY_GENERATOR,
    KEY_MODULE_HAS,
    KEY_KERNEL,

    KEY_ROUTE,
    /* Effects. */
    KEY_PATCH,
    KEY_OPTION,
    KEY_LINK_OPTION,
    KEY_VARIABLE,
    KEY_PREFER,
    KEY_DISABLES,

    KEY_DEFAULT,
    KEY_PROBE,
    KEY_EVIDENCE,
    KEY_LINK,
    KEY_COUNT,

    KEY_FIRST_DEVICE = KEY_API,
    KEY_LAST_DEVICE = KEY_MISSING_FEATURE,
    KEY_FIRST_EFFECT = KEY_PATCH,
    KEY_LAST_FIX = KEY_PREFER,
    KEY_LAST_EFFECT = KEY_DISABLES,
};

struct quirk {
    const char *id;
    const char *path;
    unsigned line;
    const char *values[KEY_COUNT]; /* NULL where a key is absent */
};

const char *key_name(enum key key);
/* KEY_COUNT for an unknown name. */
enum key key_from_name(struct span name);
/* Adds what is wrong with the value to `problem`, and returns false. */
bool key_check(enum key key, const char *value, struct text *problem);

bool quirk_is_on_by_default(const struct quirk *quirk);
/* "reproduced" or "reported". */
const char *quirk_evidence(const struct quirk *quirk);
/* Adds the entry in the database's own format. */
void quirk_add_text(const struct quirk *quirk, struct text *text);
/* Adds a pattern for the `device`, `platform` or `kernel` key that matches `name` as plain text. */
void add_literal_pattern(struct text *pattern, const char *name);

/* Matching (match.c) */

enum route {
    ROUTE_SOURCE,
    ROUTE_SPIRV,
    ROUTE_BINARY, /* the driver's own format, which only a variable can reach */
};

struct code_facts {
    enum route route;
    const struct spv_module *module; /* NULL unless it is SPIR-V that can be walked */
    const char *kernels;             /* words */
};

const char *route_name(enum route route);
/* The first device key that the device fails, or KEY_COUNT if it matches. */
enum key quirk_device_mismatch(const struct quirk *quirk, const struct device *device);
/* `names` are what the program goes by, and end with NULL. */
bool quirk_covers_program(const struct quirk *quirk, const char *const *names);
bool quirk_covers_route(const struct quirk *quirk, enum route route);
bool quirk_covers_code(const struct quirk *quirk, const struct code_facts *facts);

/* "0x56a0" or "0x5690-0x5697". */
bool parse_id_range(struct span word, uint32_t *first, uint32_t *last);
/* Whether `word` is a property for `module-has`; with a module, also whether that has it. */
bool module_has(const struct spv_module *module, struct span word);

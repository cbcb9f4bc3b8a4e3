/* One entry of the database. docs/spvmend-quirks.5 describes the keys. */
#pragma once

#include "engine/quirks/device.h"
#include "engine/quirks/keys.h"
#include "engine/spirv/module.h"

enum {
    QUIRK_ID_LIMIT = 40
};

/* The sections [driver], [facts], [fault] and [cure] are kept in this form too. */
struct quirk {
    const char *id;
    const char *path;
    unsigned line;
    const char *values[KEY_COUNT]; /* NULL where a key is absent */
    const char *fault;             /* the id of the [fault] that it took keys from, or NULL */
    unsigned twin_line;            /* of an entry in the same file that it replaced, or 0 */
};

bool quirk_has_role(const struct quirk *quirk, unsigned roles);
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
    ROUTE_PTX,
};

struct code_facts {
    enum route route;
    const struct spv_module *module; /* NULL unless it is SPIR-V that can be walked */
    const char *kernels;             /* words */
};

const char *route_name(enum route route);
/* Whether the device fits those of the quirk's device keys that have one of the roles. */
bool quirk_fits(const struct quirk *quirk, const struct device *device, unsigned roles);
/* The first device key that the device fails, or KEY_COUNT if it matches. */
enum key quirk_device_mismatch(const struct quirk *quirk, const struct device *device);
/* `names` are what the program goes by, and end with NULL. */
bool quirk_covers_program(const struct quirk *quirk, const char *const *names);
bool quirk_covers_route(const struct quirk *quirk, enum route route);
bool quirk_covers_code(const struct quirk *quirk, const struct code_facts *facts);

/* `key` is one that takes patterns. */
bool patterns_match(const struct quirk *quirk, enum key key, const char *name);
/* The pattern without the quotes around it and the comment after it, which people add from habit. */
struct span pattern_as_meant(struct span pattern);
bool ranges_contain(const char *ranges, uint32_t id);
/* "0x56a0" or "0x5690-0x5697". */
bool parse_id_range(struct span word, uint32_t *first, uint32_t *last);
/* Whether `word` is a property for `module-has`; with a module, also whether that has it. */
bool module_has(const struct spv_module *module, struct span word);

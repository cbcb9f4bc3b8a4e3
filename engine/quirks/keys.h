/* The keys of the database. keys.c has the table of what each means, and docs/spvmend-quirks.5 the manual. */
#pragma once

#include "engine/base/words.h"

/* Entries are written in this order. It means nothing else. */
enum key {
    KEY_FAULT,
    KEY_SUMMARY,
    KEY_API,
    KEY_DRIVER,
    KEY_DRIVER_VERSION,
    KEY_PLATFORM,
    KEY_DEVICE,
    KEY_VENDOR_ID,
    KEY_DEVICE_ID,
    KEY_MISSING_FEATURE,
    KEY_PROGRAM,
    KEY_GENERATOR,
    KEY_MODULE_HAS,
    KEY_KERNEL,
    KEY_ROUTE,
    KEY_PATCH,
    KEY_OPTION,
    KEY_LINK_OPTION,
    KEY_VARIABLE,
    KEY_VULKAN_EXTENSION,
    KEY_VULKAN_FEATURE,
    KEY_PREFER,
    KEY_WARNING,
    KEY_DISABLES,
    KEY_DEFAULT,
    KEY_PROBE,
    KEY_EVIDENCE,
    KEY_LINK,
    KEY_ICD_SUFFIX,
    KEY_RENAMED_BY,
    KEY_VULKAN_ID,
    KEY_FACTS,
    KEY_FEATURES,
    KEY_COST,
    KEY_COUNT,
};

enum role {
    ROLE_DRIVER = 1 << 0,    /* matches a driver, whatever its version */
    ROLE_MODEL = 1 << 1,     /* matches its version or the hardware */
    ROLE_OPENING = 1 << 2,   /* matches how the program opened the device */
    ROLE_PROGRAM = 1 << 3,   /* limits the default to some programs */
    ROLE_CODE = 1 << 4,      /* limits the default to some code */
    ROLE_CONDITION = 1 << 5, /* holds even under --enable */
    ROLE_FIX = 1 << 6,
    ROLE_WARNING = 1 << 7,
    ROLE_DISABLES = 1 << 8,
    ROLE_NOTE = 1 << 9,
    ROLE_IDENTITY = 1 << 10,  /* how a [driver] is known */
    ROLE_BEHAVIOUR = 1 << 11, /* what [facts] state */
    ROLE_COST = 1 << 12,      /* of a [cure] */

    ROLE_DEVICE = ROLE_DRIVER | ROLE_MODEL | ROLE_OPENING,
    ROLE_LIMIT = ROLE_PROGRAM | ROLE_CODE, /* --enable lifts these */
    ROLE_EFFECT = ROLE_FIX | ROLE_WARNING | ROLE_DISABLES,
    ROLE_QUIRK = ROLE_DEVICE | ROLE_LIMIT | ROLE_CONDITION | ROLE_EFFECT | ROLE_NOTE,
};

/* The first key from `key` on that has one of the roles, or KEY_COUNT. */
enum key next_key(enum key key, unsigned roles);
// NOLINTNEXTLINE(bugprone-macro-parentheses): `key` is a name being declared
#define for_each_key(key, roles) for (enum key key = 0; (key = next_key(key, (roles))) < KEY_COUNT; key++)

bool key_has_role(enum key key, unsigned roles);
const char *key_name(enum key key);
/* KEY_COUNT for an unknown name. */
enum key key_from_name(struct span name);
/* What parts the key's patterns; NULL if it takes none. */
const char *key_pattern_separators(enum key key);
/* Adds what is wrong with the value to `problem`, and returns false. */
bool key_check(enum key key, const char *value, struct text *problem);

/* The driver reads this list of options when it makes a context, and not when it compiles. */
#define CONTEXT_VARIABLE "CL_CONFIG_LLVM_OPTIONS"
/* The option that this NAME=VALUE adds to that list. NULL for any other assignment. */
const char *context_option_of(struct span assignment);

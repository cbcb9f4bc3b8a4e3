/* The accounts of all of a run's programs, added up for each device. */
#pragma once

#include "cli/process/child.h"
#include "engine/core/account.h"

/* What became of one quirk, or of one forced patch, in `count` programs. */
struct telling {
    const char *quirk;             /* "" for a forced patch */
    const char *patches, *kernels; /* words */
    const char *route, *detail;    /* of the first such program */
    enum outcome outcome;
    size_t count;
};

struct sample {
    enum route route;
    const char *path;
};

struct device_use {
    struct device device;
    const char *quirks; /* words: those that were on */
    size_t programs, binaries;
    unsigned routes; /* a bit for each by which code came */
    LIST(struct sample) samples;
    LIST(struct telling) tellings;
};

struct device_uses {
    struct device_use *items;
    size_t count, capacity;
};

/* Each device that the program looked at. */
struct device_uses read_device_uses(const struct text *journal);
void device_uses_free(struct device_uses *uses);
bool has_any_code(const struct device_uses *uses);
/* Adds, as words, the quirks and patches that changed code or its options. Either list may be NULL. */
void add_applied(const struct text *journal, struct text *quirks, struct text *patches);

/* Such as "2 programs (kernels a, b)". */
const char *telling_programs(const struct telling *telling);
/* Why they lack the fix. */
const char *telling_reason(const struct telling *telling);
/* Words, with commas between them and C++ names demangled. A long list is cut. */
const char *kernel_list(const char *kernels);

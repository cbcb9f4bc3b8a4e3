#include "cli/fixes/entries.h"

#include "cli/common/cli.h"

#include <string.h>

enum {
    TAG_LENGTH = 8
};

const char *device_tag(const struct device *device, const char *detail)
{
    const char *parts[] = {api_name(device->api), device->platform, device->name, device->version_text,
                           detail};
    uint64_t hash = hash_bytes(0, device->version.parts, sizeof(device->version.parts));
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_string(hash, parts[i]);
    return format("%0*x", TAG_LENGTH, (uint32_t)(hash >> 32));
}

static const char *literal_pattern(const char *name)
{
    AUTO_TEXT struct text pattern = {0};
    add_literal_pattern(&pattern, name);
    return pattern.length ? keep(&pattern).start : NULL;
}

const char *word_pattern(struct span name)
{
    char *pattern = format("%s", name.length ? literal_pattern(format("%.*s", SPAN_ARGS(name))) : "*");
    for (char *separator; (separator = strpbrk(pattern, WORD_SEPARATORS));)
        *separator = '?';
    return pattern;
}

static const char *exact_version(const struct version *version)
{
    AUTO_TEXT struct text range = {0};
    text_add(&range, "=");
    version_add_to(&range, version);
    /* "=7.1" would take in 7.1.2. */
    text_add(&range, version->count < 3 ? ".0" : "");
    return version->count ? keep(&range).start : NULL;
}

struct quirk entry_for_device(const char *stem, const char *detail, const struct device *device)
{
    return (struct quirk){
        .id = format("%.*s-%s", QUIRK_ID_LIMIT - TAG_LENGTH - 1, stem,
                     device_tag(device, format("%s %s", stem, detail))),
        .values[KEY_API] = api_name(device->api),
        .values[KEY_DRIVER] = format("%s", device->driver),
        .values[KEY_DRIVER_VERSION] = exact_version(&device->version),
        .values[KEY_PLATFORM] =
            strcmp(device->driver, "unknown") == 0 ? literal_pattern(device->platform) : NULL,
        .values[KEY_DEVICE] = literal_pattern(device->name),
        .values[KEY_EVIDENCE] = "reproduced",
    };
}

void add_comment(struct text *file, const char *text)
{
    text_add(file, "# ");
    for (const char *c = text; *c; c++)
        text_add_bytes(file, (unsigned char)*c < ' ' ? " " : c, 1);
    text_add(file, "\n");
}

void add_database_header(struct text *file)
{
    /* Nodes with an older release may share the file. At worst they skip an entry with a newer key. */
    text_add(file, "\n[database]\nformat = 1\n");
}

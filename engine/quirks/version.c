#include "engine/quirks/version.h"

#include <stdlib.h>
#include <string.h>

static const char DIGITS[] = "0123456789";

enum outcome {
    BELOW = 1,
    EQUAL = 2,
    ABOVE = 4,
};

struct bound {
    unsigned accepted; /* outcomes */
    struct version version;
};

static struct version take_version(const char **cursor)
{
    struct version version = {0};
    for (const char *at = *cursor; version.count < VERSION_PARTS && strspn(at, DIGITS); at++) {
        unsigned long part = strtoul(at, NULL, 10);
        version.parts[version.count++] = part < UINT32_MAX ? (uint32_t)part : UINT32_MAX;
        *cursor = at += strspn(at, DIGITS);
        if (*at != '.')
            break;
    }
    return version;
}

struct version version_find(const char *text)
{
    text += strcspn(text, DIGITS);
    return take_version(&text);
}

void version_add_to(struct text *text, const struct version *version)
{
    for (unsigned i = 0; i < version->count; i++)
        text_printf(text, i ? ".%u" : "%u", version->parts[i]);
}

static bool take_bound(const char **cursor, struct bound *bound)
{
    static const struct {
        char sign[3];
        unsigned accepted;
    } operators[] = {
        {">=", ABOVE | EQUAL}, {"<=", BELOW | EQUAL}, {"!=", BELOW | ABOVE}, {"==", EQUAL},
        {">", ABOVE},          {"<", BELOW},          {"=", EQUAL},          {"", EQUAL},
    };
    size_t i = 0;
    while (!has_prefix(*cursor, operators[i].sign))
        i++;
    *cursor += strlen(operators[i].sign);
    *cursor += strspn(*cursor, " \t");
    *bound = (struct bound){operators[i].accepted, take_version(cursor)};

    size_t gap = strspn(*cursor, WORD_SEPARATORS);
    *cursor += gap;
    return bound->version.count && (gap || !**cursor);
}

bool version_range_is_valid(const char *range)
{
    struct bound bound;
    do {
        if (!take_bound(&range, &bound))
            return false;
    } while (*range);
    return true;
}

static enum outcome compare(const struct version *version, const struct version *bound)
{
    for (unsigned i = 0; i < bound->count; i++)
        if (version->parts[i] != bound->parts[i])
            return version->parts[i] < bound->parts[i] ? BELOW : ABOVE;
    return EQUAL;
}

bool version_in_range(const struct version *version, const char *range)
{
    struct bound bound;
    while (*range)
        if (!take_bound(&range, &bound) || !(bound.accepted & compare(version, &bound.version)))
            return false;
    return version->count > 0;
}

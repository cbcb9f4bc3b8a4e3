#include "engine/base/record.h"

#include "engine/base/json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The first byte of a stored name. */
enum kind {
    STRING = 's',
    NUMBER = 'n',
    WORDS = 'w',
};

void record_add(struct text *record, const char *name, const char *value)
{
    text_printf(record, "%c%s%c%s%c", STRING, name, '\0', value, '\0');
}

void record_add_number(struct text *record, const char *name, uint64_t value)
{
    text_printf(record, "%c%s%c%" PRIu64 "%c", NUMBER, name, '\0', value, '\0');
}

void record_add_words(struct text *record, const char *name, const char *words)
{
    text_printf(record, "%c%s%c%s%c", WORDS, name, '\0', words, '\0');
}

void record_end(struct text *record)
{
    text_add_bytes(record, "", 1);
}

static const char *after(const char *string)
{
    return string + strlen(string) + 1;
}

const char *record_next(const struct text *records, size_t *offset)
{
    const char *data = records->data;
    size_t start = *offset;
    bool at_name = true;
    for (size_t at = start; at < records->length; at += strlen(data + at) + 1, at_name = !at_name) {
        if (at_name && !data[at]) {
            *offset = at + 1;
            return data + start;
        }
    }
    return NULL;
}

const char *record_get(const char *record, const char *name)
{
    for (const char *field = record; *field; field = after(after(field)))
        if (strcmp(field + 1, name) == 0)
            return after(field);
    return "";
}

uint64_t record_get_number(const char *record, const char *name)
{
    return strtoull(record_get(record, name), NULL, 10);
}

void record_to_json(const char *record, struct text *json)
{
    for (const char *field = record; *field; field = after(after(field))) {
        const char *name = field + 1, *value = after(field);
        if (*field == NUMBER)
            json_literal(json, name, value);
        else if (*field == WORDS)
            json_words(json, name, value, " ");
        else
            json_string(json, name, value);
    }
}

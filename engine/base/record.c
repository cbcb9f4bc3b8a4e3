#include "engine/base/record.h"

#include "engine/base/words.h"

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

/* The length of the well-formed multi-byte character at `bytes`, or 0. The C library's decoder follows the
 * host program's locale, so it cannot do this. */
static size_t utf8_length(const unsigned char *bytes, size_t available)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = bytes[0] >= 0xf8   ? 0
                    : bytes[0] >= 0xf0 ? 4
                    : bytes[0] >= 0xe0 ? 3
                    : bytes[0] >= 0xc0 ? 2
                                       : 0;
    if (length == 0 || length > available)
        return 0;
    uint32_t code = bytes[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fu);
    }
    return code >= lowest[length] && code <= 0x10ffff && (code & ~0x7ffu) != 0xd800 ? length : 0;
}

void json_add_string(struct text *json, const char *string, size_t length)
{
    const unsigned char *bytes = (const unsigned char *)string;
    text_add(json, "\"");
    for (size_t i = 0; i < length;) {
        size_t size = bytes[i] < 0x80 ? 1 : utf8_length(bytes + i, length - i);
        if (size == 0)
            text_add(json, "\\ufffd");
        else if (bytes[i] == '"' || bytes[i] == '\\')
            text_printf(json, "\\%c", bytes[i]);
        else if (bytes[i] < ' ')
            text_printf(json, "\\u%04x", bytes[i]);
        else
            text_add_bytes(json, bytes + i, size);
        i += size ? size : 1;
    }
    text_add(json, "\"");
}

static void json_add_words(struct text *json, const char *words)
{
    const char *separator = "";
    text_add(json, "[");
    for_each_word (word, words, " ") {
        text_add(json, separator);
        json_add_string(json, word.start, word.length);
        separator = ", ";
    }
    text_add(json, "]");
}

void record_to_json(const char *record, struct text *json)
{
    text_add(json, "{");
    for (const char *field = record; *field; field = after(after(field))) {
        const char *value = after(field);
        text_printf(json, "%s\"%s\": ", field == record ? "" : ", ", field + 1);
        if (*field == NUMBER)
            text_add(json, value);
        else if (*field == WORDS)
            json_add_words(json, value);
        else
            json_add_string(json, value, strlen(value));
    }
    text_add(json, "}");
}

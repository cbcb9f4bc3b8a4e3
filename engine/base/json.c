#include "engine/base/json.h"

#include "engine/base/words.h"

#include <inttypes.h>
#include <string.h>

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

static void add_quoted(struct text *json, const char *string, size_t length)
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

static void start_value(struct text *json, const char *key)
{
    if (json->length && !strchr("{[\n", json->data[json->length - 1]))
        text_add(json, ", ");
    if (key)
        text_printf(json, "\"%s\": ", key);
}

void json_open(struct text *json, const char *key, const char *bracket)
{
    /* A line for each object in an array. */
    if (!key && json->length)
        text_add(json, json->data[json->length - 1] == '[' ? "\n" : ",\n");
    start_value(json, key);
    text_add(json, bracket);
}

void json_string(struct text *json, const char *key, const char *value)
{
    start_value(json, key);
    add_quoted(json, value, strlen(value));
}

void json_number(struct text *json, const char *key, int64_t value)
{
    start_value(json, key);
    text_printf(json, "%" PRId64, value);
}

void json_literal(struct text *json, const char *key, const char *literal)
{
    start_value(json, key);
    text_add(json, literal);
}

void json_bool(struct text *json, const char *key, bool value)
{
    json_literal(json, key, value ? "true" : "false");
}

void json_words(struct text *json, const char *key, const char *words, const char *separators)
{
    json_open(json, key, "[");
    for_each_word (word, words, separators) {
        start_value(json, NULL);
        add_quoted(json, word.start, word.length);
    }
    text_add(json, "]");
}

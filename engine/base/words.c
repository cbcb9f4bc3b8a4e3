#include "engine/base/words.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

struct span span_of(const char *string)
{
    return (struct span){string, strlen(string)};
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

struct span span_trim(struct span span)
{
    while (span.length && is_space(span.start[0])) {
        span.start++;
        span.length--;
    }
    while (span.length && is_space(span.start[span.length - 1]))
        span.length--;
    return span;
}

char ascii_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

bool span_is(struct span span, const char *string)
{
    for (size_t i = 0; i < span.length; i++)
        if (!string[i] ||
            (span.start[i] != string[i] && ascii_lower(span.start[i]) != ascii_lower(string[i])))
            return false;
    return !string[span.length];
}

bool span_take_prefix(struct span *word, const char *prefix)
{
    size_t length = strlen(prefix);
    if (word->length < length || !span_is((struct span){word->start, length}, prefix))
        return false;
    *word = (struct span){word->start + length, word->length - length};
    return true;
}

bool same_name(const char *a, const char *b)
{
    while (*a && ascii_lower(*a) == ascii_lower(*b)) {
        a++;
        b++;
    }
    return !*a && !*b;
}

bool span_to_number(struct span span, uint32_t *number)
{
    char digits[24];
    if (!span.length || span.length >= sizeof(digits) || span.start[0] < '0' || span.start[0] > '9')
        return false;
    memcpy(digits, span.start, span.length);
    digits[span.length] = '\0';

    char *end;
    unsigned long long value = strtoull(digits, &end, ascii_lower(digits[1]) == 'x' ? 16 : 10);
    *number = (uint32_t)value;
    return !*end && value <= UINT32_MAX;
}

bool span_to_bool(struct span span, bool *value)
{
    *value = span_is(span, "yes") || span_is(span, "true") || span_is(span, "on") || span_is(span, "1");
    return *value || span_is(span, "no") || span_is(span, "false") || span_is(span, "off") ||
           span_is(span, "0");
}

bool has_prefix(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool has_suffix(const char *string, const char *suffix)
{
    size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && same_name(string + length - suffix_length, suffix);
}

void make_one_line(char *message)
{
    for (char *c = message; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = ' ';
}

bool is_identifier_char(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

bool is_plain_name(struct span name)
{
    for (size_t i = 0; i < name.length; i++)
        if (!is_identifier_char(name.start[i]) && (i == 0 || (name.start[i] != '-' && name.start[i] != '.')))
            return false;
    return name.length > 0;
}

struct span next_word(const char **cursor, const char *separators)
{
    if (!*cursor)
        return span_of("");
    const char *start = *cursor + strspn(*cursor, separators);
    size_t length = strcspn(start, separators);
    *cursor = start + length;
    return (struct span){start, length};
}

bool words_contain(const char *list, const char *word)
{
    for_each_word (item, list, WORD_SEPARATORS)
        if (span_is(item, word))
            return true;
    return false;
}

void words_add_once(struct text *list, const char *word)
{
    if (!words_contain(list->data, word))
        text_join(list, " ", word);
}

static void lower_copy(char *copy, size_t size, struct span span)
{
    size_t length = span.length < size ? span.length : size - 1;
    for (size_t i = 0; i < length; i++)
        copy[i] = ascii_lower(span.start[i]);
    copy[length] = '\0';
}

bool glob_matches(struct span pattern, const char *string)
{
    char lower_pattern[1024], lower_string[1024];
    lower_copy(lower_pattern, sizeof(lower_pattern), pattern);
    lower_copy(lower_string, sizeof(lower_string), span_of(string));
    return fnmatch(lower_pattern, lower_string, 0) == 0;
}

static uint64_t hash_step(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    uint64_t word;
    size_t done = 0;
    for (; length - done >= sizeof(word); done += sizeof(word)) {
        memcpy(&word, (const char *)bytes + done, sizeof(word));
        hash = hash_step(hash, word);
    }
    word = 0;
    if (length > done)
        memcpy(&word, (const char *)bytes + done, length - done);
    return hash_step(hash_step(hash, word), length);
}

uint64_t hash_string(uint64_t hash, const char *string)
{
    return hash_bytes(hash, string, string ? strlen(string) : 0);
}

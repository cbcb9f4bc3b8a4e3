#include "cli/probe_file/values.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* int, hexadecimal, long, float, double */
static const char TYPES[] = "ixlfd";

union value {
    int32_t i;
    int64_t l;
    float f;
    double d;
};

static size_t size_of(char type)
{
    return type == 'l' || type == 'd' ? 8 : 4;
}

static bool parse_integer(const char *digits, char type, union value *value)
{
    char *end;
    bool is_negative = digits[0] == '-';
    int base = type == 'x' || strpbrk(digits, "xX") ? 16 : 10;
    errno = 0;
    int64_t number = is_negative ? strtoll(digits, &end, base) : (int64_t)strtoull(digits, &end, base);
    bool fits = type == 'l' || (is_negative ? number >= INT32_MIN : (uint64_t)number <= UINT32_MAX);
    *value = type == 'l' ? (union value){.l = number} : (union value){.i = (int32_t)number};
    return !errno && !*end && fits;
}

static bool parse_value(struct span word, char type, union value *value)
{
    char digits[64], *end;
    if (!word.length || word.length >= sizeof(digits))
        return false;
    snprintf(digits, sizeof(digits), "%.*s", SPAN_ARGS(word));
    if (type != 'f' && type != 'd')
        return parse_integer(digits, type, value);
    *value =
        type == 'f' ? (union value){.f = strtof(digits, &end)} : (union value){.d = strtod(digits, &end)};
    return !*end;
}

static bool read_word(struct values_reader *reader, struct span word, struct text *problem)
{
    if (word.length >= 2 && word.start[1] == ':' && strchr(TYPES, ascii_lower(word.start[0]))) {
        reader->type = ascii_lower(word.start[0]);
        word = (struct span){word.start + 2, word.length - 2};
        if (!word.length)
            return true;
    }
    char type = (char)(reader->type ? reader->type : 'i');
    const char *star = memchr(word.start, '*', word.length);
    struct span number = {word.start, star ? (size_t)(star - word.start) : word.length};
    uint32_t count = 1;
    union value value;
    if (!parse_value(number, type, &value) ||
        (star && !span_to_number((struct span){star + 1, word.length - number.length - 1}, &count))) {
        text_printf(problem, "'%.*s' is not a value of type %c:, or VALUE*COUNT", SPAN_ARGS(word), type);
        return false;
    }
    if (reader->bytes.length + count * (uint64_t)size_of(type) > VALUES_SIZE_LIMIT) {
        text_printf(problem, "the buffer is larger than the limit of %d MiB", VALUES_SIZE_LIMIT >> 20);
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        text_add_bytes(&reader->bytes, &value, size_of(type));
        text_add_bytes(&reader->types, &type, 1);
    }
    return true;
}

bool values_read(struct values_reader *reader, struct span line, struct text *problem)
{
    AUTO_TEXT struct text copy = {0};
    text_add_bytes(&copy, line.start, line.length);
    reader->bytes.failed |= copy.failed;
    for_each_word (word, copy.data, WORD_SEPARATORS)
        if (!read_word(reader, word, problem))
            return false;
    return true;
}

void values_reader_free(struct values_reader *reader)
{
    text_free(&reader->bytes);
    text_free(&reader->types);
}

static union value value_at(struct span buffer, size_t offset, char type)
{
    union value value = {.l = 0};
    memcpy(&value, buffer.start + offset, size_of(type));
    return value;
}

static bool is_nan(union value value, char type)
{
    return (type == 'f' && isnan(value.f)) || (type == 'd' && isnan(value.d));
}

bool values_match(const struct values *values, struct span buffer)
{
    if (buffer.length < values->bytes.length)
        return false;
    size_t offset = 0;
    for (const char *type = values->types; *type; offset += size_of(*type++)) {
        union value right = value_at(values->bytes, offset, *type), found = value_at(buffer, offset, *type);
        if (right.l != found.l && !(is_nan(right, *type) && is_nan(found, *type)))
            return false;
    }
    return true;
}

void values_add_text(const struct values *values, struct span buffer, struct text *text)
{
    size_t offset = 0;
    for (const char *type = values->types; *type && offset + size_of(*type) <= buffer.length;
         offset += size_of(*type++)) {
        union value value = value_at(buffer, offset, *type);
        text_add(text, offset ? " " : "");
        if (*type == 'f' || *type == 'd')
            text_printf(text, "%.*g", *type == 'f' ? 9 : 17, *type == 'f' ? (double)value.f : value.d);
        else if (*type == 'x')
            text_printf(text, "0x%" PRIx32, (uint32_t)value.i);
        else
            text_printf(text, "%" PRId64, *type == 'l' ? value.l : value.i);
    }
}

#include "cli/probe_file/values.h"

#include "cli/probe_file/numbers.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* byte, short, int, hexadecimal, long, half, float, double */
static const char TYPES[] = "bsixlhfd";

static size_t size_of(char type)
{
    return type == 'b' ? 1 : type == 's' || type == 'h' ? 2 : type == 'l' || type == 'd' ? 8 : 4;
}

static bool is_float(char type)
{
    return type == 'h' || type == 'f' || type == 'd';
}

/* With -0 below +0. */
static bool is_in_order(double low, double high)
{
    return low < high || (low == high && (signbit(low) || !signbit(high)));
}

static bool parse_integer(const char *digits, char type, uint64_t *bits)
{
    char *end;
    bool is_negative = digits[0] == '-';
    int base = type == 'x' || strpbrk(digits, "xX") ? 16 : 10;
    errno = 0;
    *bits = is_negative ? (uint64_t)strtoll(digits, &end, base) : strtoull(digits, &end, base);
    bool fits = is_negative ? (uint64_t)integer_at(bits, size_of(type)) == *bits
                            : *bits <= UINT64_MAX >> (64 - 8 * size_of(type));
    return !errno && !*end && fits;
}

static bool parse_value(struct span word, char type, uint64_t *bits)
{
    char digits[64], *end;
    if (!word.length || word.length >= sizeof(digits))
        return false;
    snprintf(digits, sizeof(digits), "%.*s", SPAN_ARGS(word));
    if (!is_float(type))
        return parse_integer(digits, type, bits);
    put_float(bits, size_of(type), type == 'f' ? strtof(digits, &end) : strtod(digits, &end));
    return !*end;
}

/* "?", "LOW..HIGH" or "LOW..HIGH|nan". */
static bool parse_leeway(struct span word, char type, uint64_t *bits, struct leeway *leeway)
{
    const char *dots = memmem(word.start, word.length, "..", 2), *end = word.start + word.length;
    *bits = 0;
    leeway->is_any = span_is(word, "?");
    if (leeway->is_any || !dots || !is_float(type))
        return leeway->is_any;
    const char *bar = memchr(dots, '|', (size_t)(end - dots));
    uint64_t high;
    leeway->is_range = true;
    leeway->allows_nan = bar;
    if ((bar && !span_is((struct span){bar, (size_t)(end - bar)}, "|nan")) ||
        !parse_value((struct span){word.start, (size_t)(dots - word.start)}, type, bits) ||
        !parse_value((struct span){dots + 2, (size_t)((bar ? bar : end) - dots - 2)}, type, &high))
        return false;
    leeway->high = float_at(&high, size_of(type));
    return is_in_order(float_at(bits, size_of(type)), leeway->high);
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
    uint64_t value;
    struct leeway leeway = {0};
    if (!(parse_value(number, type, &value) ||
          (reader->takes_leeways && parse_leeway(number, type, &value, &leeway))) ||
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
        if (reader->takes_leeways)
            text_add_bytes(&reader->leeways, &leeway, sizeof(leeway));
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
    text_free(&reader->leeways);
}

static struct leeway leeway_of(const struct values *values, const char *type)
{
    return values->leeways ? values->leeways[type - values->types] : (struct leeway){0};
}

static bool value_matches(const struct values *values, const char *type, const char *right, const char *found)
{
    size_t size = size_of(*type);
    struct leeway leeway = leeway_of(values, type);
    if (leeway.is_any || memcmp(right, found, size) == 0)
        return true;
    if (!is_float(*type))
        return false;
    double wanted = float_at(right, size), got = float_at(found, size);
    if (leeway.is_range)
        return isnan(got) ? leeway.allows_nan : is_in_order(wanted, got) && is_in_order(got, leeway.high);
    if (!isfinite(wanted))
        return isnan(wanted) && isnan(got);
    double bound = fmax(values->ulp * float_spacing(wanted, size), values->absolute);
    return bound > 0 && fabs(got - wanted) <= bound;
}

bool values_match(const struct values *values, struct span buffer)
{
    if (buffer.length < values->bytes.length)
        return false;
    size_t offset = 0;
    for (const char *type = values->types; *type; offset += size_of(*type++))
        if (!value_matches(values, type, values->bytes.start + offset, buffer.start + offset))
            return false;
    return true;
}

void values_add_text(const struct values *values, struct span buffer, struct text *text)
{
    size_t offset = 0;
    for (const char *type = values->types; *type && offset + size_of(*type) <= buffer.length;
         offset += size_of(*type++)) {
        const char *bytes = buffer.start + offset;
        size_t size = size_of(*type);
        text_add(text, offset ? " " : "");
        struct leeway leeway =
            buffer.start == values->bytes.start ? leeway_of(values, type) : (struct leeway){0};
        if (leeway.is_any)
            text_add(text, "?");
        else if (leeway.is_range)
            text_printf(text, "%.*g..%.*g%s", float_digits(size), float_at(bytes, size), float_digits(size),
                        leeway.high, leeway.allows_nan ? "|nan" : "");
        else if (is_float(*type))
            text_printf(text, "%.*g", float_digits(size), float_at(bytes, size));
        else if (*type == 'x')
            text_printf(text, "0x%" PRIx32, (uint32_t)integer_at(bytes, size));
        else
            text_printf(text, "%" PRId64, integer_at(bytes, size));
    }
}

/* `for` lines, which let one text stand for several rules. Nothing of them is left after parsing. */
#include "engine/rules/parser.h"

#include <string.h>

static struct stand_in parse_stand_in(struct parser *p)
{
    skip_space(p);
    struct stand_in value = {.word.start = p->at};
    bool is_negative = accept(p, "-");
    value.is_number = take_plain_number(p, &value.number);
    if (!value.is_number && (is_negative || !take_plain_word(p).length))
        parse_expected(p, is_negative ? "a number" : "an instruction, a type, a name or a number");
    if (is_negative)
        value.number = (struct number){value.number.kind, (int64_t)(0 - (uint64_t)value.number.integer),
                                       -value.number.real};
    value.word.length = (size_t)(p->at - value.word.start);
    return value;
}

/* A line that ends with the bar goes on. */
static bool accept_bar(struct parser *p)
{
    if (!accept(p, "|"))
        return false;
    p->open_brackets++;
    skip_space(p);
    p->open_brackets--;
    return true;
}

static const struct stand_in *parse_table(struct parser *p, unsigned width, unsigned *rows)
{
    LIST(struct stand_in) table = {0};
    do {
        unsigned count = 0;
        do {
            if (!list_push(table, parse_stand_in(p)))
                parse_error(p, "out of memory");
        } while (++count <= width && accept(p, ","));
        if (count != width)
            parse_error(p, "each choice needs one value for each name before the '=', which makes %u", width);
        if (++*rows * p->repeats.rounds > RULE_MAX_REPEATS)
            parse_error(p, "'for' makes more than the limit of %d rules from one", RULE_MAX_REPEATS);
    } while (accept_bar(p));

    const struct stand_in *kept =
        p->failed ? NULL : arena_copy(p->arena, table.items, table.count * sizeof(*table.items));
    if (!kept)
        parse_error(p, "out of memory");
    list_free(table);
    return kept;
}

void parse_for(struct parser *p)
{
    static const struct stand_in UNREAD;
    struct repeats *repeats = &p->repeats;
    unsigned first = repeats->name_count, rows = 0;
    do {
        struct span name = take_plain_word(p);
        check_new_name(p, name);
        if (repeats->name_count == RULE_MAX_REPEAT_NAMES)
            parse_error(p, "more than the limit of %d names from 'for' in one rule", RULE_MAX_REPEAT_NAMES);
        else
            repeats->names[repeats->name_count++] = (struct repeated_name){name, &UNREAD, 1, 1};
    } while (accept(p, ","));
    expect(p, "=");

    unsigned width = repeats->name_count - first;
    const struct stand_in *table = parse_table(p, width, &rows);
    if (!table)
        return;
    for (unsigned i = 0; i < width; i++)
        repeats->names[first + i] =
            (struct repeated_name){repeats->names[first + i].name, table + i, width, rows};
    repeats->rounds *= rows;
}

const struct stand_in *find_stand_in(const struct parser *p, struct span name)
{
    /* The last line changes fastest, as the innermost of nested loops. */
    const struct repeats *repeats = &p->repeats;
    unsigned stride = repeats->rounds;
    for (unsigned line = 0; line < repeats->name_count; line += repeats->names[line].width) {
        stride /= repeats->names[line].rows;
        for (unsigned i = line; i < line + repeats->names[line].width; i++) {
            const struct repeated_name *each = &repeats->names[i];
            if (each->name.length == name.length && memcmp(each->name.start, name.start, name.length) == 0)
                return &each->values[(size_t)(repeats->round / stride % each->rows) * each->width];
        }
    }
    return NULL;
}

struct span take_word(struct parser *p)
{
    struct span word = take_plain_word(p);
    const struct stand_in *value = find_stand_in(p, word);
    return value ? value->word : word;
}

bool take_number(struct parser *p, struct number *number)
{
    if (take_plain_number(p, number))
        return true;
    struct span word = take_plain_word(p);
    const struct stand_in *value = find_stand_in(p, word);
    if (value && value->is_number)
        *number = value->number;
    else
        p->at = word.start;
    return value && value->is_number;
}

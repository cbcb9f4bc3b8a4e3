#include "patches/hide_private_choice/source.h"

#include "engine/source/statements.h"

/* The variables of the loops round a statement that count from a known value. */
struct counter {
    struct span name;
    const struct counter *outer;
};

struct search {
    struct program_tree tree;
    struct names members; /* the arrays in structs */
    struct names arrays;  /* those of the function at hand */
};

static bool is_known(struct stretch index, const struct counter *counters)
{
    for (const struct token *at = index.first; at < index.end; at++) {
        const struct counter *counter = counters;
        while (counter && !span_equal(counter->name, at->text))
            counter = counter->outer;
        if (at->kind == TOKEN_NAME && !counter)
            return false;
    }
    return true;
}

/* Adds the names that have a '[' after them, outside initialisers. */
static void note_arrays(struct search *s, struct names *names, struct stretch code)
{
    while (code.first < code.end) {
        struct stretch item = {code.first, stretch_find(code, ", ;")};
        const struct token *bracket = stretch_find(item, "[ =");
        if (bracket < item.end && token_is(bracket, "[") && bracket[-1].kind == TOKEN_NAME)
            s->tree.arena.failed |= !names_add(names, &s->tree.arena, bracket[-1].text);
        code.first = item.end + 1;
    }
}

static bool chooses_in(const struct search *s, struct stretch code, const struct counter *counters)
{
    for (const struct token *at = code.first; at < code.end; at++) {
        if (at->kind != TOKEN_NAME || at->is_unlikely ||
            !names_find(token_is_among(at - 1, ". ->") ? &s->members : &s->arrays, at->text))
            continue;
        if (at + 1 == code.end || !token_is(at + 1, "[") || token_is(at - 1, "&"))
            return true;
        while (at + 1 < code.end && token_is(at + 1, "[")) {
            struct stretch index = {at + 1, tokens_after_group(at + 1, code.end)};
            if (!is_known(index, counters))
                return true;
            at = index.end - 1;
        }
    }
    return false;
}

static bool declares_privately(const struct statement *statement)
{
    struct stretch code = statement->value;
    return statement->kind == STATEMENT_SIMPLE && code.end - code.first > 2 &&
           code.first->kind == TOKEN_NAME &&
           (code.first[1].kind == TOKEN_NAME || token_is_among(code.first + 1, "* {")) &&
           !names_shared_memory((struct stretch){code.first, stretch_find(code, "[ =")});
}

static bool chooses(struct search *s, const struct statement *first, const struct counter *outer)
{
    for (const struct statement *each = first; each; each = each->next) {
        const struct token *equals = stretch_find(each->start, "=");
        bool counts = equals < each->start.end && is_known((struct stretch){equals, each->start.end}, outer);
        const struct counter inner = {counts ? equals[-1].text : span_of(""), outer};
        const struct counter *counters = counts ? &inner : outer;
        if (declares_privately(each))
            note_arrays(s, &s->arrays, each->value);
        if (chooses_in(s, each->start, outer) || chooses_in(s, each->value, counters) ||
            chooses_in(s, each->step, counters) || chooses(s, each->body, counters) ||
            chooses(s, each->other, counters))
            return true;
    }
    return false;
}

static void note_members(struct search *s, const struct survey *survey)
{
    const struct token *first = survey->code.items, *end = first ? first + survey->code.count : NULL;
    for (const struct token *at = first; at < end; at++) {
        if (!token_is_among(at, "struct union"))
            continue;
        const struct token *open = stretch_find((struct stretch){at, end}, "{ ; , ) = *");
        if (open < end && token_is(open, "{"))
            note_arrays(s, &s->members, (struct stretch){open + 1, tokens_after_group(open, end) - 1});
    }
}

bool source_may_choose_privately(const struct survey *survey, bool is_unit)
{
    struct search s = {0};
    bool may = !program_tree_make(&s.tree, survey) || s.tree.is_too_deep;
    note_members(&s, survey);
    list_for_each (function, s.tree.functions) {
        s.arrays = (struct names){0};
        /* Another unit may hand it an array. */
        may = may || (is_unit && !function->is_kernel) || chooses(&s, function->body, NULL);
    }
    may |= s.tree.arena.failed;
    program_tree_free(&s.tree);
    return may;
}

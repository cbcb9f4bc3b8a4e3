#include "engine/mend/prelude.h"

#include <string.h>

enum {
    NAME_LENGTH_LIMIT = 200,
    NAME_COUNT_LIMIT = 1024,
    RESPELLING_LIMIT = 16,
};

/* A word of `uses` may hold groups of alternatives: "vload{2|3}" stands for vload2 and vload3. */
struct group {
    struct span before;
    const char *next; /* the alternative to take; NULL if the word has no group, or after the last */
    struct span after;
};

static struct group first_group(struct span word)
{
    const char *end = word.start + word.length, *open = memchr(word.start, '{', word.length);
    const char *close = open ? memchr(open, '}', (size_t)(end - open)) : NULL;
    if (!close)
        return (struct group){.before = word};
    return (struct group){
        {word.start, (size_t)(open - word.start)}, open + 1, {close + 1, (size_t)(end - close - 1)}};
}

static struct span take_alternative(struct group *group)
{
    struct span alternative = {group->next, strcspn(group->next, "|}")};
    group->next = group->next[alternative.length] == '|' ? group->next + alternative.length + 1 : NULL;
    return alternative;
}

static bool take_start(struct span *identifier, struct span start)
{
    if (start.length > identifier->length || memcmp(identifier->start, start.start, start.length) != 0)
        return false;
    *identifier = (struct span){identifier->start + start.length, identifier->length - start.length};
    return true;
}

static bool stands_for(struct span word, struct span identifier)
{
    if (word.length && word.start[0] != '{' && word.start[0] != '*' &&
        (!identifier.length || word.start[0] != identifier.start[0]))
        return false;
    struct group group = first_group(word);
    if (!group.next) {
        bool is_prefix = word.length && word.start[word.length - 1] == '*';
        word.length -= is_prefix;
        return take_start(&identifier, word) && (is_prefix || !identifier.length);
    }
    for (bool starts_so = take_start(&identifier, group.before); starts_so && group.next;) {
        struct span rest = identifier;
        if (take_start(&rest, take_alternative(&group)) && stands_for(group.after, rest))
            return true;
    }
    return false;
}

bool prelude_redefines(const struct prelude *prelude, struct span identifier)
{
    for_each_word (word, is_identifier_char(identifier.start[0]) ? prelude->uses : NULL, WORD_SEPARATORS)
        if (stands_for(word, identifier))
            return true;
    return false;
}

struct name_search {
    bool (*test)(void *context, const char *name);
    void *context;
    char name[NAME_LENGTH_LIMIT + 1];
};

/* For each name that goes on from the first `length` characters as `word` says. */
static bool has_name(struct name_search *search, size_t length, struct span word)
{
    struct group group = first_group(word);
    memcpy(search->name + length, group.before.start, group.before.length);
    length += group.before.length;
    search->name[length] = '\0';
    if (!group.next)
        return search->test(search->context, search->name);
    while (group.next) {
        struct span alternative = take_alternative(&group);
        memcpy(search->name + length, alternative.start, alternative.length);
        if (has_name(search, length + alternative.length, group.after))
            return true;
    }
    return false;
}

bool prelude_has_name(const struct prelude *prelude, bool (*test)(void *context, const char *name),
                      void *context)
{
    struct name_search search = {test, context, ""};
    for_each_word (word, prelude->uses, WORD_SEPARATORS)
        if (has_name(&search, 0, word))
            return true;
    return false;
}

/* How many names a word of `uses` stands for, up to one past the limit; 0 if it is malformed. */
static size_t count_names(struct span word, bool may_be_prefix)
{
    size_t count = 1, alternatives = 0;
    for (size_t i = 0; i < word.length && count <= NAME_COUNT_LIMIT; i++) {
        char c = word.start[i];
        if (c == (alternatives ? '|' : '{')) {
            alternatives++;
        } else if (c == '}' && alternatives) {
            count *= alternatives;
            alternatives = 0;
        } else if (!is_identifier_char(c) && !(c == '*' && may_be_prefix && i + 1 == word.length)) {
            return 0;
        }
    }
    return alternatives || word.length > NAME_LENGTH_LIMIT ? 0 : count;
}

static void check_uses(const struct prelude *prelude, const char *path, unsigned line,
                       struct reporter *reporter)
{
    size_t total = 0;
    for_each_word (word, prelude->uses, WORD_SEPARATORS) {
        size_t count = count_names(word, !prelude->define);
        total += count;
        if (!count || (prelude->define && stands_for(word, span_of(""))))
            report(reporter, path, line,
                   "uses: '%.*s' is not a name of up to %d characters, such as sin, vload{2|3} or, with no "
                   "'define', vload*",
                   SPAN_ARGS(word), NAME_LENGTH_LIMIT);
    }
    if (total > NAME_COUNT_LIMIT)
        report(reporter, path, line, "uses: there are more than the limit of %d names", NAME_COUNT_LIMIT);
}

static void read_respelling(struct arena *arena, const struct header *header, struct prelude *prelude)
{
    const char *colon = memchr(header->value.start, ':', header->value.length);
    size_t length = colon ? (size_t)(colon - header->value.start) : 0, count = prelude->respellings.count;
    struct span word = span_trim((struct span){header->value.start, length});
    if (!word.length || count_names(word, false) != 1 || count == RESPELLING_LIMIT) {
        report(
            header->reporter, header->path, header->line,
            "respell takes a word, a colon and its new text, as in 'local: volatile local', up to %d times",
            RESPELLING_LIMIT);
        return;
    }
    struct respelling *all = arena_new(arena, struct respelling, count + 1);
    if (!all)
        return;
    struct span text = span_trim((struct span){colon + 1, header->value.length - length - 1});
    for (size_t i = 0; i < count; i++)
        all[i] = prelude->respellings.items[i];
    all[count] = (struct respelling){arena_strndup(arena, word.start, word.length),
                                     arena_strndup(arena, text.start, text.length)};
    prelude->respellings.items = all;
    prelude->respellings.count++;
}

static void read_key(struct arena *arena, const struct header *header, struct prelude *prelude)
{
    const char *value = arena_strndup(arena, header->value.start, header->value.length);
    if (span_is(header->key, "summary")) {
        prelude->summary = value;
    } else if (span_is(header->key, "define")) {
        prelude->define = value;
        if (header->value.length < 2 || header->value.length > NAME_LENGTH_LIMIT ||
            header->value.start[0] != '@')
            report(header->reporter, header->path, header->line,
                   "define must start with '@', as in '@ spvmend_@', and have up to %d characters",
                   NAME_LENGTH_LIMIT);
    } else if (span_is(header->key, "respell")) {
        read_respelling(arena, header, prelude);
    } else if (span_is(header->key, "overloads")) {
        if (!span_to_bool(header->value, &prelude->overloads))
            report(header->reporter, header->path, header->line, "overloads must be yes or no");
    } else if (!span_is(header->key, "changes-results")) {
        report(header->reporter, header->path, header->line,
               "unknown key '%.*s'; use summary, uses, overloads, respell, define or changes-results",
               SPAN_ARGS(header->key));
    } else if (!span_to_bool(header->value, &prelude->changes_results)) {
        report(header->reporter, header->path, header->line, "changes-results must be yes or no");
    }
}

const struct prelude *prelude_parse(struct arena *arena, const char *path, const char *text,
                                    struct reporter *reporter)
{
    unsigned errors_before = reporter->errors, uses_line = 0;
    struct prelude prelude = {0};
    AUTO_TEXT struct text uses = {0};
    struct header header = {.path = path, .comment = "//", .rest = text, .reporter = reporter};
    while (header_next(&header)) {
        if (!span_is(header.key, "uses")) {
            read_key(arena, &header, &prelude);
            continue;
        }
        text_printf(&uses, "%.*s ", SPAN_ARGS(header.value));
        uses_line = uses_line ? uses_line : header.line;
    }
    prelude.uses = arena_strdup(arena, text_string(&uses));
    prelude.code = arena_strdup(arena, header.rest);
    const struct prelude *kept = arena_copy(arena, &prelude, sizeof(prelude));

    if (uses.failed || arena->failed)
        report(reporter, path, 1, "out of memory");
    else if (prelude.define && (prelude.overloads || prelude.respellings.count))
        report(reporter, path, 1, "define makes macros, so it cannot go with overloads or respell");
    else if (prelude.uses[strspn(prelude.uses, WORD_SEPARATORS)])
        check_uses(&prelude, path, uses_line, reporter);
    else if (reporter->errors == errors_before && !prelude.respellings.count)
        report(reporter, path, 1,
               "a prelude starts with '// uses = NAME...', the identifiers that it redefines");
    return reporter->errors == errors_before ? kept : NULL;
}

bool looks_like_prelude(const char *text)
{
    struct header header = {.path = "", .comment = "//", .rest = text, .reporter = &(struct reporter){0}};
    while (header_next(&header))
        if (span_is(header.key, "uses") || span_is(header.key, "respell") || span_is(header.key, "define") ||
            span_is(header.key, "overloads"))
            return true;
    return false;
}

void prelude_write(struct text *mended, const char *patch_name, const struct prelude *prelude)
{
    text_add(mended, "#define SPVMEND_HAS_");
    for (const char *c = patch_name; *c; c++)
        text_add_bytes(mended, is_identifier_char(*c) ? c : "_", 1);
    text_printf(mended, "\n%s\n\n", prelude->code);
}

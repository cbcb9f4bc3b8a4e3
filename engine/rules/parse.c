/* Parses the statements of a rule file. */
#include "engine/rules/parser.h"
#include "engine/rules/traits.h"

#include <string.h>

struct file_parser {
    struct parser p;
    struct rule_set *set;
    const struct rule **next_rule;
    const struct statement **next_statement;
    bool rule_is_open; /* it has had its `match`, and not its `replace` */
    bool rule_is_broken;
    unsigned for_line;      /* of a `for` that waits for its `match`; else 0 */
    const char *rule_start; /* where the next round of a repeated rule starts */
    size_t repeated_length;
};

static struct span take_key(struct parser *p)
{
    struct span key = {p->at, 0};
    while (is_identifier_char(p->at[key.length]) || p->at[key.length] == '-')
        key.length++;
    p->at += key.length;
    return key;
}

/* Returns false for a format that we cannot read. */
static bool parse_setting(struct file_parser *f, struct span key)
{
    struct parser *p = &f->p;
    expect(p, "=");
    bool is_summary = span_is(key, "summary");
    struct span value = span_trim((struct span){p->at, strcspn(p->at, is_summary ? "\r\n" : "#\r\n")});
    p->at += strcspn(p->at, "\r\n");
    if (p->failed)
        return true;

    if (is_summary && !(f->set->summary = arena_strndup(p->arena, value.start, value.length)))
        parse_error(p, "out of memory");
    else if (span_is(key, "changes-results") && !span_to_bool(value, &f->set->changes_results))
        parse_error(p, "changes-results must be yes or no");
    else if (span_is(key, "format"))
        span_to_number(value, &f->set->format);
    return !span_is(key, "format") || check_format(value, p->reporter, p->path, p->line);
}

static void close_rule(struct file_parser *f)
{
    if (f->rule_is_open && !f->rule_is_broken)
        report(f->p.reporter, f->p.path, f->p.rule->line, "the rule has no 'replace'");
    f->rule_is_open = false;
}

static void forget_repeats(struct parser *p)
{
    p->repeats = (struct repeats){.rounds = 1};
}

static void parse_for_line(struct file_parser *f)
{
    if (f->rule_is_open && !f->rule_is_broken) {
        parse_error(&f->p, "'for' must come before the 'match' of its rule");
        return;
    }
    if (!f->for_line) {
        close_rule(f);
        forget_repeats(&f->p);
        f->p.rule = NULL;
        f->rule_is_broken = false;
        f->for_line = f->p.line;
    }
    parse_for(&f->p);
}

/* Goes back to the `match` of a rule that has just ended, if it has another round. */
static bool start_next_round(struct file_parser *f)
{
    struct parser *p = &f->p;
    if (f->for_line || f->rule_is_open || p->failed || p->repeats.round + 1 >= p->repeats.rounds)
        return false;
    f->repeated_length += (size_t)(p->at - f->rule_start);
    if (f->repeated_length > DATA_FILE_LIMIT) {
        parse_error(p, "'for' makes the file longer than the limit of 4 MiB");
        return false;
    }
    p->repeats.round++;
    p->at = f->rule_start;
    p->line = f->for_line = p->rule->line;
    return true;
}

static void parse_match(struct file_parser *f)
{
    struct parser *p = &f->p;
    close_rule(f);
    bool follows_bad_for = f->for_line && f->rule_is_broken;
    if (!f->for_line)
        forget_repeats(p);
    f->for_line = 0;
    struct rule *rule = arena_new(p->arena, struct rule, 1);
    if (!rule) {
        parse_error(p, "out of memory");
        return;
    }
    *rule = (struct rule){.line = p->line, .reference = NO_NAME};
    p->rule = rule;
    *f->next_rule = rule;
    f->next_rule = &rule->next;
    f->next_statement = &rule->statements;
    f->rule_is_open = true;
    p->failed = f->rule_is_broken = follows_bad_for;

    expect(p, "=");
    rule->pattern = parse_pattern(p);
    rule->capture_count = rule->name_count;
    if (rule->pattern && (rule->pattern->kind != NODE_INSTRUCTION || rule->pattern->name != NO_NAME))
        parse_error(p, "a pattern must start with an instruction");
}

static void parse_statement(struct file_parser *f, struct span key)
{
    struct parser *p = &f->p;
    struct statement statement = {.kind = span_is(key, "let")     ? STATEMENT_LET
                                          : span_is(key, "where") ? STATEMENT_WHERE
                                          : span_is(key, "when")  ? STATEMENT_WHEN
                                                                  : STATEMENT_STORE};
    struct span name = statement.kind == STATEMENT_LET ? take_plain_word(p) : (struct span){0};
    statement.pointer = statement.kind == STATEMENT_STORE ? parse_expression(p) : NULL;
    expect(p, "=");
    statement.value = parse_expression(p);
    statement.name = statement.kind == STATEMENT_LET ? define_name(p, name) : NO_NAME;
    if (statement.kind == STATEMENT_WHEN && p->rule->has_when)
        parse_error(p, "a rule can have only one 'when'");
    p->rule->has_when |= statement.kind == STATEMENT_WHEN;

    struct statement *kept = arena_copy(p->arena, &statement, sizeof(statement));
    if (!kept) {
        parse_error(p, "out of memory");
        return;
    }
    *f->next_statement = kept;
    f->next_statement = &kept->next;
}

static void parse_replace(struct file_parser *f)
{
    struct parser *p = &f->p;
    p->rule->for_each_component = accept(p, "each");
    expect(p, "=");
    p->rule->replacement = parse_expression(p);
    if (!p->failed)
        rule_find_traits(p->rule);
    f->rule_is_open = false;
}

static bool is_rule_key(struct span key)
{
    return span_is(key, "let") || span_is(key, "where") || span_is(key, "when") || span_is(key, "store") ||
           span_is(key, "replace");
}

static void parse_in_rule(struct file_parser *f, struct span key)
{
    struct parser *p = &f->p;
    if (f->rule_is_broken)
        p->failed = true; /* what follows an error in a rule would only echo it */
    else if (!key.length)
        parse_expected(p, "a key such as 'match'");
    else if (!is_rule_key(key))
        parse_error(p,
                    "unknown key '%.*s'; use summary, changes-results, for, match, where, when, let, store "
                    "or replace",
                    SPAN_ARGS(key));
    else if (!f->rule_is_open)
        parse_error(p, "'%.*s' must come between a 'match' and the end of its rule", SPAN_ARGS(key));
    else if (span_is(key, "replace"))
        parse_replace(f);
    else
        parse_statement(f, key);
}

static bool parse_line(struct file_parser *f)
{
    struct parser *p = &f->p;
    struct span key = take_key(p);
    if (span_is(key, "summary") || span_is(key, "changes-results") || span_is(key, "format"))
        return parse_setting(f, key);

    if (span_is(key, "match")) {
        f->rule_start = key.start;
        parse_match(f);
    } else if (span_is(key, "for")) {
        parse_for_line(f);
    } else {
        parse_in_rule(f, key);
    }

    skip_space(p);
    if (!at_line_end(p))
        parse_expected(p, "the end of the line");
    f->rule_is_broken |= p->failed && (f->rule_is_open || f->for_line || p->open_brackets);
    if (p->failed)
        p->repeats.round = p->repeats.rounds; /* the other rounds would only echo the error */
    return true;
}

const struct rule_set *rules_parse(struct arena *arena, const char *path, const char *text,
                                   struct reporter *reporter)
{
    unsigned errors_before = reporter->errors;
    struct rule_set *set = arena_new(arena, struct rule_set, 1);
    if (!set || !(set->path = arena_strdup(arena, path))) {
        report(reporter, path, 1, "out of memory");
        return NULL;
    }

    set->format = 1;
    struct file_parser f = {
        .p = {.arena = arena, .path = path, .reporter = reporter, .at = text, .line = 1},
        .set = set,
        .next_rule = &set->first,
    };
    for (struct parser *p = &f.p; *p->at;) {
        p->failed = false;
        p->open_brackets = 0;
        skip_space(p);
        if (!at_line_end(p) && !parse_line(&f))
            return NULL;
        if (!start_next_round(&f))
            skip_line(p);
    }
    close_rule(&f);
    if (f.for_line && !f.rule_is_broken)
        report(reporter, path, f.for_line, "'for' must come before the 'match' of its rule");
    if (!set->first && reporter->errors == errors_before)
        report(reporter, path, 1, "the file has no rule: a rule starts with 'match ='");
    return reporter->errors == errors_before ? set : NULL;
}

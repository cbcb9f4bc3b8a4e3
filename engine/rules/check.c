/* Type-checks a rule by trying it on every combination of types that its pattern allows. */
#include "engine/rules/typings.h"

struct checker {
    const char *path;
    struct reporter *reporter;
    bool applies, was_reported;
    bool is_possible;
    struct evaluation impossible; /* the first combination that no module can have */
};

static bool check_typing(void *context, struct typing *typing)
{
    struct checker *c = context;
    struct evaluation *e = &typing->e;
    if (e->error[0]) {
        if (!c->impossible.error[0])
            c->impossible = *e;
        return true;
    }
    uint8_t reference = e->rule->reference;
    struct type_name type = type_name(reference == NO_NAME ? &e->result : &e->names[reference]);
    c->is_possible = true;
    c->applies |= evaluate_rule(e);
    c->was_reported = e->error[0];
    if (c->was_reported)
        report(c->reporter, c->path, e->error_line, "%s (when the rule matches %s)", e->error, type.text);
    return !c->was_reported;
}

static void check_rule(struct checker *c, const struct rule *rule)
{
    c->is_possible = false;
    c->impossible.error[0] = '\0';
    if (!rule_for_each_typing(rule, check_typing, c))
        report(c->reporter, c->path, rule->line,
               "the pattern allows more than the limit of %d combinations of types", RULE_MAX_TYPINGS);
    else if (!c->is_possible)
        report(c->reporter, c->path, c->impossible.error_line, "the pattern can never match: %s",
               c->impossible.error);
    else
        return;
    c->was_reported = true;
}

/* The rules that `for` makes from one text share its line, and count as one. */
void rules_check(const struct rule_set *set, struct reporter *reporter)
{
    for (const struct rule *rule = set->first; rule;) {
        struct checker c = {.path = set->path, .reporter = reporter};
        unsigned line = rule->line;
        for (; rule && rule->line == line; rule = rule->next)
            if (!c.was_reported)
                check_rule(&c, rule);
        if (!c.applies && !c.was_reported)
            report(reporter, set->path, line, "the rule's conditions are never met");
    }
}

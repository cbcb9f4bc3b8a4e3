#include "engine/quirks/quirk.h"

#include <string.h>

bool quirk_has_role(const struct quirk *quirk, unsigned roles)
{
    for_each_key (key, roles)
        if (quirk->values[key])
            return true;
    return false;
}

bool quirk_is_on_by_default(const struct quirk *quirk)
{
    bool is_on = true;
    if (quirk->values[KEY_DEFAULT])
        span_to_bool(span_of(quirk->values[KEY_DEFAULT]), &is_on);
    return is_on;
}

const char *quirk_evidence(const struct quirk *quirk)
{
    const char *evidence = quirk->values[KEY_EVIDENCE];
    return evidence && same_name(evidence, "reproduced") ? "reproduced" : "reported";
}

void quirk_add_text(const struct quirk *quirk, struct text *text)
{
    text_printf(text, "[quirk %s]\n", quirk->id);
    for (enum key key = 0; key < KEY_COUNT; key++) {
        if (!quirk->values[key])
            continue;
        text_printf(text, "%-14s = ", key_name(key));
        for (const char *c = quirk->values[key]; *c; c++)
            text_add_bytes(text, (unsigned char)*c < ' ' ? " " : c, 1);
        text_add(text, "\n");
    }
}

void add_literal_pattern(struct text *pattern, const char *name)
{
    for (const char *c = name; *c; c++) {
        /* What would end the value, split it or be trimmed from it becomes "any character". */
        if ((unsigned char)*c < ' ' || *c == '|' || (*c == ' ' && (c == name || !c[1])))
            text_add(pattern, "?");
        else
            text_printf(pattern, strchr("*?[\\#;\"'", *c) ? "\\%c" : "%c", *c);
    }
}

/* Which identifiers a program can use. The survey follows one set of macros, but the driver may take another,
 * so a name also counts if any '##' could make it from the tokens that can reach one. */
#include "engine/source/macros.h"
#include "engine/source/survey.h"

enum {
    LONGEST_NAME = 63, /* as each place in a name gets a bit */
};

static void mark_pieces(struct survey *survey, const struct macro *macro, const struct token *first,
                        const struct token *end)
{
    for (const struct token *token = first; token < end; token++) {
        struct name *name = names_find(&survey->names, token->text);
        if (name && (!macro || macro_parameter(macro, token) < 0))
            name->may_be_pasted = true;
    }
}

static void mark_file(struct survey *survey, const struct token *at, const struct token *end)
{
    while (at < end) {
        const struct token *next = at->in_directive ? tokens_next_line(at, end) : at + 1;
        const struct name *name = at->kind == TOKEN_NAME ? names_find(&survey->names, at->text) : NULL;
        if (at->in_directive && next - at > 2 && token_is(at + 1, "define")) {
            struct macro macro = macro_parse(at + 2, next);
            mark_pieces(survey, &macro, macro.body, next);
        }
        /* What a macro gives may be the name of another. */
        while (name && name->is_defined && next < end && token_is(next, "("))
            next = tokens_after_group(next, end);
        if (name)
            mark_pieces(survey, NULL, at + 1, next);
        at = next;
    }
}

void survey_find_pieces(struct survey *survey)
{
    for (size_t i = 0; survey->pasting.count && i < survey->files.count; i++) {
        const struct tokens *tokens = &survey->files.items[i]->tokens;
        if (tokens->count)
            mark_file(survey, tokens->items, tokens->items + tokens->count);
    }
}

/* Bit i of `places` says that the name's first i characters can have been made. */
struct sought {
    struct span name;
    bool is_prefix;
};

static uint64_t after_literal(struct sought sought, uint64_t places, struct span piece)
{
    uint64_t after = 0;
    for (size_t i = 0; i <= sought.name.length; i++) {
        size_t left = sought.name.length - i,
               length = sought.is_prefix && left < piece.length ? left : piece.length;
        if (places >> i & 1 && length <= left && memcmp(sought.name.start + i, piece.start, length) == 0)
            after |= UINT64_C(1) << (i + length);
    }
    return after;
}

/* An argument is a piece, nothing, or pieces that another macro has joined. */
static uint64_t after_argument(const struct survey *survey, struct sought sought, uint64_t places)
{
    for (size_t i = 0; i < sought.name.length; i++) {
        for (size_t end = i + 1; places >> i & 1 && end <= sought.name.length; end++) {
            const struct name *piece =
                names_find(&survey->names, (struct span){sought.name.start + i, end - i});
            if ((piece && piece->may_be_pasted) || (sought.is_prefix && i && end == sought.name.length))
                places |= UINT64_C(1) << end;
        }
    }
    return places;
}

static bool may_paste(const struct survey *survey, const struct macro *macro, struct sought sought)
{
    for (const struct token *at = macro->body; at + 2 < macro->end; at++) {
        if (!token_is(at + 1, "##"))
            continue;
        for (uint64_t places = 1;; at += 2) {
            places = macro_parameter(macro, at) < 0 ? after_literal(sought, places, at->text)
                                                    : after_argument(survey, sought, places);
            if (at + 2 < macro->end && token_is(at + 1, "##"))
                continue;
            if (places >> sought.name.length & 1)
                return true;
            break;
        }
    }
    return false;
}

static bool may_make(const struct survey *survey, struct sought sought)
{
    if (survey->blind_spot[0])
        return true;
    list_for_each (macro, survey->pasting)
        if (sought.name.length > LONGEST_NAME || may_paste(survey, macro, sought))
            return true;
    return false;
}

bool survey_may_use(const struct survey *survey, struct span name)
{
    const struct name *found = names_find(&survey->names, name);
    return (found && found->is_spelled) || may_make(survey, (struct sought){name, false});
}

bool survey_may_use_prefix(const struct survey *survey, struct span prefix)
{
    for (size_t i = 0; i < survey->names.capacity; i++) {
        const struct name *name = survey->names.slots[i];
        if (name && name->is_spelled && name->text.length >= prefix.length &&
            memcmp(name->text.start, prefix.start, prefix.length) == 0)
            return true;
    }
    return may_make(survey, (struct sought){prefix, true});
}

static bool spells(const struct survey *survey, const char *part, bool before_digit)
{
    size_t length = strlen(part);
    for (size_t i = 0; i < survey->names.capacity; i++) {
        struct span name = survey->names.slots[i] ? survey->names.slots[i]->text : span_of("");
        for (const char *at = name.start; at + length + before_digit <= name.start + name.length; at++)
            if (ascii_lower(*at) == *part && span_is((struct span){at, length}, part) &&
                (!before_digit || strchr("12348", at[length])))
                return true;
    }
    return false;
}

bool survey_spells_part(const struct survey *survey, const char *part)
{
    return spells(survey, part, false);
}

/* A vector comes from a type's name, as in float4, convert_float4 and as_float4, or from one of few
 * built-ins. */
bool survey_may_have_vectors(const struct survey *survey)
{
    for_each_word (type, "char short int long half float double", " ") {
        char word[8] = "";
        if (spells(survey, memcpy(word, type.start, type.length), true))
            return true;
    }
    return survey->pasting.count || survey->blind_spot[0] || spells(survey, "vector", false) ||
           spells(survey, "vload", false) || spells(survey, "image", false) ||
           spells(survey, "sub_group", false);
}

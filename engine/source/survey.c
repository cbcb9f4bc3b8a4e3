/* Reads a program's directives, on every side of every #if. */
#include "engine/source/survey.h"

#include "engine/source/condition.h"

#include <stdio.h>

/* A name's other meaning: the one before a change, or the one to come back after the #endif. */
struct change {
    struct name *name;
    const struct macro *macro;
};

struct open_if {
    uint32_t branch;
    size_t first_change, first_token;
    bool is_likely, had_likely;
    LIST(struct change) kept;
};

struct walk {
    struct expander expander; /* first, so that its callback finds the rest */
    struct survey *survey;
    LIST(struct open_if) ifs;
    LIST(struct change) changes;
    size_t unlikely; /* how many of the open sides are */
    bool in_options;
};

static void note_memory(struct walk *w, bool has_memory)
{
    w->survey->arena.failed |= !has_memory;
}

static void set_macro(struct walk *w, struct name *name, const struct macro *macro)
{
    if (w->ifs.count)
        note_memory(w, list_push(w->changes, (struct change){name, name->macro}));
    name->macro = macro;
}

static void define(struct walk *w, const struct token *word, const struct token *end)
{
    struct survey *survey = w->survey;
    struct name *name = word + 1 < end ? names_find(&survey->names, word[1].text) : NULL;
    if (!name)
        return;
    struct macro parsed = macro_parse(word + 1, end);
    const struct macro *macro =
        token_is(word, "define") ? arena_copy(&survey->arena, &parsed, sizeof(parsed)) : NULL;
    set_macro(w, name, macro);
    name->is_defined |= macro != NULL;
    name->is_redefined |= !w->in_options;
    name->preset = w->in_options ? macro : name->preset;
    w->expander.work += (size_t)(end - word);

    const struct token *sign = parsed.body;
    while (sign < end && !token_is(sign, "##"))
        sign++;
    if (sign < end)
        note_memory(w, list_push(survey->pasting, parsed));
}

static bool is_balanced(const struct tokens *code, size_t first)
{
    ptrdiff_t depth = 0;
    for (size_t i = first; i < code->count && depth >= 0; i++)
        depth += token_nesting(&code->items[i]);
    return !depth;
}

/* Each side starts from the macros that the #if met. */
static void close_side(struct walk *w, struct open_if *open)
{
    for (size_t i = open->first_change; open->is_likely && i < w->changes.count; i++) {
        struct name *name = w->changes.items[i].name;
        note_memory(w, list_push(open->kept, (struct change){name, name->macro}));
    }
    while (w->changes.count > open->first_change) {
        struct change change = w->changes.items[--w->changes.count];
        change.name->macro = change.macro;
    }
    w->unlikely -= !open->is_likely;
    if (!open->is_likely && !is_balanced(&w->survey->code, open->first_token))
        w->survey->code.count = open->first_token;
}

static bool opens_if(const struct token *word)
{
    return token_is(word, "if") || token_is(word, "ifdef") || token_is(word, "ifndef");
}

static void skip_side(struct walk *w)
{
    struct frame *frame = &w->expander.frames.items[w->expander.frames.count - 1];
    for (size_t depth = 0; frame->at < frame->end; frame->at = tokens_next_line(frame->at, frame->end)) {
        const struct token *word = frame->at + 1;
        if (!frame->at->in_directive || word == frame->end || word->starts_line)
            continue;
        if (!depth && (token_is(word, "elif") || token_is(word, "else") || token_is(word, "endif")))
            return;
        depth = depth + opens_if(word) - token_is(word, "endif");
    }
}

/* `#if 0`, or the guard of a header that has been read. */
static bool is_dead(const struct walk *w, const struct token *word, const struct token *end)
{
    const struct source_file *file = w->survey->files.items[word->file];
    bool is_guard = token_is(word, "ifndef") && word == file->tokens.items + 1 && file->visits > 1;
    return is_guard || (end - word == 2 && token_is(word + 1, "0"));
}

static void open_side(struct walk *w, struct open_if *open, const struct token *hash, const struct token *end)
{
    struct survey *survey = w->survey;
    uint32_t parent = open > w->ifs.items ? open[-1].branch : 0;
    note_memory(w, list_push(survey->branches, (struct branch){hash, end, parent, open->branch}));
    open->branch = (uint32_t)survey->branches.count - 1;
    open->first_change = w->changes.count;
    open->first_token = survey->code.count;
    open->is_likely = condition_is_likely(&w->expander, hash + 1, end) && !open->had_likely;
    open->had_likely |= open->is_likely;
    w->unlikely += !open->is_likely;
    if (!open->is_likely && is_dead(w, hash + 1, end))
        skip_side(w);
}

static void close_if(struct walk *w)
{
    struct open_if *open = &w->ifs.items[--w->ifs.count];
    close_side(w, open);
    list_for_each (change, open->kept)
        set_macro(w, change->name, change->macro);
    list_free(open->kept);
}

static void note_inclusion(struct walk *w, struct source_file *includer, const struct token *hash,
                           struct source_file *file)
{
    file->is_fixed |= w->in_options || includer->is_fixed;
    list_for_each (inclusion, includer->inclusions) {
        if (inclusion->hash != hash)
            continue;
        if (inclusion->file != file->index)
            file->is_fixed = w->survey->files.items[inclusion->file]->is_fixed = true;
        return;
    }
    note_memory(w, list_push(includer->inclusions, (struct inclusion){hash, file->index}));
}

static void include(struct walk *w, const struct token *hash, const struct token *end)
{
    struct survey *survey = w->survey;
    struct tokens expanded = {0};
    AUTO_TEXT struct text spelled = {0};
    if (hash + 2 < end && hash[2].kind == TOKEN_NAME)
        expand_tokens(&w->expander, hash + 2, end, &expanded);
    if (expanded.count)
        tokens_write(&spelled, expanded.items, expanded.items + expanded.count);
    else
        tokens_write(&spelled, hash + 2, end);
    list_free(expanded);
    note_memory(w, !spelled.failed);

    const char *text = text_string(&spelled), *start = text + strspn(text, "\"<");
    struct source_file *includer = survey->files.items[hash->file];
    struct source_file *file =
        files_include(&survey->files, includer, (struct span){start, strcspn(start, "\">")}, *text != '<');
    if (!file) {
        /* On an unlikely side, it is a header for the host or for another language. */
        if (!w->unlikely)
            snprintf(survey->blind_spot, sizeof(survey->blind_spot), "its #include %.150s cannot be read",
                     text);
        return;
    }
    note_inclusion(w, includer, hash, file);
    bool is_repeat = file->visits++ && (file->is_once || w->unlikely || w->expander.is_cut);
    w->expander.is_cut |= w->expander.frames.count > EXPANSION_DEPTH_LIMIT;
    if (!is_repeat)
        expander_push_file(&w->expander, file);
}

static void on_directive(struct expander *x, const struct token *hash, const struct token *end)
{
    struct walk *w = (struct walk *)x;
    const struct token *word = hash + 1;
    if (word == end || w->survey->arena.failed)
        return;
    if (token_is(word, "define") || token_is(word, "undef")) {
        define(w, word, end);
    } else if (token_is(word, "include") || token_is(word, "include_next")) {
        include(w, hash, end);
    } else if (token_is(word, "pragma")) {
        w->survey->files.items[hash->file]->is_once |=
            word + 1 < end && token_is(word + 1, "once") && !w->unlikely;
    } else if (opens_if(word)) {
        note_memory(w, list_push(w->ifs, (struct open_if){0}));
        if (!w->survey->arena.failed)
            open_side(w, &w->ifs.items[w->ifs.count - 1], hash, end);
    } else if (w->ifs.count && (token_is(word, "elif") || token_is(word, "else"))) {
        close_side(w, &w->ifs.items[w->ifs.count - 1]);
        open_side(w, &w->ifs.items[w->ifs.count - 1], hash, end);
    } else if (w->ifs.count && token_is(word, "endif")) {
        close_if(w);
    }
}

static void read_code(struct walk *w, const struct source_file *file)
{
    struct survey *survey = w->survey;
    w->in_options = file->index == FILE_OF_OPTIONS;
    expander_push_file(&w->expander, file);
    for (struct token token; expander_next(&w->expander, &token);) {
        token.branch = w->ifs.count ? w->ifs.items[w->ifs.count - 1].branch : 0;
        token.is_unlikely = w->unlikely;
        w->expander.is_cut |= survey->code.count == SURVEY_TOKEN_LIMIT;
        if (survey->code.count < SURVEY_TOKEN_LIMIT)
            note_memory(w, list_push(survey->code, token));
    }
}

bool survey_make(struct survey *survey, const struct source_input *input)
{
    *survey = (struct survey){.files = {.arena = &survey->arena, .names = &survey->names}};
    struct walk w = {.expander = {.files = &survey->files, .on_directive = on_directive}, .survey = survey};
    note_memory(&w, list_push(survey->branches, (struct branch){0}));
    files_open(&survey->files, input);
    for (size_t i = 0; i <= FILE_OF_PROGRAM && i < survey->files.count; i++)
        read_code(&w, survey->files.items[i]);
    survey_find_pieces(survey);

    survey->is_cut = survey->files.is_full || w.expander.is_cut;
    if (survey->files.is_full)
        snprintf(survey->blind_spot, sizeof(survey->blind_spot), "it is past the limit of %d MiB in %d files",
                 SOURCE_SIZE_LIMIT >> 20, SOURCE_FILE_LIMIT);
    else if (w.expander.is_cut)
        snprintf(survey->blind_spot, sizeof(survey->blind_spot),
                 "it expands past the limit of %d million tokens or %d levels", SURVEY_TOKEN_LIMIT >> 20,
                 EXPANSION_DEPTH_LIMIT);
    list_for_each (open, w.ifs)
        list_free(open->kept);
    list_free(w.ifs);
    list_free(w.changes);
    expander_free(&w.expander);
    return !survey->arena.failed;
}

void survey_free(struct survey *survey)
{
    files_free(&survey->files);
    list_free(survey->code);
    list_free(survey->branches);
    list_free(survey->pasting);
    arena_free(&survey->arena);
}

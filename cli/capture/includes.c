#include "cli/capture/includes.h"

#include "engine/base/datafile.h"

/* The files that are being copied, innermost first. */
struct nest {
    const struct source_file *file;
    const struct nest *outer;
};

static const struct source_file *included_at(const struct survey *survey, const struct source_file *file,
                                             const struct token *hash)
{
    list_for_each (inclusion, file->inclusions)
        if (inclusion->hash == hash)
            return survey->files.items[inclusion->file];
    return NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than there are files
static void add_file(const struct survey *survey, const struct nest *nest, struct text *whole)
{
    const struct source_file *file = nest->file;
    /* A file that comes back to itself has a guard, or would not have built. */
    for (const struct nest *outer = nest->outer; outer; outer = outer->outer)
        if (outer->file == file)
            return;
    whole->failed |= whole->length > SOURCE_SIZE_LIMIT;
    if (file->is_once)
        text_printf(whole, "#ifndef SPVMEND_ONCE_%u\n#define SPVMEND_ONCE_%u\n", file->index, file->index);
    const char *text = file->text.start, *done = skip_byte_order_mark(text, file->text.length);
    const struct token *end = file->tokens.items + file->tokens.count;
    for (const struct token *line = file->tokens.items; line < end && !whole->failed;
         line = tokens_next_line(line, end)) {
        const struct source_file *inner = line->in_directive ? included_at(survey, file, line) : NULL;
        bool is_once = line->in_directive && end - line > 2 && token_is(line + 1, "pragma") &&
                       token_is(line + 2, "once");
        if (!inner && !is_once)
            continue;
        text_add_bytes(whole, done, (size_t)(text + line->start - done));
        done = text + tokens_next_line(line, end)[-1].end;
        if (inner)
            add_file(survey, &(struct nest){inner, nest}, whole);
    }
    text_add_bytes(whole, done, (size_t)(text + file->text.length - done));
    text_add(whole, file->is_once ? "\n#endif\n" : "\n");
}

/* The word alone is common in names, and a survey takes milliseconds. */
static bool may_include(struct span text)
{
    const char *end = text.start + text.length;
    for (const char *at = text.start; (at = memchr(at, '#', (size_t)(end - at))); at++)
        if (has_prefix(at + 1 + strspn(at + 1, " \t"), "include"))
            return true;
    return false;
}

struct span with_includes(const struct source_input *input, struct text *whole)
{
    if (!may_include(input->text))
        return input->text;
    AUTO_SURVEY struct survey survey;
    if (!survey_make(&survey, input) || !survey.files.items[FILE_OF_PROGRAM]->inclusions.count)
        return input->text;
    add_file(&survey, &(struct nest){.file = survey.files.items[FILE_OF_PROGRAM]}, whole);
    return whole->failed ? input->text : (struct span){whole->data, whole->length};
}

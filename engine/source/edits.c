#include "engine/source/edits.h"

#include "engine/base/datafile.h"
#include "engine/source/macros.h"

enum side {
    BEFORE,
    INSTEAD,
    AFTER,
};

struct writer {
    const struct edits *edits;
    struct text *out;
    bool *is_inlined, *is_open; /* for each file */
    unsigned depth;
};

bool edit_can_reach(const struct edits *edits, const struct token *token)
{
    const struct token *spelling = files_spelling(&edits->survey->files, token);
    return spelling && !spelling->is_quoted && !edits->survey->files.items[token->file]->is_fixed;
}

static bool add_edit(struct edits *edits, const struct token *token, enum side side, const char *text)
{
    if (!edit_can_reach(edits, token))
        return false;
    struct arena *arena = &edits->survey->arena;
    struct edit edit = {token->file, token->start, (uint8_t)side, (uint32_t)edits->list.count,
                        arena_strdup(arena, text)};
    arena->failed |= !edit.text || !list_push(edits->list, edit);
    return true;
}

bool edit_before(struct edits *edits, const struct token *token, const char *text)
{
    return add_edit(edits, token, BEFORE, text);
}

bool edit_after(struct edits *edits, const struct token *token, const char *text)
{
    return add_edit(edits, token, AFTER, text);
}

bool edit_replace(struct edits *edits, const struct token *token, const char *text)
{
    return add_edit(edits, token, INSTEAD, text);
}

static uint64_t place_of(uint16_t file, uint32_t start, uint8_t side)
{
    return (uint64_t)file << 40 | (uint64_t)start << 8 | side;
}

static int compare_edits(const void *left, const void *right)
{
    const struct edit *a = left, *b = right;
    uint64_t first = place_of(a->file, a->start, a->side), second = place_of(b->file, b->start, b->side);
    return first != second ? (first > second) - (first < second)
                           : (a->order > b->order) - (a->order < b->order);
}

static void sort_and_drop_repeats(struct edits *edits)
{
    struct edit *items = edits->list.items;
    if (items)
        qsort(items, edits->list.count, sizeof(*items), compare_edits);
    size_t kept = 0, first_here = 0;
    list_for_each (edit, edits->list) {
        const struct edit *first = &items[first_here];
        if (place_of(first->file, first->start, first->side) != place_of(edit->file, edit->start, edit->side))
            first_here = kept;
        size_t same = first_here;
        while (same < kept && strcmp(items[same].text, edit->text) != 0)
            same++;
        if (same == kept)
            items[kept++] = *edit;
    }
    edits->list.count = kept;
}

/* The first edit at this token or after it. */
static size_t find_edits(const struct edits *edits, const struct token *token)
{
    size_t low = 0;
    for (size_t high = edits->list.count; low < high;) {
        size_t middle = (low + high) / 2;
        const struct edit *edit = &edits->list.items[middle];
        if (place_of(edit->file, edit->start, edit->side) < place_of(token->file, token->start, 0))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_at(const struct edits *edits, size_t index, const struct token *token)
{
    return index < edits->list.count && edits->list.items[index].file == token->file &&
           edits->list.items[index].start == token->start;
}

/* Copies the file's bytes from `*done` to the end of these tokens. */
static void write_tokens(struct writer *w, const struct source_file *file, const struct token *at,
                         const struct token *end, uint32_t *done)
{
    for (size_t index = find_edits(w->edits, at); at < end; at++) {
        text_add_bytes(w->out, file->text.start + *done, at->start - *done);
        *done = at->start;
        for (; is_at(w->edits, index, at); index++) {
            const struct edit *edit = &w->edits->list.items[index];
            if (edit->side == AFTER)
                text_add_bytes(w->out, file->text.start + *done, at->end - *done);
            *done = edit->side == BEFORE ? *done : at->end;
            text_printf(w->out, " %s ", edit->text);
        }
        text_add_bytes(w->out, file->text.start + *done, at->end - *done);
        *done = at->end;
    }
}

static void write_file(struct writer *w, const struct source_file *file);

static const struct source_file *included_by(const struct writer *w, const struct source_file *file,
                                             const struct token *hash)
{
    for (size_t i = 0; hash->in_directive && i < file->inclusions.count; i++)
        if (file->inclusions.items[i].hash == hash)
            return w->edits->survey->files.items[file->inclusions.items[i].file];
    return NULL;
}

static void write_in_place(struct writer *w, const struct source_file *file)
{
    /* A file can include itself only behind a guard. */
    if (w->is_open[file->index])
        return;
    if (file->is_once)
        text_printf(w->out, "#ifndef SPVMEND_READ_%u\n#define SPVMEND_READ_%u\n", file->index, file->index);
    write_file(w, file);
    text_add(w->out, file->is_once ? "\n\n#endif\n" : "\n\n");
}

static void write_file(struct writer *w, const struct source_file *file)
{
    /* A byte-order mark is allowed only at the very start. */
    uint32_t done = (uint32_t)(skip_byte_order_mark(file->text.start, file->text.length) - file->text.start);
    bool has_moved_lines = false;
    w->out->failed |= ++w->depth > EXPANSION_DEPTH_LIMIT || w->out->length > (size_t)2 * SOURCE_SIZE_LIMIT;
    w->is_open[file->index] = true;
    text_add(w->out, "#line 1\n");
    const struct token *at = file->tokens.items, *end = at ? at + file->tokens.count : NULL;
    for (const struct token *next; at < end && !w->out->failed; at = next) {
        next = tokens_next_line(at, end);
        const struct source_file *included = included_by(w, file, at);
        bool is_inlined = included && w->is_inlined[included->index];
        bool is_once = file->path && at->in_directive && next - at == 3 && token_is(at + 1, "pragma") &&
                       token_is(at + 2, "once");
        if (is_inlined || is_once || (included && file->path && !included->is_fixed)) {
            text_add_bytes(w->out, file->text.start + done, at->start - done);
            done = next[-1].end;
            if (is_inlined)
                write_in_place(w, included);
            else if (included) /* The includer's folder is searched no longer. */
                text_printf(w->out, "#include \"%s\"", included->path);
        } else {
            write_tokens(w, file, at, next, &done);
        }
        /* A #line has no effect on a side of an #if that is skipped, so one follows each directive. */
        has_moved_lines |= is_inlined;
        if (has_moved_lines && at->in_directive && next < end) {
            text_printf(w->out, "\n#line %u\n", next->line);
            done = next->start;
        }
    }
    text_add_bytes(w->out, file->text.start + done, file->text.length - done);
    w->is_open[file->index] = false;
    w->depth--;
}

/* An option cannot be edited, so its macro is defined again. */
static void write_options(struct writer *w, const struct source_file *file)
{
    const struct token *at = file->tokens.items, *end = at ? at + file->tokens.count : NULL;
    for (const struct token *next; at < end; at = next) {
        next = tokens_next_line(at, end);
        size_t index = find_edits(w->edits, at);
        if (next - at < 3 || index == w->edits->list.count ||
            w->edits->list.items[index].file != file->index ||
            w->edits->list.items[index].start >= next[-1].end)
            continue;
        text_printf(w->out, "#undef %.*s\n", SPAN_ARGS(at[2].text));
        write_tokens(w, file, at, next, &(uint32_t){at->start});
        text_add(w->out, "\n");
    }
}

static void find_inlined(const struct edits *edits, bool *is_inlined)
{
    list_for_each (edit, edits->list)
        is_inlined[edit->file] = true;
    for (bool grew = true; grew;) {
        grew = false;
        list_for_each (file, edits->survey->files) {
            list_for_each (inclusion, (*file)->inclusions) {
                grew |= is_inlined[inclusion->file] && !is_inlined[(*file)->index];
                is_inlined[(*file)->index] |= is_inlined[inclusion->file];
            }
        }
    }
}

void edits_write(struct edits *edits, struct text *source)
{
    struct survey *survey = edits->survey;
    struct writer w = {edits, source, arena_new(&survey->arena, bool, survey->files.count),
                       arena_new(&survey->arena, bool, survey->files.count), 0};
    source->failed |= survey->arena.failed;
    if (source->failed || !w.is_inlined || !w.is_open)
        return;
    sort_and_drop_repeats(edits);
    find_inlined(edits, w.is_inlined);
    write_options(&w, survey->files.items[FILE_OF_OPTIONS]);
    write_file(&w, survey->files.items[FILE_OF_PROGRAM]);
}

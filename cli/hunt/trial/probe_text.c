#include "cli/common/cli.h"
#include "cli/hunt/trial/trial.h"
#include "engine/quirks/device.h"

#include <string.h>

enum {
    LINE_LIMIT = 25
};

/* Writes an `input` or `right` line, with repeated values counted. */
struct writer {
    struct text *out, last;
    char letter;
    uint32_t offset, repeats;
};

static void flush(struct writer *w)
{
    if (w->repeats)
        text_printf(w->out, w->repeats > 1 ? " %s*%u" : " %s", text_string(&w->last), w->repeats);
    w->repeats = 0;
}

static void write_value(struct writer *w, struct spv_shape type, const char *value)
{
    char letter = (type.kind == SPV_FLOAT ? " hfd" : "bsil")[__builtin_ctz(type.bits) - 3];
    if (letter != w->letter || strcmp(value, text_string(&w->last)) != 0)
        flush(w);
    if (letter != w->letter)
        text_printf(w->out, " %c:", letter);
    w->letter = letter;
    text_truncate(&w->last, 0);
    text_add(&w->last, value);
    w->repeats++;
    w->offset += type.bits / 8u;
}

/* With no `bytes`, any will do. */
static void fill_to(struct writer *w, uint32_t offset, const char *bytes)
{
    while (w->offset < offset) {
        uint32_t size = (w->offset | offset) % 2 ? 1 : (w->offset | offset) % 4 ? 2 : 4, bits = 0;
        struct spv_shape type = {SPV_INT, (uint8_t)(8 * size), 1, false};
        AUTO_TEXT struct text value = {0};
        if (bytes)
            add_value_text(&value, type, *(uint32_t *)memcpy(&bits, bytes + w->offset, size));
        write_value(w, type, bytes ? text_string(&value) : "?");
    }
}

static void add_input(struct text *text, const struct trial *trial)
{
    struct writer w = {.out = text};
    const char *bytes = trial->buffer.data;
    list_for_each (region, trial->inputs) {
        for (uint32_t i = 0; i < region->count; i++) {
            AUTO_TEXT struct text value = {0};
            uint64_t bits = 0;
            fill_to(&w, region->offset + i * region->stride, bytes);
            memcpy(&bits, bytes + w.offset, region->type.bits / 8u);
            add_value_text(&value, region->type, bits);
            write_value(&w, region->type, text_string(&value));
        }
    }
    fill_to(&w, (uint32_t)trial->buffer.length, bytes);
    flush(&w);
    text_free(&w.last);
}

static void add_right(struct text *text, const struct trial *trial)
{
    struct writer w = {.out = text};
    list_for_each (check, trial->checks) {
        AUTO_TEXT struct text value = {0};
        fill_to(&w, check->offset, NULL);
        add_answer_text(&value, check->type, check->answer);
        write_value(&w, check->type, text_string(&value));
    }
    flush(&w);
    text_free(&w.last);
}

/* Joins the shortest neighbours, until there are at most `limit` lines. */
static void add_folded(struct text *text, const char *code, size_t limit)
{
    struct line {
        struct span text;
        size_t width; /* with the lines that are joined to it; 0 if it is joined to another */
    };
    LIST(struct line) lines = {0};
    for_each_word (line, code, "\n")
        need_memory(list_push(lines, (struct line){line, line.length}));
    for (size_t count = lines.count; count > limit; count--) {
        struct line *before = NULL, *first = NULL, *second = NULL;
        list_for_each (line, lines) {
            if (!line->width)
                continue;
            bool may_join = before && before->text.start[0] != '#' && line->text.start[0] != '#';
            if (may_join && (!first || before->width + line->width < first->width + second->width)) {
                first = before;
                second = line;
            }
            before = line;
        }
        if (!first)
            break;
        first->width += second->width;
        second->width = 0;
    }
    list_for_each (line, lines) {
        struct span shown = line->width ? line->text : span_trim(line->text);
        text_printf(text, "%s%.*s", line->width ? "\n" : "  ", SPAN_ARGS(shown));
    }
    text_add(text, "\n");
    list_free(lines);
}

void add_probe_text(struct text *text, const struct trial *trial, const char *summary)
{
    enum dialect dialect = trial->kernel.dialect;
    const char *comment = dialect == DIALECT_SOURCE ? "//" : ";";
    uint32_t needs = kernel_usage(&trial->kernel).features;
    if (dialect != DIALECT_SHADER)
        needs &= ~(uint32_t)(SPV_FEATURE_INT8 | SPV_FEATURE_INT16);
    AUTO_TEXT struct text header = {0}, names = {0};
    features_add_names(&names, needs);
    text_printf(&header, "%s summary = %s\n", comment, summary);
    if (needs)
        text_printf(&header, "%s needs = %s\n", comment, text_string(&names));
    if (*trial->options)
        text_printf(&header, "%s options = %s\n", comment, trial->options);
    if (trial->spirv_minor)
        text_printf(&header, "%s spirv = 1.%u\n", comment, trial->spirv_minor);
    if (trial->kernel.items > 1)
        text_printf(&header, "%s items = %u\n", comment, trial->kernel.items);
    if (trial->kernel.groups > 1)
        text_printf(&header, "%s groups = %u\n", comment, trial->kernel.groups);
    text_printf(&header, "%s input =", comment);
    add_input(&header, trial);
    text_printf(&header, "\n%s right =", comment);
    add_right(&header, trial);
    need_memory(!header.failed);

    size_t room = LINE_LIMIT;
    for_each_word (line, header.data, "\n")
        room--;
    text_add(text, header.data);
    add_folded(text, text_string(&trial->listing), room);
}

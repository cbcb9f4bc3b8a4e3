#include "engine/base/datafile.h"

#include "engine/base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

void vreport(struct reporter *reporter, const char *path, unsigned line, const char *format, va_list args)
{
    char detail[512], message[2048];
    vsnprintf(detail, sizeof(detail), format, args);
    snprintf(message, sizeof(message), "%s:%u: %s", path, line, detail);
    make_one_line(message);
    reporter->errors++;
    if (reporter->print)
        reporter->print(reporter->context, message);
}

void report(struct reporter *reporter, const char *path, unsigned line, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vreport(reporter, path, line, format, args);
    va_end(args);
}

const char *skip_byte_order_mark(const char *text, size_t length)
{
    return length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

bool read_data_file(const char *path, struct text *content, struct reporter *reporter)
{
    int error = read_file(path, DATA_FILE_LIMIT, content);
    if (error == EFBIG)
        report(reporter, path, 1, "the file is larger than the limit of %d MiB", DATA_FILE_LIMIT >> 20);
    else if (error)
        report(reporter, path, 1, "cannot be read: %s", strerror(error));
    if (error)
        return false;

    if (strlen(content->data) != content->length) {
        report(reporter, path, 1, "the file holds NUL bytes, so it is binary or UTF-16; save it as UTF-8");
        return false;
    }
    size_t mark = (size_t)(skip_byte_order_mark(content->data, content->length) - content->data);
    memmove(content->data, content->data + mark, content->length - mark);
    text_truncate(content, content->length - mark);

    /* Text that was pasted from a web page has no-break spaces, and SPIRV-Tools does not end a line at a lone
     * CR. */
    for (char *space = content->data; (space = strstr(space, "\xc2\xa0"));)
        memset(space, ' ', 2);
    for (char *end = content->data; (end = strchr(end, '\r')); end++)
        *end = end[1] == '\n' ? '\r' : '\n';
    return true;
}

struct span next_line(const char **cursor)
{
    struct span line = {*cursor, strcspn(*cursor, "\r\n")};
    *cursor += line.length;
    *cursor += **cursor == '\r';
    *cursor += **cursor == '\n';
    return span_trim(line);
}

bool split_setting(struct span line, struct span *key, struct span *value)
{
    const char *equals = memchr(line.start, '=', line.length);
    if (!equals)
        return false;
    size_t before = (size_t)(equals - line.start);
    *key = span_trim((struct span){line.start, before});
    *value = span_trim((struct span){equals + 1, line.length - before - 1});
    return key->length > 0;
}

bool check_format(struct span value, struct reporter *reporter, const char *path, unsigned line)
{
    uint32_t format;
    if (!span_to_number(value, &format) || format == 0)
        report(reporter, path, line, "format must be a number from 1, not '%.*s'", SPAN_ARGS(value));
    else if (format > DATA_FORMAT)
        report(reporter, path, line,
               "format %u is newer than this spvmend, which reads up to format %d; upgrade spvmend", format,
               DATA_FORMAT);
    else
        return true;
    return false;
}

bool header_next(struct header *header)
{
    for (;;) {
        const char *rest = header->rest;
        struct span line = next_line(&rest);
        size_t mark = strlen(header->comment);
        bool at_start = !header->key.start;
        bool is_comment = line.length >= mark && has_prefix(line.start, header->comment);
        if (!is_comment && !(at_start && !line.length && *rest))
            return false;
        header->rest = rest;
        header->line++;
        if (!is_comment)
            continue;

        if (!split_setting((struct span){line.start + mark, line.length - mark}, &header->key,
                           &header->value))
            report(header->reporter, header->path, header->line,
                   "expected 'key = value' in the header; put an empty line before other comments");
        else if (!span_is(header->key, "format"))
            return true;
        else if (!check_format(header->value, header->reporter, header->path, header->line))
            return false;
        else
            span_to_number(header->value, &header->format);
    }
}

/* What database, rule, prelude and probe files have in common: limits, lines, headers and error messages. */
#pragma once

#include "engine/base/text.h"
#include "engine/base/words.h"

enum {
    DATA_FILE_LIMIT = 4 * 1024 * 1024,
    DATA_FORMAT = 3, /* the newest format that this release reads */
};

/* Where errors go. Each message is one line, "file:line: what is wrong". */
struct reporter {
    void (*print)(void *context, const char *message);
    void *context;
    unsigned errors;
};

void report(struct reporter *reporter, const char *path, unsigned line, const char *format, ...)
    PRINTF_LIKE(4);
void vreport(struct reporter *reporter, const char *path, unsigned line, const char *format, va_list args)
    __attribute__((format(printf, 4, 0)));

/* Reads a text file, drops its byte-order mark, and makes its spaces and line ends plain. Reports why if it
 * cannot. */
bool read_data_file(const char *path, struct text *content, struct reporter *reporter);
const char *skip_byte_order_mark(const char *text, size_t length);

/* Takes the next line, without its line end and the spaces around it, off `*cursor`. */
struct span next_line(const char **cursor);
/* Splits "key = value". */
bool split_setting(struct span line, struct span *key, struct span *value);
/* Checks the value of a `format` key, and reports one that this release cannot read. */
bool check_format(struct span value, struct reporter *reporter, const char *path, unsigned line);

/* A header is the comment lines that a prelude or probe starts with, each of them "key = value". */
struct header {
    const char *path;
    const char *comment; /* "//" or ";" */
    const char *rest;    /* the file's text; after the last key, what follows the header */
    struct reporter *reporter;
    unsigned line;
    struct span key, value;
    uint32_t format; /* as stated so far; 0 if it has not been */
};

/* Moves to the next key; false at the header's end. Deals with `format` itself. */
bool header_next(struct header *header);

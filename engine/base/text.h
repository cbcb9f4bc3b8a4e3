/* A byte string that grows and stays NUL-terminated. It remembers running out of memory, so that a caller
 * can build a whole string and check `failed` once. */
#pragma once

#include "engine/base/macros.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

struct text {
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
};

#define AUTO_TEXT __attribute__((cleanup(text_free)))

/* Lengthens the text, and returns the new bytes for the caller to fill; NULL when memory runs out. */
char *text_extend(struct text *text, size_t length);
void text_add_bytes(struct text *text, const void *bytes, size_t length);
void text_add(struct text *text, const char *string);
/* Adds `item`, after `separator` unless the text is empty. */
void text_join(struct text *text, const char *separator, const char *item);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(struct text *text, const char *format, va_list args) __attribute__((format(printf, 2, 0)));
void text_truncate(struct text *text, size_t length);
void text_free(struct text *text);

static inline const char *text_string(const struct text *text)
{
    return text->data ? text->data : "";
}

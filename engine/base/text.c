#include "engine/base/text.h"

#include "engine/base/shortage.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *text_extend(struct text *text, size_t length)
{
    if (length > PTRDIFF_MAX / 4)
        text->failed = true;
    if (text->failed)
        return NULL;

    if (text->length + length >= text->capacity) {
        size_t capacity = text->length + length + text->capacity / 2 + 64;
        char *data = realloc(text->data, capacity);
        if (!data) {
            note_shortage();
            text->failed = true;
            return NULL;
        }
        text->data = data;
        text->capacity = capacity;
    }
    char *added = text->data + text->length;
    text->length += length;
    text->data[text->length] = '\0';
    return added;
}

void text_add_bytes(struct text *text, const void *bytes, size_t length)
{
    char *added = text_extend(text, length);
    if (added && length)
        memcpy(added, bytes, length);
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_join(struct text *text, const char *separator, const char *item)
{
    if (text->length)
        text_add(text, separator);
    text_add(text, item);
}

void text_vprintf(struct text *text, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    size_t length = (size_t)vsnprintf(NULL, 0, format, args);
    char *added = text_extend(text, length);
    if (added)
        vsnprintf(added, length + 1, format, again);
    va_end(again);
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    text_vprintf(text, format, args);
    va_end(args);
}

void text_truncate(struct text *text, size_t length)
{
    if (length < text->length) {
        text->length = length;
        text->data[length] = '\0';
    }
}

void text_free(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}

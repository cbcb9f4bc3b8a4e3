#include "cli/common/cli.h"

#include "engine/base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct arena lasting;

static void vsay(const char *pattern, va_list args) __attribute__((format(printf, 1, 0)));
static void vsay(const char *pattern, va_list args)
{
    AUTO_TEXT struct text line = {0};
    text_vprintf(&line, pattern, args);
    fflush(stdout);
    fprintf(stderr, "spvmend: %s\n", line.failed ? "out of memory" : text_string(&line));
}

void say(const char *pattern, ...)
{
    va_list args;
    va_start(args, pattern);
    vsay(pattern, args);
    va_end(args);
}

void die(const char *pattern, ...)
{
    va_list args;
    va_start(args, pattern);
    vsay(pattern, args);
    va_end(args);
    exit(STATUS_FAILED);
}

void print_line(const struct text *text)
{
    need_memory(!text->failed);
    puts(text_string(text));
}

void need_memory(bool has_memory)
{
    if (!has_memory)
        die("out of memory");
}

static void print_error(void *context, const char *message)
{
    (void)context;
    fprintf(stderr, "%s\n", message);
}

struct reporter stderr_reporter(void)
{
    return (struct reporter){.print = print_error};
}

const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

void *allocate(size_t count, size_t size)
{
    void *memory = arena_alloc(&lasting, count, size);
    need_memory(memory);
    return memory;
}

struct span keep(const struct text *text)
{
    const char *copy = arena_copy(&lasting, text_string(text), text->length + 1);
    need_memory(copy && !text->failed);
    return (struct span){copy, text->length};
}

char *format(const char *pattern, ...)
{
    AUTO_TEXT struct text text = {0};
    va_list args;
    va_start(args, pattern);
    text_vprintf(&text, pattern, args);
    va_end(args);
    return (char *)keep(&text).start;
}

void show_progress(const char *line)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r%.79s\033[K", line);
}

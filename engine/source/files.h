/* The texts that make up an OpenCL C program: its source, its options and what it includes. */
#pragma once

#include "engine/source/names.h"

enum {
    SOURCE_SIZE_LIMIT = 64 * 1024 * 1024, /* of all files together */
    SOURCE_FILE_LIMIT = 4096,
};

/* One of clCompileProgram's embedded headers. */
struct source_header {
    const char *name;
    struct span text;
};

struct source_input {
    struct span text;
    const char *options; /* may be NULL */
    const struct source_header *headers;
    size_t header_count;
    const char *folder; /* where the text is a file; else NULL */
};

/* An #include line, and the file that it means. */
struct inclusion {
    const struct token *hash;
    uint16_t file;
};

struct source_file {
    const char *path; /* NULL for the first two */
    uint16_t index;
    bool is_embedded;
    bool is_once;  /* by #pragma once */
    bool is_fixed; /* no edit can reach it, as its #include line is not its alone, or is an option */
    size_t visits;
    struct span text;
    struct tokens tokens;
    LIST(struct inclusion) inclusions;
};

enum {
    FILE_OF_OPTIONS, /* a #define line for each -D, and an #include line for each -include */
    FILE_OF_PROGRAM,
};

struct source_files {
    struct source_file **items;
    size_t count, capacity;
    struct arena *arena;
    struct names *names; /* gets what each file spells */
    const struct source_input *input;
    LIST(const char *) folders;
    size_t size;
    bool is_full; /* a file was left unread, at a limit */
};

/* Adds the first two files. Here and below, a lack of memory shows in the arena. */
void files_open(struct source_files *files, const struct source_input *input);
/* Looks where clang does, and then in the current folder, as drivers do. NULL if it cannot be read. */
struct source_file *files_include(struct source_files *files, const struct source_file *includer,
                                  struct span name, bool is_quoted);
/* The token as it stands in its file. NULL if it is spelled nowhere. */
struct token *files_spelling(const struct source_files *files, const struct token *token);
void files_free(struct source_files *files);

#include "engine/source/files.h"

#include "engine/base/file.h"

#include <limits.h>
#include <sys/stat.h>

static struct source_file *add_file(struct source_files *files, const char *path, struct span text)
{
    if (files->count == SOURCE_FILE_LIMIT || text.length > SOURCE_SIZE_LIMIT - files->size) {
        files->is_full = true;
        return NULL;
    }
    struct source_file *file = arena_new(files->arena, struct source_file, 1);
    if (!file || !list_push(*files, file)) {
        files->arena->failed = true;
        return NULL;
    }
    files->size += text.length;
    *file = (struct source_file){.index = (uint16_t)(files->count - 1), .text = text};
    file->path = path ? arena_strdup(files->arena, path) : NULL;
    files->arena->failed |= !tokens_read(&file->tokens, files->arena, text, file->index);
    list_for_each (token, file->tokens) {
        struct name *name =
            token->kind <= TOKEN_NUMBER ? names_add(files->names, files->arena, token->text) : NULL;
        if (name)
            name->is_spelled = true;
    }
    return files->arena->failed ? NULL : file;
}

static struct span keep_text(struct arena *arena, const struct text *text)
{
    const char *copy = arena_copy(arena, text_string(text), text->length + 1);
    arena->failed |= text->failed;
    return copy ? (struct span){copy, text->length} : span_of("");
}

/* Drivers split options at spaces, and most of them honour quotes. */
static bool take_option(const char **at, struct text *word)
{
    static const char SPACES[] = " \t\r\n";
    text_truncate(word, 0);
    const char *c = *at + strspn(*at, SPACES);
    bool exists = *c;
    for (char quote = 0; *c && (quote || !strchr(SPACES, *c)); c++) {
        if (*c == '\\' && c[1] && strchr("\"' ", c[1]))
            text_add_bytes(word, ++c, 1);
        else if (quote ? *c == quote : strchr("\"'", *c) && strchr(c + 1, *c))
            quote = (char)(quote ? 0 : *c);
        else
            text_add_bytes(word, strchr("\r\n", *c) ? " " : c, 1);
    }
    *at = c;
    return exists;
}

/* The value may be joined to the flag, or be the next word. */
static const char *take_value(const char **at, struct text *word, const char *flag)
{
    if (!has_prefix(text_string(word), flag))
        return NULL;
    if (word->length > strlen(flag))
        return word->data + strlen(flag);
    take_option(at, word);
    return text_string(word);
}

static void add_options(struct source_files *files, const char *at)
{
    AUTO_TEXT struct text word = {0}, lines = {0}, includes = {0};
    while (take_option(&at, &word)) {
        const char *value;
        if ((value = take_value(&at, &word, "-D"))) {
            size_t length = strcspn(value, "=");
            text_printf(&lines, "#define %.*s %s /**/\n", (int)length, value,
                        value[length] ? value + length + 1 : "1");
        } else if ((value = take_value(&at, &word, "-U"))) {
            text_printf(&lines, "#undef %s\n", value);
        } else if ((value = take_value(&at, &word, "-include"))) {
            text_printf(&includes, "#include \"%s\"\n", value);
        } else if ((value = take_value(&at, &word, "-I")) || (value = take_value(&at, &word, "-isystem")) ||
                   (value = take_value(&at, &word, "-iquote"))) {
            files->arena->failed |= !list_push(files->folders, arena_strdup(files->arena, value));
        }
    }
    text_add(&lines, text_string(&includes));
    if (files->input->folder)
        files->arena->failed |= !list_push(files->folders, files->input->folder);
    files->arena->failed |= word.failed || includes.failed || !list_push(files->folders, ".");
    add_file(files, NULL, keep_text(files->arena, &lines));
}

void files_open(struct source_files *files, const struct source_input *input)
{
    files->input = input;
    add_options(files, input->options ? input->options : "");
    if (files->count)
        add_file(files, NULL, input->text);
}

static struct source_file *find_file(const struct source_files *files, const char *path, bool is_embedded)
{
    list_for_each (file, *files)
        if ((*file)->path && (*file)->is_embedded == is_embedded && strcmp((*file)->path, path) == 0)
            return *file;
    return NULL;
}

static const char *without_dots(const char *path)
{
    while (has_prefix(path, "./"))
        path += 2;
    return path;
}

static struct source_file *open_embedded(struct source_files *files, const char *path)
{
    path = without_dots(path);
    struct source_file *file = find_file(files, path, true);
    for (size_t i = 0; !file && i < files->input->header_count; i++) {
        const struct source_header *header = &files->input->headers[i];
        if (strcmp(without_dots(header->name), path) == 0 && (file = add_file(files, path, header->text)))
            file->is_embedded = true;
    }
    return file;
}

static struct source_file *open_on_disk(struct source_files *files, const char *path)
{
    char whole[PATH_MAX];
    struct stat status;
    /* What is read from a pipe would be lost to the driver. */
    if (!realpath(path, whole) || stat(whole, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    struct source_file *file = find_file(files, whole, false);
    files->is_full |= !file && (size_t)status.st_size > SOURCE_SIZE_LIMIT - files->size;
    if (file || files->is_full)
        return file;
    AUTO_TEXT struct text content = {0};
    int error = read_file(whole, SOURCE_SIZE_LIMIT, &content);
    files->arena->failed |= content.failed;
    return error ? NULL : add_file(files, whole, keep_text(files->arena, &content));
}

static struct source_file *open_in(struct source_files *files, struct span folder, struct span name,
                                   bool is_embedded)
{
    AUTO_TEXT struct text path = {0};
    text_printf(&path, "%.*s%s%.*s", SPAN_ARGS(folder), folder.length ? "/" : "", SPAN_ARGS(name));
    files->arena->failed |= path.failed;
    if (files->arena->failed)
        return NULL;
    return is_embedded ? open_embedded(files, path.data) : open_on_disk(files, path.data);
}

struct source_file *files_include(struct source_files *files, const struct source_file *includer,
                                  struct span name, bool is_quoted)
{
    if (!name.length || name.start[0] == '/')
        return name.length ? open_in(files, span_of(""), name, false) : NULL;
    const char *slash = includer->path && is_quoted ? strrchr(includer->path, '/') : NULL;
    struct source_file *file = NULL;
    if (slash)
        file = open_in(files, (struct span){includer->path, (size_t)(slash - includer->path)}, name,
                       includer->is_embedded);
    if (!file)
        file = open_in(files, span_of(""), name, true);
    for (size_t i = 0; !file && !files->arena->failed && i < files->folders.count; i++)
        file = open_in(files, span_of(files->folders.items[i]), name, false);
    return file;
}

static int compare_starts(const void *a, const void *b)
{
    uint32_t left = ((const struct token *)a)->start, right = ((const struct token *)b)->start;
    return (left > right) - (left < right);
}

struct token *files_spelling(const struct source_files *files, const struct token *token)
{
    const struct tokens *tokens = &files->items[token->file]->tokens;
    return token->is_made ? NULL
                          : bsearch(token, tokens->items, tokens->count, sizeof(*token), compare_starts);
}

void files_free(struct source_files *files)
{
    list_for_each (file, *files) {
        list_free((*file)->tokens);
        list_free((*file)->inclusions);
    }
    list_free(files->folders);
    list_free(*files);
}

#include "cli/probe_file/probe.h"

#include "cli/probe_file/spirv_text.h"
#include "engine/base/file.h"

#include <dirent.h>
#include <string.h>

enum {
    ITEMS_LIMIT = 1024
};

static bool is_file_of(const char *file, struct span name)
{
    return strlen(file) > name.length && strncasecmp(file, name.start, name.length) == 0 &&
           file[name.length] == '.' && (has_suffix(file, ".cl") || has_suffix(file, ".spvasm"));
}

static bool has_probe_header(const char *text)
{
    struct header header = {.path = "", .comment = "//", .rest = text, .reporter = &(struct reporter){0}};
    while (header_next(&header))
        if (span_is(header.key, "input") || span_is(header.key, "right"))
            return true;
    return false;
}

bool is_probe_file(const char *path)
{
    AUTO_TEXT struct text content = {0};
    return has_suffix(path, ".spvasm") ||
           (has_suffix(path, ".cl") && read_data_file(path, &content, &(struct reporter){0}) &&
            has_probe_header(content.data));
}

static void find_in_folder(struct arena *arena, const char *folder, bool has_only_probes, struct span name,
                           struct probe_paths *paths)
{
    DIR *listing = folder ? opendir(folder) : NULL;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        bool is_new = is_file_of(entry->d_name, name);
        list_for_each (path, *paths)
            is_new &= !same_name(base_name(*path), entry->d_name);
        const char *path = is_new ? arena_printf(arena, "%s/%s", folder, entry->d_name) : NULL;
        if (path && (has_only_probes || is_probe_file(path)))
            arena->failed |= !list_push(*paths, path);
    }
    if (listing)
        closedir(listing);
}

static int compare_files(const void *a, const void *b)
{
    return strcmp(base_name(*(const char *const *)a), base_name(*(const char *const *)b));
}

void probe_find_files(struct arena *arena, const struct folders *folders, struct span name,
                      struct probe_paths *paths)
{
    for (size_t i = folders->count; i-- > 0;) {
        find_in_folder(arena, arena_printf(arena, "%s/probes", folders->items[i]), true, name, paths);
        find_in_folder(arena, folders->items[i], false, name, paths);
    }
    if (paths->count)
        qsort(paths->items, paths->count, sizeof(char *), compare_files);
}

struct parser {
    struct arena *arena;
    struct probe probe;
    struct values_reader input, right;
    uint32_t spirv_minor;
};

static void read_features(const char *names, uint32_t *features, struct text *problem)
{
    for_each_word (name, names, WORD_SEPARATORS) {
        *features |= feature_from_name(name);
        if (feature_from_name(name))
            continue;
        text_printf(problem, "'%.*s' is not one of the features", SPAN_ARGS(name));
        features_add_names(problem, SPV_ALL_FEATURES);
        return;
    }
}

static void read_key(struct parser *parser, struct span key, struct span value, struct text *problem)
{
    struct probe *probe = &parser->probe;
    const char *string = arena_strndup(parser->arena, value.start, value.length);
    if (span_is(key, "summary")) {
        probe->summary = string;
    } else if (span_is(key, "options")) {
        probe->options = string;
    } else if (span_is(key, "input")) {
        values_read(&parser->input, value, problem);
    } else if (span_is(key, "right")) {
        if (!parser->right.type && parser->input.types.length)
            parser->right.type = parser->input.types.data[0];
        values_read(&parser->right, value, problem);
    } else if (span_is(key, "needs") || span_is(key, "without")) {
        read_features(string, span_is(key, "needs") ? &probe->needs : &probe->without, problem);
    } else if (span_is(key, "items")) {
        if (!span_to_number(value, &probe->items) || probe->items < 1 || probe->items > ITEMS_LIMIT)
            text_printf(problem, "items must be a number from 1 to %d", ITEMS_LIMIT);
    } else if (span_is(key, "spirv")) {
        if (!span_take_prefix(&value, "1.") || !span_to_number(value, &parser->spirv_minor) ||
            parser->spirv_minor > 6)
            text_add(problem, "spirv must be a version from 1.0 to 1.6");
    } else {
        text_printf(problem,
                    "unknown key '%.*s'; use summary, input, right, items, options, needs, without or spirv",
                    SPAN_ARGS(key));
    }
}

static struct span keep(struct arena *arena, const struct text *text)
{
    arena->failed |= text->failed;
    return (struct span){arena_copy(arena, text_string(text), text->length + 1), text->length};
}

static void read_module(struct parser *parser, struct reporter *reporter)
{
    struct probe *probe = &parser->probe;
    AUTO_TEXT struct text code = {0};
    struct spv_module module;
    if (!assemble(probe->path, probe->text, parser->spirv_minor, &code, reporter))
        return;
    const char *problem = spv_module_open(&module, (const uint32_t *)(const void *)code.data, code.length);
    if (problem || !spv_has_opcode(&module, SpvOpEntryPoint)) {
        report(reporter, probe->path, 1, "the module cannot be run: %s",
               problem ? problem : "it has no entry point");
        return;
    }
    probe->api = module.is_kernel ? API_OPENCL : API_VULKAN;
    probe->route = ROUTE_SPIRV;
    probe->needs |= SPV_FEATURE_SPIRV;
    probe->code = keep(parser->arena, &code);
}

const struct probe *probe_parse(struct arena *arena, const char *path, const char *text,
                                struct reporter *reporter)
{
    unsigned errors_before = reporter->errors;
    bool is_module = has_suffix(path, ".spvasm");
    struct parser parser = {
        .arena = arena,
        .probe = {arena_strdup(arena, path), arena_strdup(arena, text), "", "", API_OPENCL, ROUTE_SOURCE,
                  .items = 1},
    };
    struct probe *probe = &parser.probe;
    struct header header = {
        .path = path, .comment = is_module ? ";" : "//", .rest = text, .reporter = reporter};
    while (header_next(&header)) {
        AUTO_TEXT struct text problem = {0};
        read_key(&parser, header.key, header.value, &problem);
        if (problem.length)
            report(reporter, path, header.line, "%s", problem.data);
    }
    probe->input = (struct values){keep(arena, &parser.input.bytes), keep(arena, &parser.input.types).start};
    probe->right = (struct values){keep(arena, &parser.right.bytes), keep(arena, &parser.right.types).start};
    values_reader_free(&parser.input);
    values_reader_free(&parser.right);

    if (reporter->errors == errors_before && (!probe->input.bytes.length || !probe->right.bytes.length))
        report(reporter, path, 1, "a probe's header needs '%s input = ...' and '%s right = ...'",
               header.comment, header.comment);
    else if (reporter->errors == errors_before && probe->right.bytes.length > probe->input.bytes.length)
        report(reporter, path, 1, "right is longer than the buffer; add zeros to input, as in 0*8");
    if (is_module && !arena->failed)
        read_module(&parser, reporter);
    else if (!arena->failed)
        probe->code = span_of(probe->text);

    const struct probe *kept = arena_copy(arena, probe, sizeof(*probe));
    if (arena->failed)
        report(reporter, path, 1, "out of memory");
    return reporter->errors == errors_before ? kept : NULL;
}

const struct probe *probe_read(struct arena *arena, const char *path, struct reporter *reporter)
{
    AUTO_TEXT struct text content = {0};
    return read_data_file(path, &content, reporter) ? probe_parse(arena, path, content.data, reporter) : NULL;
}

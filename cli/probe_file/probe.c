#include "cli/probe_file/probe.h"

#include "cli/probe_file/glsl.h"
#include "cli/probe_file/spirv_text.h"

#include <math.h>
#include <string.h>

enum {
    ITEMS_LIMIT = 1024,
    GROUPS_LIMIT = 65535, /* the least that a Vulkan device may offer */
};

/* A shader's header may follow its #version line, which `line` then counts. */
static struct header open_header(const char *path, const char *text, struct reporter *reporter)
{
    struct header header = {path, has_suffix(path, ".spvasm") ? ";" : "//", text, .reporter = reporter};
    if (has_suffix(path, ".comp") && has_prefix(text, "#version")) {
        next_line(&header.rest);
        header.line++;
    }
    return header;
}

/* The header of a note, as in a bug report, has "key: value" lines among lines of prose, whose key is empty.
 */
static bool note_next(struct header *header)
{
    struct span line = next_line(&header->rest);
    if (!span_take_prefix(&line, header->comment))
        return false;
    header->line++;
    line = span_trim(line);
    const char *colon = memchr(line.start, ':', line.length);
    struct span key = span_trim((struct span){line.start, colon ? (size_t)(colon - line.start) : 0});
    bool is_key = key.length && is_plain_name(key);
    header->key = is_key ? key : span_of("");
    header->value =
        is_key ? span_trim((struct span){colon + 1, (size_t)(line.start + line.length - colon - 1)}) : line;
    return true;
}

static bool names_values(struct header header, bool (*next)(struct header *))
{
    header.reporter = &(struct reporter){0};
    while (next(&header))
        if (span_is(header.key, "input") || span_is(header.key, "right"))
            return true;
    return false;
}

bool is_probe_file(const char *path)
{
    AUTO_TEXT struct text content = {0};
    if (has_suffix(path, ".spvasm"))
        return true;
    if (!(has_suffix(path, ".cl") || has_suffix(path, ".comp")) ||
        !read_data_file(path, &content, &(struct reporter){0}))
        return false;
    struct header header = open_header(path, content.data, NULL);
    return names_values(header, header_next) || names_values(header, note_next);
}

struct parser {
    struct arena *arena;
    struct probe probe;
    struct values_reader input, right;
    uint32_t spirv_minor;
    bool is_note; /* its other keys are for people */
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

static void read_bound(const char *number, double *bound, struct text *problem)
{
    char *end;
    *bound = strtod(number, &end);
    if (end == number || *end || !isfinite(*bound) || *bound < 0)
        text_printf(problem, "an error bound is a number from 0 up, not '%s'", number);
}

static void read_key(struct parser *parser, struct span key, struct span value, struct text *problem)
{
    struct probe *probe = &parser->probe;
    const char *string = arena_strndup(parser->arena, value.start, value.length);
    if (!string)
        return;
    if (span_is(key, "summary") || (!key.length && !*probe->summary)) {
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
    } else if (span_is(key, "groups")) {
        if (!span_to_number(value, &probe->groups) || probe->groups < 1 || probe->groups > GROUPS_LIMIT)
            text_printf(problem, "groups must be a number from 1 to %d", GROUPS_LIMIT);
    } else if (span_is(key, "spirv")) {
        if (!span_take_prefix(&value, "1.") || !span_to_number(value, &parser->spirv_minor) ||
            parser->spirv_minor > 6)
            text_add(problem, "spirv must be a version from 1.0 to 1.6");
    } else if (span_is(key, "ulp") || span_is(key, "absolute")) {
        read_bound(string, span_is(key, "ulp") ? &probe->right.ulp : &probe->right.absolute, problem);
    } else if (!parser->is_note && !span_is(key, "wrong-on") && !span_is(key, "may-be-wrong-on")) {
        text_printf(
            problem,
            "unknown key '%.*s'; use summary, input, right, ulp, absolute, items, groups, options, needs, "
            "without, spirv, wrong-on or may-be-wrong-on",
            SPAN_ARGS(key));
    }
}

static struct span keep(struct arena *arena, const struct text *text)
{
    arena->failed |= text->failed;
    return (struct span){arena_copy(arena, text_string(text), text->length + 1), text->length};
}

static void take_values(struct arena *arena, struct values_reader *reader, struct values *values)
{
    values->bytes = keep(arena, &reader->bytes);
    values->types = keep(arena, &reader->types).start;
    values->leeways = reader->leeways.length ? (const void *)keep(arena, &reader->leeways).start : NULL;
    values_reader_free(reader);
}

static void read_module(struct parser *parser, struct reporter *reporter)
{
    struct probe *probe = &parser->probe;
    AUTO_TEXT struct text code = {0};
    struct spv_module module;
    if (!(has_suffix(probe->path, ".comp") ? compile_glsl : assemble)(probe->path, probe->text,
                                                                      parser->spirv_minor, &code, reporter))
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
    bool is_module = has_suffix(path, ".spvasm") || has_suffix(path, ".comp");
    struct parser parser = {
        .arena = arena,
        .probe = {arena_strdup(arena, path), arena_strdup(arena, text), "", "", API_OPENCL, ROUTE_SOURCE,
                  .items = 1, .groups = 1},
        .right.takes_leeways = true,
    };
    struct probe *probe = &parser.probe;
    struct header header = open_header(path, text, reporter);
    parser.is_note = !names_values(header, header_next) && names_values(header, note_next);
    while (parser.is_note ? note_next(&header) : header_next(&header)) {
        AUTO_TEXT struct text problem = {0};
        read_key(&parser, header.key, header.value, &problem);
        if (problem.length)
            report(reporter, path, header.line, "%s", problem.data);
    }
    take_values(arena, &parser.input, &probe->input);
    take_values(arena, &parser.right, &probe->right);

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

const struct launch *probe_launch(struct arena *arena, const struct probe *probe)
{
    static const struct argument ARGUMENTS[] = {{.kind = ARGUMENT_BUFFER}, {.kind = ARGUMENT_UNIFORM}};
    struct {
        struct launch launch;
        struct build build;
        struct unit unit;
        struct buffer buffer;
    } *parts = arena_alloc(arena, 1, sizeof(*parts));
    if (!parts)
        return NULL;
    parts->unit.code = probe->code;
    parts->buffer.bytes = probe->input.bytes;
    parts->build = (struct build){&parts->unit, 1, .options = probe->options, .without = probe->without};
    parts->launch = (struct launch){
        .build = &parts->build,
        .global = {(uint64_t)probe->items * probe->groups},
        .local = {probe->items},
        .arguments = ARGUMENTS,
        .argument_count = probe->api == API_VULKAN ? 2 : 1,
        .buffers = &parts->buffer,
        .buffer_count = 1,
    };
    return &parts->launch;
}

bool probe_is_right(const struct probe *probe, struct span buffer)
{
    return values_match(&probe->right, buffer);
}

#include "cli/saved/store.h"
#include "engine/base/file.h"
#include "engine/base/record.h"

#include <stdlib.h>
#include <string.h>

struct reader {
    const char *folder, *name;
    struct arena *arena;
    struct text records; /* in the arena */
    const char *problem;
};

static void complain(struct reader *reader, const char *name, const char *problem)
{
    const char *whole =
        reader->problem ? reader->problem : arena_printf(reader->arena, "%s: %s", name, problem);
    reader->problem = whole ? whole : problem;
}

static void *take_memory(struct reader *reader, size_t count, size_t size)
{
    void *memory = arena_alloc(reader->arena, count + 1, size);
    if (!memory)
        complain(reader, reader->name, "out of memory");
    return memory;
}

static struct span read_whole(struct reader *reader, const char *name)
{
    AUTO_TEXT struct text path = {0}, content = {0};
    text_printf(&path, "%s/%s", reader->folder, name);
    int error = read_file(text_string(&path), SIZE_MAX / 2, &content);
    if (error)
        complain(reader, name, strerror(error));
    char *copy = take_memory(reader, content.length, 1);
    return copy ? (struct span){memcpy(copy, text_string(&content), content.length), content.length}
                : span_of("");
}

static struct span take_data(struct reader *reader, const char *record)
{
    const char *hash = record_get(record, "data");
    AUTO_TEXT struct text name = {0};
    text_printf(&name, STORE_DATA "/%s", base_name(hash));
    struct span content = read_whole(reader, text_string(&name));
    if (hash_bytes(0, content.start, content.length) != strtoull(hash, NULL, 16))
        complain(reader, text_string(&name), "it is damaged");
    return content;
}

static struct span take_value(struct reader *reader, const char *record)
{
    const char *digits = record_get(record, "value");
    size_t length = strlen(digits) / 2;
    char *bytes = take_memory(reader, length, 1);
    for (size_t i = 0; bytes && i < length; i++)
        bytes[i] = (char)strtoul((char[]){digits[2 * i], digits[2 * i + 1], '\0'}, NULL, 16);
    return bytes ? (struct span){bytes, length} : span_of("");
}

/* The first record, or NULL. */
static const char *open_records(struct reader *reader)
{
    struct span content = read_whole(reader, reader->name);
    reader->records = (struct text){(char *)content.start, .length = content.length};
    const char *last = NULL, *record;
    for (size_t offset = 0; (record = record_next(&reader->records, &offset));)
        last = record;
    reader->records.length = last ? (size_t)(last - content.start) : 0;
    if (!reader->records.length ||
        record_get_number(last, "checksum") != hash_bytes(0, content.start, reader->records.length))
        complain(reader, reader->name, "it is damaged");
    return reader->problem ? NULL : content.start;
}

/* Zeroed room for the records of one part, and the first of them. They follow one another. */
static void *find_parts(struct reader *reader, const char *part, size_t size, size_t *count, size_t *first)
{
    const char *record;
    *count = 0;
    for (size_t offset = 0, start = 0; (record = record_next(&reader->records, &offset)); start = offset)
        if (strcmp(record_get(record, "part"), part) == 0 && !(*count)++)
            *first = start;
    void *items = take_memory(reader, *count, size);
    *count = items ? *count : 0;
    return items;
}

static const struct build *take_build(struct reader *reader, const char *head)
{
    struct build build = {.options = record_get(head, "options"),
                          .is_linked = record_get_number(head, "is_linked")};
    size_t at = 0;
    struct unit *units = find_parts(reader, "unit", sizeof(*units), &build.unit_count, &at);
    for (size_t i = 0; i < build.unit_count; i++) {
        const char *record = record_next(&reader->records, &at);
        units[i] = (struct unit){take_data(reader, record), record_get(record, "options")};
    }
    struct build_constant *constants =
        find_parts(reader, "constant", sizeof(*constants), &build.constant_count, &at);
    for (size_t i = 0; i < build.constant_count; i++) {
        const char *record = record_next(&reader->records, &at);
        constants[i] =
            (struct build_constant){(uint32_t)record_get_number(record, "id"), take_value(reader, record)};
    }
    build.units = units;
    build.constants = constants;
    if (!build.unit_count)
        complain(reader, reader->name, "it has no code");
    struct build *kept = take_memory(reader, 0, sizeof(build));
    return kept ? memcpy(kept, &build, sizeof(build)) : NULL;
}

static void take_sizes(struct reader *reader, struct launch *launch)
{
    size_t count, at = 0;
    find_parts(reader, "dimension", 1, &count, &at);
    if (!count || count > COUNT_OF(launch->global))
        complain(reader, reader->name, "its sizes make no sense");
    for (; !reader->problem && launch->dimensions < count; launch->dimensions++) {
        const char *record = record_next(&reader->records, &at);
        launch->global[launch->dimensions] = record_get_number(record, "global");
        launch->local[launch->dimensions] = record_get_number(record, "local");
        launch->offset[launch->dimensions] = record_get_number(record, "offset");
    }
}

static void take_arguments(struct reader *reader, struct launch *launch)
{
    size_t at = 0;
    struct buffer *buffers = find_parts(reader, "buffer", sizeof(*buffers), &launch->buffer_count, &at);
    for (size_t i = 0; i < launch->buffer_count; i++) {
        const char *record = record_next(&reader->records, &at);
        buffers[i] = (struct buffer){take_data(reader, record), record_get_number(record, "address")};
    }
    struct argument *arguments =
        find_parts(reader, "argument", sizeof(*arguments), &launch->argument_count, &at);
    for (size_t i = 0; i < launch->argument_count; i++) {
        const char *record = record_next(&reader->records, &at);
        uint64_t kind = record_get_number(record, "kind"), buffer = record_get_number(record, "buffer");
        arguments[i] =
            (struct argument){(enum argument_kind)kind, (uint32_t)buffer, record_get_number(record, "offset"),
                              record_get_number(record, "size"), take_value(reader, record)};
        if (kind > ARGUMENT_NULL ||
            (kind == ARGUMENT_BUFFER &&
             (buffer >= launch->buffer_count || arguments[i].offset > buffers[buffer].bytes.length)))
            complain(reader, reader->name, "its arguments make no sense");
    }
    launch->buffers = buffers;
    launch->arguments = arguments;
}

const char *store_get_launch(const char *folder, const char *name, struct arena *arena,
                             struct saved_launch *saved)
{
    struct reader reader = {folder, name, .arena = arena};
    const char *head = open_records(&reader);
    if (!head)
        return reader.problem;
    *saved = (struct saved_launch){
        .launch = {take_build(&reader, head), .kernel = record_get(head, "kernel")},
        .device = device_from_record(head),
        .driver_library = record_get(head, "driver_library"),
        .number = record_get_number(head, "number"),
        .has_variables = record_get_number(head, "has_variables"),
        .is_alone = record_get_number(head, "is_alone"),
    };
    take_sizes(&reader, &saved->launch);
    take_arguments(&reader, &saved->launch);
    return reader.problem;
}

const char *store_get_result(const char *folder, const char *name, struct arena *arena,
                             struct launch_result *result)
{
    struct reader reader = {folder, name, .arena = arena};
    const char *head = open_records(&reader);
    if (!head)
        return reader.problem;
    *result = (struct launch_result){
        .ending = (enum launch_ending)record_get_number(head, "ending"),
        .message = record_get(head, "message"),
        .types = "",
        .subgroup_size = record_get_number(head, "subgroup_size"),
    };
    size_t at = 0;
    result->buffers = find_parts(&reader, "buffer", sizeof(struct span), &result->buffer_count, &at);
    for (size_t i = 0; i < result->buffer_count; i++)
        result->buffers[i] = take_data(&reader, record_next(&reader.records, &at));
    return reader.problem;
}

const char *store_get_records(const char *folder, const char *name, struct arena *arena, struct text *records)
{
    struct reader reader = {folder, name, .arena = arena};
    *records = open_records(&reader) ? reader.records : (struct text){0};
    return reader.problem;
}

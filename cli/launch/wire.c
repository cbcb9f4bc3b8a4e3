#include "cli/launch/wire.h"

#include <stdlib.h>
#include <string.h>

#define NANOSECONDS 1e9

struct reader {
    struct span rest;
    bool failed;
};

static void add_number(struct text *message, uint64_t number)
{
    text_add_bytes(message, &number, sizeof(number));
}

static size_t padding_after(size_t length)
{
    return WIRE_NUMBER_SIZE - length % WIRE_NUMBER_SIZE;
}

static void add_bytes(struct text *message, struct span bytes)
{
    add_number(message, bytes.length);
    if (bytes.length)
        text_add_bytes(message, bytes.start, bytes.length);
    text_add_bytes(message, &(uint64_t){0}, padding_after(bytes.length));
}

static void add_string(struct text *message, const char *string)
{
    add_bytes(message, span_of(string ? string : ""));
}

static void end_message(struct text *message, size_t start)
{
    uint64_t length = message->length - start - WIRE_NUMBER_SIZE;
    if (!message->failed)
        memcpy(message->data + start, &length, sizeof(length));
}

static uint64_t take_number(struct reader *reader)
{
    uint64_t number = 0;
    reader->failed |= reader->rest.length < sizeof(number);
    if (reader->failed)
        return 0;
    memcpy(&number, reader->rest.start, sizeof(number));
    reader->rest = (struct span){reader->rest.start + sizeof(number), reader->rest.length - sizeof(number)};
    return number;
}

/* Of bytes or fields, so never more than the message has left. */
static size_t take_count(struct reader *reader)
{
    uint64_t count = take_number(reader);
    reader->failed |= count > reader->rest.length;
    return reader->failed ? 0 : count;
}

static struct span take_bytes(struct reader *reader)
{
    size_t length = take_count(reader), size = length + padding_after(length);
    const char *start = reader->rest.start;
    reader->failed |= size > reader->rest.length || start[length];
    if (reader->failed)
        return span_of("");
    reader->rest = (struct span){start + size, reader->rest.length - size};
    return (struct span){start, length};
}

static void *take_array(struct reader *reader, struct arena *arena, size_t item_size, size_t *count)
{
    *count = take_count(reader);
    void *items = arena_alloc(arena, *count + 1, item_size);
    reader->failed |= !items;
    *count = items ? *count : 0;
    return items;
}

size_t wire_message_size(struct span bytes)
{
    struct reader reader = {.rest = bytes};
    uint64_t length = take_number(&reader);
    return reader.failed ? 0 : length + WIRE_NUMBER_SIZE;
}

static struct reader open_message(struct span message)
{
    struct reader reader = {message, wire_message_size(message) != message.length};
    take_number(&reader);
    return reader;
}

static void add_build(struct text *message, const struct build *build)
{
    add_number(message, build->unit_count);
    for (size_t i = 0; i < build->unit_count; i++) {
        add_bytes(message, build->units[i].code);
        add_string(message, build->units[i].options);
    }
    add_number(message, build->is_linked || build->unit_count > 1);
    add_string(message, build->options);
    add_number(message, build->constant_count);
    for (size_t i = 0; i < build->constant_count; i++) {
        add_number(message, build->constants[i].id);
        add_bytes(message, build->constants[i].value);
    }
    add_number(message, build->without);
}

static void take_build(struct reader *reader, struct arena *arena, struct build *build)
{
    struct unit *units = take_array(reader, arena, sizeof(*units), &build->unit_count);
    for (size_t i = 0; i < build->unit_count; i++) {
        units[i].code = take_bytes(reader);
        units[i].options = take_bytes(reader).start;
    }
    build->is_linked = take_number(reader);
    build->options = take_bytes(reader).start;
    struct build_constant *constants = take_array(reader, arena, sizeof(*constants), &build->constant_count);
    for (size_t i = 0; i < build->constant_count; i++) {
        constants[i].id = (uint32_t)take_number(reader);
        constants[i].value = take_bytes(reader);
    }
    build->without = (uint32_t)take_number(reader);
    build->units = units;
    build->constants = constants;
    reader->failed |= !build->unit_count;
}

uint64_t build_hash(const struct build *build)
{
    AUTO_TEXT struct text fields = {0};
    add_build(&fields, build);
    return hash_bytes(0, text_string(&fields), fields.length);
}

void wire_add_launch(struct text *message, const struct launch *launch)
{
    size_t start = message->length;
    add_number(message, 0);
    add_build(message, launch->build);
    add_string(message, launch->kernel);
    add_number(message, launch->dimensions ? launch->dimensions : 1);
    for (size_t i = 0; i < COUNT_OF(launch->global); i++) {
        add_number(message, launch->global[i]);
        add_number(message, launch->local[i]);
        add_number(message, launch->offset[i]);
    }
    add_number(message, launch->buffer_count);
    for (size_t i = 0; i < launch->buffer_count; i++) {
        add_bytes(message, launch->buffers[i].bytes);
        add_number(message, launch->buffers[i].address);
    }
    add_number(message, launch->argument_count);
    for (size_t i = 0; i < launch->argument_count; i++) {
        const struct argument *argument = &launch->arguments[i];
        add_number(message, argument->kind);
        add_number(message, argument->buffer);
        add_number(message, argument->offset);
        add_number(message, argument->size);
        add_bytes(message, argument->value);
    }
    end_message(message, start);
}

static void take_argument(struct reader *reader, const struct launch *launch, struct argument *argument)
{
    uint64_t kind = take_number(reader), buffer = take_number(reader);
    *argument = (struct argument){.kind = (enum argument_kind)kind, .buffer = (uint32_t)buffer};
    argument->offset = take_number(reader);
    argument->size = take_number(reader);
    argument->value = take_bytes(reader);
    reader->failed |= kind > ARGUMENT_UNIFORM || ((kind == ARGUMENT_BUFFER || kind == ARGUMENT_UNIFORM) &&
                                                  buffer >= launch->buffer_count);
}

bool wire_read_launch(struct span message, struct arena *arena, struct launch *launch)
{
    struct reader reader = open_message(message);
    struct build *build = arena_new(arena, struct build, 1);
    if (!build)
        return false;
    take_build(&reader, arena, build);
    *launch = (struct launch){.build = build, .kernel = take_bytes(&reader).start};
    launch->dimensions = (uint32_t)take_number(&reader);
    for (size_t i = 0; i < COUNT_OF(launch->global); i++) {
        launch->global[i] = take_number(&reader);
        launch->local[i] = take_number(&reader);
        launch->offset[i] = take_number(&reader);
    }
    struct buffer *buffers = take_array(&reader, arena, sizeof(*buffers), &launch->buffer_count);
    for (size_t i = 0; i < launch->buffer_count; i++) {
        buffers[i].bytes = take_bytes(&reader);
        buffers[i].address = take_number(&reader);
    }
    struct argument *arguments = take_array(&reader, arena, sizeof(*arguments), &launch->argument_count);
    for (size_t i = 0; i < launch->argument_count; i++)
        take_argument(&reader, launch, &arguments[i]);
    launch->buffers = buffers;
    launch->arguments = arguments;
    return !reader.failed && launch->dimensions >= 1 && launch->dimensions <= COUNT_OF(launch->global);
}

void wire_add_result(struct text *message, const struct launch_result *result)
{
    size_t start = message->length;
    add_number(message, 0);
    add_number(message, result->ending);
    add_string(message, result->message);
    add_string(message, result->types);
    add_number(message, (uint64_t)(result->build_seconds * NANOSECONDS));
    add_number(message, (uint64_t)(result->run_seconds * NANOSECONDS));
    add_number(message, result->subgroup_size);
    add_number(message, result->buffer_count);
    for (size_t i = 0; i < result->buffer_count; i++)
        add_bytes(message, result->buffers[i]);
    end_message(message, start);
}

bool wire_read_result(struct span message, struct launch_result *result)
{
    struct reader reader = open_message(message);
    result->ending = (enum launch_ending)take_number(&reader);
    result->message = take_bytes(&reader).start;
    result->types = take_bytes(&reader).start;
    result->build_seconds = (double)take_number(&reader) / NANOSECONDS;
    result->run_seconds = (double)take_number(&reader) / NANOSECONDS;
    result->subgroup_size = take_number(&reader);
    size_t count = take_count(&reader);
    result->buffers = calloc(count + 1, sizeof(struct span));
    result->buffer_count = result->buffers ? count : 0;
    for (size_t i = 0; i < result->buffer_count; i++)
        result->buffers[i] = take_bytes(&reader);
    return result->buffers && !reader.failed && result->ending <= LAUNCH_FAILED;
}

void launch_result_free(struct launch_result *result)
{
    free(result->buffers);
    text_free(&result->printed);
    text_free(&result->journal);
    text_free(&result->storage);
    *result = (struct launch_result){.ending = LAUNCH_FAILED, .message = "", .types = ""};
}

#include "cli/saved/store.h"
#include "engine/base/file.h"
#include "engine/base/record.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

struct writer {
    const struct store *store;
    struct text records;
    int error;
};

static int put(const struct store *store, const char *name, struct span content, bool is_by_content)
{
    AUTO_TEXT struct text path = {0};
    text_printf(&path, "%s/%s", store->folder, name);
    if (path.failed)
        return ENOMEM;
    if (is_by_content && access(path.data, F_OK) == 0)
        return 0;
    uint64_t size = store_size_on_disk(content.length);
    int error = atomic_fetch_add(store->used, size) + size > store->limit
                    ? STORE_AT_LIMIT
                    : put_file(path.data, content.start, content.length);
    if (error)
        atomic_fetch_sub(store->used, size);
    return error;
}

static void add_data(struct writer *writer, struct span content)
{
    char name[64];
    snprintf(name, sizeof(name), STORE_DATA "/%016" PRIx64, hash_bytes(0, content.start, content.length));
    record_add(&writer->records, "data", base_name(name));
    writer->error = writer->error ? writer->error : put(writer->store, name, content, true);
}

static void add_value(struct text *records, struct span value)
{
    AUTO_TEXT struct text digits = {0};
    for (size_t i = 0; i < value.length; i++)
        text_printf(&digits, "%02x", (unsigned char)value.start[i]);
    records->failed |= digits.failed;
    record_add(records, "value", text_string(&digits));
}

int store_put_records(const struct store *store, const char *name, struct text *records)
{
    uint64_t checksum = hash_bytes(0, text_string(records), records->length);
    record_add_number(records, "checksum", checksum);
    record_end(records);
    return records->failed ? ENOMEM : put(store, name, (struct span){records->data, records->length}, false);
}

static int finish(struct writer *writer, const char *name)
{
    int error = writer->error ? writer->error : store_put_records(writer->store, name, &writer->records);
    text_free(&writer->records);
    return error;
}

static void add_build(struct writer *writer, const struct build *build)
{
    struct text *records = &writer->records;
    for (const struct unit *unit = build->units; unit < build->units + build->unit_count; unit++) {
        record_add(records, "part", "unit");
        record_add(records, "options", unit->options ? unit->options : "");
        add_data(writer, unit->code);
        record_end(records);
    }
    for (size_t i = 0; i < build->constant_count; i++) {
        record_add(records, "part", "constant");
        record_add_number(records, "id", build->constants[i].id);
        add_value(records, build->constants[i].value);
        record_end(records);
    }
}

static void add_memory(struct writer *writer, const struct launch *launch)
{
    struct text *records = &writer->records;
    for (size_t i = 0; i < launch->buffer_count; i++) {
        record_add(records, "part", "buffer");
        record_add_number(records, "address", launch->buffers[i].address);
        add_data(writer, launch->buffers[i].bytes);
        record_end(records);
    }
    for (size_t i = 0; i < launch->argument_count; i++) {
        const struct argument *argument = &launch->arguments[i];
        record_add(records, "part", "argument");
        record_add_number(records, "kind", argument->kind);
        record_add_number(records, "buffer", argument->buffer);
        record_add_number(records, "offset", argument->offset);
        record_add_number(records, "size", argument->size);
        add_value(records, argument->value);
        record_end(records);
    }
}

int store_put_launch(const struct store *store, const char *name, const struct saved_launch *saved)
{
    const struct launch *launch = &saved->launch;
    struct writer writer = {.store = store};
    struct text *records = &writer.records;
    record_add(records, "kernel", launch->kernel);
    record_add(records, "options", launch->build->options ? launch->build->options : "");
    record_add_number(records, "is_linked", launch->build->is_linked);
    record_add(records, "driver_library", saved->driver_library);
    record_add_number(records, "number", saved->number);
    record_add_number(records, "has_variables", saved->has_variables);
    record_add_number(records, "is_alone", saved->is_alone);
    device_to_record(&saved->device, records);
    record_end(records);
    for (uint32_t i = 0; i < launch->dimensions; i++) {
        record_add(records, "part", "dimension");
        record_add_number(records, "global", launch->global[i]);
        record_add_number(records, "local", launch->local[i]);
        record_add_number(records, "offset", launch->offset[i]);
        record_end(records);
    }
    add_build(&writer, launch->build);
    add_memory(&writer, launch);
    return finish(&writer, name);
}

int store_put_result(const struct store *store, const char *name, const struct launch_result *result)
{
    struct writer writer = {.store = store};
    record_add_number(&writer.records, "ending", result->ending);
    record_add(&writer.records, "message", result->message ? result->message : "");
    record_add_number(&writer.records, "subgroup_size", result->subgroup_size);
    record_end(&writer.records);
    for (size_t i = 0; i < result->buffer_count; i++) {
        record_add(&writer.records, "part", "buffer");
        add_data(&writer, result->buffers[i]);
        record_end(&writer.records);
    }
    return finish(&writer, name);
}

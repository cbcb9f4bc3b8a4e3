#include "cli/bisect/programs.h"

#include "cli/common/cli.h"
#include "engine/base/file.h"
#include "engine/core/dump.h"

#include <string.h>

static bool is_known(const struct seen_programs *programs, const char *event)
{
    list_for_each (program, *programs)
        if (strcmp(program->hash, record_get(event, "code")) == 0 &&
            strcmp(program->device, record_get(event, "device")) == 0)
            return true;
    return false;
}

static const char *dumped_options(const struct check *check, const char *hash)
{
    AUTO_TEXT struct text dump = {0};
    read_file(format("%s/%s.options", check->dump_folder, hash), DATA_FILE_LIMIT, &dump);
    const char *end = strstr(text_string(&dump), "\nafter:");
    struct span options = {dump.data, end ? (size_t)(end - dump.data) : 0};
    return end && span_take_prefix(&options, "before: ") ? format("%.*s", SPAN_ARGS(options)) : NULL;
}

void collect_programs(const struct check *check, struct seen_programs *programs)
{
    for_each_event (event, &check->journal, "program") {
        enum route route = event_route(event);
        const char *hash = record_get(event, "code");
        AUTO_TEXT struct text code = {0};
        if (is_known(programs, event) ||
            read_file(format("%s/%s.before.%s", check->dump_folder, hash, route_file_ending(route)),
                      SPV_SIZE_LIMIT, &code))
            continue;
        struct seen_program program = {
            .hash = format("%s", hash),
            .kernels = format("%s", record_get(event, "kernels")),
            .device = format("%s", record_get(event, "device")),
            .host_program = format("%s", record_get(event, "program")),
            .options = dumped_options(check, hash),
            .api = api_from_name(span_of(record_get(event, "api"))),
            .route = route,
            .code = keep(&code),
        };
        need_memory(list_push(*programs, program));
    }
}

bool is_on_device(const struct seen_program *program, const struct device *device)
{
    return program->api == device->api && strcmp(program->device, device->name) == 0;
}

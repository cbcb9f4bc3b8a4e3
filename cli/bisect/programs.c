#include "cli/bisect/programs.h"

#include "cli/common/cli.h"
#include "engine/base/file.h"
#include "engine/mend/pipeline.h"
#include "engine/mend/source.h"

#include <string.h>

static bool is_known(const struct seen_programs *programs, const char *event)
{
    list_for_each (program, *programs)
        if (strcmp(program->hash, record_get(event, "code")) == 0 &&
            strcmp(program->device, record_get(event, "device")) == 0)
            return true;
    return false;
}

void collect_programs(const struct check *check, struct seen_programs *programs)
{
    for_each_event (event, &check->journal, "program") {
        bool is_source = strcmp(record_get(event, "route"), route_name(ROUTE_SOURCE)) == 0;
        const char *hash = record_get(event, "code");
        AUTO_TEXT struct text code = {0};
        if (is_known(programs, event) ||
            read_file(format("%s/%s.before.%s", check->dump_folder, hash, is_source ? "cl" : "spv"),
                      SPV_SIZE_LIMIT, &code))
            continue;
        struct seen_program program = {
            .hash = format("%s", hash),
            .kernels = format("%s", record_get(event, "kernels")),
            .device = format("%s", record_get(event, "device")),
            .host_program = format("%s", record_get(event, "program")),
            .api = api_from_name(span_of(record_get(event, "api"))),
            .route = is_source ? ROUTE_SOURCE : ROUTE_SPIRV,
            .code = keep(&code),
        };
        need_memory(list_push(*programs, program));
    }
}

bool patch_changes(const struct patch *patch, const struct seen_program *program)
{
    if (program->route == ROUTE_SOURCE)
        return patch->prelude && source_uses(program->code, patch->prelude) == SOURCE_MAY_USE;
    struct spv_module module;
    if (!patch_takes_spirv(patch) ||
        spv_module_open(&module, (const uint32_t *)(const void *)program->code.start, program->code.length))
        return false;
    struct job job = {.patch = patch};
    free(pipeline_run(&module, SPV_ALL_FEATURES, &job, 1, &(size_t){0}));
    return job.changed;
}

bool is_on_device(const struct seen_program *program, const struct device *device)
{
    return program->api == device->api && strcmp(program->device, device->name) == 0;
}

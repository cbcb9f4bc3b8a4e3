#include "cli/process/devices.h"

#include "cli/common/cli.h"
#include "cli/process/journal.h"
#include "engine/core/locations.h"

#include <string.h>

enum {
    LISTING_TIME_LIMIT = 60
};

struct child runner_child(enum api api, double time_limit)
{
    struct child child = {.time_limit = time_limit};
    AUTO_TEXT struct text path = {0};
    add_installed_path(&path, format(SPVMEND_LIB_DIR "/spvmend-%s", api_name(api)));
    strings_add(&child.command, keep(&path).start, NULL);
    strings_add(&child.variables, "SPVMEND_PATCH", "SPVMEND_ENABLE", "SPVMEND_DISABLE=all", "SPVMEND_LOG",
                "SPVMEND_DUMP", "SPVMEND_OVERRIDE", "SPVMEND_REQUIRE", "SPVMEND_STRICT", NULL);
    return child;
}

static void read_listing(struct machine *machine, struct found_loader *loader, const struct child *child)
{
    size_t offset = 0;
    const char *record = child_succeeded(child) ? record_next(&child->output, &offset) : NULL;
    loader->path = format("%s", record ? record_get(record, "loader") : "");
    for_each_event (event, &child->journal, "loaded")
        loader->takes_layers |= has_prefix(record_get(event, "entrance"), api_name(loader->api));
    if (!record) {
        loader->problem = format("the program that lists the devices %s: %s", child_ending(child),
                                 child_last_lines(child, 1));
        return;
    }
    while ((record = record_next(&child->output, &offset))) {
        uint32_t index = (uint32_t)record_get_number(record, "index");
        need_memory(
            list_push(machine->devices, (struct found_device){device_from_record(record), loader, index}));
    }
}

const struct machine *this_machine(void)
{
    static struct machine machine = {.loaders = {{.api = API_OPENCL}, {.api = API_VULKAN}}};
    if (machine.loaders[0].path)
        return &machine;
    struct child children[COUNT_OF(machine.loaders)], *queue[COUNT_OF(children)];
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        children[i] = runner_child(machine.loaders[i].api, LISTING_TIME_LIMIT);
        strings_add(&children[i].command, "devices", NULL);
        queue[i] = &children[i];
    }
    run_children(queue, COUNT_OF(queue), NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        read_listing(&machine, &machine.loaders[i], &children[i]);
        child_free(&children[i]);
    }
    return &machine;
}

bool is_machine_device(const struct device *device)
{
    list_for_each (found, this_machine()->devices) {
        struct device chosen = *device;
        chosen.features = found->device.features;
        if (device_equal(&chosen, &found->device))
            return true;
    }
    return false;
}

void warn_of_loader_problems(void)
{
    const struct machine *machine = this_machine();
    for (size_t i = 0; i < COUNT_OF(machine->loaders); i++)
        if (machine->loaders[i].problem)
            say("no %s devices: %s", api_name(machine->loaders[i].api), machine->loaders[i].problem);
}

const char *device_title(const struct device *device)
{
    AUTO_TEXT struct text version = {0};
    version_add_to(&version, &device->version);
    return format("%s (%s, %s%s%s)", device->name, api_name(device->api),
                  strcmp(device->driver, "unknown") == 0 ? device->platform : device->driver,
                  version.length ? " " : "", text_string(&version));
}

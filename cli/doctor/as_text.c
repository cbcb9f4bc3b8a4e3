#include "cli/common/cli.h"
#include "cli/doctor/findings.h"
#include "cli/fixes/choices.h"
#include "cli/fixes/standing.h"

#include <stdio.h>

static void print_field(const char *name, const char *value)
{
    if (*value)
        printf("  %-15s %s\n", name, value);
}

static void print_databases(void)
{
    puts("spvmend " SPVMEND_VERSION "\n\nDatabase files, weakest first");
    list_for_each (file, user_library()->database.files)
        printf("  %s: %u %s%s\n", file->path, file->entries, file->entries == 1 ? "entry" : "entries",
               file->serial ? format(", serial %u", file->serial) : "");
}

static void print_loader(const struct machine *machine, const struct found_loader *loader)
{
    size_t count = 0;
    list_for_each (found, machine->devices)
        count += found->loader == loader;
    const char *state = loader->takes_layers ? "loads spvmend's layer" : "does not load spvmend's layer";
    if (loader->problem)
        print_field(api_name(loader->api), loader->problem);
    else
        print_field(api_name(loader->api),
                    format("%s: %s", loader->path,
                           count ? format("%zu device%s; %s", count, plural(count), state)
                                 : "no device; install a driver to use it"));
}

static void print_quirks(const struct device *device, bool are_on)
{
    list_for_each (quirk, user_library()->database.quirks) {
        struct standing standing = standing_of(quirk, device, user_settings());
        if (standing.is_near && (standing.state >= QUIRK_ON) == are_on)
            print_field(are_on ? "applies" : "does not apply",
                        format("%s (%s): %s%s%s", quirk->id, quirk_evidence(quirk),
                               are_on ? describe_effects(quirk) : "", are_on && *standing.reason ? ", " : "",
                               standing.reason));
    }
}

static void print_device(const struct device *device)
{
    AUTO_TEXT struct text version = {0}, features = {0};
    version_add_to(&version, &device->version);
    features_add_names(&features, device->features);
    printf("\nDevice %s\n", device->name);
    print_field("api", api_name(device->api));
    print_field("driver", device->driver);
    print_field("driver-version", format("%s (\"%s\")", text_string(&version), device->version_text));
    print_field("platform", device->platform);
    print_field("vendor-id", format("0x%04x", device->vendor_id));
    print_field("device-id", device->device_id ? format("0x%04x", device->device_id) : "");
    print_field("features", text_string(&features));
    print_field("forced patches", user_settings()->patch ? user_settings()->patch : "");
    print_quirks(device, true);
    print_quirks(device, false);
}

static const char *describe_proof(const struct proof *proof)
{
    if (!proof->entrance)
        return format("FAILS: %s", proof->problem);
    if (*proof->problem)
        return format("works only with `spvmend run --preload`: %s", proof->problem);
    return "works: a test kernel was changed on its way to the driver";
}

static void print_watch(const struct findings *findings)
{
    const struct watch *watch = findings->watch;
    list_for_each (device, watch->devices)
        if (!is_machine_device(device))
            print_device(device);
    puts("\nThe command");
    print_field("exit status", format("%d", watch->status));
    list_for_each (path, watch->libraries)
        print_field("loaded", *path);
    print_field("entrances", watch->entrances.length ? watch->entrances.data : "none");
    list_for_each (use, watch->uses)
        print_field(use->programs ? "used" : "looked at", device_title(&use->device));
    print_field("code seen",
                format("%zu program%s%s", watch->programs, plural(watch->programs),
                       watch->binaries ? format(", and %zu in binary form", watch->binaries) : ""));
    print_field("quirks", text_string(&watch->quirks));
    print_field("patches", text_string(&watch->patches));
    list_for_each (line, watch->summary)
        printf("%s%s\n", line == watch->summary.items ? "\n" : "", *line);
    printf("\n%s\n", watch->advice);
}

void print_findings_as_text(const struct findings *findings)
{
    const struct machine *machine = findings->machine;
    print_databases();
    puts("\nLoaders");
    for (size_t i = 0; i < COUNT_OF(machine->loaders); i++)
        print_loader(machine, &machine->loaders[i]);
    for (size_t i = 0; i < machine->devices.count; i++) {
        print_device(&machine->devices.items[i].device);
        print_field("interception", describe_proof(&findings->proofs[i]));
    }
    if (findings->watch)
        print_watch(findings);
    else if (!machine->devices.count)
        puts("\nNo OpenCL or Vulkan device was found. Install a driver, load its module, or run doctor on a "
             "compute node.");
    else
        puts("\nNext: `spvmend probe` tries the known faults here, and `spvmend doctor -- COMMAND` watches "
             "your program.");
}

#include "cli/verify/judge/drivers.h"

#include "cli/common/cli.h"
#include "cli/common/listing.h"
#include "cli/common/scratch.h"
#include "cli/process/journal.h"
#include "engine/base/file.h"
#include "engine/core/settings.h"

#include <string.h>
#include <unistd.h>

enum {
    LISTING_TIME_LIMIT = 60
};

bool is_same_family(const struct device *a, const struct device *b)
{
    return strcmp(a->driver, b->driver) == 0 &&
           (strcmp(a->driver, UNKNOWN_DRIVER) != 0 || strcmp(a->platform, b->platform) == 0);
}

bool is_same_driver(const struct device *a, const struct device *b)
{
    return strcmp(a->platform, b->platform) == 0 && strcmp(a->version_text, b->version_text) == 0;
}

const char *driver_title(const struct device *device)
{
    AUTO_TEXT struct text version = {0};
    version_add_to(&version, &device->version);
    return format("%s%s%s", strcmp(device->driver, UNKNOWN_DRIVER) == 0 ? device->platform : device->driver,
                  version.length ? " " : "", text_string(&version));
}

/* Every loader takes a folder of manifests, and only some take a single one. */
static struct strings variables_for(const char *library)
{
    struct strings variables = {0};
    if (!library)
        return variables;
    const char *folder = scratch_folder(), *line = format("%s\n", library);
    int error = put_file(format("%s/only.icd", folder), line, strlen(line));
    if (error)
        die("cannot write a temporary file: %s; set TMPDIR to a folder with room", strerror(error));
    variables.items = allocate(2, sizeof(char *));
    variables.items[variables.count++] = format("OCL_ICD_VENDORS=%s", folder);
    variables.items[variables.count++] = "OCL_ICD_FILENAMES";
    return variables;
}

/* Those of one driver's library; with NULL, those that the loader shows. The list lasts. */
static struct drivers list_drivers(const char *library, const char *manifest)
{
    struct strings variables = variables_for(library);
    struct child child = runner_child(API_OPENCL, LISTING_TIME_LIMIT);
    strings_add(&child.command, "devices", NULL);
    list_for_each (variable, variables)
        strings_add(&child.variables, *variable, NULL);
    run_child(&child);
    if (!child_succeeded(&child))
        say("the program that lists the devices%s%s %s: %s", library ? " of " : "", library ? library : "",
            child_ending(&child), child_last_lines(&child, 1));

    struct found_loader *loader = allocate(1, sizeof(*loader));
    *loader =
        (struct found_loader){API_OPENCL, "", .takes_layers = count_events(&child.journal, "loaded") > 0};
    struct drivers drivers = {.items = allocate(child.output.length / 32 + 1, sizeof(struct driver *))};
    size_t offset = 0;
    record_next(&child.output, &offset);
    for (const char *record; (record = record_next(&child.output, &offset));) {
        struct driver *driver = allocate(1, sizeof(*driver));
        *driver = (struct driver){
            {device_from_record(record), loader, (uint32_t)record_get_number(record, "index")},
            variables,
            .manifest = manifest};
        driver->title = driver_title(&driver->found.device);
        drivers.items[drivers.count++] = driver;
    }
    child_free(&child);
    return drivers;
}

static const struct drivers *shown_drivers(void)
{
    static struct drivers shown;
    if (!shown.items)
        shown = list_drivers(NULL, NULL);
    return &shown;
}

static struct drivers drivers_of_manifest(const char *manifest)
{
    AUTO_TEXT struct text content = {0};
    struct reporter reporter = stderr_reporter();
    if (!read_data_file(manifest, &content, &reporter))
        die("--against takes an .icd file, such as those in /etc/OpenCL/vendors");
    const char *text = text_string(&content) + strspn(text_string(&content), " \t\n");
    struct span line = next_line(&text);
    const char *library = format("%.*s", SPAN_ARGS(line));
    if (!*library || *library == '{')
        die("%s is no OpenCL manifest, whose one line names a driver's library", manifest);
    char *whole = realpath(manifest, NULL);
    struct drivers drivers = list_drivers(library, format("%s", whole ? whole : manifest));
    free(whole);
    if (!drivers.count)
        die("%s gives no device: its library, %s, cannot be loaded or finds none", manifest, library);
    return drivers;
}

static void add_references(struct drivers *references, const struct drivers *found)
{
    list_for_each (driver, *found) {
        const struct device *device = &(*driver)->found.device;
        /* Its values convict no driver. */
        bool is_wanted = strcmp(device->platform, "Oclgrind") != 0;
        list_for_each (known, *references)
            is_wanted &= !is_same_driver(&(*known)->found.device, device);
        need_memory(!is_wanted || list_push(*references, *driver));
    }
}

struct drivers find_references(const struct strings *manifests)
{
    struct drivers references = {0};
    list_for_each (manifest, *manifests) {
        struct drivers found = drivers_of_manifest(*manifest);
        add_references(&references, &found);
    }
    if (!manifests->count)
        add_references(&references, shown_drivers());
    return references;
}

static const struct driver *find_among(const struct drivers *drivers, const struct device *device)
{
    list_for_each (driver, *drivers)
        if (is_same_driver(&(*driver)->found.device, device) &&
            strcmp((*driver)->found.device.name, device->name) == 0)
            return *driver;
    return NULL;
}

const struct driver *find_own_driver(const struct device *device, const char *library)
{
    const struct driver *driver = find_among(shown_drivers(), device);
    if (driver || *library != '/' || access(library, R_OK) != 0)
        return driver;
    struct drivers drivers = list_drivers(library, NULL);
    return find_among(&drivers, device);
}

const char *find_program(const char *name)
{
    for_each_word (folder, setting("PATH"), ":") {
        const char *path = format("%.*s/%s", SPAN_ARGS(folder), name);
        if (access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

const struct driver *find_oclgrind(void)
{
    static struct drivers found;
    static bool has_looked;
    char *program = has_looked || !find_program("oclgrind") ? NULL : realpath(find_program("oclgrind"), NULL);
    has_looked = true;
    if (program) {
        AUTO_TEXT struct text folder = {0};
        add_folder_of(&folder, program);
        struct strings libraries =
            list_files(text_string(&folder), "../{lib,lib64}/{,oclgrind/}liboclgrind-rt-icd.so");
        if (libraries.count)
            found = list_drivers(libraries.items[0], NULL);
        list_free(libraries);
        free(program);
    }
    return found.count ? found.items[0] : NULL;
}

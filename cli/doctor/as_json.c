#include "cli/common/cli.h"
#include "cli/doctor/findings.h"
#include "cli/fixes/choices.h"
#include "cli/fixes/standing.h"
#include "engine/base/json.h"

static void add_databases(struct text *json)
{
    json_open(json, "databases", "[");
    list_for_each (file, user_library()->database.files) {
        json_open(json, NULL, "{");
        json_string(json, "path", file->path);
        json_number(json, "serial", file->serial);
        json_number(json, "entries", file->entries);
        text_add(json, "}");
    }
    text_add(json, "]");
    json_number(json, "database_errors", user_library()->reporter->errors);
}

static void add_loaders(struct text *json, const struct machine *machine)
{
    json_open(json, "loaders", "[");
    for (const struct found_loader *loader = machine->loaders;
         loader < machine->loaders + COUNT_OF(machine->loaders); loader++) {
        json_open(json, NULL, "{");
        json_string(json, "api", api_name(loader->api));
        json_string(json, "path", loader->path);
        json_bool(json, "loads_layer", loader->takes_layers);
        json_string(json, "problem", loader->problem ? loader->problem : "");
        text_add(json, "}");
    }
    text_add(json, "]");
}

static void add_quirks(struct text *json, const char *key, const struct device *device, bool are_on)
{
    json_open(json, key, "[");
    list_for_each (quirk, user_library()->database.quirks) {
        struct standing standing = standing_of(quirk, device, user_settings());
        if (!standing.is_near || (standing.state >= QUIRK_ON) != are_on)
            continue;
        json_open(json, NULL, "{");
        json_string(json, "id", quirk->id);
        json_string(json, "evidence", quirk_evidence(quirk));
        json_words(json, "patches", quirk->values[KEY_PATCH], WORD_SEPARATORS);
        json_string(json, "state", standing.name);
        json_string(json, "reason", standing.reason);
        text_add(json, "}");
    }
    text_add(json, "]");
}

static void add_device(struct text *json, const struct device *device, const struct proof *proof)
{
    json_open(json, NULL, "{");
    device_to_json(device, json);
    if (proof) {
        json_string(json, "interception", proof->entrance ? proof->entrance : "none");
        json_string(json, "problem", proof->problem);
    }
    add_quirks(json, "quirks", device, true);
    add_quirks(json, "near_misses", device, false);
    text_add(json, "}");
}

static void add_fixes(struct text *json, const struct device_uses *uses)
{
    json_open(json, "fixes", "[");
    list_for_each (use, *uses) {
        list_for_each (telling, use->tellings) {
            json_open(json, NULL, "{");
            json_string(json, "device", use->device.name);
            json_string(json, "quirk", telling->quirk);
            json_words(json, "patches", telling->patches, " ");
            json_string(json, "outcome", outcome_name(telling->outcome));
            json_number(json, "programs", (int64_t)telling->count);
            json_words(json, "kernels", telling->kernels, " ");
            json_string(json, "detail", telling->detail);
            text_add(json, "}");
        }
    }
    text_add(json, "]");
}

static void add_watch(struct text *json, const struct watch *watch)
{
    json_open(json, "command", "{");
    json_number(json, "status", watch->status);
    json_open(json, "libraries", "[");
    list_for_each (path, watch->libraries)
        json_string(json, NULL, *path);
    text_add(json, "]");
    json_words(json, "entrances", watch->entrances.data, WORD_SEPARATORS);
    json_number(json, "programs", (int64_t)watch->programs);
    json_number(json, "binaries", (int64_t)watch->binaries);
    json_words(json, "kernels", watch->kernels.data, WORD_SEPARATORS);
    json_words(json, "quirks", watch->quirks.data, WORD_SEPARATORS);
    json_words(json, "patches", watch->patches.data, WORD_SEPARATORS);
    add_fixes(json, &watch->uses);
    json_open(json, "summary", "[");
    list_for_each (line, watch->summary)
        json_string(json, NULL, *line);
    text_add(json, "]");
    json_string(json, "advice", watch->advice);
    json_open(json, "devices", "[");
    list_for_each (device, watch->devices)
        add_device(json, device, NULL);
    text_add(json, "]}");
}

void print_findings_as_json(const struct findings *findings)
{
    AUTO_TEXT struct text json = {0};
    json_open(&json, NULL, "{");
    json_string(&json, "spvmend", SPVMEND_VERSION);
    add_databases(&json);
    add_loaders(&json, findings->machine);
    json_open(&json, "devices", "[");
    for (size_t i = 0; i < findings->machine->devices.count; i++)
        add_device(&json, &findings->machine->devices.items[i].device, &findings->proofs[i]);
    text_add(&json, "]");
    if (findings->watch)
        add_watch(&json, findings->watch);
    text_add(&json, "}");
    print_line(&json);
}

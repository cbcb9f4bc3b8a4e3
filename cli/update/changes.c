#include "cli/update/changes.h"

#include "cli/common/cli.h"
#include "cli/process/devices.h"
#include "engine/core/plan.h"

#include <string.h>

struct side {
    struct library library;
    struct reporter reporter;
    struct text errors;
};

/* What happens by default, to a program with no special name. */
static const struct settings DEFAULTS = {0};

static void keep_error(void *errors, const char *message)
{
    text_printf(errors, "  %s\n", message);
}

static void load_side(struct side *side, const char *folder)
{
    *side = (struct side){.reporter = {.print = keep_error, .context = &side->errors}};
    library_load_from(&side->library, folder, setting("SPVMEND_DB"), &side->reporter);
}

static enum quirk_state state_on(const struct side *side, const struct quirk *quirk,
                                 const struct device *device)
{
    struct device known = *device;
    database_identify(&side->library.database, &known);
    return quirk ? quirk_state(&side->library.database, &DEFAULTS, quirk, &known) : QUIRK_OTHER_DEVICE;
}

/* Of all that decides what the quirk does to code, its patches' files included. */
static uint64_t hash_effects(struct side *side, const struct quirk *quirk)
{
    uint64_t hash = 0;
    for_each_key (key, ROLE_LIMIT | ROLE_CONDITION | ROLE_EFFECT)
        hash = hash_string(hash_bytes(hash, &key, sizeof(key)), quirk->values[key]);
    for_each_word (name, quirk->values[KEY_PATCH], WORD_SEPARATORS) {
        const struct patch *patch = library_patch(&side->library, name);
        if (patch)
            hash = hash_bytes(hash, &patch->hash, sizeof(patch->hash));
    }
    return hash;
}

static void add_line(struct text *lines, const char *change, const struct quirk *quirk,
                     enum quirk_state state)
{
    text_printf(lines, "  %-8s %s (%s", change, quirk->id, quirk_evidence(quirk));
    if (state == QUIRK_OFF_BY_DEFAULT)
        text_add(lines, ", off by default");
    else if (state == QUIRK_DISABLED_BY_ENTRY)
        text_add(lines, ", turned off by another entry");
    else if (state == QUIRK_OTHER_PROGRAM)
        text_printf(lines, ", only for %s", quirk->values[KEY_PROGRAM]);
    if (quirk->values[KEY_MISSING_FEATURE])
        text_printf(lines, ", only without %s", quirk->values[KEY_MISSING_FEATURE]);
    const char *summary = quirk->values[KEY_SUMMARY];
    text_printf(lines, ")%s%s\n", summary ? ": " : "", summary ? summary : "");
}

static void describe_device(struct text *lines, struct side *old, struct side *new,
                            const struct device *device)
{
    text_printf(lines, "%s\n", device_title(device));
    size_t heading_end = lines->length;
    list_for_each (quirk, new->library.database.quirks) {
        const struct quirk *former = database_find(&old->library.database, span_of(quirk->id));
        enum quirk_state state = state_on(new, quirk, device), former_state = state_on(old, former, device);
        if (state == QUIRK_OTHER_DEVICE)
            continue;
        if (!former || former_state == QUIRK_OTHER_DEVICE)
            add_line(lines, "added", quirk, state);
        else if (state != former_state || hash_effects(new, quirk) != hash_effects(old, former))
            add_line(lines, "changed", quirk, state);
    }
    list_for_each (former, old->library.database.quirks) {
        const struct quirk *quirk = database_find(&new->library.database, span_of(former->id));
        enum quirk_state former_state = state_on(old, former, device);
        if (former_state != QUIRK_OTHER_DEVICE && state_on(new, quirk, device) == QUIRK_OTHER_DEVICE)
            add_line(lines, "removed", former, former_state);
    }
    if (lines->length == heading_end)
        text_add(lines, "  no change\n");
}

/* A drop-in may name a patch that only the old data had. */
static void describe_new_errors(struct text *lines, const struct side *old, const struct side *new)
{
    const char *heading = "These entries no longer work:\n";
    for_each_word (line, text_string(&new->errors), "\n") {
        const char *error = format("%.*s\n", SPAN_ARGS(line));
        if (strstr(text_string(&old->errors), error))
            continue;
        text_printf(lines, "%s%s", heading, error);
        heading = "";
    }
}

static void free_side(struct side *side)
{
    library_free(&side->library);
    text_free(&side->errors);
}

void describe_changes(struct text *lines, const char *old_folder, const char *new_folder)
{
    struct side old, new;
    load_side(&old, old_folder);
    load_side(&new, new_folder);
    warn_of_loader_problems();
    list_for_each (found, this_machine()->devices) {
        /* A Vulkan program may leave any feature off, and some quirks are for just that. */
        struct device device = found->device;
        device.features = device.api == API_VULKAN ? 0 : device.features;
        describe_device(lines, &old, &new, &device);
    }
    describe_new_errors(lines, &old, &new);
    need_memory(!lines->failed);
    free_side(&old);
    free_side(&new);
}

#include "engine/core/require.h"

#include "engine/core/events.h"
#include "engine/core/process.h"

bool is_required(const struct settings *settings, const char *quirk)
{
    return settings->is_strict || (quirk && words_contain(settings->require, quirk));
}

static void add_mismatch(struct text *text, const struct quirk *quirk, const struct device *device)
{
    enum key key = quirk_device_mismatch(quirk, device);
    text_printf(text, "it is for %s %s, and this is ", key_name(key), quirk->values[key]);
    if (key != KEY_DRIVER_VERSION)
        text_printf(text, "%s (%s, %s)", device->name, api_name(device->api), device->driver);
    else if (device->version.count)
        version_add_to(text, &device->version);
    else
        text_add(text, "an unknown one");
}

void add_why_off(struct text *text, const struct database *database, const struct settings *settings,
                 const struct quirk *quirk, const struct device *device)
{
    const struct quirk *entry;
    switch (quirk_state(database, settings, quirk, device)) {
    case QUIRK_OTHER_DEVICE:
        add_mismatch(text, quirk, device);
        break;
    case QUIRK_DISABLED:
        text_add(text, "--disable or SPVMEND_DISABLE turns it off");
        break;
    case QUIRK_DISABLED_BY_ENTRY:
        entry = find_disabling_entry(database, settings, quirk, device);
        text_printf(text, "%s at %s:%u turns it off", entry->id, entry->path, entry->line);
        break;
    case QUIRK_OFF_BY_DEFAULT:
        text_printf(text, "it is off by default; --enable %s turns it on", quirk->id);
        break;
    case QUIRK_OTHER_PROGRAM:
        text_printf(text, "it is only for programs named %s; --enable %s turns it on for others",
                    quirk->values[KEY_PROGRAM], quirk->id);
        break;
    default:
        break;
    }
}

/* The quirk may be for another of the job's devices. `spvmend run` sees them all in the end; without it, this
 * process's devices are all that we know. */
static bool may_be_for_another_device(const struct quirk *quirk)
{
    return has_journal() || process_has_quirk_on(quirk);
}

void require_quirks_on(const struct plan *plan, struct text *reason)
{
    const struct settings *settings = process_settings();
    for_each_word (id, settings->require, WORD_SEPARATORS) {
        const struct quirk *quirk = database_find(plan->database, id);
        enum quirk_state state =
            quirk ? quirk_state(plan->database, settings, quirk, &plan->device) : QUIRK_DISABLED;
        bool is_elsewhere = state == QUIRK_OTHER_DEVICE || (state == QUIRK_OTHER_PROGRAM && has_journal());
        if (state >= QUIRK_ON || (is_elsewhere && may_be_for_another_device(quirk)))
            continue;
        text_printf(reason, "spvmend: quirk %.*s is required, but ", SPAN_ARGS(id));
        if (quirk)
            add_why_off(reason, plan->database, settings, quirk, &plan->device);
        else
            text_add(reason, "no database has it");
        text_add(reason, "\n");
    }
}

#include "cli/run/summary.h"

#include "cli/common/cli.h"
#include "cli/fixes/choices.h"
#include "cli/process/devices.h"
#include "cli/process/journal.h"

#include <string.h>

static size_t count_uses(const struct text *journal, const char *field, const char *name)
{
    size_t programs = 0, builds = 0;
    for_each_event (event, journal, "program")
        programs += words_contain(record_get(event, field), name) * event_count(event);
    for_each_event (event, journal, "build")
        builds += words_contain(record_get(event, field), name);
    return programs + builds;
}

static const char *fix_used(const struct text *journal, const struct quirk *quirk)
{
    if (!quirk->values[KEY_PREFER])
        return quirk->values[KEY_PATCH];
    for_each_event (event, journal, "build")
        for_each_word (assignment, quirk->values[KEY_VARIABLE], " \t")
            if (words_contain(record_get(event, "added_options"),
                              format("-DSPVMEND_%.*s", SPAN_ARGS(assignment))))
                return quirk->values[KEY_VARIABLE];
    return quirk->values[KEY_PATCH];
}

static void print_quirk(const struct text *journal, const char *id)
{
    const struct quirk *quirk = database_find(&user_library()->database, span_of(id));
    size_t count = count_uses(journal, "quirks", id);
    if (!quirk) {
        say("  %s mended %zu program%s", id, count, plural(count));
        return;
    }
    const char *fix = fix_used(journal, quirk), *summary = quirk->values[KEY_SUMMARY];
    say("  %s (%s) mended %zu program%s%s%s%s%s", id, quirk_evidence(quirk), count, plural(count),
        fix ? " with " : "", fix ? fix : "", summary ? ": " : "", summary ? summary : "");
}

static void print_forced_patch(const struct text *journal, const char *name)
{
    size_t count = count_uses(journal, "patches", name);
    if (count)
        say("  --patch %s mended %zu program%s", name, count, plural(count));
    else
        say("  --patch %s found nothing to change", name);
}

void print_summary(const struct text *journal)
{
    AUTO_TEXT struct text planned = {0}, applied = {0};
    add_event_words(journal, "device", "quirks", &planned);
    add_applied(journal, "quirks", &applied);
    const char *forced = user_settings()->patch;
    bool saw_code = count_events(journal, "program") || count_events(journal, "build");
    if (!count_events(journal, "device") || (!saw_code && (planned.length || forced))) {
        say("nothing was intercepted: no OpenCL, Vulkan or Level Zero code reached spvmend. "
            "If the program has some, `spvmend doctor -- COMMAND` says why");
        return;
    }

    struct device_list devices = {0};
    add_journal_devices(journal, &devices);
    list_for_each (device, devices)
        say("on %s:", device_title(device));
    list_free(devices);
    for_each_word (id, applied.data, " ")
        print_quirk(journal, format("%.*s", SPAN_ARGS(id)));
    for_each_word (name, forced, WORD_SEPARATORS)
        print_forced_patch(journal, format("%.*s", SPAN_ARGS(name)));
    if (!applied.length && !forced)
        say("  %s, so nothing was changed. If results are wrong, try `spvmend probe`, then `spvmend bisect`",
            planned.length ? "no quirk concerns this program's code" : "no quirk is on for this device");
}

#include "cli/run/insist.h"

#include "cli/common/cli.h"
#include "cli/fixes/choices.h"
#include "cli/process/devices.h"
#include "cli/process/journal.h"
#include "cli/run/absent.h"
#include "engine/core/require.h"

#include <string.h>

static const char NO_CODE[] = "no code reached spvmend; `spvmend doctor -- COMMAND` says why";

void check_requirements(void)
{
    const char *strict = setting("SPVMEND_STRICT");
    if (strict && !span_to_bool(span_trim(span_of(strict)), &(bool){0}))
        die("SPVMEND_STRICT must be 1 or 0, not '%s'", strict);
    struct library *library = settings_insist(user_settings()) ? user_library() : NULL;
    for_each_word (id, user_settings()->require, WORD_SEPARATORS) {
        if (database_find(&library->database, id))
            continue;
        show_library_errors();
        die_of_usage("--require: there is no quirk '%.*s'%s; `spvmend list` shows them all", SPAN_ARGS(id),
                     patch_exists(&library->folders, id) ? ", only a patch of that name" : "");
    }
}

static void refuse(struct strings *lacks, const char *name, const char *reason)
{
    char *line = format("%s is required, but %s", name, reason);
    make_one_line(line);
    strings_add(lacks, line, NULL);
}

static void need_quirk_on(struct strings *lacks, const struct quirk *quirk, const struct device_uses *uses)
{
    const char *name = format("quirk %s", quirk->id);
    list_for_each (use, *uses)
        if (use->programs && words_contain(use->quirks, quirk->id))
            return;
    if (!has_any_code(uses))
        refuse(lacks, name, NO_CODE);
    list_for_each (use, *uses) {
        const char *advice = advice_if_pinned(quirk, &use->device);
        if (use->programs)
            refuse(lacks, name,
                   format("was not on for %s: %s%s%s", device_title(&use->device),
                          why_off(quirk, &use->device), advice ? ". " : "", advice ? advice : ""));
    }
}

static void add_quirks_on_here(struct text *ids)
{
    const struct database *database = &user_library()->database;
    list_for_each (found, this_machine()->devices)
        list_for_each (quirk, database->quirks)
            if (quirk_state(database, user_settings(), quirk, &found->device) >= QUIRK_ON &&
                !quirk->values[KEY_MISSING_FEATURE])
                words_add_once(ids, quirk->id);
}

/* The program may have gone past every entrance, as through a loader that takes no layers. */
static void need_interception(struct strings *lacks)
{
    AUTO_TEXT struct text ids = {0};
    add_quirks_on_here(&ids);
    if (ids.length)
        refuse(lacks, "every fix",
               format("%s. These are on for this machine's devices: %s", NO_CODE, ids.data));
}

bool tell_what_is_lacking(const struct text *journal, const struct device_uses *uses)
{
    const struct settings *settings = user_settings();
    if (!settings_insist(settings))
        return false;
    struct strings lacks = {0};
    for_each_word (id, settings->require, WORD_SEPARATORS)
        need_quirk_on(&lacks, database_find(&user_library()->database, id), uses);
    if (settings->is_strict && !uses->count)
        need_interception(&lacks);
    list_for_each (use, *uses)
        list_for_each (telling, use->tellings)
            if (telling->outcome >= OUTCOME_FIRST_LACK && is_required(settings, telling->quirk))
                refuse(&lacks,
                       *telling->quirk ? format("quirk %s", telling->quirk)
                                       : format("patch %s", telling->patches),
                       format("%s did not get it: %s", telling_programs(telling), telling_reason(telling)));
    if (journal->failed)
        refuse(&lacks, "a fix", "what the layers did could not be collected");
    if (!lacks.count && count_events(journal, "stopped"))
        refuse(&lacks, "a fix", "a build was failed for the lack of one, as told above");

    list_for_each (line, lacks)
        say("%s", *line);
    bool has_lacks = lacks.count;
    list_free(lacks);
    return has_lacks;
}

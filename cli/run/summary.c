#include "cli/run/summary.h"

#include "cli/common/cli.h"
#include "cli/fixes/choices.h"
#include "cli/fixes/standing.h"
#include "cli/process/devices.h"
#include "cli/run/absent.h"

#include <string.h>

static const char *const NEXT_STEPS[OUTCOME_COUNT] = {
    [OUTCOME_NO_FORM] = "Have the program hand over another form of its code, or add this form to the patch",
    [OUTCOME_UNREAD] = "Look at it with --dump DIR",
    [OUTCOME_NO_FRONT_END] = "If the driver's installation is whole, have the program hand over SPIR-V",
    [OUTCOME_CONFLICT] = "Take that setting away",
    [OUTCOME_UNFINISHED] = "Save the code with --dump DIR, and send it to spvmend's developers",
    [OUTCOME_REFUSED] = "--log FILE keeps the compiler's whole message, for whoever wrote the fix",
};

static void add_line(struct strings *lines, const char *text)
{
    char *line = format("  %s", text);
    make_one_line(line);
    strings_add(lines, line, NULL);
}

static const char *settings_of(const struct quirk *quirk)
{
    AUTO_TEXT struct text settings = {0};
    for_each_key (key, ROLE_FIX)
        if (quirk->values[key] && key != KEY_PATCH && key != KEY_PREFER &&
            !strstr(text_string(&settings), quirk->values[key]))
            text_join(&settings, " ", quirk->values[key]);
    return keep(&settings).start;
}

static const char *sentence_of(const struct telling *telling)
{
    const struct quirk *quirk = database_find(&user_library()->database, span_of(telling->quirk));
    const char *name = quirk             ? format("%s (%s)", quirk->id, quirk_evidence(quirk))
                       : *telling->quirk ? telling->quirk
                                         : format("--patch %s", telling->patches);
    const char *fault = quirk && quirk->values[KEY_SUMMARY] ? format(": %s", quirk->values[KEY_SUMMARY]) : "";
    const char *count = format("%zu program%s", telling->count, plural(telling->count));
    switch (telling->outcome) {
    case OUTCOME_MENDED:
        return format("%s mended %s%s%s", name, count,
                      *telling->quirk ? format(" with %s", telling->patches) : "", fault);
    case OUTCOME_SET:
        return format("%s set %s for %s, and changed no code%s", name,
                      quirk ? settings_of(quirk) : "its options", count, fault);
    case OUTCOME_MENDED_EARLIER:
        return format("%s was in %s already, mended earlier or cached with the fix", name, count);
    case OUTCOME_NO_CURE:
        return format(
            "%s: %s may be wrong on this driver, and no cure is known%s. `spvmend verify` compares it with "
            "another driver",
            name, telling_programs(telling),
            quirk && quirk->values[KEY_WARNING] ? format(": %s", quirk->values[KEY_WARNING]) : fault);
    default:
        return format("%s was NOT applied to %s, whose results may be wrong: %s. %s", name,
                      telling_programs(telling), telling_reason(telling), NEXT_STEPS[telling->outcome]);
    }
}

/* Nothing can be read from a binary, so every quirk says the same of it. */
static void add_binaries(struct strings *lines, const struct device_use *use)
{
    AUTO_TEXT struct text fixes = {0};
    size_t unknown = 0;
    list_for_each (telling, use->tellings) {
        if (telling->outcome == OUTCOME_BINARY) {
            text_join(&fixes, ", ", *telling->quirk ? telling->quirk : telling->patches);
            unknown = telling->count > unknown ? telling->count : unknown;
        }
    }
    if (unknown)
        add_line(
            lines,
            format("%zu program%s came as a driver's binary, which cannot be mended, and may lack %s. Clear "
                   "the program's kernel cache, or have it build from source or SPIR-V",
                   unknown, plural(unknown), fixes.data));
    if (use->binaries > unknown && (*use->quirks || user_settings()->patch))
        add_line(lines, format("%zu program%s came from a cache, built earlier under these same fixes",
                               use->binaries - unknown, plural(use->binaries - unknown)));
}

static bool is_told_of(const struct device_use *use, const char *patch)
{
    list_for_each (telling, use->tellings)
        if (words_contain(telling->patches, patch))
            return true;
    return false;
}

static void add_device(struct strings *lines, const struct device_use *use)
{
    strings_add(lines, format("on %s:", device_title(&use->device)), NULL);
    size_t start = lines->count;
    list_for_each (telling, use->tellings)
        if (telling->outcome < OUTCOME_FIRST_LACK)
            add_line(lines, sentence_of(telling));
    list_for_each (telling, use->tellings)
        if (telling->outcome > OUTCOME_BINARY)
            add_line(lines, sentence_of(telling));
    add_binaries(lines, use);
    for_each_word (name, user_settings()->patch, WORD_SEPARATORS)
        if (!is_told_of(use, format("%.*s", SPAN_ARGS(name))) && use->programs > use->binaries)
            add_line(lines, format("--patch %.*s found nothing to change", SPAN_ARGS(name)));
    bool has_news = lines->count > start;

    struct strings absent = {0};
    add_absent_quirks(&absent, use);
    if (!has_news)
        add_line(lines, format("%s, so nothing was changed%s",
                               !*use->quirks  ? "no quirk is on for this device"
                               : absent.count ? "the quirks that are on found nothing to mend"
                                              : "no quirk concerns this program's code",
                               absent.count ? "" : ". If results are wrong, try `spvmend verify`"));
    list_for_each (line, absent)
        add_line(lines, *line);
    list_free(absent);
}

bool add_summary(struct strings *lines, const struct device_uses *uses)
{
    /* On a device with no fix, the code is not even looked at. */
    bool has_code = has_any_code(uses), expected_code = user_settings()->patch;
    list_for_each (use, *uses)
        expected_code |= *use->quirks != '\0';
    bool has_unwatched = false;
    list_for_each (use, *uses)
        has_unwatched |= !*use->quirks && !user_settings()->patch;
    if (!has_code && !has_unwatched)
        return false;
    list_for_each (use, *uses)
        if (use->programs || (!has_code && !*use->quirks))
            add_device(lines, use);
    if (!has_code && expected_code)
        strings_add(lines, "no code reached spvmend for the other devices", NULL);
    return true;
}

void print_summary(const struct device_uses *uses)
{
    struct strings lines = {0};
    if (!add_summary(&lines, uses))
        say("nothing was intercepted: no OpenCL, Vulkan or Level Zero code reached spvmend. "
            "If the program has some, `spvmend doctor -- COMMAND` says why");
    list_for_each (line, lines)
        say("%s", *line);
    list_free(lines);
}

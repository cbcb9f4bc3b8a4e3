#include "cli/bisect/check.h"

#include "cli/common/cli.h"
#include "cli/common/scratch.h"
#include "cli/fixes/cache_key.h"
#include "cli/fixes/choices.h"

#include <stdio.h>

enum {
    LEAST_TIME_LIMIT = 60,
    SLOWDOWN_ALLOWED = 20, /* -cl-opt-disable can cost a factor of five, and a cold cache as much again */
};

static bool run_once(struct check *check, const char *label, const struct strings *variables)
{
    child_free(&check->last);
    struct child *child = &check->last;
    *child = (struct child){.time_limit = check->time_limit, .entrances = chosen_entrances(check->command)};
    for (char *const *word = check->command; *word; word++)
        strings_add(&child->command, *word, NULL);
    strings_add(&child->variables, "SPVMEND_LOG", "SPVMEND_REQUIRE", "SPVMEND_STRICT",
                format("SPVMEND_DUMP=%s", check->dump_folder), NULL);
    add_cache_key_variables(&child->variables, true);
    list_for_each (variable, *variables)
        strings_add(&child->variables, *variable, NULL);

    fprintf(stderr, "Run %u, %s: ", ++check->runs, label);
    run_child(child);
    bool passed = child_succeeded(child);
    fprintf(stderr, "%s (%.1f s)\n", passed ? "passes" : format("fails; it %s", child_ending(child)),
            child->seconds);
    text_add_bytes(&check->journal, child->journal.data, child->journal.length);
    if (!check->has_fixed_limit && !child->timed_out) {
        check->time_limit = LEAST_TIME_LIMIT + SLOWDOWN_ALLOWED * child->seconds;
        check->has_fixed_limit = true;
    }
    return passed;
}

static bool run_repeatedly(struct check *check, const char *label, struct strings *variables)
{
    bool passed = true;
    for (uint32_t i = 0; passed && i < check->repeats; i++)
        passed = run_once(check, label, variables);
    list_free(*variables);
    return passed;
}

/* "all" would turn the entries under trial off too, so it is spelt out. */
static const char *disabled_quirks(void)
{
    const struct settings *settings = user_settings();
    AUTO_TEXT struct text ids = {0};
    list_for_each (quirk, user_library()->database.quirks)
        if (words_contain(settings->disable, quirk->id) ||
            (words_contain(settings->disable, "all") && !words_contain(settings->enable, quirk->id)))
            text_join(&ids, ",", quirk->id);
    return keep(&ids).start;
}

bool check_passes(struct check *check, const char *label, const char *drop_in)
{
    const char *others = user_settings()->db;
    struct strings variables = {0};
    strings_add(&variables, format("SPVMEND_DISABLE=%s", disabled_quirks()),
                format("SPVMEND_DB=%s:%s", others ? others : "", scratch_file(".db", span_of(drop_in))),
                NULL);
    return run_repeatedly(check, label, &variables);
}

bool check_passes_bare(struct check *check)
{
    struct strings variables = {0};
    strings_add(&variables, "SPVMEND_DISABLE=all", "SPVMEND_ENABLE", "SPVMEND_PATCH", NULL);
    return run_repeatedly(check, "with every quirk off", &variables);
}

void die_of_flakiness(const struct check *check)
{
    die("the check is flaky: it both passed and failed with the same fixes, so no file was written. Fix its "
        "random "
        "seed or widen its tolerance. If the fault itself comes and goes, add --repeat %u",
        check->repeats * 5);
}

#include "cli/report/bisected.h"

#include "cli/bisect/finding.h"
#include "cli/common/cli.h"
#include "cli/fixes/choices.h"
#include "cli/fixes/standing.h"
#include "cli/report/markdown.h"

#include <stdio.h>

static bool is_for_this_machine(const struct quirk *entry, const struct trial_choice *choice)
{
    list_for_each (found, this_machine()->devices)
        if (is_chosen_device(choice, &found->device) && quirk_fits(entry, &found->device, ROLE_DEVICE))
            return true;
    return false;
}

static void add_entries(struct bisected *bisected, const struct database *database,
                        const struct trial_choice *choice)
{
    list_for_each (entry, database->quirks)
        if (has_prefix(value_or_empty(entry, KEY_SUMMARY), FOUND_BY_BISECT) &&
            is_for_this_machine(entry, choice))
            need_memory(list_push(*bisected, entry));
}

static void add_file(struct bisected *bisected, const char *path, const struct trial_choice *choice)
{
    struct database *database = allocate(1, sizeof(*database));
    database_read(
        database, path,
        &(struct database_reader){.reporter = &(struct reporter){0}, .below = &user_library()->database});
    add_entries(bisected, database, choice);
}

struct bisected find_bisected(const struct strings *files, const struct trial_choice *choice)
{
    struct bisected bisected = {0};
    list_for_each (path, *files)
        add_file(&bisected, *path, choice);
    if (!files->count && last_finding_path())
        add_file(&bisected, last_finding_path(), choice);
    if (!files->count && !bisected.count)
        add_entries(&bisected, &user_library()->database, choice);

    list_for_each (entry, bisected)
        if (same_name((*entry)->values[KEY_SUMMARY], HIDES_OWN_BUG))
            die("%s: bisect found a bug in the program itself, which %s may only hide, so there is nothing "
                "to tell "
                "the driver's makers. `spvmend report --all` describes the driver's known faults",
                (*entry)->path, describe_effects(*entry));
    if (bisected.count)
        say("this report is on what bisect found, from %s; --all describes every known fault",
            bisected.items[0]->path);
    return bisected;
}

bool is_bisected_on(const struct bisected *bisected, const struct device *device)
{
    list_for_each (entry, *bisected)
        if (quirk_fits(*entry, device, ROLE_DEVICE))
            return true;
    return false;
}

static bool shares_a_fix(const struct quirk *quirk, const struct quirk *entry)
{
    for_each_key (key, ROLE_FIX)
        for_each_word (word, entry->values[key], " \t")
            if (words_contain(quirk->values[key], format("%.*s", SPAN_ARGS(word))))
                return true;
    return false;
}

const char *quirks_like(const struct bisected *bisected)
{
    AUTO_TEXT struct text ids = {0};
    list_for_each (quirk, user_library()->database.quirks)
        list_for_each (entry, *bisected)
            if (quirk->values[KEY_PROBE] && shares_a_fix(quirk, *entry))
                words_add_once(&ids, quirk->id);
    return ids.length ? keep(&ids).start : NULL;
}

void print_bisected(const struct bisected *bisected, const struct device *device)
{
    if (bisected->count)
        puts("A program's own check fails on this driver, and passes with:\n");
    list_for_each (entry, *bisected) {
        if (!quirk_fits(*entry, device, ROLE_DEVICE))
            continue;
        const char *name = (*entry)->values[KEY_PATCH];
        const struct patch *patch = name ? library_patch(user_library(), span_of(name)) : NULL;
        printf("- %s%s%s\n", markdown_plain(describe_effects(*entry)), patch && *patch->summary ? ": " : "",
               markdown_plain(patch ? patch->summary : ""));
    }
    if (bisected->count)
        putchar('\n');
}

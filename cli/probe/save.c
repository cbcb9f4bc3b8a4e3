#include "cli/probe/save.h"

#include "cli/common/cli.h"
#include "cli/fixes/choices.h"
#include "cli/fixes/entries.h"
#include "cli/fixes/standing.h"
#include "engine/base/file.h"
#include "engine/core/locations.h"

#include <errno.h>
#include <string.h>

static bool has_verdict(const struct rows *rows, const struct row *like, enum verdict verdict)
{
    list_for_each (row, *rows)
        if (row->found == like->found && row->quirk == like->quirk && row->verdict == verdict)
            return true;
    return false;
}

static bool changes_results(const struct quirk *quirk)
{
    for_each_word (name, quirk->values[KEY_PATCH], WORD_SEPARATORS) {
        const struct patch *patch = library_patch(user_library(), name);
        if (!patch || patch->changes_results)
            return true;
    }
    return false;
}

/* A missing feature is the program's doing, so an entry keeps that key, and it does not count here. */
static bool is_for_device(const struct row *row)
{
    return quirk_fits(row->quirk, &row->found->device, ROLE_DRIVER | ROLE_MODEL);
}

static bool is_same_fix(const struct quirk *a, const struct quirk *b)
{
    for_each_key (key, ROLE_OPENING | ROLE_LIMIT | ROLE_CONDITION | ROLE_EFFECT)
        if (strcmp(value_or_empty(a, key), value_or_empty(b, key)) != 0)
            return false;
    return true;
}

static bool is_needed_and_safe(const struct rows *rows, const struct row *row)
{
    return has_verdict(rows, row, VERDICT_FIXED) && !has_verdict(rows, row, VERDICT_BROKEN_BY_FIX) &&
           quirk_is_on_by_default(row->quirk) && !changes_results(row->quirk);
}

static bool is_limited(const struct quirk *quirk)
{
    for_each_key (key, ROLE_LIMIT)
        if (quirk->values[key])
            return true;
    return false;
}

static bool is_cured_by_own_quirk(const struct rows *rows, const struct row *row)
{
    list_for_each (own, *rows)
        if (own->quirk && own->found == row->found && strcmp(own->probe->path, row->probe->path) == 0 &&
            own->verdict == VERDICT_FIXED && is_for_device(own) && is_needed_and_safe(rows, own) &&
            !is_limited(own->quirk))
            return true;
    return false;
}

/* Another driver's fix for the same probe may be wider and slower than the device's own. */
static bool cures_more_than_own_quirks(const struct rows *rows, const struct row *like)
{
    list_for_each (row, *rows)
        if (row->found == like->found && row->quirk == like->quirk && row->verdict == VERDICT_FIXED &&
            !is_cured_by_own_quirk(rows, row))
            return true;
    return false;
}

bool would_turn_on(const struct rows *rows, const struct row *row)
{
    /* A second entry with the same fix would keep it on after a --disable of the first. */
    list_for_each (other, *rows)
        if (other->quirk && other->found == row->found && is_same_fix(other->quirk, row->quirk) &&
            is_needed_and_safe(rows, other) && (is_for_device(other) || other < row))
            return false;
    return is_needed_and_safe(rows, row) && cures_more_than_own_quirks(rows, row);
}

static bool would_turn_off(const struct rows *rows, const struct row *row)
{
    bool is_unneeded =
        has_verdict(rows, row, VERDICT_NOT_AFFECTED) || has_verdict(rows, row, VERDICT_BROKEN_BY_FIX);
    bool is_faulty = has_verdict(rows, row, VERDICT_FIXED) || has_verdict(rows, row, VERDICT_NOT_FIXED) ||
                     has_verdict(rows, row, VERDICT_WARNED);
    /* Nobody has seen a reported fault's probe fail, so its passing proves nothing. */
    return is_unneeded && !is_faulty && quirk_device_mismatch(row->quirk, &row->found->device) == KEY_COUNT &&
           quirk_is_on_by_default(row->quirk) && strcmp(quirk_evidence(row->quirk), "reproduced") == 0;
}

static void add_entry(struct text *file, const struct row *row, bool turns_on)
{
    const struct quirk *quirk = row->quirk;
    struct quirk entry =
        entry_for_device(format("%s%s", turns_on ? "" : "no-", quirk->id), "", &row->found->device);
    if (turns_on) {
        for_each_key (key, ROLE_OPENING | ROLE_LIMIT | ROLE_CONDITION | ROLE_FIX | ROLE_WARNING)
            entry.values[key] = quirk->values[key];
        entry.values[KEY_SUMMARY] = quirk->values[KEY_SUMMARY];
        entry.values[KEY_LINK] = quirk->values[KEY_LINK];
    } else {
        entry.values[KEY_SUMMARY] = "The probe found no such fault on this device";
        entry.values[KEY_DISABLES] = quirk->id;
    }
    text_add(file, "\n");
    quirk_add_text(&entry, file);
}

static void save_device(const struct rows *rows, const struct found_device *found, const char *folder)
{
    const struct device *device = &found->device;
    AUTO_TEXT struct text file = {0}, on = {0}, off = {0}, kept = {0};
    add_comment(&file, "Written by `spvmend probe --save`, which will replace it. Delete it to undo that.");
    add_comment(&file, device_title(device));
    add_database_header(&file);
    list_for_each (row, *rows) {
        if (row->found != found || words_contain(off.data, row->quirk->id))
            continue;
        bool turns_on = would_turn_on(rows, row);
        if (turns_on || would_turn_off(rows, row)) {
            add_entry(&file, row, turns_on);
            words_add_once(turns_on ? &on : &off, row->quirk->id);
        } else if (is_needed_and_safe(rows, row) && is_for_device(row)) {
            words_add_once(&kept, row->quirk->id);
        }
    }
    if (kept.length) {
        text_add(&file, "\n");
        add_comment(&file, format("Needed here, and matched without this file: %s", kept.data));
    }

    const char *path = format("%s/probed-%s-%s.db", folder, device->driver, device_tag(device, ""));
    int error = file.failed ? ENOMEM : make_folders(folder);
    if (error || (error = replace_file(path, file.data, file.length)))
        die("cannot write %s: %s", path, strerror(error));
    say("saved %s for %s", path, device_title(device));
    say("  turns on: %s", on.length ? on.data : "nothing more");
    say("  turns off: %s", off.length ? off.data : "nothing");
}

void save_verdicts(const struct rows *rows)
{
    AUTO_TEXT struct text folder = {0};
    if (!add_user_config_folder(&folder))
        die("cannot save, as neither XDG_CONFIG_HOME nor HOME is an absolute path");
    list_for_each (row, *rows)
        if (row == rows->items || row->found != row[-1].found)
            save_device(rows, row->found, folder.data);
}

#include "cli/probe/trials.h"

#include "cli/common/cli.h"
#include "cli/common/listing.h"
#include "cli/fixes/choices.h"
#include "cli/fixes/cures.h"
#include "cli/fixes/standing.h"
#include "cli/process/journal.h"

#include <string.h>
#include <unistd.h>

struct trials {
    const struct trial_choice *choice;
    struct arena arena;
    LIST(const struct probe *) probes;
    LIST(struct probe_run *) queue;
    struct rows rows;
};

const char *verdict_name(enum verdict verdict)
{
    static const char *const NAMES[] = {"fixed",         "not-affected", "not-fixed",
                                        "broken-by-fix", "skipped",      "warned"};
    return NAMES[verdict];
}

bool is_wrong_when_bare(const struct row *row)
{
    return row->verdict == VERDICT_FIXED || row->verdict == VERDICT_NOT_FIXED ||
           row->verdict == VERDICT_WARNED;
}

static const char *values_text(const struct probe *probe, struct span buffer)
{
    AUTO_TEXT struct text text = {0};
    values_add_text(&probe->right, buffer, &text);
    return keep(&text).start;
}

const char *right_values(const struct probe *probe)
{
    return values_text(probe, probe->right.bytes);
}

const char *outcome_of(const struct probe *probe, const struct launch_result *run)
{
    if (!run)
        return "";
    if (run->ending == LAUNCH_DONE)
        return values_text(probe, run->buffers[0]);
    if (run->ending == LAUNCH_REFUSED)
        return "the driver refused to build it";
    return run->ending == LAUNCH_FAILED ? "it could not be launched" : format("it %s", run->message);
}

const char *quirks_applied(const struct row *row)
{
    AUTO_TEXT struct text quirks = {0};
    if (!row->mended)
        return "";
    for_each_event (event, &row->mended->journal, "fix")
        if (words_contain("mended set no-cure", record_get(event, "outcome")) && *record_get(event, "quirk"))
            words_add_once(&quirks, record_get(event, "quirk"));
    return keep(&quirks).start;
}

static const char *feature_names(uint32_t features)
{
    AUTO_TEXT struct text names = {0};
    features_add_names(&names, features);
    return keep(&names).start;
}

static const struct launch_result *enqueue(struct trials *trials, const struct row *row, bool is_mended)
{
    struct probe_run *run = allocate(1, sizeof(*run));
    *run = (struct probe_run){.found = row->found,
                              .probe = row->probe,
                              .fix = is_mended ? row->quirk : NULL,
                              .has_defaults = is_mended && !row->quirk};
    need_memory(list_push(trials->queue, run));
    return &run->job.result;
}

static void add_row(struct trials *trials, struct row row)
{
    uint32_t missing = row.probe->needs & ~row.found->device.features;
    row.note = missing ? format("the device lacks %s", feature_names(missing)) : "";
    list_for_each (other, trials->rows) {
        if (other->found != row.found || other->probe != row.probe)
            continue;
        row.bare = other->bare;
        if (other->quirk && row.quirk &&
            strcmp(describe_effects(other->quirk), describe_effects(row.quirk)) == 0)
            row.mended = other->mended;
    }
    if (!missing && !row.bare)
        row.bare = enqueue(trials, &row, false);
    if (!missing && !row.mended)
        row.mended = enqueue(trials, &row, true);
    need_memory(list_push(trials->rows, row));
}

static bool has_fix_for(const struct quirk *quirk, const struct probe *probe, const struct device *device)
{
    bool has_fix = quirk->values[KEY_WARNING] && !quirk->values[KEY_PATCH];
    for_each_key (key, ROLE_FIX)
        has_fix |= quirk->values[key] && key != KEY_PATCH;
    for_each_word (name, quirk->values[KEY_PATCH], WORD_SEPARATORS) {
        const struct patch *patch = library_patch(user_library(), name);
        has_fix |= patch && patch_reaches(patch, device, probe->route);
    }
    return has_fix && quirk_covers_route(quirk, probe->route) &&
           (!quirk->values[KEY_API] || words_contain(quirk->values[KEY_API], api_name(probe->api)));
}

static const struct probe *read_once(struct trials *trials, const char *path)
{
    list_for_each (probe, trials->probes)
        if (strcmp((*probe)->path, path) == 0)
            return *probe;
    const struct probe *probe = probe_read(&trials->arena, path, user_library()->reporter);
    need_memory(!probe || list_push(trials->probes, probe));
    return probe;
}

static void add_rows_of_quirk(struct trials *trials, const struct found_device *found,
                              const struct quirk *quirk)
{
    const struct library *library = user_library();
    const struct trial_choice *choice = trials->choice;
    struct folders folders = library->folders;
    folders.count = choice->only_shipped ? 1 : folders.count;
    for_each_word (name, quirk->values[KEY_PROBE], WORD_SEPARATORS) {
        if (choice->names && !words_contain(choice->names, quirk->id) &&
            !words_contain(choice->names, format("%.*s", SPAN_ARGS(name))))
            continue;
        struct probe_paths paths = {0};
        probe_find_files(&trials->arena, &folders, name, &paths);
        if (!paths.count)
            report(library->reporter, quirk->path, quirk->line, "unknown probe '%.*s'", SPAN_ARGS(name));
        list_for_each (path, paths) {
            const struct probe *probe = read_once(trials, *path);
            if (probe && probe->api == found->device.api && has_fix_for(quirk, probe, &found->device))
                add_row(trials, (struct row){found, quirk, probe, .verdict = VERDICT_SKIPPED});
        }
        list_free(paths);
    }
}

static void add_rows_of_files(struct trials *trials, const struct found_device *found)
{
    list_for_each (path, trials->choice->files) {
        const struct probe *probe = read_once(trials, *path);
        if (probe->api == found->device.api)
            add_row(trials, (struct row){found, NULL, probe, .verdict = VERDICT_SKIPPED});
    }
}

static void judge(struct row *row)
{
    bool is_bare_right = probe_came_right(row->probe, row->bare);
    if (probe_came_right(row->probe, row->mended))
        row->verdict = is_bare_right ? VERDICT_NOT_AFFECTED : VERDICT_FIXED;
    else
        row->verdict = is_bare_right ? VERDICT_BROKEN_BY_FIX : VERDICT_NOT_FIXED;

    for_each_event (event, &row->mended->journal, "fix")
        if (row->quirk && row->verdict == VERDICT_NOT_FIXED &&
            strcmp(record_get(event, "outcome"), "no-cure") == 0)
            row->verdict = VERDICT_WARNED;

    /* On a device with no quirk, the code is not looked at. */
    const char *mark = row->quirk ? "program" : "device";
    if (row->mended->ending == LAUNCH_DONE && !count_events(&row->mended->journal, mark))
        row->note = "the probe did not reach spvmend; see `spvmend doctor`";
    for_each_event (event, &row->mended->journal, "warning")
        row->note = record_get(event, "message");
}

/* That another driver's fix does not cure this one is no news, once the fault has been dealt with here. */
static void excuse_stranger(const struct rows *rows, struct row *row)
{
    if (row->verdict != VERDICT_NOT_FIXED || !row->quirk ||
        quirk_fits(row->quirk, &row->found->device, ROLE_DRIVER | ROLE_MODEL))
        return;
    list_for_each (other, *rows) {
        if (other->found == row->found && other->probe == row->probe &&
            (other->verdict == VERDICT_FIXED || other->verdict == VERDICT_WARNED)) {
            row->verdict = VERDICT_SKIPPED;
            row->note = "this quirk is for other devices; another row deals with the fault here";
        }
    }
}

bool is_probe_or_quirk(const char *name)
{
    list_for_each (quirk, user_library()->database.quirks)
        if (same_name(quirk->id, name) || words_contain(quirk->values[KEY_PROBE], name))
            return true;
    return false;
}

static void add_folder(struct strings *files, const char *folder)
{
    struct strings paths = list_files(folder, "{probes/,}*.{cl,spvasm,comp}");
    size_t before = files->count;
    list_for_each (path, paths)
        if (!has_suffix(*path, ".cl") || is_probe_file(*path))
            strings_add(files, *path, NULL);
    list_free(paths);
    if (files->count == before)
        die("%s holds no probe", folder);
}

void take_probe_names(struct trial_choice *choice, char *const *arguments)
{
    for (; *arguments; arguments++) {
        const char *name = *arguments;
        if (is_probe_or_quirk(name))
            choice->names = format("%s %s", choice->names ? choice->names : "", name);
        else if (access(format("%s/.", name), F_OK) == 0)
            add_folder(&choice->files, name);
        else if (strpbrk(name, "/.") || access(name, F_OK) == 0)
            strings_add(&choice->files, name, NULL);
        else
            die_of_usage("there is no quirk or probe '%s'; `spvmend list` shows the quirks", name);
    }
}

bool is_chosen_device(const struct trial_choice *choice, const struct device *device)
{
    return !choice->device || strcasestr(device_title(device), choice->device);
}

struct rows run_trials(const struct trial_choice *choice)
{
    /* The rows point into it for good. */
    static struct trials trials;
    trials = (struct trials){.choice = choice};
    const struct database *database = &user_library()->database;
    size_t device_count = 0;
    bool are_readable = true;
    list_for_each (path, choice->files)
        are_readable &= read_once(&trials, *path) != NULL;
    if (!are_readable)
        exit(STATUS_FAILED);
    list_for_each (found, this_machine()->devices) {
        if (!is_chosen_device(choice, &found->device))
            continue;
        device_count++;
        add_rows_of_files(&trials, found);
        list_for_each (quirk, database->quirks)
            if ((choice->names || !choice->files.count) &&
                (!choice->only_shipped || quirk->path == database->files.items[0].path))
                add_rows_of_quirk(&trials, found, quirk);
    }
    if (choice->device && !device_count)
        die("no device has '%s' in its name or driver; `spvmend doctor` lists them", choice->device);

    perform_runs(trials.queue.items, trials.queue.count, choice->time_limit);
    list_for_each (row, trials.rows)
        if (row->bare)
            judge(row);
    list_for_each (row, trials.rows)
        excuse_stranger(&trials.rows, row);
    list_free(trials.queue);
    list_free(trials.probes);
    return trials.rows;
}

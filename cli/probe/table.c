#include "cli/probe/table.h"

#include "cli/common/cli.h"
#include "cli/fixes/choices.h"
#include "cli/probe/save.h"
#include "engine/base/file.h"

#include <stdio.h>
#include <string.h>

enum {
    VALUES_WIDTH = 100
};

struct standing standing_of_row(const struct row *row)
{
    return standing_of(row->quirk, &row->found->device, user_settings());
}

const char *fault_of_row(const struct row *row)
{
    return *row->probe->summary || !row->quirk ? row->probe->summary
                                               : value_or_empty(row->quirk, KEY_SUMMARY);
}

static void print_values(const char *label, const char *values)
{
    printf("      %-7s %.*s%s\n", label, VALUES_WIDTH, values, strlen(values) > VALUES_WIDTH ? "..." : "");
}

static void print_run(const char *label, const struct row *row, const struct launch_result *run)
{
    print_values(label, outcome_of(row->probe, run));
    if (run->ending != LAUNCH_DONE && *last_words(run) &&
        !has_suffix(outcome_of(row->probe, run), last_words(run)))
        print_values("", last_words(run));
}

static void print_details(const struct row *row)
{
    if (row->verdict != VERDICT_SKIPPED && row->verdict != VERDICT_NOT_AFFECTED)
        print_values("right", right_values(row->probe));
    if (is_wrong_when_bare(row))
        print_run("bare", row, row->bare);
    if (row->verdict == VERDICT_NOT_FIXED || row->verdict == VERDICT_BROKEN_BY_FIX)
        print_run("mended", row, row->mended);
    if (*row->note && row->verdict != VERDICT_NOT_AFFECTED &&
        (row->verdict != VERDICT_SKIPPED || !row->quirk))
        printf("      %s\n", row->note);
}

static void print_row(const struct row *row)
{
    if (row->quirk) {
        struct standing standing = standing_of_row(row);
        printf("  %-13s  %-36s %-10s  %s%s\n", verdict_name(row->verdict), row->quirk->id,
               quirk_evidence(row->quirk), base_name(row->probe->path),
               standing.state == QUIRK_OTHER_DEVICE ? "" : format("  [%s]", standing.name));
    } else {
        const char *quirks = quirks_applied(row);
        printf("  %-13s  %s%s\n", verdict_name(row->verdict), row->probe->path,
               *quirks ? format("  with %s", quirks) : "");
    }
    print_details(row);
}

static bool is_failure(const struct row *row)
{
    return row->verdict == VERDICT_NOT_FIXED || row->verdict == VERDICT_BROKEN_BY_FIX;
}

static bool is_same_fault(const struct row *a, const struct row *b)
{
    return a->found == b->found && is_failure(a) == is_failure(b) &&
           (a->quirk == b->quirk || a->probe == b->probe ||
            (a->quirk->fault && b->quirk->fault && same_name(a->quirk->fault, b->quirk->fault)));
}

/* The device's own quirk speaks for a fault, before one for all drivers, and that before another driver's. */
static int closeness(const struct row *row)
{
    enum quirk_state state =
        quirk_state(&user_library()->database, user_settings(), row->quirk, &row->found->device);
    return 4 * (state >= QUIRK_ON) + 2 * (state != QUIRK_OTHER_DEVICE) +
           (row->quirk->values[KEY_DRIVER] && quirk_fits(row->quirk, &row->found->device, ROLE_DRIVER));
}

static bool speaks_for_fault(const struct rows *rows, const struct row *row)
{
    if (!is_wrong_when_bare(row) && !is_failure(row))
        return false;
    list_for_each (other, *rows) {
        if (other->found == row->found && other->quirk == row->quirk && is_failure(other) && !is_failure(row))
            return false;
        if ((is_wrong_when_bare(other) || is_failure(other)) && is_same_fault(row, other) &&
            (closeness(other) > closeness(row) || (closeness(other) == closeness(row) && other < row)))
            return false;
    }
    return true;
}

static void print_fault(const struct row *row)
{
    struct standing standing = standing_of_row(row);
    const char *summary =
        row->quirk->values[KEY_SUMMARY] ? row->quirk->values[KEY_SUMMARY] : row->probe->summary;
    printf("  %-13s  %-32s %-10s  %s\n", verdict_name(row->verdict), row->quirk->id,
           standing.state == QUIRK_OTHER_DEVICE ? "[not for this device]" : format("[%s]", standing.name),
           summary);
    if (is_failure(row)) {
        print_values("probe", base_name(row->probe->path));
        print_details(row);
    }
}

static bool gets_fix(const struct row *row)
{
    list_for_each (quirk, user_library()->database.quirks)
        if (strcmp(describe_effects(quirk), describe_effects(row->quirk)) == 0 &&
            quirk_covers_route(quirk, row->probe->route) &&
            standing_of(quirk, &row->found->device, user_settings()).state >= QUIRK_ON)
            return true;
    return false;
}

static void print_advice(const struct rows *rows, const size_t *counts, bool saves)
{
    AUTO_TEXT struct text to_save = {0}, to_enable = {0};
    bool has_quirk = false;
    list_for_each (row, *rows) {
        has_quirk |= row->quirk && row->verdict == VERDICT_FIXED;
        if (!row->quirk || row->verdict != VERDICT_FIXED || gets_fix(row))
            continue;
        if (would_turn_on(rows, row))
            words_add_once(&to_save, row->quirk->id);
        else if (standing_of_row(row).state != QUIRK_OTHER_DEVICE)
            words_add_once(&to_enable, row->quirk->id);
    }
    if (has_quirk)
        puts("`spvmend run -- COMMAND` applies the fixes that are marked [on].");
    if (to_save.length && !saves)
        printf("These work here but are not on: %s. `spvmend probe --save` turns them on.\n", to_save.data);
    if (to_enable.length)
        printf("These work here, and need `spvmend run --enable ID`: %s.\n", to_enable.data);
    if (counts[VERDICT_NOT_FIXED] || counts[VERDICT_WARNED])
        puts("For a fault that is not fixed, `spvmend report` writes a bug report for the driver's makers.");
    if (counts[VERDICT_BROKEN_BY_FIX])
        puts("If a quirk is broken-by-fix and [on], turn it off with --disable ID, and tell spvmend's "
             "developers.");
}

static void print_faults(const struct rows *rows, const struct found_device *found)
{
    size_t count = 0, tried = 0;
    for (int failures = 1; failures >= 0; failures--)
        list_for_each (row, *rows)
            if (row->found == found && is_failure(row) == failures && speaks_for_fault(rows, row) && ++count)
                print_fault(row);
    list_for_each (row, *rows)
        tried += row->found == found && row->verdict != VERDICT_SKIPPED;
    if (!count)
        puts(tried ? "  No probe showed a fault." : "  No probe could run.");
}

void print_table(const struct rows *rows, bool shows_all, bool saves)
{
    size_t counts[VERDICT_COUNT] = {0};
    list_for_each (row, *rows) {
        bool is_first = row == rows->items || row->found != row[-1].found;
        if (is_first)
            printf("%s%s\n", row == rows->items ? "" : "\n", device_title(&row->found->device));
        if (shows_all)
            print_row(row);
        else if (is_first)
            print_faults(rows, row->found);
        counts[row->verdict]++;
    }
    if (!rows->count) {
        puts("No device here takes these probes. `spvmend doctor` lists the loaders and devices.");
        return;
    }
    printf("\n%s", shows_all ? "" : "Of all rows, which --all shows: ");
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (verdict != VERDICT_WARNED || counts[verdict])
            printf("%s%zu %s", verdict ? ", " : "", counts[verdict], verdict_name(verdict));
    puts(".");
    print_advice(rows, counts, saves);
}

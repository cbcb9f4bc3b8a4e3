#include "cli/common/cli.h"
#include "cli/fixes/choices.h"
#include "cli/fixes/standing.h"
#include "cli/probe/save.h"
#include "engine/base/file.h"
#include "engine/base/json.h"

#include <stdio.h>
#include <string.h>

enum {
    VALUES_WIDTH = 100
};

static struct standing standing_of_row(const struct row *row)
{
    return standing_of(row->quirk, &row->found->device, user_settings());
}

static void print_json(const struct rows *rows)
{
    AUTO_TEXT struct text json = {0};
    json_open(&json, NULL, "[");
    list_for_each (row, *rows) {
        json_open(&json, NULL, "{");
        json_string(&json, "verdict", verdict_name(row->verdict));
        json_string(&json, "quirk", row->quirk->id);
        json_string(&json, "probe", base_name(row->probe->path));
        json_string(&json, "route", route_name(row->probe->route));
        json_string(&json, "evidence", quirk_evidence(row->quirk));
        json_string(&json, "state", standing_of_row(row).name);
        json_string(&json, "right", right_values(row->probe));
        json_string(&json, "bare", outcome_of(row->probe, row->bare));
        json_string(&json, "mended", outcome_of(row->probe, row->mended));
        json_string(&json, "note", row->note);
        device_to_json(&row->found->device, &json);
        text_add(&json, "}");
    }
    text_add(&json, "]");
    print_line(&json);
}

static void print_values(const char *label, const char *values)
{
    printf("      %-7s %.*s%s\n", label, VALUES_WIDTH, values, strlen(values) > VALUES_WIDTH ? "..." : "");
}

static void print_run(const char *label, const struct row *row, const struct child *run)
{
    print_values(label, outcome_of(row->probe, run));
    if (!child_succeeded(run) && run->errors.length)
        print_values("", child_last_lines(run, 1));
}

static void print_row(const struct row *row)
{
    struct standing standing = standing_of_row(row);
    printf("  %-13s  %-36s %-10s  %s%s%s\n", verdict_name(row->verdict), row->quirk->id,
           quirk_evidence(row->quirk), base_name(row->probe->path),
           standing.state == QUIRK_OTHER_DEVICE ? "" : "  ",
           standing.state == QUIRK_OTHER_DEVICE ? "" : format("[%s]", standing.name));
    if (row->verdict == VERDICT_SKIPPED || row->verdict == VERDICT_NOT_AFFECTED)
        return;
    print_values("right", right_values(row->probe));
    if (is_wrong_when_bare(row))
        print_run("bare", row, row->bare);
    if (row->verdict != VERDICT_FIXED)
        print_run("mended", row, row->mended);
    if (*row->note)
        printf("      %s\n", row->note);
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
    list_for_each (row, *rows) {
        if (row->verdict != VERDICT_FIXED || gets_fix(row))
            continue;
        if (would_turn_on(rows, row))
            words_add_once(&to_save, row->quirk->id);
        else if (standing_of_row(row).state != QUIRK_OTHER_DEVICE)
            words_add_once(&to_enable, row->quirk->id);
    }
    if (counts[VERDICT_FIXED])
        puts("`spvmend run -- COMMAND` applies the fixes that are marked [on].");
    if (to_save.length && !saves)
        printf("These work here but are not on: %s. `spvmend probe --save` turns them on.\n", to_save.data);
    if (to_enable.length)
        printf("These work here, and need `spvmend run --enable ID`: %s.\n", to_enable.data);
    if (counts[VERDICT_NOT_FIXED])
        puts("For a fault that is not fixed, `spvmend report` writes a bug report for the driver's makers.");
    if (counts[VERDICT_BROKEN_BY_FIX])
        puts("If a quirk is broken-by-fix and [on], turn it off with --disable ID, and tell spvmend's "
             "developers.");
}

static void print_table(const struct rows *rows, bool saves)
{
    size_t counts[VERDICT_COUNT] = {0};
    list_for_each (row, *rows) {
        if (row == rows->items || row->found != row[-1].found)
            printf("%s%s\n", row == rows->items ? "" : "\n", device_title(&row->found->device));
        print_row(row);
        counts[row->verdict]++;
    }
    if (!rows->count) {
        puts("No device here takes these probes. `spvmend doctor` lists the loaders and devices.");
        return;
    }
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        printf("%s%zu %s", verdict ? ", " : "\n", counts[verdict], verdict_name(verdict));
    puts(".");
    print_advice(rows, counts, saves);
}

static int probe_main(int argc, char **argv)
{
    static const struct option OPTIONS[] = {
        {"json", no_argument, NULL, 'j'},         {"save", no_argument, NULL, 's'},
        {"device", required_argument, NULL, 'd'}, {"timeout", required_argument, NULL, 't'},
        {"db", required_argument, NULL, 'B'},     {0},
    };
    struct trial_choice choice = {.time_limit = DEFAULT_PROBE_TIME_LIMIT};
    bool is_json = false, saves = false;
    for (int option; (option = next_option(argc, argv, "", OPTIONS)) != -1;) {
        if (option == 'j')
            is_json = true;
        else if (option == 's')
            saves = true;
        else if (option == 'd')
            choice.device = optarg;
        else if (option == 't')
            choice.time_limit = count_option("--timeout", optarg);
        else
            take_choice(option, optarg);
    }
    check_choices();
    show_library_errors();
    if (saves && optind < argc)
        die_of_usage("--save replaces all that it knows of a device, so it needs every probe; name none");
    choice.names = take_probe_names(argv + optind);

    warn_of_loader_problems();
    struct rows rows = run_trials(&choice);
    if (is_json)
        print_json(&rows);
    else
        print_table(&rows, saves);
    if (saves)
        save_verdicts(&rows);
    list_for_each (row, rows)
        if (row->verdict == VERDICT_NOT_FIXED || row->verdict == VERDICT_BROKEN_BY_FIX)
            return STATUS_FAILED;
    return 0;
}

const struct command command_probe = {
    .name = "probe",
    .summary = "Show which faults this machine has, and that their fixes hold",
    .usage = "[--json] [--save] [OPTION]... [QUIRK|PROBE]...",
    .help = "  --json            print an array of rows, each with a verdict\n"
            "  --save            for these exact devices, turn on the fixes that they need, and turn off the "
            "rest\n"
            "  --device TEXT     only devices with this in their name, API or driver\n"
            "  --timeout SECONDS the limit for each run (60)\n"
            "  --db FILE         read one more drop-in, or a folder of them\n\n"
            "Each probe runs bare and mended, whether or not its quirk matches the device.\n"
            "The exit status is 1 if a verdict is not-fixed or broken-by-fix.\n",
    .main = probe_main,
};

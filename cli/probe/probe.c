#include "cli/common/cli.h"
#include "cli/fixes/choices.h"
#include "cli/probe/save.h"
#include "cli/probe/table.h"
#include "engine/base/file.h"
#include "engine/base/json.h"

static void print_json(const struct rows *rows)
{
    AUTO_TEXT struct text json = {0};
    json_open(&json, NULL, "[");
    list_for_each (row, *rows) {
        json_open(&json, NULL, "{");
        json_string(&json, "verdict", verdict_name(row->verdict));
        json_string(&json, "quirk", row->quirk ? row->quirk->id : "");
        json_words(&json, "applied", quirks_applied(row), " ");
        json_string(&json, "probe", base_name(row->probe->path));
        json_string(&json, "route", route_name(row->probe->route));
        json_string(&json, "evidence", row->quirk ? quirk_evidence(row->quirk) : "");
        json_string(&json, "state", row->quirk ? standing_of_row(row).name : "");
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

static int probe_main(int argc, char **argv)
{
    static const struct option OPTIONS[] = {
        {"json", no_argument, NULL, 'j'},
        {"save", no_argument, NULL, 's'},
        {"device", required_argument, NULL, 'd'},
        {"timeout", required_argument, NULL, 't'},
        {"db", required_argument, NULL, 'B'},
        {"all", no_argument, NULL, 'a'},
        {0},
    };
    struct trial_choice choice = {.time_limit = DEFAULT_PROBE_TIME_LIMIT};
    bool is_json = false, saves = false, shows_all = false;
    for (int option; (option = next_option(argc, argv, "", OPTIONS)) != -1;) {
        if (option == 'j')
            is_json = true;
        else if (option == 'a')
            shows_all = true;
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
    take_probe_names(&choice, argv + optind);

    warn_of_loader_problems();
    struct rows rows = run_trials(&choice);
    if (is_json)
        print_json(&rows);
    else
        print_table(&rows, shows_all || choice.files.count, saves);
    list_free(choice.files);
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
    .usage = "[--all] [--json] [--save] [OPTION]... [QUIRK|PROBE|FILE]...",
    .help = "  --all             show every row, not only this machine's faults\n"
            "  --json            print an array of rows, each with a verdict\n"
            "  --save            for these exact devices, turn on the fixes that they need, and turn off the "
            "rest\n"
            "  --device TEXT     only devices with this in their name, API or driver\n"
            "  --timeout SECONDS the limit for each run (60)\n"
            "  --db FILE         read one more drop-in, or a folder of them\n\n"
            "Each probe runs bare and mended, whether or not its quirk matches the device.\n"
            "A FILE, or each in a folder, runs bare and with the device's default fixes.\n"
            "The exit status is 1 if a verdict is not-fixed or broken-by-fix.\n",
    .main = probe_main,
};

#include "cli/common/cli.h"
#include "cli/fixes/choices.h"
#include "cli/fixes/standing.h"
#include "cli/probe/table.h"
#include "cli/report/bisected.h"
#include "cli/report/folder.h"
#include "cli/report/markdown.h"
#include "engine/base/file.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

static bool is_listed(const struct row *row)
{
    return is_wrong_when_bare(row) || row->verdict == VERDICT_BROKEN_BY_FIX;
}

static void print_verdicts(const struct rows *rows, const struct found_device *found)
{
    size_t counts[VERDICT_COUNT] = {0}, listed = 0;
    list_for_each (row, *rows) {
        counts[row->verdict] += row->found == found;
        if (row->found != found || !is_listed(row))
            continue;
        if (!listed++)
            puts("| Probe | Fault | Workaround | Verdict |\n| --- | --- | --- | --- |");
        printf("| %s | %s | %s | %s |\n", markdown_plain(base_name(row->probe->path)),
               markdown_plain(fault_of_row(row)),
               markdown_plain(row->quirk ? describe_effects(row->quirk) : quirks_applied(row)),
               verdict_name(row->verdict));
    }
    printf("%sProbes:", listed ? "\n" : "");
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (verdict != VERDICT_WARNED || counts[verdict])
            printf("%s %zu %s", verdict ? "," : "", counts[verdict], verdict_name(verdict));
    puts(".\n");
}

/* A fix that is not on by default may be for something that the specification allows, which is no bug. */
static bool is_surely_a_bug(const struct row *row)
{
    return !row->quirk || quirk_is_on_by_default(row->quirk);
}

static bool is_better_example(const struct row *row, const struct row *best)
{
    if (best && is_surely_a_bug(row) != is_surely_a_bug(best))
        return is_surely_a_bug(row);
    return !best || strlen(row->probe->text) < strlen(best->probe->text);
}

static void print_example(const struct row *row)
{
    const struct probe *probe = row->probe;
    AUTO_TEXT struct text input = {0};
    values_add_text(&probe->input, probe->input.bytes, &input);
    printf("### Smallest failing probe: %s\n\n", markdown_plain(base_name(probe->path)));
    if (probe->api == API_VULKAN)
        printf("Dispatch %u group%s, with the input in a storage buffer at binding 0.", probe->groups,
               plural(probe->groups));
    else
        printf("Run kernel `k` as %u group%s of %u work-item%s, on a buffer that holds the input.",
               probe->groups, plural(probe->groups), probe->items, plural(probe->items));
    if (*probe->options)
        printf(" Build it with %s.", markdown_plain(probe->options));
    puts(" The results are the buffer's first values, from the driver alone.\n");
    markdown_code("", format("input: %s\nright: %s\nwrong: %s", text_string(&input), right_values(probe),
                             outcome_of(probe, row->bare)));
    markdown_code(probe->route == ROUTE_SOURCE ? "c" : "", probe->text);
    if (row->quirk && row->quirk->values[KEY_LINK])
        printf("Related: %s\n\n", markdown_plain(row->quirk->values[KEY_LINK]));
}

static void print_findings(const struct rows *rows, const struct found_device *found, bool is_bisected)
{
    const struct row *best = NULL;
    list_for_each (row, *rows)
        if (row->found == found && is_wrong_when_bare(row) && is_better_example(row, best))
            best = row;
    if (best && is_bisected)
        puts("These probes fail on this driver, and are for the same workaround.\n");
    if (best || !is_bisected)
        print_verdicts(rows, found);
    if (best)
        print_example(best);
    else if (is_bisected)
        puts("No known probe shows this, so nothing here proves that the driver is at fault and not the "
             "program. "
             "`spvmend verify` can tell, and gives a reproducer.\n");
    else
        puts("No probe failed on this device.\n");
}

static const char *read_included(const char *path)
{
    AUTO_TEXT struct text content = {0};
    struct reporter reporter = stderr_reporter();
    if (!read_data_file(path, &content, &reporter))
        exit(STATUS_FAILED);
    return keep(&content).start;
}

static void print_included(struct strings *included)
{
    for (size_t i = 0; i < included->count; i += 2) {
        printf("## %s\n\n", markdown_plain(included->items[i]));
        markdown_code("", included->items[i + 1]);
    }
    list_free(*included);
}

static void print_report(const struct trial_choice *choice, const struct bisected *bisected, bool names_host)
{
    struct rows rows = bisected->count && !choice->names ? (struct rows){0} : run_trials(choice);
    struct utsname system = {0};
    uname(&system);
    const struct database *database = &user_library()->database;
    printf("# %s\n\nMeasured by spvmend " SPVMEND_VERSION ", database %u%s%s. "
           "A probe is a tiny program whose right result is known. \"fixed\" means that the driver got it "
           "wrong, "
           "and right with the workaround.\n\n",
           bisected->count && !rows.count ? "A result that depends on a workaround"
                                          : "Wrong results from a compute driver",
           database->files.count ? database->files.items[0].serial : 0, names_host ? ", on " : "",
           names_host ? markdown_plain(system.nodename) : "");
    list_for_each (found, this_machine()->devices) {
        if (!is_chosen_device(choice, &found->device) ||
            (bisected->count && !is_bisected_on(bisected, &found->device)))
            continue;
        markdown_device(&found->device);
        print_bisected(bisected, &found->device);
        print_findings(&rows, found, bisected->count);
    }
    if (!this_machine()->devices.count)
        puts("No OpenCL or Vulkan device was found.\n");
}

static int report_main(int argc, char **argv)
{
    static const struct option OPTIONS[] = {
        {"device", required_argument, NULL, 'd'},  {"include", required_argument, NULL, 'i'},
        {"own-probes", no_argument, NULL, 'o'},    {"host", no_argument, NULL, 'H'},
        {"timeout", required_argument, NULL, 't'}, {"db", required_argument, NULL, 'B'},
        {"all", no_argument, NULL, 'a'},           {0},
    };
    struct trial_choice choice = {.only_shipped = true, .time_limit = DEFAULT_PROBE_TIME_LIMIT};
    struct strings included = {0}; /* a name, then its text */
    struct strings drop_ins = {0};
    bool names_host = false, wants_all = false;
    for (int option; (option = next_option(argc, argv, "", OPTIONS)) != -1;) {
        if (option == 'B' || (option == 'i' && has_suffix(optarg, ".db")))
            strings_add(&drop_ins, optarg, NULL);
        if (option == 'd')
            choice.device = optarg;
        else if (option == 'i')
            strings_add(&included, base_name(optarg), read_included(optarg), NULL);
        else if (option == 'o')
            choice.only_shipped = false;
        else if (option == 't')
            choice.time_limit = count_option("--timeout", optarg);
        else if (!take_choice(option, optarg))
            *(option == 'a' ? &wants_all : &names_host) = true;
    }
    if (optind + 1 == argc && has_suffix(argv[optind], ".db")) {
        take_choice('B', argv[optind]);
        strings_add(&drop_ins, argv[optind++], NULL);
    }
    check_choices();
    show_library_errors();
    if (optind + 1 != argc || is_probe_or_quirk(argv[optind]) || !report_folder(argv[optind])) {
        take_probe_names(&choice, argv + optind);
        warn_of_loader_problems();
        struct bisected bisected =
            optind == argc && !wants_all ? find_bisected(&drop_ins, &choice) : (struct bisected){0};
        choice.names = bisected.count ? quirks_like(&bisected) : choice.names;
        print_report(&choice, &bisected, names_host);
        list_free(bisected);
    }
    print_included(&included);
    list_free(drop_ins);
    list_free(choice.files);
    return 0;
}

const struct command command_report = {
    .name = "report",
    .summary = "Write a bug report for a driver's makers, in Markdown",
    .usage = "[OPTION]... [DIR | FILE.db | QUIRK|PROBE|FILE...]",
    .help = "  --all             every known fault, and not the one that bisect found last\n"
            "  --db FILE         read one more drop-in, such as that from bisect\n"
            "  --device TEXT     only devices with this in their name, API or driver\n"
            "  --timeout SECONDS the limit for each run (60)\n"
            "  --include FILE    add a text file of yours, such as a kernel or the drop-in from bisect\n"
            "  --own-probes      run and quote your own probes too\n"
            "  --host            name this host\n\n"
            "DIR is what verify or hunt wrote; that report holds the code that it is about, as does one on a "
            "FILE.\n"
            "Otherwise, without the last three options, it holds none of your code, paths or host name.\n",
    .main = report_main,
};

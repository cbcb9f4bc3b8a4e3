#include "cli/bisect/blame.h"
#include "cli/bisect/cure.h"
#include "cli/bisect/finding.h"
#include "cli/bisect/inspect.h"
#include "cli/common/cli.h"
#include "cli/common/scratch.h"
#include "cli/fixes/choices.h"
#include "cli/fixes/entries.h"
#include "cli/run/tellings.h"
#include "engine/base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_TIME_LIMIT = 300,
    /* A quick check is confirmed further, within both of these. */
    CONFIRMING_SECONDS = 6,
    CONFIRMING_RUN_LIMIT = 15,
    SHOWN_LINES = 10,
};

static const char AS_IT_IS[] = "as `spvmend run` has it";

static void need_writable(const char *path)
{
    AUTO_TEXT struct text folder = {0};
    add_folder_of(&folder, path);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        die("cannot write %s: %s", path, strerror(EISDIR));
    if (access(exists ? path : text_string(&folder), W_OK) != 0)
        die("cannot write %s: %s", path, strerror(errno));
}

static bool has_time_to_confirm(const struct check *check, double since)
{
    return check->runs + check->repeats <= CONFIRMING_RUN_LIMIT &&
           seconds_now() - since + check->last.seconds < CONFIRMING_SECONDS;
}

static void tell_that_it_passes(struct check *check)
{
    AUTO_TEXT struct text quirks = {0};
    add_applied(&check->journal, &quirks, NULL);
    double start = seconds_now();
    do {
        if (!check_passes(check, "again", ""))
            die_of_flakiness(check);
    } while (check->runs < CONFIRMING_RUN_LIMIT / 3 && has_time_to_confirm(check, start));

    if (quirks.length && !check_passes_bare(check))
        printf("The check passes already under `spvmend run`, thanks to %s, so no file was written.\n"
               "Run your program that way. To search as if no fix were known, add --disable all.\n",
               quirks.data);
    else
        puts("The check passes already, with no fix, so no file was written.\n"
             "It must exit with a status other than 0 when its results are wrong.");
}

static void need_code(const struct check *check, const struct scene *scene)
{
    if (scene->programs.count)
        return;
    if (count_events(&check->journal, "program"))
        die("the check gave the driver only compiled binaries, so there is nothing to try. Turn its kernel "
            "cache off");
    const char *lines = child_last_lines(&check->last, SHOWN_LINES);
    if (*lines)
        say("its last words:\n%s", lines);
    die("the check %s before any of its code reached spvmend, so there is nothing to try. %s",
        child_ending(&check->last),
        check->last.timed_out ? "If it needs longer, add --timeout SECONDS"
                              : "`spvmend doctor -- COMMAND` shows what it loads");
}

/* Whole pairs of runs, so that a check that passes every other time cannot keep in step. */
static void confirm(struct check *check, const char *trial, bool hangs_as_it_is)
{
    double start = seconds_now();
    for (unsigned i = 0; i == 0 || has_time_to_confirm(check, start); i++) {
        bool is_mended = hangs_as_it_is || i / 2 % 2 == 0;
        if (check_passes(check, is_mended ? "confirming the fix" : "confirming the fault",
                         is_mended ? trial : "") != is_mended)
            die_of_flakiness(check);
    }
}

static void write_drop_in(const char *path, const struct text *entries, const struct text *finding,
                          const char *warning)
{
    AUTO_TEXT struct text file = {0};
    add_comment(
        &file,
        "Written by `spvmend bisect`. Remove a `kernel` line to give its fix to all code on the device.");
    if (warning)
        add_comment(&file, warning);
    add_database_header(&file);
    text_add(&file, text_string(entries));
    int error = file.failed || entries->failed ? ENOMEM : replace_file(path, file.data, file.length);
    if (error) {
        fputs(text_string(&file), stdout);
        die("cannot write %s: %s; its text is above", path, strerror(error));
    }
    printf(
        "\n%sWrote %s. Use it with `spvmend run --db FILE -- COMMAND`, or copy it into ~/.config/spvmend/.\n",
        text_string(finding), path);
}

/* That a fix makes the check pass does not show who is wrong: it may only move the program's own race. */
static void write_cure(const struct check *check, const struct scene *scene, const char *output,
                       const struct text *entries, const struct text *finding)
{
    struct inspection inspection = inspect_program(check, scene);
    AUTO_TEXT struct text saved = {0};
    add_entries_as_judged(&saved, entries->data, inspection.fault != NULL);
    saved.failed |= entries->failed;
    write_drop_in(output, &saved, finding, inspection.fault);
    remember_finding(&saved);
    if (inspection.fault)
        printf("\n%s.\nThat is the program's own bug, and the fix may only hide it. Mend the kernel first.\n",
               inspection.fault);
    else
        printf("\nA fix can also hide a race or another bug in the program itself; %s.\n"
               "`spvmend verify -o DIR -- COMMAND` looks further, and `spvmend report` describes this "
               "finding.\n",
               inspection.note);
}

static void bisect(struct check *check, const char *output)
{
    if (check_passes(check, AS_IT_IS, "")) {
        tell_that_it_passes(check);
        return;
    }
    bool hangs = check->last.timed_out;
    if (hangs)
        say("a run that does not end counts as a failure. If the check only needs longer, add --timeout "
            "SECONDS");
    struct scene scene = {0};
    collect_programs(check, &scene.programs);
    add_journal_devices(&check->journal, &scene.devices);
    need_code(check, &scene);
    if (!hangs && check_passes(check, "again", ""))
        die_of_flakiness(check);

    AUTO_TEXT struct text quirks = {0}, entries = {0}, trial = {0}, finding = {0};
    add_applied(&check->journal, &quirks, NULL);
    bool is_ours = (quirks.length || user_settings()->patch) && check_passes_bare(check);
    if (is_ours)
        find_blame(check, &scene, quirks.data, &entries, &trial, &finding);
    else
        find_cure(check, &scene, &entries, &trial, &finding);
    confirm(check, keep(&trial).start, hangs);
    if (is_ours)
        write_drop_in(output, &entries, &finding, NULL);
    else
        write_cure(check, &scene, output, &entries, &finding);
    text_free(&scene.kernels);
    list_free(scene.programs);
    list_free(scene.devices);
}

static int bisect_main(int argc, char **argv)
{
    static const struct option OPTIONS[] = {
        CHOICE_OPTIONS,
        ENTRANCE_OPTIONS,
        {"output", required_argument, NULL, 'o'},
        {"timeout", required_argument, NULL, 't'},
        {"repeat", required_argument, NULL, 'r'},
        {0},
    };
    const char *output = NULL;
    static struct check check = {.time_limit = FIRST_TIME_LIMIT, .repeats = 1};
    for (int option; (option = next_option(argc, argv, "+o:", OPTIONS)) != -1;) {
        if (option == 'o') {
            output = optarg;
        } else if (option == 't') {
            check.time_limit = count_option("--timeout", optarg);
            check.has_fixed_limit = true;
        } else if (option == 'r') {
            check.repeats = count_option("--repeat", optarg);
        } else {
            take_choice(option, optarg);
        }
    }
    if (!output || optind == argc)
        die_of_usage("bisect needs -o FILE.db, and a command that exits with 0 when its results are right");
    check_choices();
    show_library_errors();
    need_writable(output);
    check.command = argv + optind;
    check.dump_folder = scratch_folder();
    bisect(&check, output);
    return 0;
}

const struct command command_bisect = {
    .name = "bisect",
    .summary = "Find the fewest fixes that make a failing check pass",
    .usage = "-o FILE.db [OPTION]... -- COMMAND...",
    .help =
        "  -o, --output FILE where the drop-in goes\n"
        "  --timeout SECONDS a longer run fails (300 for the first; then 60, plus 20 times the first's "
        "time)\n"
        "  --repeat N        a pass takes N passes in a row, for a fault that comes and goes\n" CHOICE_HELP
            ENTRANCE_HELP
        "\nThe command must exit with 0 when its results are right, and only then. It gets no stdin.\n"
        "If it passes bare and fails mended, the drop-in turns off the quirk at fault.\n",
    .main = bisect_main,
};

#include "cli/run/run.h"

#include "cli/common/cli.h"
#include "cli/fixes/cache_key.h"
#include "cli/process/child.h"
#include "cli/process/foreground.h"
#include "cli/process/relay.h"
#include "cli/run/dumps.h"
#include "cli/run/insist.h"
#include "cli/run/summary.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    READER_WAIT = 10 /* seconds */
};

static bool is_quiet;

static void add_required(const char *ids)
{
    const char *before = setting("SPVMEND_REQUIRE");
    if (!next_word(&(const char *){ids}, WORD_SEPARATORS).length)
        die_of_usage("--require needs a quirk's id");
    need_memory(setenv("SPVMEND_REQUIRE", before ? format("%s,%s", before, ids) : ids, true) == 0);
}

bool take_run_option(int option, const char *value)
{
    if (option == OPTION_DUMP)
        set_path_variable("SPVMEND_DUMP", value);
    else if (option == OPTION_OVERRIDE)
        set_path_variable("SPVMEND_OVERRIDE", value);
    else if (option == OPTION_LOG)
        set_path_variable("SPVMEND_LOG", value);
    else if (option == OPTION_REQUIRE)
        add_required(value);
    else if (option == OPTION_STRICT)
        need_memory(setenv("SPVMEND_STRICT", "1", true) == 0);
    else if (option == 'q')
        is_quiet = true;
    else
        return option < 0x100 && take_choice(option, value);
    return true;
}

/* A named pipe's reader sees its end when the last writer closes it, and a job may be many processes in turn.
 */
static int hold_log_open(const char *path)
{
    struct stat status;
    if (!path || lstat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
        return -1;
    for (double end = seconds_now() + READER_WAIT;; usleep(10000)) {
        int descriptor = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
        if (descriptor >= 0 || errno != ENXIO || seconds_now() > end)
            return descriptor;
    }
}

static struct run run_with_signals_blocked(char *const *command, void (*prepare)(void))
{
    check_choices();
    check_requirements();
    const struct settings *settings = user_settings();
    if (settings->override && access(settings->override, X_OK) != 0)
        die("cannot take overrides from %s: %s", settings->override, strerror(errno));
    if (settings->override)
        assemble_overrides(settings->override);
    set_cache_key_variables();

    struct run run = {0};
    int log = hold_log_open(settings->log);
    run.status = run_in_foreground(command, chosen_entrances(command), prepare, &run.journal);
    if (log >= 0)
        close(log);
    struct device_uses uses = read_device_uses(&run.journal);
    if (!is_quiet && !run.journal.failed)
        print_summary(&uses);
    if (settings->dump && !run.journal.failed)
        describe_dumps(settings->dump);
    run.lacks_a_fix = tell_what_is_lacking(&run.journal, &uses);
    device_uses_free(&uses);
    return run;
}

struct run run_command(char *const *command, void (*prepare)(void))
{
    struct run run = run_with_signals_blocked(command, prepare);
    relay_take_signals_again();
    return run;
}

int run_exit_status(const struct run *run)
{
    if (WIFSIGNALED(run->status))
        die_of_signal(WTERMSIG(run->status));
    return !WEXITSTATUS(run->status) && run->lacks_a_fix ? STATUS_FAILED : WEXITSTATUS(run->status);
}

static int run_main(int argc, char **argv)
{
    static const struct option OPTIONS[] = {RUN_OPTIONS, {0}};
    for (int option; (option = next_option(argc, argv, "+q", OPTIONS)) != -1;)
        take_run_option(option, optarg);
    if (optind == argc)
        die_of_usage("run needs a command");
    struct run run = run_with_signals_blocked(argv + optind, NULL);
    text_free(&run.journal);
    return run_exit_status(&run);
}

const struct command command_run = {
    .name = "run",
    .summary = "Run a program with its code mended",
    .usage = "[OPTION]... -- COMMAND...",
    .help = RUN_HELP "\nStrongest first: --patch, --disable ID, --enable, --disable all.\n"
                     "The exit status, signals and stdout are the command's. A summary follows on stderr.\n",
    .main = run_main,
};

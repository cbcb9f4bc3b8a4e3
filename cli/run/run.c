#include "cli/common/cli.h"
#include "cli/fixes/choices.h"
#include "cli/process/child.h"
#include "cli/process/foreground.h"
#include "cli/run/dumps.h"
#include "cli/run/summary.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int run_main(int argc, char **argv)
{
    static const struct option OPTIONS[] = {
        CHOICE_OPTIONS,
        ENTRANCE_OPTIONS,
        {"dump", required_argument, NULL, 'd'},
        {"override", required_argument, NULL, 'o'},
        {"log", required_argument, NULL, 'l'},
        {"quiet", no_argument, NULL, 'q'},
        {0},
    };
    bool is_quiet = false;
    for (int option; (option = next_option(argc, argv, "+q", OPTIONS)) != -1;) {
        if (option == 'd')
            set_path_variable("SPVMEND_DUMP", optarg);
        else if (option == 'o')
            set_path_variable("SPVMEND_OVERRIDE", optarg);
        else if (option == 'l')
            set_path_variable("SPVMEND_LOG", optarg);
        else if (option == 'q')
            is_quiet = true;
        else
            take_choice(option, optarg);
    }
    if (optind == argc)
        die_of_usage("run needs a command");
    check_choices();
    const struct settings *settings = user_settings();
    if (settings->override && access(settings->override, X_OK) != 0)
        die("cannot take overrides from %s: %s", settings->override, strerror(errno));
    if (settings->override)
        assemble_overrides(settings->override);

    AUTO_TEXT struct text journal = {0};
    int status = run_in_foreground(argv + optind, chosen_entrances(argv + optind), NULL, &journal);
    if (!is_quiet && !journal.failed)
        print_summary(&journal);
    if (settings->dump && !journal.failed)
        describe_dumps(settings->dump);
    if (WIFSIGNALED(status))
        die_of_signal(WTERMSIG(status));
    return WEXITSTATUS(status);
}

const struct command command_run = {
    .name = "run",
    .summary = "Run a program with its code mended",
    .usage = "[OPTION]... -- COMMAND...",
    .help = CHOICE_HELP ENTRANCE_HELP
    "  --log FILE        append what was mended, as JSON lines\n"
    "  --dump DIR        save each program before and after, with its options and a diff\n"
    "  --override DIR    use DIR/HASH.edit.cl or .spvasm in place of the program with that hash\n"
    "  -q, --quiet       print no summary\n\n"
    "Strongest first: --patch, --disable ID, --enable, --disable all.\n"
    "The exit status, signals and stdout are the command's. A summary follows on stderr.\n",
    .main = run_main,
};

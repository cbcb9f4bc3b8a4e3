#include "cli/common/cli.h"
#include "cli/fixes/checker.h"
#include "cli/fixes/choices.h"

static int check_main(int argc, char **argv)
{
    next_option(argc, argv, "", (struct option[]){{0}});
    if (optind == argc)
        die_of_usage("check needs a file");
    struct reporter reporter = stderr_reporter();
    for (int i = optind; i < argc; i++)
        check_path(argv[i], &user_library()->folders, &reporter);
    return reporter.errors ? STATUS_FAILED : 0;
}

const struct command command_check = {
    .name = "check",
    .summary = "Find errors in database, rule, prelude and probe files",
    .usage = "FILE...",
    .help =
        "A file that ends in .rule, .ptxrule, .cl or .spvasm is a rule file, a prelude or a probe. Any other "
        "is a "
        "database.\n"
        "A folder stands for all such files in it, and in its patches and probes folders.\n"
        "Each error is a line \"file:line: message\". So is a warning, which leaves the exit status 0.\n"
        "For a .rule file that is named by itself, a line on standard output says which routes it serves.\n"
        "A rule's two sides are also compared on edge values, unless it says that it changes results.\n",
    .main = check_main,
};

/* What `spvmend run` does, for other commands that run the user's program. */
#pragma once

#include "cli/fixes/choices.h"

enum {
    OPTION_DUMP = 0x1001,
    OPTION_OVERRIDE,
    OPTION_LOG,
    OPTION_REQUIRE,
    OPTION_STRICT,
};

/* clang-format off */
#define RUN_OPTIONS \
    CHOICE_OPTIONS, \
    ENTRANCE_OPTIONS, \
    {"dump", required_argument, NULL, OPTION_DUMP}, \
    {"override", required_argument, NULL, OPTION_OVERRIDE}, \
    {"log", required_argument, NULL, OPTION_LOG}, \
    {"require", required_argument, NULL, OPTION_REQUIRE}, \
    {"strict", no_argument, NULL, OPTION_STRICT}, \
    {"quiet", no_argument, NULL, 'q'}
/* clang-format on */
#define RUN_HELP                                                                                 \
    CHOICE_HELP ENTRANCE_HELP                                                                    \
        "  --require ID      fail unless this quirk is on, and all code that needs it gets it\n" \
        "  --strict          fail unless all code gets every fix that is on and that it needs\n" \
        "  --log FILE        append what was mended, as JSON lines\n"                            \
        "  --dump DIR        save each program before and after, with its options and a diff\n"  \
        "  --override DIR    use DIR/HASH.edit.cl, .spvasm or .ptx in place of that program\n"   \
        "  -q, --quiet       print no summary\n"

/* False if the option is not one of RUN_OPTIONS. */
bool take_run_option(int option, const char *value);

struct run {
    int status;          /* as from waitpid */
    bool lacks_a_fix;    /* one that --require or --strict asks for; the user has been told */
    struct text journal; /* the caller frees it */
};

/* Call this after the last option. It checks the options, runs the command in the foreground, and prints the
 * summary. `prepare`, if there is one, runs in the child. Afterwards our signals are as they were, and so is
 * our environment but for the entrances' and chipStar's variables. */
struct run run_command(char *const *command, void (*prepare)(void));
/* The command's exit status, or 1 if only a fix was lacking. If a signal ended it, that ends us too. */
int run_exit_status(const struct run *run);

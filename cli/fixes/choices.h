/* The fixes that this user has, and the flags that choose among them. A flag adds to its SPVMEND_* variable.
 */
#pragma once

#include "cli/process/layers.h"
#include "engine/core/plan.h"

#include <getopt.h>

/* clang-format off */
#define CHOICE_OPTIONS \
    {"patch", required_argument, NULL, 'P'}, \
    {"enable", required_argument, NULL, 'E'}, \
    {"disable", required_argument, NULL, 'D'}, \
    {"db", required_argument, NULL, 'B'}
#define ENTRANCE_OPTIONS {"preload", no_argument, NULL, 'L'}, {"audit", no_argument, NULL, 'A'}
/* clang-format on */
#define CHOICE_HELP                                                         \
    "  --patch NAME      force a patch on every device\n"                   \
    "  --enable ID       turn a quirk on for the devices that it matches\n" \
    "  --disable ID|all  turn a quirk off\n"                                \
    "  --db FILE         read one more drop-in, or a folder of them\n"
#define ENTRANCE_HELP                                                                      \
    "  --preload         also use LD_PRELOAD, for an OpenCL loader that takes no layers\n" \
    "  --audit           also use LD_AUDIT, for a program that opens PoCL itself\n"

/* False if the option is not one of those above. */
bool take_choice(int option, const char *value);
/* Call this after the last option. Exits if a flag names what does not exist. */
void check_choices(void);
/* What the flags, their variables and the command itself ask for. */
struct entrances chosen_entrances(char *const *command);
/* Sets the variable to an absolute path, as a program may change its working directory. */
void set_path_variable(const char *variable, const char *path);

/* Each is loaded on first use. */
struct library *user_library(void);
const struct settings *user_settings(void);
/* Prints the errors that the library's files had, and any later ones. */
void show_library_errors(void);
/* Exits if the patch is unknown or broken. */
const struct patch *need_patch(struct span name);
/* Adds the name of every patch, as words. */
void add_patch_names(struct text *names);

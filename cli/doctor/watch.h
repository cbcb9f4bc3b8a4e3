/* Runs the user's command, and sees what it loads and whether its code reaches us. */
#pragma once

#include "cli/process/child.h"
#include "cli/process/journal.h"
#include "cli/run/tellings.h"

struct watch {
    int status;                                      /* as a shell gives it */
    struct strings libraries;                        /* loaders, drivers and clients that matter here */
    struct text entrances, kernels, quirks, patches; /* words */
    struct device_list devices;
    struct device_uses uses;
    struct strings summary; /* as `spvmend run` prints it */
    size_t programs, binaries;
    const char *advice;
};

/* The command's stdout goes to our stderr. */
void watch_command(struct watch *watch, char *const *command);
void watch_free(struct watch *watch);

/* The user's check, and all that its runs have shown of its code. */
#pragma once

#include "cli/process/child.h"
#include "cli/process/journal.h"

struct check {
    char *const *command;
    double time_limit;
    bool has_fixed_limit; /* or else it shrinks to suit the first run that ends */
    uint32_t repeats;     /* passing takes this many passes in a row */
    const char *dump_folder;

    unsigned runs;
    struct child last;
    struct text journal; /* of all runs */
};

/* Runs it with the user's own choices and one more drop-in, which may be "". Prints one line of progress. */
bool check_passes(struct check *check, const char *label, const char *drop_in);
/* Runs it with every quirk and patch off. */
bool check_passes_bare(struct check *check);
/* Exits, and says that the same run gave two answers. */
_Noreturn void die_of_flakiness(const struct check *check);

/* The cures that worked, as a drop-in. */
#pragma once

#include "cli/verify/folder.h"
#include "cli/verify/judge/judge.h"

#include <stdio.h>

struct remedy {
    struct cure cure;
    const struct device *device;
    const char *kernels; /* words */
    bool is_proven;      /* by a driver-fault */
};

struct remedies {
    struct remedy *items;
    size_t count, capacity;
};

void remedies_add(struct remedies *remedies, const char *kernel, const struct judgement *judgement);
/* Prints the command that uses the file. With no remedy, it does nothing. */
void write_fix_file(const struct remedies *remedies, const struct folder *folder, FILE *stream);

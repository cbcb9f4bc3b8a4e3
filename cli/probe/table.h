#pragma once

#include "cli/fixes/standing.h"
#include "cli/probe/trials.h"

/* One line for each fault of each device, or with `shows_all` every row; then what to do next. */
void print_table(const struct rows *rows, bool shows_all, bool saves);
/* The row must have a quirk. */
struct standing standing_of_row(const struct row *row);
/* A sentence, or "". */
const char *fault_of_row(const struct row *row);

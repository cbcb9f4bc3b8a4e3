#pragma once

#include <stdbool.h>

/* Each prints the bug report for what its command left in the folder, or exits. */
void report_verdicts(const char *path);
void report_findings(const char *folder);

/* Picks one of the two. False if `path` is no folder. */
bool report_folder(const char *path);

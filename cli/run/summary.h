/* What spvmend did for a program and what it did not, in sentences. */
#pragma once

#include "cli/run/tellings.h"

/* Adds lines without their ends. False, with none added, if nothing was intercepted. */
bool add_summary(struct strings *lines, const struct device_uses *uses);
/* On stderr. */
void print_summary(const struct device_uses *uses);

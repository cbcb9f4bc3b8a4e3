#pragma once

#include "engine/base/text.h"

/* Says on stderr what spvmend did for a program, or that it did nothing. */
void print_summary(const struct text *journal);

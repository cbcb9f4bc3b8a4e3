/* --require and --strict. Each process fails a build that it knows to lack a fix; this judges the whole run.
 */
#pragma once

#include "cli/run/tellings.h"

/* Exits if a required quirk does not exist. */
void check_requirements(void);
/* Says on stderr what is lacking, and returns whether anything is. */
bool tell_what_is_lacking(const struct text *journal, const struct device_uses *uses);

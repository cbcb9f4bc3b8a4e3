/* What doctor found, and its two ways to say so. */
#pragma once

#include "cli/doctor/proof.h"
#include "cli/doctor/watch.h"

struct findings {
    const struct machine *machine;
    const struct proof *proofs; /* one for each device */
    const struct watch *watch;  /* NULL without a command */
};

void print_findings_as_text(const struct findings *findings);
void print_findings_as_json(const struct findings *findings);

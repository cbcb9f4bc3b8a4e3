/* The options for one build of a program: the switches of its preludes, and what its quirks add. */
#pragma once

#include "engine/core/program.h"

/* What one step adds. A part can be left out if the driver refuses it. */
struct build_part {
    const struct step *step;
    struct text options;
    bool is_on;
};

struct build {
    const char *given; /* the program's own options; may be NULL */
    LIST(struct build_part) parts;
    struct text options;
};

/* Adds what `program` needs on these devices, and sets the drivers' variables. A link has several programs.
 */
void build_add_program(struct build *build, const struct program *program, const struct plan_list *plans,
                       bool is_link);
/* The program's options, and then those of the parts that are on. Valid until the next call. */
const char *build_options(struct build *build);
/* Calls `attempt` with the options, and again with fewer parts if it fails, until the driver has built as
 * much as it takes. Returns the last attempt's status, where 0 is success. */
int build_with_retries(struct build *build, int (*attempt)(void *context, const char *options),
                       void *context);
/* Logs and dumps what the driver got in the end. */
void build_record(struct build *build, const struct program *program, int status);
void build_free(struct build *build);

/* What spvmend adds to one build of a program, in parts that can be left out if the driver refuses them. */
#pragma once

#include "engine/core/program.h"
#include "engine/mend/pipeline.h"

enum stage {
    STAGE_OPTIONS, /* a quirk's options and variables */
    STAGE_EARLIER, /* all that was done to the code before this build: at its creation, or to a link's inputs
                    */
    STAGE_SOURCE,  /* a patch on OpenCL C */
    STAGE_LIFTED,  /* a patch on the SPIR-V that the driver's front end makes of that */
};

struct build_part {
    enum stage stage;
    const struct step *step; /* NULL for STAGE_EARLIER */
    bool is_on;
    struct text options;
    struct job job;      /* what its patch did in the last attempt */
    struct text refusal; /* the compiler's log, if it has been left out */
};

struct build {
    const char *given; /* the program's own options; may be NULL */
    LIST(struct build_part) parts;
    struct text options;
};

/* False, after a warning, when memory runs out. */
bool build_add_part(struct build *build, struct program *program, enum stage stage, const struct step *step);
/* Adds the options that `program` needs on these devices, sets the drivers' variables, and notes both. */
void build_add_program(struct build *build, struct program *program, const struct plan_list *plans,
                       bool is_link);
/* Whether a part of this stage is on. */
bool build_has(const struct build *build, enum stage stage);
/* The program's options, and then those of the parts that are on. Valid until the next call. */
const char *build_options(struct build *build);

/* Builds with the parts that are on. Returns 0, or else the driver's status, and adds its log to `log`. */
typedef int build_attempt(void *context, struct text *log);
/* Attempts again with fewer parts until the driver has built as much as it takes. Returns the last status,
 * which is an error only if the program has it with no part on. */
int build_with_retries(struct build *build, build_attempt *attempt, void *context);
/* Puts into the account what became of each part. */
void build_note_parts(const struct build *build, struct program *program);
/* Logs and dumps what the driver got in the end. */
void build_record(struct build *build, const struct program *program, int status);
void build_free(struct build *build);

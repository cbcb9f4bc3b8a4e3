/* Mends one piece of code for the devices that may run it. */
#pragma once

#include "engine/core/account.h"
#include "engine/mend/pipeline.h"

/* A step that covers this code. */
struct choice {
    const struct plan *plan;
    const struct step *step;
};

struct program {
    enum route route;
    uint64_t hash; /* of the original; 0 unless someone watches */
    LIST(struct choice) choices;
    struct account account;
    struct text quirks, patches; /* those that changed the code */
    void *code;                  /* for the driver; NULL if it should get the original */
    size_t size;
    bool is_override;
};

/* False if the code can pass with no look at it. */
bool plans_need_code(const struct plan_list *plans);

/* The whole of it, for any code but source. This cannot fail: whatever goes wrong is
 * in the account, and the driver gets the original. */
void program_mend(struct program *program, const struct plan_list *plans, enum route route, const void *code,
                  size_t size);

/* Whether the patch mends what a driver with these facts has made of source, and gives out as a binary. */
bool patch_acts_on_binaries(const struct patch *patch, uint32_t facts);
/* For such a binary with SPIR-V in it: runs the fixes that have no form for source. `program->code` is then a
 * binary too. False if there is no SPIR-V. */
bool program_mend_envelope(struct program *program, const struct plan_list *plans, struct span binary,
                           const struct program *source);

/* Its parts, for source. program_open returns the code to mend: `original`, or the user's override, which is
 * then `program->code` until you free and replace that. */
struct span program_open(struct program *program, enum route route, struct span original);
/* Fills `choices`. A quirk whose patches all lack a form for this route starts as OUTCOME_NO_FORM: note
 * something else if you reach it by another. False, after a warning, when memory runs out. */
bool program_choose(struct program *program, const struct plan_list *plans, const struct code_facts *facts);
/* Warns, marks the account as incomplete, and returns false. */
bool program_run_out_of_memory(struct program *program);
/* Notes this of every choice of the patch. */
void program_note(struct program *program, const struct patch *patch, enum outcome outcome,
                  const char *detail);
/* The same, with what came of running the patch by any route. */
void program_note_job(struct program *program, const struct job *job);
/* Runs the chosen patches over SPIR-V, and notes their outcomes. Returns the mended module, to free, or NULL.
 */
void *program_patch_module(struct program *program, const struct spv_module *module, size_t *size);
/* The same for PTX, which the driver may have made from the program's source. */
void *program_patch_ptx(struct program *program, struct span code, size_t *size);
/* Dumps `original` and `program->code`, and logs that the code was seen. */
void program_record(const struct program *program, const struct plan_list *plans, struct span original);

/* Makes `linked` stand for `input` too. */
void program_inherit(struct program *linked, const struct program *input);
void program_free(struct program *program);

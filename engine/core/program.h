/* Mends one piece of code for the devices that may run it. */
#pragma once

#include "engine/core/plan.h"
#include "engine/mend/source.h"

struct plan_list {
    const struct plan **items;
    size_t count, capacity;
};

/* A step that covers this code. */
struct choice {
    const struct plan *plan;
    const struct step *step;
    enum source_use use; /* of the step's prelude; the source holds it unless this is SOURCE_CANNOT_USE */
};

struct program {
    enum route route;
    uint64_t hash; /* of the original; 0 unless someone watches */
    LIST(struct choice) choices;
    struct text quirks, patches; /* those that changed the SPIR-V */
    void *code;                  /* for the driver; NULL if it should get the original */
    size_t size;
};

/* False if the code can pass with no look at it. */
bool plans_need_code(const struct plan_list *plans);

/* This cannot fail: whatever goes wrong, there is a warning, and the driver gets the original. */
void program_mend(struct program *program, const struct plan_list *plans, enum route route, const void *code,
                  size_t size);
/* Makes `linked` stand for `input` too. */
void program_inherit(struct program *linked, const struct program *input);
/* Tells the user that the driver would not take what these quirks and patches made of the code. `recovered`
 * says that it then took the code without them. */
void warn_refused(const struct text *quirks, const struct text *patches, bool recovered);
void program_free(struct program *program);

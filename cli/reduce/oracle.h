/* Whether a changed launch still shows the fault, and is still a correct program. */
#pragma once

#include "cli/verify/blame.h"

struct oracle {
    const struct folder *folder;
    struct session *session;
    const struct blame *blame;
    struct cures cures;
    struct side *reference;
    bool trusts_oclgrind;  /* its values agreed with the reference's at the start */
    const char *objection; /* to the launch that was last turned down */
};

/* Exits if the device or a reference is not here. */
struct oracle oracle_open(const struct folder *folder, struct session *session, const struct blame *blame);
void oracle_close(struct oracle *oracle);
/* One that passes and `is_best` is stored as the blame's reduced form. */
bool oracle_accepts(struct oracle *oracle, const struct launch *launch, bool is_first, bool is_best);

/* Terms in OpenCL C. */
#pragma once

#include "cli/hunt/code/term.h"

struct printer {
    struct text *out;
    struct text declarations; /* that the statement in hand needs first */
    unsigned named;           /* a bit for each load that has been given its name there */
    enum dialect dialect;
    bool is_in_function, is_alone;
};

/* An operand of an operator gets the brackets that it needs. */
void print_source_term(struct printer *p, const struct term *term, bool is_operand);
void print_assignment(struct printer *outer, const struct action *action);

/* The built-ins whose results may differ between correct drivers. */
#pragma once

#include "engine/base/words.h"

enum inexact_form {
    /* Each component comes from the same function in double precision. */
    FORM_BOUNDED,
    FORM_BOUNDED_WITH_INT, /* its second operand is an integer */
    /* The specification gives a formula, whose operations a driver may order or fuse. */
    FORM_FORMULA,   /* of each component */
    FORM_TO_SCALAR, /* of vectors of up to four */
    FORM_TO_VECTOR,
    FORM_SINCOS,
};

struct inexact {
    const char *name;
    enum inexact_form form;
    unsigned arity;
    unsigned ulp;          /* the bound for float; 0 where there is none */
    const char *formula;   /* in a, b and c; NULL for a call of `name` */
    const char *magnitude; /* of the formula's terms, which its rounding error is relative to */
};

/* Also knows the native_, half_ and fast_ forms, and then sets `is_approximate`. NULL for any other name. */
const struct inexact *inexact_named(struct span name, bool *is_approximate);

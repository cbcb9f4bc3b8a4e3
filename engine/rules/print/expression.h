/* Prints one SPIR-V instruction as an OpenCL C expression. Texts live as long as the printer's builder. */
#pragma once

#include "engine/rules/print/builtins.h"

struct printed {
    struct text code;
    bool has_half, has_double;
    /* Gets each built-in that the code calls. */
    void (*on_call)(void *context, const struct overload *overload);
    void *context;
};

struct printer {
    struct spv_builder b;
    struct printed *out;
    spv_id label;
};

/* NULL if OpenCL C has no way to say it. */
const char *print_expression(struct printer *p, struct spv_inst inst, struct spv_shape shape);
const char *print_value(struct printer *p, spv_id id);
const char *print_pointee(struct printer *p, spv_id pointer);
/* These two note the floats that the code needs. */
struct spv_shape printer_type(struct printer *p, spv_id type);
struct spv_shape printer_shape(struct printer *p, spv_id value);

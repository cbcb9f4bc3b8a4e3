/* Prints the one function of a small SPIR-V module as OpenCL C. Its integers have no sign. */
#pragma once

#include "engine/rules/print_builtins.h"

struct printed {
    struct text code;
    bool has_half, has_double;
    /* Gets each built-in that the code calls. */
    void (*on_call)(void *context, const struct overload *overload);
    void *context;
};

/* Returns NULL, or the name of an instruction that OpenCL C has no way to say. */
const char *print_function(struct printed *printed, const struct spv_module *module, const char *name);

void add_c_type(struct text *text, const struct c_type *type);
/* The value of `expression`, as another type with the same bits or the same truth. Lives in `arena`. */
const char *c_cast(struct arena *arena, const char *expression, struct spv_shape from, struct spv_shape to);

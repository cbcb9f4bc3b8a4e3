/* Prints the one function of a small SPIR-V module as OpenCL C. Its integers have no sign. */
#pragma once

#include "engine/rules/print/expression.h"

/* False if OpenCL C has no way to say one of its instructions. */
bool print_function(struct printed *printed, const struct spv_module *module, const char *name);

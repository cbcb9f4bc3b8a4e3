#pragma once

#include "cli/capture/calls.h"

/* The driver's own function, or NULL. */
void *extension_function(cl_context context, const char *name);

/* Builds a program as it would be without spvmend: to fall back on, and to answer what its shadow cannot. */
#pragma once

#include "icd_layer/hooks/records.h"

/* Links what `call` names, as spvmend built it or else as the program gave it. */
cl_int link_inputs(const cl_icd_dispatch *cl, const struct call *call, bool as_given, cl_program *linked);
/* The record keeps it. NULL if it cannot be built. */
cl_program record_original(struct record *record);

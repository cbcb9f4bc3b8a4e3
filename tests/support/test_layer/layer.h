/* What every OpenCL layer of the tests has. Build one with add_test_layer. */
#pragma once

#include "icd_layer/hooks/api.h"

/* The layer defines this. */
extern const cl_icd_dispatch TEST_LAYER;
/* What lies below it. */
extern const cl_icd_dispatch *next;

/* Ends a clGet...Info call. */
cl_int answer(const void *value, size_t value_size, size_t size, void *out, size_t *size_out);

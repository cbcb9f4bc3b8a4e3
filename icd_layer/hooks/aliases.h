/* Hides what a pass has done to the kernels' names and arguments (engine/spirv/aliases.h). */
#pragma once

#include "icd_layer/hooks/records.h"

/* Call this before each build. Until a plan has such a pass, the driver gets no question about aliases. */
void aliases_note_plans(const struct plan_list *plans);
bool aliases_are_in_use(void);

bool read_kernel_name(const cl_icd_dispatch *cl, cl_kernel kernel, struct text *name);

/* These three take and give the program's own names. */
cl_kernel aliases_create_kernel(struct record *record, const char *name, cl_int *status);
cl_int aliases_create_kernels(struct record *record, cl_uint room, cl_kernel *kernels, cl_uint *count);
/* For CL_PROGRAM_KERNEL_NAMES and CL_PROGRAM_NUM_KERNELS. */
cl_int aliases_list_kernels(const cl_icd_dispatch *cl, cl_program program, cl_program_info question,
                            size_t size, void *value, size_t *size_ret);

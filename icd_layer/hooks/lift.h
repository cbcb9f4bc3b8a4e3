/* Turns OpenCL C into SPIR-V with the front end of the device's own runtime, which Intel's have as a library.
 */
#pragma once

#include "engine/source/survey.h"
#include "icd_layer/hooks/hooks.h"
#include "icd_layer/hooks/lifter.h"

/* Opens `module` on the lifted code. False with no problem means no memory. */
bool lift_source(const cl_icd_dispatch *cl, cl_device_id device, const struct survey *survey,
                 const struct source_input *input, struct lifted *lifted, struct spv_module *module);

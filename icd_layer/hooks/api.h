/* OpenCL's headers, as all of spvmend sees them. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include <CL/cl_icd.h>
#include <CL/cl_layer.h>

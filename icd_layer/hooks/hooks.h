/* The OpenCL calls that spvmend steps into. The layer, the preload shim and the auditor all share these
 * hooks, and differ only in how they are reached and in where `next` comes from. */
#pragma once

#include "engine/core/program.h"
#include "icd_layer/hooks/api.h"

struct opencl_entrance {
    cl_icd_dispatch next;
    /* The entrance's own function that calls hook_clCreateProgramWithILKHR. */
    cl_program (*create_with_il_khr)(cl_context context, const void *il, size_t length, cl_int *error);
};

typedef void(CL_CALLBACK *build_callback)(cl_program program, void *user_data);
typedef void(CL_CALLBACK *context_callback)(const char *errinfo, const void *private_info, size_t cb,
                                            void *user_data);

/* Asking for this extension function tells the preload shim whether the layer is further down. */
#define LAYER_PRESENCE_FUNCTION "clLayerIsLoadedSPVMEND"

#define UNWRAP(...) __VA_ARGS__

/* X(result type, name, parameters, arguments) */
// clang-format off
#define OPENCL_HOOKS(X) \
    X(cl_context, clCreateContext, \
      (const cl_context_properties *properties, cl_uint num_devices, const cl_device_id *devices, \
       context_callback pfn_notify, void *user_data, cl_int *errcode_ret), \
      (properties, num_devices, devices, pfn_notify, user_data, errcode_ret)) \
    X(cl_context, clCreateContextFromType, \
      (const cl_context_properties *properties, cl_device_type device_type, context_callback pfn_notify, \
       void *user_data, cl_int *errcode_ret), \
      (properties, device_type, pfn_notify, user_data, errcode_ret)) \
    X(cl_program, clCreateProgramWithSource, \
      (cl_context context, cl_uint count, const char **strings, const size_t *lengths, cl_int *errcode_ret), \
      (context, count, strings, lengths, errcode_ret)) \
    X(cl_program, clCreateProgramWithIL, (cl_context context, const void *il, size_t length, cl_int *errcode_ret), \
      (context, il, length, errcode_ret)) \
    X(cl_program, clCreateProgramWithBinary, \
      (cl_context context, cl_uint num_devices, const cl_device_id *device_list, const size_t *lengths, \
       const unsigned char **binaries, cl_int *binary_status, cl_int *errcode_ret), \
      (context, num_devices, device_list, lengths, binaries, binary_status, errcode_ret)) \
    X(cl_program, clCreateProgramWithBuiltInKernels, \
      (cl_context context, cl_uint num_devices, const cl_device_id *device_list, const char *kernel_names, \
       cl_int *errcode_ret), \
      (context, num_devices, device_list, kernel_names, errcode_ret)) \
    X(cl_int, clRetainProgram, (cl_program program), (program)) \
    X(cl_int, clReleaseProgram, (cl_program program), (program)) \
    X(cl_int, clBuildProgram, \
      (cl_program program, cl_uint num_devices, const cl_device_id *device_list, const char *options, \
       build_callback pfn_notify, void *user_data), \
      (program, num_devices, device_list, options, pfn_notify, user_data)) \
    X(cl_int, clCompileProgram, \
      (cl_program program, cl_uint num_devices, const cl_device_id *device_list, const char *options, \
       cl_uint num_input_headers, const cl_program *input_headers, const char **header_include_names, \
       build_callback pfn_notify, void *user_data), \
      (program, num_devices, device_list, options, num_input_headers, input_headers, header_include_names, \
       pfn_notify, user_data)) \
    X(cl_program, clLinkProgram, \
      (cl_context context, cl_uint num_devices, const cl_device_id *device_list, const char *options, \
       cl_uint num_input_programs, const cl_program *input_programs, build_callback pfn_notify, void *user_data, \
       cl_int *errcode_ret), \
      (context, num_devices, device_list, options, num_input_programs, input_programs, pfn_notify, user_data, \
       errcode_ret)) \
    X(cl_int, clGetProgramInfo, \
      (cl_program program, cl_program_info param_name, size_t param_value_size, void *param_value, \
       size_t *param_value_size_ret), \
      (program, param_name, param_value_size, param_value, param_value_size_ret)) \
    X(cl_int, clGetProgramBuildInfo, \
      (cl_program program, cl_device_id device, cl_program_build_info param_name, size_t param_value_size, \
       void *param_value, size_t *param_value_size_ret), \
      (program, device, param_name, param_value_size, param_value, param_value_size_ret)) \
    X(cl_int, clSetProgramSpecializationConstant, \
      (cl_program program, cl_uint spec_id, size_t spec_size, const void *spec_value), \
      (program, spec_id, spec_size, spec_value)) \
    X(cl_kernel, clCreateKernel, (cl_program program, const char *kernel_name, cl_int *errcode_ret), \
      (program, kernel_name, errcode_ret)) \
    X(cl_int, clCreateKernelsInProgram, \
      (cl_program program, cl_uint num_kernels, cl_kernel *kernels, cl_uint *num_kernels_ret), \
      (program, num_kernels, kernels, num_kernels_ret)) \
    X(cl_kernel, clCloneKernel, (cl_kernel source_kernel, cl_int *errcode_ret), (source_kernel, errcode_ret)) \
    X(cl_int, clRetainKernel, (cl_kernel kernel), (kernel)) \
    X(cl_int, clReleaseKernel, (cl_kernel kernel), (kernel)) \
    X(cl_int, clGetKernelInfo, \
      (cl_kernel kernel, cl_kernel_info param_name, size_t param_value_size, void *param_value, \
       size_t *param_value_size_ret), \
      (kernel, param_name, param_value_size, param_value, param_value_size_ret)) \
    X(cl_int, clGetKernelArgInfo, \
      (cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info param_name, size_t param_value_size, \
       void *param_value, size_t *param_value_size_ret), \
      (kernel, arg_indx, param_name, param_value_size, param_value, param_value_size_ret)) \
    X(cl_int, clGetDeviceInfo, \
      (cl_device_id device, cl_device_info param_name, size_t param_value_size, void *param_value, \
       size_t *param_value_size_ret), \
      (device, param_name, param_value_size, param_value, param_value_size_ret)) \
    X(void *, clGetExtensionFunctionAddress, (const char *func_name), (func_name)) \
    X(void *, clGetExtensionFunctionAddressForPlatform, (cl_platform_id platform, const char *func_name), \
      (platform, func_name))
// clang-format on

/* What the hooks call, besides the functions above. */
// clang-format off
#define OPENCL_HELPERS(X) \
    X(clGetPlatformInfo) X(clGetContextInfo) X(clGetDeviceIDs) X(clCreateBuffer) X(clReleaseMemObject) X(clSetKernelArg) \
    X(clCreateCommandQueue) X(clReleaseCommandQueue) X(clEnqueueNDRangeKernel) X(clFinish)
// clang-format on

#define DECLARE_HOOK(type, name, parameters, arguments) \
    type hook_##name(const struct opencl_entrance *entrance, UNWRAP parameters);
OPENCL_HOOKS(DECLARE_HOOK)
#undef DECLARE_HOOK

cl_program hook_clCreateProgramWithILKHR(const struct opencl_entrance *entrance, cl_context context,
                                         const void *il, size_t length, cl_int *errcode_ret);

/* Answers a clGet...Info call with these bytes. */
cl_int opencl_answer(const void *answer, size_t answer_size, size_t size, void *value, size_t *size_ret);
cl_int opencl_answer_string(const char *string, size_t size, void *value, size_t *size_ret);

/* The OpenCL calls that the capture library steps into. It stands between the program and spvmend's own
 * layer, so it sees code as the program wrote it. Only `spvmend verify` loads it. */
#pragma once

#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include "icd_layer/hooks/api.h"

enum {
    DEVICE_LIMIT = 256 /* in one context */
};

typedef void(CL_CALLBACK *program_callback)(cl_program program, void *data);
typedef void(CL_CALLBACK *free_callback)(cl_command_queue queue, cl_uint count, void **pointers, void *data);

#define WAITS cl_uint wait_count, const cl_event *waits, cl_event *event
#define WAIT_ARGS wait_count, waits, event

/* X(version, result type, name, parameters, arguments) */
// clang-format off
#define CAPTURE_HOOKS(X) \
    X("1.0", cl_program, clCreateProgramWithSource, \
      (cl_context context, cl_uint count, const char **strings, const size_t *lengths, cl_int *error), \
      (context, count, strings, lengths, error)) \
    X("2.1", cl_program, clCreateProgramWithIL, \
      (cl_context context, const void *il, size_t length, cl_int *error), \
      (context, il, length, error)) \
    X("1.0", cl_program, clCreateProgramWithBinary, \
      (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *lengths, \
       const unsigned char **binaries, cl_int *statuses, cl_int *error), \
      (context, count, devices, lengths, binaries, statuses, error)) \
    X("1.2", cl_program, clCreateProgramWithBuiltInKernels, \
      (cl_context context, cl_uint count, const cl_device_id *devices, const char *names, cl_int *error), \
      (context, count, devices, names, error)) \
    X("2.2", cl_int, clSetProgramSpecializationConstant, \
      (cl_program program, cl_uint id, size_t size, const void *value), \
      (program, id, size, value)) \
    X("1.0", cl_int, clBuildProgram, \
      (cl_program program, cl_uint count, const cl_device_id *devices, const char *options, \
       program_callback notify, void *data), \
      (program, count, devices, options, notify, data)) \
    X("1.2", cl_int, clCompileProgram, \
      (cl_program program, cl_uint count, const cl_device_id *devices, const char *options, \
       cl_uint header_count, const cl_program *headers, const char **names, program_callback notify, \
       void *data), \
      (program, count, devices, options, header_count, headers, names, notify, data)) \
    X("1.2", cl_program, clLinkProgram, \
      (cl_context context, cl_uint count, const cl_device_id *devices, const char *options, \
       cl_uint input_count, const cl_program *inputs, program_callback notify, void *data, cl_int *error), \
      (context, count, devices, options, input_count, inputs, notify, data, error)) \
    X("1.0", cl_int, clGetProgramInfo, \
      (cl_program program, cl_program_info name, size_t size, void *value, size_t *size_ret), \
      (program, name, size, value, size_ret)) \
    X("1.0", cl_kernel, clCreateKernel, \
      (cl_program program, const char *name, cl_int *error), \
      (program, name, error)) \
    X("1.0", cl_int, clCreateKernelsInProgram, \
      (cl_program program, cl_uint count, cl_kernel *kernels, cl_uint *count_ret), \
      (program, count, kernels, count_ret)) \
    X("2.1", cl_kernel, clCloneKernel, (cl_kernel source, cl_int *error), (source, error)) \
    X("1.0", cl_int, clSetKernelArg, \
      (cl_kernel kernel, cl_uint index, size_t size, const void *value), \
      (kernel, index, size, value)) \
    X("2.0", cl_int, clSetKernelArgSVMPointer, \
      (cl_kernel kernel, cl_uint index, const void *pointer), \
      (kernel, index, pointer)) \
    X("2.0", void *, clSVMAlloc, \
      (cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment), \
      (context, flags, size, alignment)) \
    X("2.0", void, clSVMFree, (cl_context context, void *pointer), (context, pointer)) \
    X("2.0", cl_int, clEnqueueSVMFree, \
      (cl_command_queue queue, cl_uint count, void **pointers, free_callback notify, void *data, WAITS), \
      (queue, count, pointers, notify, data, WAIT_ARGS)) \
    X("1.1", cl_event, clCreateUserEvent, (cl_context context, cl_int *error), (context, error)) \
    X("1.1", cl_int, clSetUserEventStatus, (cl_event event, cl_int value), (event, value)) \
    X("1.0", cl_int, clEnqueueNDRangeKernel, \
      (cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset, \
       const size_t *global, const size_t *local, WAITS), \
      (queue, kernel, dimensions, offset, global, local, WAIT_ARGS)) \
    X("1.0", cl_int, clEnqueueTask, \
      (cl_command_queue queue, cl_kernel kernel, WAITS), \
      (queue, kernel, WAIT_ARGS)) \
    X("1.0", cl_int, clEnqueueReadBuffer, \
      (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size, void *host, \
       WAITS), \
      (queue, buffer, blocks, offset, size, host, WAIT_ARGS)) \
    X("1.0", cl_int, clFinish, (cl_command_queue queue), (queue)) \
    X("1.0", cl_int, clWaitForEvents, (cl_uint count, const cl_event *events), (count, events)) \
    X("1.0", void *, clGetExtensionFunctionAddress, (const char *name), (name)) \
    X("1.2", void *, clGetExtensionFunctionAddressForPlatform, \
      (cl_platform_id platform, const char *name), \
      (platform, name)) \
    OBJECT_HOOKS(X)

/* These make what a kernel can take as an argument. */
#define OBJECT_HOOKS(X) \
    X("1.0", cl_mem, clCreateBuffer, \
      (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *error), \
      (context, flags, size, host, error)) \
    X("3.0", cl_mem, clCreateBufferWithProperties, \
      (cl_context context, const cl_mem_properties *properties, cl_mem_flags flags, size_t size, \
       void *host, cl_int *error), \
      (context, properties, flags, size, host, error)) \
    X("1.1", cl_mem, clCreateSubBuffer, \
      (cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void *region, cl_int *error), \
      (buffer, flags, type, region, error)) \
    X("1.0", cl_mem, clCreateFromGLBuffer, \
      (cl_context context, cl_mem_flags flags, cl_GLuint name, cl_int *error), \
      (context, flags, name, error)) \
    X("1.2", cl_mem, clCreateImage, \
      (cl_context context, cl_mem_flags flags, const cl_image_format *format, const cl_image_desc *shape, \
       void *host, cl_int *error), \
      (context, flags, format, shape, host, error)) \
    X("3.0", cl_mem, clCreateImageWithProperties, \
      (cl_context context, const cl_mem_properties *properties, cl_mem_flags flags, \
       const cl_image_format *format, const cl_image_desc *shape, void *host, cl_int *error), \
      (context, properties, flags, format, shape, host, error)) \
    X("1.0", cl_mem, clCreateImage2D, \
      (cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width, size_t height, \
       size_t pitch, void *host, cl_int *error), \
      (context, flags, format, width, height, pitch, host, error)) \
    X("1.0", cl_mem, clCreateImage3D, \
      (cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width, size_t height, \
       size_t depth, size_t pitch, size_t slice_pitch, void *host, cl_int *error), \
      (context, flags, format, width, height, depth, pitch, slice_pitch, host, error)) \
    X("1.2", cl_mem, clCreateFromGLTexture, \
      (cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint level, cl_GLuint name, \
       cl_int *error), \
      (context, flags, target, level, name, error)) \
    X("2.0", cl_mem, clCreatePipe, \
      (cl_context context, cl_mem_flags flags, cl_uint size, cl_uint count, \
       const cl_pipe_properties *properties, cl_int *error), \
      (context, flags, size, count, properties, error)) \
    X("1.0", cl_sampler, clCreateSampler, \
      (cl_context context, cl_bool is_normalised, cl_addressing_mode addressing, cl_filter_mode filter, \
       cl_int *error), \
      (context, is_normalised, addressing, filter, error)) \
    X("2.0", cl_sampler, clCreateSamplerWithProperties, \
      (cl_context context, const cl_sampler_properties *properties, cl_int *error), \
      (context, properties, error))

/* What the hooks call, besides the functions above. */
#define CAPTURE_HELPERS(X) \
    X(clGetPlatformInfo) X(clGetDeviceInfo) X(clGetContextInfo) X(clGetCommandQueueInfo) X(clGetKernelInfo) \
    X(clGetProgramBuildInfo) X(clGetMemObjectInfo) X(clGetEventInfo) X(clSetMemObjectDestructorCallback) \
    X(clReleaseMemObject) X(clReleaseEvent) X(clEnqueueCopyBuffer) X(clEnqueueSVMMemcpy) X(clFlush)
// clang-format on

#define DECLARE_CAPTURE(version, type, name, parameters, arguments) type capture_##name parameters;
CAPTURE_HOOKS(DECLARE_CAPTURE)
#undef DECLARE_CAPTURE

/* What lies below us. */
extern cl_icd_dispatch next;

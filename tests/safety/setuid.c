/* safety-setuid LAYER SOURCE prints AT_SECURE, and then the source that the driver got through the layer.
 * Loaders may ignore OPENCL_LAYERS in a setuid program, so it stacks the layer on the driver itself. */
#include "icd_layer/hooks/api.h"
#include "tests/safety/require.h"

#include <dlfcn.h>
#include <sys/auxv.h>

int main(int argc, char **argv)
{
    require(argc == 3);
    cl_context context = NULL;
    cl_platform_id platforms[16];
    cl_uint count = 0;
    clGetPlatformIDs(16, platforms, &count);
    for (cl_uint i = 0; i < count && !context; i++) {
        cl_device_id device;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL) == CL_SUCCESS)
            context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    }
    void *library = dlopen(argv[1], RTLD_NOW);
    require(context && library);

    const cl_icd_dispatch *driver = *(const cl_icd_dispatch **)context, *layer;
    pfn_clInitLayer initialise = (pfn_clInitLayer)dlsym(library, "clInitLayer");
    require(initialise(sizeof(*driver) / sizeof(void *), driver, &count, &layer) == CL_SUCCESS);
    const char *source = argv[2];
    cl_program program = layer->clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    require(layer->clBuildProgram(program, 0, NULL, NULL, NULL, NULL) == CL_SUCCESS);
    cl_kernel kernel = layer->clCreateKernel(program, "k", NULL);
    require(driver->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL) == CL_SUCCESS);

    static char got[1 << 20];
    require(driver->clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof(got), got, NULL) == CL_SUCCESS);
    printf("%lu\n%s", getauxval(AT_SECURE), got);
    return 0;
}

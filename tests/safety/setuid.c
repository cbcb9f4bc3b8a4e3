/* safety-setuid LAYER SOURCE prints AT_SECURE, and then the source that the driver got through the layer.
 * Loaders may ignore OPENCL_LAYERS in a setuid program, so it stacks the layer on the driver itself. */
#include "icd_layer/hooks/api.h"
#include "tests/safety/require.h"

#include <dlfcn.h>
#include <sys/auxv.h>

static const cl_icd_dispatch *driver;

/* PoCL's compiler cannot run in a setuid program. */
static cl_int print_source(cl_program program, cl_uint count, const cl_device_id *devices,
                           const char *options, void (*notify)(cl_program, void *), void *user_data)
{
    (void)count, (void)devices, (void)options, (void)notify, (void)user_data;
    static char source[1 << 20];
    require(driver->clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof(source), source, NULL) == CL_SUCCESS);
    return fputs(source, stdout) < 0;
}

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

    const cl_icd_dispatch *layer;
    driver = *(const cl_icd_dispatch **)context;
    static cl_icd_dispatch below;
    below = *driver;
    below.clBuildProgram = print_source;
    pfn_clInitLayer initialise = (pfn_clInitLayer)dlsym(library, "clInitLayer");
    require(initialise(sizeof(below) / sizeof(void *), &below, &count, &layer) == CL_SUCCESS);
    printf("%lu\n", getauxval(AT_SECURE));
    const char *source = argv[2];
    cl_program program = layer->clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    return layer->clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
}

/* safety-reload LOADER COUNT SOURCE: loads an OpenCL loader, creates a program and unloads the loader, COUNT
 * times. It prints how often the loader really left the process. */
#include "icd_layer/hooks/api.h"
#include "tests/safety/require.h"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALL(name) ((__typeof__(name) *)dlsym(loader, #name))

static void create_program(void *loader, const char *source)
{
    cl_platform_id platform;
    cl_device_id device;
    require(CALL(clGetPlatformIDs)(1, &platform, NULL) == CL_SUCCESS);
    require(CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS);
    cl_context context = CALL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = CALL(clCreateProgramWithSource)(context, 1, &source, NULL, NULL);
    require(CALL(clBuildProgram)(program, 0, NULL, NULL, NULL, NULL) == CL_SUCCESS);
    require(CALL(clReleaseProgram)(program) == CL_SUCCESS && CALL(clReleaseContext)(context) == CL_SUCCESS);
}

int main(int argc, char **argv)
{
    require(argc == 4);
    int unloaded = 0;
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        void *loader = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
        require(loader);
        create_program(loader, argv[3]);
        dlclose(loader);
        loader = dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD);
        unloaded += !loader;
        if (loader)
            dlclose(loader);

        /* This would call a fork handler that has been unmapped. */
        pid_t child = fork();
        if (child == 0)
            _exit(0);
        int status;
        require(waitpid(child, &status, 0) == child && status == 0);
    }
    printf("%d\n", unloaded);
    return 0;
}

/* A program that can do without OpenCL and Level Zero, and looks for them in both usual ways. */
#include "icd_layer/hooks/api.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>

#pragma weak clCreateProgramWithSource

int main(int argc, char **argv)
{
    printf("error at start: %s\n", dlerror() ? "yes" : "no");
    for (int i = 1; i < argc; i++) {
        void *function = dlsym(RTLD_DEFAULT, argv[i]);
        printf("%s: %s, error: %s\n", argv[i], function ? "found" : "missing", dlerror() ? "yes" : "no");
    }
    cl_int status = CL_INVALID_OPERATION;
    bool made =
        argc == 1 && clCreateProgramWithSource && clCreateProgramWithSource(NULL, 0, NULL, NULL, &status);
    printf("program: %s, status %d\n", made ? "made" : "none", status);
    return 0;
}

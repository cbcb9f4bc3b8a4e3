/* A mock of NVIDIA's driver, for machines with no card: an OpenCL layer over one real device, whose binaries
 * are PTX. It cannot run PTX. A program made from PTX has a kernel `k`, which stores the length of that text,
 * and the build's -DOPTION.
 *
 *   MOCK_PTX          the file that is the binary of every program made from source
 *   MOCK_PTX_REFUSE   PTX that holds this text does not build */
#include "tests/support/test_layer/layer.h"
#include "engine/base/file.h"
#include "engine/base/words.h"

#include <stdlib.h>
#include <string.h>

/* The stand-in's source carries the PTX, so that the mock needs no table of programs. */
static const char OPENING[] = "\n#if 0 /* PTX */\n", CLOSING[] = "\n#endif\n";

static cl_int get_platform_info(cl_platform_id id, cl_platform_info what, size_t size, void *out,
                                size_t *size_out)
{
    static const char NAME[] = "NVIDIA CUDA";
    return what == CL_PLATFORM_NAME ? answer(NAME, sizeof(NAME), size, out, size_out)
                                    : next->clGetPlatformInfo(id, what, size, out, size_out);
}

static void add_ptx(struct text *ptx, cl_program program)
{
    AUTO_TEXT struct text source = {0};
    size_t size = 0;
    next->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    if (size)
        next->clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, text_extend(&source, size), NULL);
    const char *opening = strstr(text_string(&source), OPENING), *path = getenv("MOCK_PTX");
    if (opening)
        text_add_bytes(ptx, opening + strlen(OPENING), strlen(opening) - strlen(OPENING) - strlen(CLOSING));
    else if (!path || read_file(path, SIZE_MAX / 2, ptx))
        abort();
}

/* As NVIDIA's does, a binary ends with a NUL. */
static cl_int get_program_info(cl_program program, cl_program_info what, size_t size, void *out,
                               size_t *size_out)
{
    if (what != CL_PROGRAM_BINARY_SIZES && what != CL_PROGRAM_BINARIES)
        return next->clGetProgramInfo(program, what, size, out, size_out);
    AUTO_TEXT struct text ptx = {0};
    add_ptx(&ptx, program);
    if (what == CL_PROGRAM_BINARY_SIZES)
        return answer(&(size_t){ptx.length + 1}, sizeof(size_t), size, out, size_out);
    if (out && *(char **)out)
        memcpy(*(char **)out, text_string(&ptx), ptx.length + 1);
    if (size_out)
        *size_out = sizeof(char *);
    return CL_SUCCESS;
}

static cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries, cl_int *statuses,
                                     cl_int *status)
{
    if (count != 1 || !devices)
        abort();
    AUTO_TEXT struct text binary = {0}, source = {0};
    text_add_bytes(&binary, binaries[0], sizes[0]);
    const char *ptx = text_string(&binary), *refused = getenv("MOCK_PTX_REFUSE");
    if (refused && strstr(ptx, refused))
        text_add(&source, "#error the mock refuses this PTX\n");
    text_add(&source, "#ifndef OPTION\n#define OPTION 0\n#endif\n");
    text_printf(&source, "kernel void k(global int *w) { w[0] = %zu; w[1] = OPTION; }", strlen(ptx));
    text_printf(&source, "%s%s%s", OPENING, ptx, CLOSING);
    if (statuses)
        *statuses = CL_SUCCESS;
    return next->clCreateProgramWithSource(context, 1, (const char **)&source.data, NULL, status);
}

const cl_icd_dispatch TEST_LAYER = {
    .clGetPlatformInfo = get_platform_info,
    .clGetProgramInfo = get_program_info,
    .clCreateProgramWithBinary = create_with_binary,
};

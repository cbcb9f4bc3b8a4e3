#include "cli/doctor/proof.h"

#include "cli/common/cli.h"
#include "cli/common/scratch.h"
#include "cli/probe/trials.h"
#include "engine/base/file.h"

#include <inttypes.h>
#include <string.h>

#define KERNEL "// input = 0\n// right = %1$d\nkernel void k(global int *w) { w[0] = %1$d; }\n"
#define SHADER                                          \
    "; input = 0\n; right = %1$d\n"                     \
    "OpCapability Shader\n"                             \
    "OpMemoryModel Logical GLSL450\n"                   \
    "OpEntryPoint GLCompute %%main \"main\"\n"          \
    "OpExecutionMode %%main LocalSize 1 1 1\n"          \
    "OpDecorate %%block BufferBlock\n"                  \
    "OpMemberDecorate %%block 0 Offset 0\n"             \
    "OpDecorate %%buffer DescriptorSet 0\n"             \
    "OpDecorate %%buffer Binding 0\n"                   \
    "%%void = OpTypeVoid\n"                             \
    "%%signature = OpTypeFunction %%void\n"             \
    "%%int = OpTypeInt 32 1\n"                          \
    "%%block = OpTypeStruct %%int\n"                    \
    "%%to_block = OpTypePointer Uniform %%block\n"      \
    "%%to_int = OpTypePointer Uniform %%int\n"          \
    "%%zero = OpConstant %%int 0\n"                     \
    "%%value = OpConstant %%int %1$d\n"                 \
    "%%buffer = OpVariable %%to_block Uniform\n"        \
    "%%main = OpFunction %%void None %%signature\n"     \
    "%%entry = OpLabel\n"                               \
    "%%slot = OpAccessChain %%to_int %%buffer %%zero\n" \
    "OpStore %%slot %%value\n"                          \
    "OpReturn\n"                                        \
    "OpFunctionEnd\n"

static const struct probe *program_that_writes(struct arena *arena, enum api api, int value)
{
    struct reporter reporter = stderr_reporter();
    const struct probe *probe = api == API_OPENCL
                                    ? probe_parse(arena, "proof.cl", format(KERNEL, value), &reporter)
                                    : probe_parse(arena, "proof.spvasm", format(SHADER, value), &reporter);
    need_memory(probe);
    return probe;
}

/* NULL if the driver ran our code in place of the program's. */
static const char *try_swap(const struct found_device *found, bool preloads)
{
    AUTO_ARENA struct arena arena = {0};
    const struct probe *given = program_that_writes(&arena, found->device.api, 1);
    const struct probe *swapped = program_that_writes(&arena, found->device.api, 2);
    const char *folder = scratch_folder();
    const char *path =
        format("%s/%016" PRIx64 ".edit.%s", folder, hash_bytes(0, given->code.start, given->code.length),
               given->route == ROUTE_SOURCE ? "cl" : "spv");
    int error = replace_file(path, swapped->code.start, swapped->code.length);
    if (error)
        die("cannot write %s: %s", path, strerror(error));

    /* The runner is preloaded where the loader is said to take no layers. */
    struct found_loader loader = *found->loader;
    struct found_device reached = {found->device, &loader, found->index};
    loader.takes_layers = !preloads;
    struct strings variables = {0};
    strings_add(&variables, format("SPVMEND_OVERRIDE=%s", folder), NULL);
    AUTO_RESULT struct launch_result result =
        run_probe_alone(&reached, given, variables, DEFAULT_PROBE_TIME_LIMIT);
    list_free(variables);
    if (probe_came_right(given, &result))
        return "the loader did not use spvmend's layer";
    if (result.ending != LAUNCH_DONE)
        return format("a one-line kernel failed: %s", last_words(&result));
    return probe_came_right(swapped, &result) ? NULL : "the driver got a one-line kernel wrong";
}

struct proof prove_interception(const struct found_device *found)
{
    const char *problem = try_swap(found, false);
    if (!problem)
        return (struct proof){"layer", ""};
    bool preload_works = found->device.api == API_OPENCL && !try_swap(found, true);
    return (struct proof){preload_works ? "preload" : NULL, problem};
}

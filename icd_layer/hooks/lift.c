#include "icd_layer/hooks/lift.h"

#include "engine/base/file.h"
#include "engine/core/interpose.h"
#include "icd_layer/hooks/targets.h"

#include <dlfcn.h>
#include <spirv/unified1/OpenCL.std.h>
#include <string.h>
#include <unistd.h>

enum {
    DEVICE_SPIRV_EXTENSIONS_KHR = 0x12BA,
};

/* The runtime defines a macro that starts so and goes on with its own name for the processor. */
#define PROCESSOR_MACRO "__INTEL_OPENCL_CPU_"

/* The one that the runtime is linked with, and no other of that name. */
static const char *find_front_end(const cl_icd_dispatch *cl, cl_device_id device)
{
    void *in_runtime = function_of_device(cl, device, "clIcdGetPlatformIDsKHR");
    void *runtime = in_runtime ? keep_library_of(in_runtime) : NULL;
    void *compile = runtime ? find_function(runtime, "Compile") : NULL;
    Dl_info library;
    bool is_front_end =
        compile && is_in_library_named(compile, "libcommon_clang") && dladdr(compile, &library);
    return is_front_end ? library.dli_fname : NULL;
}

/* Empty where the device does not know the question. */
static struct span device_answer(const cl_icd_dispatch *cl, cl_device_id device, cl_device_info name,
                                 struct arena *arena)
{
    size_t size = 0;
    cl->clGetDeviceInfo(device, name, 0, NULL, &size);
    char *answer = size ? arena_alloc(arena, size + 1, 1) : NULL;
    bool is_read = answer && cl->clGetDeviceInfo(device, name, size, answer, NULL) == CL_SUCCESS;
    return is_read ? (struct span){answer, size} : span_of("");
}

/* The options that the runtime gives its front end, so that the source sees the same macros and built-ins. */
static void add_runtime_options(struct text *options, const cl_icd_dispatch *cl, cl_device_id device,
                                struct arena *arena)
{
    char *folder = getcwd(NULL, 0);
    text_printf(options, "-I\"%s\" -mstackrealign -cl-ext=-all",
                folder && !strchr(folder, '"') ? folder : ".");
    free(folder);
    const char *names = device_answer(cl, device, CL_DEVICE_EXTENSIONS, arena).start;
    for_each_word (extension, names, " ")
        text_printf(options, ",+%.*s", SPAN_ARGS(extension));

    /* clang has no switch for these, which are only macros. */
    AUTO_TEXT struct text macros = {0};
    if (words_contain(names, "cl_intel_device_attribute_query"))
        text_add(&macros, " -Dcl_intel_device_attribute_query=1");
    struct span answer = device_answer(cl, device, CL_DEVICE_OPENCL_C_FEATURES, arena);
    const cl_name_version *features = (const void *)answer.start;
    for (size_t i = 0; i < answer.length / sizeof(*features); i++) {
        const char *name = features[i].name;
        if (has_prefix(name, "__opencl_c_atomic_scope_") || has_prefix(name, "__opencl_c_work_group_"))
            text_printf(&macros, " -D%s=1", name);
        else
            text_printf(options, ",+%s", name);
    }
    text_printf(options, "%s -emit-spirv --spirv-ext=-all", text_string(&macros));
    options->failed |= macros.failed;

    answer = device_answer(cl, device, DEVICE_SPIRV_EXTENSIONS_KHR, arena);
    const char *const *extensions = (const void *)answer.start;
    for (size_t i = 0; i < answer.length / sizeof(*extensions); i++)
        text_printf(options, ",+%s", extensions[i]);
}

static void add_field(struct text *request, struct span text)
{
    text_add_bytes(request, text.start, strnlen(text.start, text.length));
    text_add_bytes(request, "", 1);
}

static void add_request(struct text *request, const cl_icd_dispatch *cl, cl_device_id device,
                        const char *library, const struct source_input *input)
{
    AUTO_ARENA struct arena arena = {0};
    add_field(request, span_of(library));
    add_field(request, span_of(input->options ? input->options : ""));
    add_runtime_options(request, cl, device, &arena);
    text_add_bytes(request, "", 1);
    struct version version = version_find(device_answer(cl, device, CL_DEVICE_VERSION, &arena).start);
    text_printf(request, "%u%u0%c", version.parts[0], version.parts[1], '\0');
    add_field(request, input->text);
    for (size_t i = 0; i < input->header_count; i++) {
        add_field(request, span_of(input->headers[i].name));
        add_field(request, input->headers[i].text);
    }
    request->failed |= arena.failed;
}

static bool processor_fuses(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("fma");
#else
    return true;
#endif
}

/* The runtime fuses a * b + c where the processor can, and never a call of mad. In SPIR-V both are mad, but
 * only the call has a name. So the others become fma, and round as they do without us. Halves are never
 * fused. */
static bool keep_contractions(const struct spv_module *module, uint32_t *words)
{
    bool *is_left = calloc(module->bound, sizeof(bool));
    if (!is_left)
        return false;
    spv_id set = 0;
    spv_for_each_in (inst, spv_begin(module), spv_end(module)) {
        uint32_t opcode = spv_opcode(inst), first = spv_arg(inst, 0), result = spv_result(inst);
        if (result >= module->bound || spv_result_type(inst) >= module->bound)
            continue;
        if (opcode == SpvOpExtInstImport && strcmp(spv_string_arg(inst, 0), "OpenCL.std") == 0)
            set = result;
        else if (opcode == SpvOpName && first < module->bound)
            is_left[first] = true;
        else if (opcode == SpvOpTypeFloat || opcode == SpvOpTypeVector)
            is_left[result] = opcode == SpvOpTypeFloat ? first == 16 : first < result && is_left[first];
        else if (opcode == SpvOpExtInst && first == set && spv_arg(inst, 1) == OpenCLstd_Mad &&
                 !is_left[result] && !is_left[spv_result_type(inst)])
            words[&spv_args(inst)[1] - words] = OpenCLstd_Fma;
    }
    free(is_left);
    return true;
}

bool lift_source(const cl_icd_dispatch *cl, cl_device_id device, const struct survey *survey,
                 const struct source_input *input, struct lifted *lifted, struct spv_module *module)
{
    struct text *code = &lifted->code, *problem = &lifted->problem;
    const char *library = cl->clCreateProgramWithIL ? find_front_end(cl, device) : NULL;
    if (!library) {
        text_add(problem, "the runtime has no libcommon_clang with the function Compile");
        return false;
    }
    if (survey_spells_part(survey, PROCESSOR_MACRO)) {
        text_add(problem,
                 "the source tests a macro " PROCESSOR_MACRO "..., which only the runtime can define");
        return false;
    }

    AUTO_TEXT struct text request = {0};
    add_request(&request, cl, device, library, input);
    if (request.failed || !lifter_run(&request, lifted))
        return false;
    const char *unreadable = spv_module_open(module, (const void *)code->data, code->length);
    if (unreadable)
        text_printf(problem, "%s gives no SPIR-V that spvmend can read: %s", base_name(library), unreadable);
    if (unreadable || !processor_fuses())
        return !unreadable;
    /* It is opened again, as it now holds other instructions. */
    return keep_contractions(module, (void *)code->data) &&
           !spv_module_open(module, (const void *)code->data, code->length);
}

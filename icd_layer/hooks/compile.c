/* The hooks that build, compile and link. Where we may have to try again, the driver builds without the
 * program's callback, and we call that afterwards: OpenCL allows it to come before the call returns. */
#include "engine/core/build.h"
#include "engine/core/events.h"
#include "icd_layer/hooks/records.h"
#include "icd_layer/hooks/targets.h"

#include <string.h>

struct request {
    enum {
        BUILD,
        COMPILE,
        LINK,
    } kind;
    const cl_icd_dispatch *cl;
    cl_context context;
    cl_program program; /* for a link, the result */
    cl_uint device_count;
    const cl_device_id *devices;
    cl_uint input_count; /* headers, or programs to link */
    const cl_program *inputs;
    const char **header_names;
    build_callback callback;
    void *user_data;
};

static int attempt(void *context, const char *options)
{
    struct request *r = context;
    if (r->kind == BUILD)
        return r->cl->clBuildProgram(r->program, r->device_count, r->devices, options, r->callback,
                                     r->user_data);
    if (r->kind == COMPILE)
        return r->cl->clCompileProgram(r->program, r->device_count, r->devices, options, r->input_count,
                                       r->inputs, r->header_names, r->callback, r->user_data);
    if (r->program)
        r->cl->clReleaseProgram(r->program);
    cl_int status = CL_SUCCESS;
    r->program = r->cl->clLinkProgram(r->context, r->device_count, r->devices, options, r->input_count,
                                      r->inputs, r->callback, r->user_data, &status);
    return status;
}

static cl_program copy_program(const cl_icd_dispatch *cl, cl_program program)
{
    AUTO_TEXT struct text storage = {0};
    cl_context context = NULL;
    size_t size = 0;
    cl->clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof(cl_context), &context, NULL);
    cl->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    char *source = size ? text_extend(&storage, size) : NULL;
    if (!source || cl->clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL) != CL_SUCCESS)
        return NULL;
    return cl->clCreateProgramWithSource(context, 1, (const char **)&source, NULL, NULL);
}

static int attempt_on_copy(void *context, const char *options)
{
    struct request copy = *(struct request *)context;
    copy.program = copy_program(copy.cl, copy.program);
    if (!copy.program) {
        warn_out_of_memory();
        return CL_OUT_OF_HOST_MEMORY;
    }
    int status = attempt(&copy, options);
    copy.cl->clReleaseProgram(copy.program);
    return status;
}

static bool copy_compiles(struct request r, const char *options)
{
    r.kind = COMPILE;
    return r.cl->clCompileProgram && attempt_on_copy(&r, options) == CL_SUCCESS;
}

/* Once the front end of Intel's CPU runtime has refused a program, every later build of it fails too. */
static bool allows_one_attempt(const struct plan_list *plans)
{
    list_for_each (plan, *plans)
        if (strcmp((*plan)->device.driver, "intel-cpu") == 0)
            return true;
    return false;
}

static cl_int build_what_is_taken(struct request *r, struct build *build, bool has_one_attempt)
{
    if (!has_one_attempt || !build->parts.count || copy_compiles(*r, build_options(build)))
        return build_with_retries(build, attempt, r);
    build_with_retries(build, attempt_on_copy, r);
    return attempt(r, build_options(build));
}

static bool reached_compiler(cl_int status)
{
    return status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE ||
           status == CL_COMPILE_PROGRAM_FAILURE || status == CL_LINK_PROGRAM_FAILURE;
}

static void find_targets(struct targets *targets, const struct request *r)
{
    if (r->devices)
        targets_of_devices(targets, r->cl, r->devices, r->device_count);
    else if (r->kind == LINK)
        targets_of_context(targets, r->cl, r->context);
    else
        targets_of_program(targets, r->cl, r->program);
}

static cl_int run_request(struct request *r, struct record *record, const char *options)
{
    AUTO_TARGETS struct targets targets = {0};
    struct build build = {.given = options};
    const struct program *program = &record->program;
    find_targets(&targets, r);
    build_add_program(&build, program, &targets.plans, r->kind == LINK);
    /* Before the build, as a callback may ask for them. */
    record_set_options(record, targets.devices, targets.device_count, options);

    if (build.parts.count || program->patches.length) {
        r->callback = NULL;
        r->user_data = NULL;
    }
    bool compiles_source = r->kind != LINK && program->route == ROUTE_SOURCE;
    cl_int status = build_what_is_taken(r, &build, compiles_source && allows_one_attempt(&targets.plans));
    build_record(&build, program, status);
    /* The module went in when the program was created, so there is no trying again without it. */
    if (status != CL_SUCCESS && reached_compiler(status) && program->patches.length)
        warn_refused(&program->quirks, &program->patches, false);
    build_free(&build);
    return status;
}

static bool holds_code(const struct request *r, cl_program_info kind)
{
    size_t size = 0;
    return r->cl->clGetProgramInfo(r->program, kind, 0, NULL, &size) == CL_SUCCESS && size > 1;
}

/* A program may be linked with the loader, and still look up the newer functions with dlsym. */
static void warn_if_bypassed(const struct request *r)
{
    AUTO_TARGETS struct targets targets = {0};
    find_targets(&targets, r);
    list_for_each (plan, targets.plans)
        if ((*plan)->step_count &&
            (holds_code(r, CL_PROGRAM_SOURCE) ||
             ((*plan)->device.features & SPV_FEATURE_SPIRV && holds_code(r, CL_PROGRAM_IL))))
            warn("a program was created out of spvmend's sight, so its results may be wrong; try --audit");
}

static cl_int build_or_compile(struct request *r, const char *options)
{
    /* With data and no callback, the call is wrong, and the driver should say so. */
    if (r->user_data && !r->callback)
        return attempt(r, options);
    struct record *record = records_retain(r->program);
    if (!record) {
        warn_if_bypassed(r);
        return attempt(r, options);
    }

    struct request given = *r;
    cl_int status = run_request(r, record, options);
    record_release(record);
    if (given.callback && !r->callback && reached_compiler(status))
        given.callback(r->program, given.user_data);
    return status;
}

cl_int hook_clBuildProgram(const struct opencl_entrance *entrance, cl_program program, cl_uint num_devices,
                           const cl_device_id *device_list, const char *options, build_callback pfn_notify,
                           void *user_data)
{
    struct request request = {BUILD, &entrance->next, NULL,     program, num_devices, device_list, 0, NULL,
                              NULL,  pfn_notify,      user_data};
    return build_or_compile(&request, options);
}

cl_int hook_clCompileProgram(const struct opencl_entrance *entrance, cl_program program, cl_uint num_devices,
                             const cl_device_id *device_list, const char *options, cl_uint num_input_headers,
                             const cl_program *input_headers, const char **header_include_names,
                             build_callback pfn_notify, void *user_data)
{
    struct request request = {COMPILE,           &entrance->next, NULL,
                              program,           num_devices,     device_list,
                              num_input_headers, input_headers,   header_include_names,
                              pfn_notify,        user_data};
    return build_or_compile(&request, options);
}

/* The linked program inherits its inputs' steps, as it may be a library that is linked again. */
static struct record *merge_inputs(const struct request *r)
{
    struct record *merged = NULL;
    for (cl_uint i = 0; r->inputs && i < r->input_count; i++) {
        struct record *input = records_retain(r->inputs[i]);
        if (!input)
            continue;
        if (merged || (merged = record_new()))
            program_inherit(&merged->program, &input->program);
        record_release(input);
    }
    return merged;
}

cl_program hook_clLinkProgram(const struct opencl_entrance *entrance, cl_context context, cl_uint num_devices,
                              const cl_device_id *device_list, const char *options,
                              cl_uint num_input_programs, const cl_program *input_programs,
                              build_callback pfn_notify, void *user_data, cl_int *errcode_ret)
{
    struct request r = {LINK,        &entrance->next,    context,        NULL, num_devices,
                        device_list, num_input_programs, input_programs, NULL, pfn_notify,
                        user_data};
    struct record *record = pfn_notify || !user_data ? merge_inputs(&r) : NULL;
    cl_int status = record ? run_request(&r, record, options) : attempt(&r, options);
    records_created(r.program, record);
    if (pfn_notify && !r.callback && r.program)
        pfn_notify(r.program, user_data);
    if (errcode_ret)
        *errcode_ret = status;
    return r.program;
}

/* The hooks that build, compile and link. Where we may have to try again, the driver builds without the
 * program's callback, and we call that afterwards: OpenCL allows it to come before the call returns. */
#include "engine/core/events.h"
#include "icd_layer/hooks/original.h"
#include "icd_layer/hooks/work.h"

/* If not, the driver should say so. */
static bool is_well_formed(const struct call *call)
{
    bool has_names = call->kind != CALL_COMPILE || !call->input_count || call->header_names;
    for (cl_uint i = 0; has_names && call->kind == CALL_COMPILE && i < call->input_count; i++)
        has_names = call->header_names[i];
    return has_names && (call->callback || !call->user_data) && !call->devices == !call->device_count &&
           !call->inputs == !call->input_count;
}

static bool holds_code(const cl_icd_dispatch *cl, cl_program program, cl_program_info kind)
{
    size_t size = 0;
    return cl->clGetProgramInfo(program, kind, 0, NULL, &size) == CL_SUCCESS && size > 1;
}

/* For code that we cannot look at. A program may be linked with the loader, and still look up the newer
 * functions with dlsym. */
static cl_int build_unread(const cl_icd_dispatch *cl, const struct call *call, cl_program program,
                           const char *why)
{
    AUTO_TARGETS struct targets targets = {0};
    targets_of_call(&targets, cl, call, program);
    struct account account = {.route =
                                  holds_code(cl, program, CL_PROGRAM_SOURCE) ? ROUTE_SOURCE : ROUTE_SPIRV};
    bool has_code = false;
    list_for_each (plan, targets.plans)
        has_code |= (*plan)->step_count &&
                    (account.route == ROUTE_SOURCE || ((*plan)->device.features & SPV_FEATURE_SPIRV &&
                                                       holds_code(cl, program, CL_PROGRAM_IL)));
    if (has_code) {
        warn("%s, so its results may be wrong", why);
        account_note_all(&account, &targets.plans, OUTCOME_UNREAD, why);
    }
    bool may_build = !has_code || account_settle(&account, &targets.plans, NULL);
    account_free(&account);
    return may_build ? call_driver(cl, call, &program) : call_failure(call);
}

/* No program with kernels may be built again. Only the one that has them can say so, in its driver's way. */
static bool is_held_by_kernels(const struct record *record, const struct call *call)
{
    struct call plain = *call;
    plain.callback = NULL;
    plain.user_data = NULL;
    cl_program program = record_executable(record);
    return record_has_kernels(record) && call_driver(record->cl, &plain, &program) == CL_INVALID_OPERATION;
}

static cl_int build_or_compile(const cl_icd_dispatch *cl, const struct call *call, cl_program program)
{
    if (!is_well_formed(call))
        return call_driver(cl, call, &program);
    AUTO_RECORD struct record *record = record_open(program);
    if (!record)
        return build_unread(cl, call, program, "a program was created out of spvmend's sight (try --audit)");
    if (is_held_by_kernels(record, call))
        return CL_INVALID_OPERATION;

    struct work work;
    struct call plain = *call;
    plain.callback = NULL;
    plain.user_data = NULL;
    bool is_prepared = work_prepare(&work, record, &plain);
    bool is_passed_on = is_prepared && call->callback && work_can_pass_on(&work);
    cl_int status = is_passed_on ? work_pass_on(&work, call)
                    : is_prepared
                        ? work_run(&work)
                        : build_unread(cl, &plain, program, "memory ran out while a program was built");
    work_free(&work);
    if (!is_prepared && changes_program(status))
        record_set_product(record, &(struct product){0});

    if (call->callback && !is_passed_on && reached_compiler(status)) {
        record_unlock(record);
        call->callback(program, call->user_data);
        record_lock(record);
    }
    return status;
}

cl_int hook_clBuildProgram(const struct opencl_entrance *entrance, cl_program program, cl_uint num_devices,
                           const cl_device_id *device_list, const char *options, build_callback pfn_notify,
                           void *user_data)
{
    struct call call = {CALL_BUILD, NULL, num_devices, device_list, options,
                        0,          NULL, NULL,        pfn_notify,  user_data};
    return build_or_compile(&entrance->next, &call, program);
}

cl_int hook_clCompileProgram(const struct opencl_entrance *entrance, cl_program program, cl_uint num_devices,
                             const cl_device_id *device_list, const char *options, cl_uint num_input_headers,
                             const cl_program *input_headers, const char **header_include_names,
                             build_callback pfn_notify, void *user_data)
{
    struct call call = {CALL_COMPILE,      NULL,          num_devices,          device_list, options,
                        num_input_headers, input_headers, header_include_names, pfn_notify,  user_data};
    return build_or_compile(&entrance->next, &call, program);
}

static bool has_known_input(const struct call *link)
{
    for (cl_uint i = 0; i < link->input_count; i++) {
        AUTO_RECORD struct record *input = record_open(link->inputs[i]);
        if (input)
            return true;
    }
    return false;
}

/* Without them the linked program has no original, which costs only answers and a fallback. */
static void keep_inputs(struct record *record, const struct call *link)
{
    for (cl_uint i = 0; record->product.is_changed && i < link->input_count; i++)
        record->product.was_original_tried |= !record_keep_input(record, link->inputs[i]);
}

static cl_int link_programs(const cl_icd_dispatch *cl, const struct call *call, cl_program *linked)
{
    if (!is_well_formed(call) || !has_known_input(call)) {
        cl_int status = call_driver(cl, call, linked);
        records_created(*linked, NULL);
        return status;
    }
    struct record *record = record_new(cl, (struct origin){.kind = ORIGIN_LINK, .context = call->context});
    struct work work;
    bool is_ours = record && work_prepare(&work, record, call);
    cl_int status = is_ours ? work_run(&work) : CL_SUCCESS;
    if (is_ours) {
        keep_inputs(record, call);
        *linked = record->handle;
    }
    if (record)
        work_free(&work);
    record_close(record);

    if (!is_ours) {
        status = link_inputs(cl, call, false, linked);
        records_created(*linked, NULL);
    } else if (call->callback && *linked) {
        call->callback(*linked, call->user_data);
    }
    return status;
}

cl_program hook_clLinkProgram(const struct opencl_entrance *entrance, cl_context context, cl_uint num_devices,
                              const cl_device_id *device_list, const char *options,
                              cl_uint num_input_programs, const cl_program *input_programs,
                              build_callback pfn_notify, void *user_data, cl_int *errcode_ret)
{
    struct call call = {CALL_LINK,          context,        num_devices, device_list, options,
                        num_input_programs, input_programs, NULL,        pfn_notify,  user_data};
    cl_program linked = NULL;
    cl_int status = link_programs(&entrance->next, &call, &linked);
    if (errcode_ret)
        *errcode_ret = status;
    return linked;
}

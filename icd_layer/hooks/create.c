/* The hooks that create and release programs. SPIR-V and PTX are mended here. Source has to wait for the
 * build, as only its options tell what it includes. */
#include "engine/core/events.h"
#include "engine/ptx/module.h"
#include "icd_layer/hooks/records.h"
#include "icd_layer/hooks/targets.h"

#include <string.h>

static void join_strings(struct text *source, cl_uint count, const char **strings, const size_t *lengths)
{
    for (cl_uint i = 0; i < count && strings[i]; i++) {
        size_t length = lengths && lengths[i] ? lengths[i] : strlen(strings[i]);
        /* A length that counts the string's NUL must not cut off the strings after it. */
        while (i + 1 < count && length && !strings[i][length - 1])
            length--;
        text_add_bytes(source, strings[i], length);
    }
}

static struct record *keep_source(const cl_icd_dispatch *cl, cl_context context, const struct text *source)
{
    const unsigned char *code = (const unsigned char *)text_string(source);
    struct origin origin = {ORIGIN_SOURCE, context, .count = 1, .codes = &code, .sizes = &source->length};
    struct record *record = record_new(cl, origin);
    if (!record || (!source->failed && origin_keep(&record->origin)))
        return record;
    warn_out_of_memory();
    record_close(record);
    return NULL;
}

cl_program hook_clCreateProgramWithSource(const struct opencl_entrance *entrance, cl_context context,
                                          cl_uint count, const char **strings, const size_t *lengths,
                                          cl_int *errcode_ret)
{
    const cl_icd_dispatch *cl = &entrance->next;
    AUTO_TARGETS struct targets targets = {0};
    AUTO_TEXT struct text source = {0};
    AUTO_RECORD struct record *record = NULL;
    cl_program handle = cl->clCreateProgramWithSource(context, count, strings, lengths, errcode_ret);
    if (handle)
        targets_of_context(&targets, cl, context);
    if (plans_need_code(&targets.plans)) {
        join_strings(&source, count, strings, lengths);
        record = keep_source(cl, context, &source);
    }
    records_created(handle, record);
    return handle;
}

/* A binary is the driver's own format, or SPIR-V on Intel's drivers, or PTX on NVIDIA's. */
static enum route route_of(const struct origin *origin, cl_uint index)
{
    const unsigned char *code = origin->codes[index];
    size_t size = origin->sizes[index];
    return origin->kind == ORIGIN_IL || spv_has_magic(code, size) ? ROUTE_SPIRV
           : ptx_is_text(code, size)                              ? ROUTE_PTX
                                                                  : ROUTE_BINARY;
}

static bool has_code(const struct origin *origin)
{
    for (cl_uint i = 0; origin->codes && origin->sizes && i < origin->count; i++)
        if (!origin->codes[i] || !origin->sizes[i])
            return false;
    return origin->codes && origin->sizes && origin->count;
}

/* Fills `mended`, whose codes are then `programs`'. Returns whether any has changed. */
static bool mend_each(struct record *record, struct program *programs, struct origin *mended, size_t *sizes,
                      const struct targets *targets)
{
    const struct origin *given = &record->origin;
    bool is_changed = false;
    for (cl_uint i = 0; i < given->count; i++) {
        AUTO_TARGETS struct targets own = {0};
        if (given->devices)
            targets_of_devices(&own, record->cl, &given->devices[i], 1);
        struct program *program = &programs[i];
        program_mend(program, own.plans.count ? &own.plans : &targets->plans, route_of(given, i),
                     given->codes[i], given->sizes[i]);
        mended->codes[i] = program->code ? program->code : given->codes[i];
        sizes[i] = program->code ? program->size : given->sizes[i];
        is_changed |= program->code != NULL;
        if (i == 0)
            record->given = (struct program){.route = program->route, .hash = program->hash};
        record->given.is_override |= program->is_override;
        program_inherit(&record->given, program);
    }
    return is_changed;
}

/* NULL if there is nothing to mend, or the driver will not have it. */
static cl_program create_mended(struct record *record, const struct targets *targets, cl_int *binary_status)
{
    AUTO_ARENA struct arena arena = {0};
    cl_uint count = record->origin.count;
    struct origin mended = record->origin;
    struct program *programs = arena_new(&arena, struct program, count);
    size_t *sizes = arena_new(&arena, size_t, count);
    mended.codes = arena_new(&arena, const unsigned char *, count);
    mended.sizes = sizes;

    cl_program handle = NULL;
    bool is_changed = !arena.failed && mend_each(record, programs, &mended, sizes, targets);
    if (arena.failed || (is_changed && !origin_keep(&record->origin))) {
        program_run_out_of_memory(&record->given);
        account_take_back(&record->given.account, OUTCOME_UNFINISHED, "out of memory");
    } else if (is_changed) {
        cl_int status = CL_SUCCESS;
        handle = origin_create(record->cl, &mended, binary_status, &status);
        if (!handle)
            account_take_back(&record->given.account, OUTCOME_REFUSED,
                              arena_printf(&arena, "error %d when the program was created", status));
    }
    for (cl_uint i = 0; programs && i < count; i++)
        program_free(&programs[i]);
    return handle;
}

static cl_program create_from(const cl_icd_dispatch *cl, const struct targets *targets,
                              const struct origin *given, cl_int *binary_status, cl_int *errcode_ret)
{
    AUTO_RECORD struct record *record =
        has_code(given) && plans_need_code(&targets->plans) ? record_new(cl, *given) : NULL;
    cl_program handle = record ? create_mended(record, targets, binary_status) : NULL;
    if (record) {
        record->is_handle_mended = record->product.is_changed = handle && !record->given.is_override;
        if (!handle)
            origin_free(&record->origin);
    }
    if (!handle)
        handle = origin_create(cl, given, binary_status, errcode_ret);
    else if (errcode_ret)
        *errcode_ret = CL_SUCCESS;
    records_created(handle, record);
    return handle;
}

static cl_program create_from_il(const cl_icd_dispatch *cl, create_with_il create,
                                 const struct targets *targets, cl_context context, const void *il,
                                 size_t length, cl_int *errcode_ret)
{
    const unsigned char *code = il;
    struct origin given = {ORIGIN_IL, context, create, .count = 1, .codes = &code, .sizes = &length};
    return create_from(cl, targets, &given, NULL, errcode_ret);
}

cl_program hook_clCreateProgramWithIL(const struct opencl_entrance *entrance, cl_context context,
                                      const void *il, size_t length, cl_int *errcode_ret)
{
    const cl_icd_dispatch *cl = &entrance->next;
    AUTO_TARGETS struct targets targets = {0};
    targets_of_context(&targets, cl, context);
    return create_from_il(cl, cl->clCreateProgramWithIL, &targets, context, il, length, errcode_ret);
}

/* Each platform has its own function, so the context says which one the program means. */
cl_program hook_clCreateProgramWithILKHR(const struct opencl_entrance *entrance, cl_context context,
                                         const void *il, size_t length, cl_int *errcode_ret)
{
    static const char NAME[] = "clCreateProgramWithILKHR";
    const cl_icd_dispatch *cl = &entrance->next;
    AUTO_TARGETS struct targets targets = {0};
    targets_of_context(&targets, cl, context);

    void *create = targets.device_count ? function_of_device(cl, targets.devices[0], NAME) : NULL;
    if (!create)
        create = cl->clGetExtensionFunctionAddress(NAME);
    if (create)
        return create_from_il(cl, (create_with_il)create, &targets, context, il, length, errcode_ret);
    if (errcode_ret)
        *errcode_ret = targets.storage.failed ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_CONTEXT;
    return NULL;
}

cl_program hook_clCreateProgramWithBinary(const struct opencl_entrance *entrance, cl_context context,
                                          cl_uint num_devices, const cl_device_id *device_list,
                                          const size_t *lengths, const unsigned char **binaries,
                                          cl_int *binary_status, cl_int *errcode_ret)
{
    AUTO_TARGETS struct targets targets = {0};
    targets_of_devices(&targets, &entrance->next, device_list, num_devices);
    struct origin given = {ORIGIN_BINARIES,       context, NULL, num_devices, binaries, lengths,
                           .devices = device_list};
    return create_from(&entrance->next, &targets, &given, binary_status, errcode_ret);
}

cl_program hook_clCreateProgramWithBuiltInKernels(const struct opencl_entrance *entrance, cl_context context,
                                                  cl_uint num_devices, const cl_device_id *device_list,
                                                  const char *kernel_names, cl_int *errcode_ret)
{
    cl_program handle = entrance->next.clCreateProgramWithBuiltInKernels(context, num_devices, device_list,
                                                                         kernel_names, errcode_ret);
    records_created(handle, NULL);
    return handle;
}

cl_int hook_clSetProgramSpecializationConstant(const struct opencl_entrance *entrance, cl_program program,
                                               cl_uint spec_id, size_t spec_size, const void *spec_value)
{
    cl_int status =
        entrance->next.clSetProgramSpecializationConstant(program, spec_id, spec_size, spec_value);
    AUTO_RECORD struct record *record = status == CL_SUCCESS ? record_open(program) : NULL;
    if (record && record->is_handle_mended &&
        !origin_keep_constant(&record->origin, spec_id, spec_value, spec_size))
        return CL_OUT_OF_HOST_MEMORY;
    return status;
}

cl_int hook_clRetainProgram(const struct opencl_entrance *entrance, cl_program program)
{
    cl_int status = entrance->next.clRetainProgram(program);
    if (status == CL_SUCCESS)
        records_count_owner(program, true);
    return status;
}

cl_int hook_clReleaseProgram(const struct opencl_entrance *entrance, cl_program program)
{
    /* First, because afterwards another thread's new program may have this address. */
    records_count_owner(program, false);
    return entrance->next.clReleaseProgram(program);
}

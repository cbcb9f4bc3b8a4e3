#include "icd_layer/hooks/binary_stage.h"

#include "engine/core/build_options.h"
#include "engine/core/events.h"
#include "engine/ptx/module.h"
#include "engine/quirks/facts.h"
#include "icd_layer/hooks/binaries.h"

#include <string.h>

static bool is_binary_step(const struct plan *plan, const struct step *step)
{
    return step->patch && patch_acts_on_binaries(step->patch, plan->device.facts);
}

/* A binary was mended when it came in. */
static bool starts_from_source(const struct work *work)
{
    return work->record->origin.kind == ORIGIN_SOURCE || work->call.kind == CALL_LINK;
}

bool binary_stage_applies(const struct work *work)
{
    if (!starts_from_source(work) || work->call.kind == CALL_COMPILE ||
        options_contain(work->call.options, span_of("-create-library")))
        return false;
    const struct settings *settings = process_settings();
    list_for_each (plan, work->targets.plans) {
        if ((*plan)->device.facts & FACT_PTX_BINARIES && (settings->dump || settings->override))
            return true;
        for (size_t i = 0; i < (*plan)->step_count; i++)
            if (is_binary_step(*plan, &(*plan)->steps[i]))
                return true;
    }
    return false;
}

/* A fix that has no form for source lacks nothing if this stage serves it, now or at the link. */
static void leave_to_binaries(struct program *program)
{
    list_for_each (choice, program->choices) {
        const struct step *step = choice->step;
        list_for_each (entry, program->account.entries)
            if (is_binary_step(choice->plan, step) && entry->outcome == OUTCOME_NO_FORM &&
                (entry->step == step || (step->quirk && entry->step->quirk == step->quirk)))
                account_note(&program->account, entry->plan, entry->step, OUTCOME_NOT_NEEDED, NULL);
    }
}

static void note_unreadable(struct work *work)
{
    list_for_each (plan, work->targets.plans) {
        bool is_ptx = (*plan)->device.facts & FACT_PTX_BINARIES;
        for (const struct step *step = (*plan)->steps; step < (*plan)->steps + (*plan)->step_count; step++)
            if (is_binary_step(*plan, step) &&
                (!step->quirk || quirk_covers_route(step->quirk, is_ptx ? ROUTE_PTX : ROUTE_SOURCE)))
                account_note(&work->product.program.account, *plan, step, OUTCOME_NO_FRONT_END,
                             is_ptx
                                 ? "the driver gives no PTX for this program"
                                 : "the driver does not give this program's SPIR-V for all of its devices");
    }
}

/* False if the binary is not what the device's facts say. */
static bool mend_binary(struct program *compiled, const struct plan_list *plans, struct span binary,
                        const struct program *source)
{
    uint32_t facts = plans->count ? plans->items[0]->device.facts : 0;
    if (facts & FACT_SPIRV_BINARIES)
        return program_mend_envelope(compiled, plans, binary, source);
    if (!plans->count || !ptx_is_text(binary.start, binary.length))
        return false;
    program_mend(compiled, plans, ROUTE_PTX, binary.start, binary.length);
    return true;
}

/* Leaves in `binaries` those that are not empty, mended. Returns whether any has changed. */
static bool mend_binaries(struct work *work, struct binaries *binaries, struct account *account)
{
    bool is_changed = false;
    cl_uint kept = 0;
    for (cl_uint i = 0; i < binaries->count; i++) {
        unsigned char *code = binaries->codes[i];
        size_t size = binaries->sizes[i];
        if (!size)
            continue;
        struct program compiled = {0};
        AUTO_TARGETS struct targets own = {0};
        targets_of_devices(&own, work->record->cl, &binaries->devices[i], 1);
        if (!mend_binary(&compiled, &own.plans, (struct span){(const char *)code, size},
                         &work->product.program))
            note_unreadable(work);
        /* This is no saved binary: every other fix had its turn as source. */
        list_for_each (entry, compiled.account.entries)
            if (!is_binary_step(entry->plan, entry->step) || entry->outcome == OUTCOME_BINARY)
                entry->outcome = OUTCOME_NOT_NEEDED;
        text_free(&compiled.account.kernels);
        account_inherit(account, &compiled.account);

        is_changed |= compiled.code != NULL;
        binaries->devices[kept] = binaries->devices[i];
        binaries->sizes[kept] = compiled.code ? compiled.size : size;
        binaries->codes[kept] = compiled.code ? arena_alloc(&binaries->arena, compiled.size + 1, 1) : code;
        if (compiled.code && binaries->codes[kept])
            memcpy(binaries->codes[kept], compiled.code, compiled.size);
        kept++;
        program_free(&compiled);
    }
    binaries->count = kept;
    return is_changed;
}

/* With each device's own options, as some of them steer the step after PTX. */
static cl_int build_each(struct work *work, const struct binaries *binaries, cl_program shadow)
{
    const cl_icd_dispatch *cl = work->record->cl;
    if (work->history.count == 1)
        return cl->clBuildProgram(
            shadow, 0, NULL, work->call.kind == CALL_LINK ? NULL : build_options(&work->build), NULL, NULL);
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < binaries->count && status == CL_SUCCESS; i++) {
        const struct past_call *call = history_find(&work->history, binaries->devices[i]);
        status =
            cl->clBuildProgram(shadow, 1, &binaries->devices[i], call ? call->options : NULL, NULL, NULL);
    }
    return status;
}

/* NULL, with the reason in `log`, if the driver will not have them. */
static cl_program build_shadow(struct work *work, const struct binaries *binaries, struct text *log)
{
    const cl_icd_dispatch *cl = work->record->cl;
    cl_int status = CL_OUT_OF_HOST_MEMORY;
    cl_program shadow = NULL;
    if (!binaries->arena.failed)
        shadow = cl->clCreateProgramWithBinary(work->record->origin.context, binaries->count,
                                               binaries->devices, binaries->sizes,
                                               (const unsigned char **)binaries->codes, NULL, &status);
    if (shadow && (status = build_each(work, binaries, shadow)) == CL_SUCCESS)
        return shadow;
    add_build_log(log, cl, shadow, binaries->devices, binaries->count);
    if (!log->length)
        text_printf(log, "error %d", status);
    if (shadow)
        cl->clReleaseProgram(shadow);
    return NULL;
}

static bool all_have_fact(const struct work *work, enum fact fact)
{
    list_for_each (plan, work->targets.plans)
        if (!((*plan)->device.facts & fact))
            return false;
    return true;
}

/* Rusticl 22.3 aborts if it is asked for binaries while one of the program's devices has none. Of an empty
 * source, none has. */
static bool read_safely(const struct work *work, struct binaries *binaries)
{
    const cl_icd_dispatch *cl = work->record->cl;
    if (all_have_fact(work, FACT_SPIRV_BINARIES)) {
        if (binaries_read(binaries, cl, work->built, false) != CL_SUCCESS)
            return false;
        cl_uint present = 0;
        for (cl_uint i = 0; i < binaries->count; i++)
            present += binaries->sizes[i] != 0;
        if (present < binaries->count)
            return present == 0;
    }
    return binaries_read(binaries, cl, work->built, true) == CL_SUCCESS;
}

void binary_stage_run(struct work *work)
{
    struct product *product = &work->product;
    if (starts_from_source(work))
        leave_to_binaries(&product->program);
    if (!binary_stage_applies(work))
        return;
    AUTO_BINARIES struct binaries binaries = {0};
    if (!read_safely(work, &binaries)) {
        note_unreadable(work);
        return;
    }

    struct account account = {0};
    AUTO_TEXT struct text log = {0};
    if (mend_binaries(work, &binaries, &account)) {
        cl_program shadow = build_shadow(work, &binaries, &log);
        if (shadow) {
            product->base = work->built;
            product->asks_base = !all_have_fact(work, FACT_DESCRIBED_BINARIES);
            work->built = shadow;
        } else {
            account_take_back(&account, OUTCOME_REFUSED, log.data);
        }
    }
    /* PTX is logged as a program of its own. */
    if (all_have_fact(work, FACT_SPIRV_BINARIES))
        account_add_names(&account, OUTCOME_MENDED, &product->program.quirks, &product->program.patches);
    /* The account stays that of the source. */
    account.route = product->program.account.route;
    account.hash = product->program.account.hash;
    account_inherit(&product->program.account, &account);
    account_free(&account);
}

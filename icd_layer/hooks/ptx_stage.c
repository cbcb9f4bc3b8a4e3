#include "icd_layer/hooks/ptx_stage.h"

#include "engine/core/build_options.h"
#include "engine/core/events.h"
#include "engine/ptx/module.h"
#include "engine/quirks/facts.h"
#include "icd_layer/hooks/binaries.h"

#include <string.h>

static bool is_ptx_step(const struct plan *plan, const struct step *step)
{
    return plan->device.facts & FACT_PTX_BINARIES && step->patch && step->patch->ptx;
}

/* A binary was mended when it came in. */
static bool starts_from_source(const struct work *work)
{
    return work->record->origin.kind == ORIGIN_SOURCE || work->call.kind == CALL_LINK;
}

bool ptx_stage_applies(const struct work *work)
{
    if (!starts_from_source(work) || work->call.kind == CALL_COMPILE ||
        options_contain(work->call.options, span_of("-create-library")))
        return false;
    const struct settings *settings = process_settings();
    list_for_each (plan, work->targets.plans) {
        if ((*plan)->device.facts & FACT_PTX_BINARIES && (settings->dump || settings->override))
            return true;
        for (size_t i = 0; i < (*plan)->step_count; i++)
            if (is_ptx_step(*plan, &(*plan)->steps[i]))
                return true;
    }
    return false;
}

/* A fix that has no form for source lacks nothing if PTX serves it, now or at the link. */
static void leave_to_ptx(struct program *program)
{
    list_for_each (choice, program->choices) {
        const struct step *step = choice->step;
        list_for_each (entry, program->account.entries)
            if (is_ptx_step(choice->plan, step) && entry->outcome == OUTCOME_NO_FORM &&
                (entry->step == step || (step->quirk && entry->step->quirk == step->quirk)))
                account_note(&program->account, entry->plan, entry->step, OUTCOME_NOT_NEEDED, NULL);
    }
}

static void note_no_ptx(struct work *work)
{
    list_for_each (plan, work->targets.plans)
        for (const struct step *step = (*plan)->steps; step < (*plan)->steps + (*plan)->step_count; step++)
            if (is_ptx_step(*plan, step) && (!step->quirk || quirk_covers_route(step->quirk, ROUTE_PTX)))
                account_note(&work->product.program.account, *plan, step, OUTCOME_NO_FRONT_END,
                             "the driver gives no PTX for this program");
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
        struct program ptx = {0};
        AUTO_TARGETS struct targets own = {0};
        targets_of_devices(&own, work->record->cl, &binaries->devices[i], 1);
        if (own.plans.count && ptx_is_text(code, size))
            program_mend(&ptx, &own.plans, ROUTE_PTX, code, size);
        else
            note_no_ptx(work);
        /* This is no saved binary: every other fix had its turn as source. */
        list_for_each (entry, ptx.account.entries)
            if (!is_ptx_step(entry->plan, entry->step) || entry->outcome == OUTCOME_BINARY)
                entry->outcome = OUTCOME_NOT_NEEDED;
        text_free(&ptx.account.kernels);
        account_inherit(account, &ptx.account);

        is_changed |= ptx.code != NULL;
        binaries->devices[kept] = binaries->devices[i];
        binaries->sizes[kept] = ptx.code ? ptx.size : size;
        binaries->codes[kept] = ptx.code ? arena_alloc(&binaries->arena, ptx.size + 1, 1) : code;
        if (ptx.code && binaries->codes[kept])
            memcpy(binaries->codes[kept], ptx.code, ptx.size);
        kept++;
        program_free(&ptx);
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

void ptx_stage_run(struct work *work)
{
    struct product *product = &work->product;
    if (starts_from_source(work))
        leave_to_ptx(&product->program);
    if (!ptx_stage_applies(work))
        return;
    AUTO_BINARIES struct binaries binaries = {0};
    if (binaries_read(&binaries, work->record->cl, work->built, true) != CL_SUCCESS) {
        note_no_ptx(work);
        return;
    }

    struct account account = {0};
    AUTO_TEXT struct text log = {0};
    if (mend_binaries(work, &binaries, &account)) {
        cl_program shadow = build_shadow(work, &binaries, &log);
        if (shadow) {
            product->base = work->built;
            work->built = shadow;
        } else {
            account_take_back(&account, OUTCOME_REFUSED, log.data);
        }
    }
    /* The account stays that of the source. */
    account.route = product->program.account.route;
    account.hash = product->program.account.hash;
    account_inherit(&product->program.account, &account);
    account_free(&account);
}

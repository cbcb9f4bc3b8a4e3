#include "engine/core/program.h"

#include "engine/core/dump.h"
#include "engine/core/events.h"
#include "engine/core/ledger.h"
#include "engine/core/tally.h"
#include "engine/mend/ptx.h"
#include "engine/spirv/envelope.h"

bool plans_need_code(const struct plan_list *plans)
{
    list_for_each (plan, *plans)
        if ((*plan)->step_count)
            return true;
    return plans->count && (settings_watch_code(process_settings()) || process_settings()->require);
}

static void replace_code(struct program *program, void *code, size_t size)
{
    if (!code)
        return;
    free(program->code);
    program->code = code;
    program->size = size;
}

/* The other fixes had their turn before the driver compiled the source. */
static void keep_choices_without_form(struct program *program)
{
    size_t kept = 0;
    list_for_each (choice, program->choices)
        if (account_outcome(&program->account, choice->step) == OUTCOME_NO_FORM)
            program->choices.items[kept++] = *choice;
    program->choices.count = kept;
}

/* `program->route` is ROUTE_SOURCE for a module that the driver has made of source. */
static void mend_spirv(struct program *program, const struct plan_list *plans, struct span code)
{
    /* OpenCL does not promise that the bytes are aligned. */
    AUTO_TEXT struct text aligned = {0};
    if ((uintptr_t)code.start % sizeof(uint32_t)) {
        text_add_bytes(&aligned, code.start, code.length);
        code.start = aligned.data;
    }
    if (aligned.failed) {
        program_run_out_of_memory(program);
        return;
    }

    AUTO_MODULE struct spv_module module;
    const char *problem = spv_module_load(&module, (const uint32_t *)(const void *)code.start, code.length);
    if (problem) {
        if (spv_has_magic(code.start, code.length))
            warn("a module goes to the driver unmended, because %s", problem);
        account_note_all(&program->account, plans, OUTCOME_UNREAD, problem);
        return;
    }
    struct text *kernels = &program->account.kernels;
    spv_for_each_in (inst, spv_begin(&module), spv_after_modes(&module))
        if (spv_opcode(inst) == SpvOpEntryPoint)
            text_join(kernels, " ", spv_string_arg(inst, 2));
    if (kernels->failed) {
        program_run_out_of_memory(program);
    } else if (program_choose(program, plans,
                              &(struct code_facts){program->route, &module, text_string(kernels)})) {
        if (program->route == ROUTE_SOURCE)
            keep_choices_without_form(program);
        size_t size = 0;
        void *mended = program_patch_module(program, &module, &size);
        replace_code(program, mended, size);
    }
}

/* PTX is also a saved binary: only the ledger knows which fixes its source got. */
static void mend_ptx(struct program *program, const struct plan_list *plans, struct span code,
                     struct span original)
{
    struct text *kernels = &program->account.kernels;
    ptx_add_kernels(code, kernels);
    if (kernels->failed)
        program_run_out_of_memory(program);
    else
        program_choose(program, plans, &(struct code_facts){.route = ROUTE_PTX, NULL, text_string(kernels)});
    list_for_each (plan, *plans)
        ledger_recall(&program->account, *plan, original);
    size_t size = 0;
    void *mended = program_patch_ptx(program, code, &size);
    replace_code(program, mended, size);
}

static const char *file_name(struct text *name, const char *stem, enum route route)
{
    text_truncate(name, 0);
    text_printf(name, "%s.%s", stem, route_file_ending(route));
    return text_string(name);
}

struct span program_open(struct program *program, enum route route, struct span original)
{
    *program = (struct program){.route = route, .account = {.route = route}};
    if (!settings_watch_code(process_settings()))
        return original;
    program->hash = program->account.hash = code_hash(route, original);
    AUTO_TEXT struct text name = {0}, override = {0};
    if (route == ROUTE_BINARY || !read_override(program->hash, file_name(&name, "edit", route), &override))
        return original;
    program->is_override = true;
    replace_code(program, override.data, override.length);
    override = (struct text){0};
    return (struct span){program->code, program->size};
}

void program_record(const struct program *program, const struct plan_list *plans, struct span original)
{
    AUTO_TEXT struct text event = {0}, name = {0};
    if (program->route != ROUTE_BINARY && process_settings()->dump) {
        struct span after = program->code ? (struct span){program->code, program->size} : original;
        dump_file(program->hash, file_name(&name, "before", program->route), original.start, original.length);
        dump_file(program->hash, file_name(&name, "after", program->route), after.start, after.length);
    }
    AUTO_TEXT struct text sample = {0}, others = {0};
    if (plans->items[0]->has_quirks_off && program->route != ROUTE_BINARY)
        tally_save_sample(original, &sample);
    uint64_t key = hash_bytes(program->route, plans->items, plans->count * sizeof(struct plan *));
    key = hash_string(hash_string(key, program->quirks.data), program->patches.data);
    if (sample.length ? !event_start(&event, "program") : !event_start_counted(&event, "program", key))
        return;
    if (sample.length)
        record_add(&event, "sample", sample.data);
    record_add(&event, "api", api_name(plans->items[0]->device.api));
    record_add(&event, "device", plans->items[0]->device.name);
    for (size_t i = 1; i < plans->count; i++)
        text_join(&others, "\n", plans->items[i]->device.name);
    if (others.length)
        record_add(&event, "other_devices", others.data);
    record_add(&event, "route", route_name(program->route));
    record_add_hash(&event, "code", program->hash);
    record_add_words(&event, "kernels", text_string(&program->account.kernels));
    record_add_words(&event, "quirks", text_string(&program->quirks));
    record_add_words(&event, "patches", text_string(&program->patches));
    if (program->is_override)
        record_add(&event, "override", process_settings()->override);
    event_send(&event);
}

void program_mend(struct program *program, const struct plan_list *plans, enum route route, const void *code,
                  size_t size)
{
    struct span original = {code, size}, given = program_open(program, route, original);
    if (route == ROUTE_SPIRV) {
        mend_spirv(program, plans, given);
    } else if (route == ROUTE_PTX) {
        mend_ptx(program, plans, given, original);
    } else {
        program_choose(program, plans, &(struct code_facts){.route = ROUTE_BINARY, NULL, ""});
        list_for_each (plan, *plans)
            ledger_recall(&program->account, *plan, original);
    }
    program_record(program, plans, original);
}

bool program_mend_envelope(struct program *program, const struct plan_list *plans, struct span binary,
                           const struct program *source)
{
    struct span module = spv_envelope_content(binary);
    *program = (struct program){.route = ROUTE_SOURCE, .account = {.route = ROUTE_SOURCE}};
    if (module.length)
        mend_spirv(program, plans, module);
    if (!program->code)
        return module.length > 0;

    dump_file(source->hash, "lifted.spv", program->code, program->size);
    struct text refilled = {0};
    spv_envelope_refill(&refilled, binary, (struct span){program->code, program->size});
    if (refilled.failed) {
        text_free(&refilled);
        program_run_out_of_memory(program);
        account_take_back(&program->account, OUTCOME_UNFINISHED, "out of memory");
    }
    free(program->code);
    program->code = refilled.data;
    program->size = refilled.length;
    return true;
}

void program_inherit(struct program *linked, const struct program *input)
{
    account_inherit(&linked->account, &input->account);
    list_for_each (choice, input->choices) {
        const struct patch *patch = choice->step->patch;
        if (patch && words_contain(input->patches.data, patch->name))
            step_add_names(choice->step, &linked->quirks, &linked->patches);
        if (!list_push(linked->choices, *choice))
            program_run_out_of_memory(linked);
    }
}

void program_free(struct program *program)
{
    list_free(program->choices);
    account_free(&program->account);
    text_free(&program->quirks);
    text_free(&program->patches);
    free(program->code);
    program->code = NULL;
}

#include "engine/core/build.h"

#include "engine/core/build_options.h"
#include "engine/core/dump.h"
#include "engine/core/environment.h"
#include "engine/core/events.h"

#include <string.h>

bool build_add_part(struct build *build, struct program *program, enum stage stage, const struct step *step)
{
    struct build_part part = {stage, step, true, .job.patch = step ? step->patch : NULL};
    return list_push(build->parts, part) || program_run_out_of_memory(program);
}

/* What a quirk's options and variables come to in one build. */
struct additions {
    struct text options;
    struct text conflict;
    bool is_any_set;
};

static void add_options(struct additions *additions, const char *given, const char *wanted)
{
    for (struct span option; (option = next_option(&wanted)).length;) {
        additions->is_any_set = true;
        if (options_contradict(given, option))
            text_printf(&additions->conflict, "the program's own options rule out %.*s", SPAN_ARGS(option));
        else if (!options_contain(given, option))
            text_printf(&additions->options, " %.*s", SPAN_ARGS(option));
    }
}

/* A driver's cache does not know about its variables, but a macro that nothing uses makes it miss. A link
 * needs one too: its inputs come out the same with and without. */
static void add_variables(struct additions *additions, const struct quirk *quirk, bool takes_options)
{
    for_each_word (assignment, quirk->values[KEY_VARIABLE], " \t") {
        const char *option = context_option_of(assignment), *given = variable_value(assignment);
        if (option && (!given || words_contain(given, option))) {
            additions->is_any_set = true;
        } else if (publish_variable(assignment, false)) {
            additions->is_any_set = true;
            if (takes_options)
                text_printf(&additions->options, " -DSPVMEND_%.*s", SPAN_ARGS(assignment));
        } else if (!variable_conflicts(assignment)) {
            additions->options.failed = true;
        } else if (!quirk->values[KEY_PATCH] && !additions->conflict.length) {
            text_printf(&additions->conflict, "the fix is %.*s, and that variable has another value",
                        SPAN_ARGS(assignment));
        }
    }
}

static bool has_options_of(const struct build *build, const struct quirk *quirk)
{
    list_for_each (part, build->parts)
        if (part->stage == STAGE_OPTIONS && part->step->quirk == quirk)
            return true;
    return false;
}

static bool is_noted(const struct account *account, const struct step *step)
{
    list_for_each (entry, account->entries)
        if (entry->step == step && entry->outcome != OUTCOME_NOT_NEEDED)
            return true;
    return false;
}

static void add_quirk(struct build *build, struct program *program, const struct choice *choice, bool is_link)
{
    const struct quirk *quirk = choice->step->quirk;
    bool takes_options = is_link || program->route != ROUTE_BINARY;
    struct additions additions = {0};
    /* A library gets its link options when it is linked into a program. ROCm refuses them sooner. */
    if (takes_options && !(is_link && options_contain(build->given, span_of("-create-library"))))
        add_options(&additions, build->given, quirk->values[is_link ? KEY_LINK_OPTION : KEY_OPTION]);
    add_variables(&additions, quirk, takes_options);

    /* What a binary or a link's input lacks, no option makes up for. */
    if (takes_options && (additions.conflict.length || additions.is_any_set) &&
        !is_noted(&program->account, choice->step))
        account_note(&program->account, choice->plan, choice->step,
                     additions.conflict.length ? OUTCOME_CONFLICT : OUTCOME_SET, additions.conflict.data);
    text_free(&additions.conflict);

    if (additions.options.failed)
        program_run_out_of_memory(program);
    else if (additions.options.length && !has_options_of(build, quirk) &&
             build_add_part(build, program, STAGE_OPTIONS, choice->step)) {
        build->parts.items[build->parts.count - 1].options = additions.options;
        return;
    }
    text_free(&additions.options);
}

void build_add_program(struct build *build, struct program *program, const struct plan_list *plans,
                       bool is_link)
{
    list_for_each (choice, program->choices)
        list_for_each (plan, *plans)
            if (*plan == choice->plan && !choice->step->patch)
                add_quirk(build, program, choice, is_link);
}

bool build_has(const struct build *build, enum stage stage)
{
    list_for_each (part, build->parts)
        if (part->is_on && part->stage == stage)
            return true;
    return false;
}

const char *build_options(struct build *build)
{
    if (!build_has(build, STAGE_OPTIONS))
        return build->given;
    text_truncate(&build->options, 0);
    text_add(&build->options, build->given ? build->given : "");
    list_for_each (part, build->parts)
        options_merge(&build->options, part->is_on ? part->options.data : NULL);
    if (!build->options.failed)
        return build->options.data;

    warn_out_of_memory();
    list_for_each (part, build->parts) {
        if (part->stage == STAGE_OPTIONS) {
            part->is_on = false;
            text_add(&part->refusal, "out of memory");
        }
    }
    return build->given;
}

int build_with_retries(struct build *build, build_attempt *attempt, void *context)
{
    AUTO_TEXT struct text log = {0}, own_log = {0};
    int status = attempt(context, &log);
    if (status == 0 || !build->parts.count)
        return status;

    list_for_each (part, build->parts)
        part->is_on = false;
    status = attempt(context, &own_log);
    if (status != 0 || build->parts.count == 1) {
        list_for_each (part, build->parts)
            text_add(&part->refusal, text_string(&log));
        return status;
    }

    /* One fix that the driver refuses should not cost the others. */
    list_for_each (part, build->parts) {
        part->is_on = true;
        status = attempt(context, &part->refusal);
        part->is_on = status == 0;
    }
    return status == 0 ? 0 : attempt(context, &own_log);
}

static void note_refusal(const struct build_part *part, struct program *program)
{
    list_for_each (choice, program->choices)
        if (choice->step->patch == part->step->patch &&
            (part->step->patch || choice->step->quirk == part->step->quirk))
            account_note(&program->account, choice->plan, choice->step, OUTCOME_REFUSED, part->refusal.data);
}

void build_note_parts(const struct build *build, struct program *program)
{
    list_for_each (part, build->parts) {
        if (part->stage == STAGE_EARLIER) {
            list_for_each (entry, program->account.entries)
                if (!part->is_on && entry->outcome == OUTCOME_MENDED)
                    account_note(&program->account, entry->plan, entry->step, OUTCOME_REFUSED,
                                 part->refusal.data);
        } else if (!part->is_on) {
            note_refusal(part, program);
        } else if (part->stage != STAGE_OPTIONS) {
            program_note_job(program, &part->job);
        }
    }
}

static void add_names(const struct build *build, const struct program *program, struct text *quirks,
                      struct text *patches)
{
    list_for_each (part, build->parts) {
        if (part->is_on && part->stage == STAGE_OPTIONS)
            step_add_names(part->step, quirks, patches);
        list_for_each (choice, program->choices)
            if (part->is_on && part->job.changed && choice->step->patch == part->job.patch)
                step_add_names(choice->step, quirks, patches);
    }
}

void build_record(struct build *build, const struct program *program, int status)
{
    const char *given = build->given ? build->given : "", *used = build_options(build);
    AUTO_TEXT struct text event = {0}, quirks = {0}, patches = {0}, dump = {0};
    if (program->hash) {
        text_printf(&dump, "before: %s\nafter:  %s\n", given, used ? used : "");
        dump_file(program->hash, "options", text_string(&dump), dump.length);
    }
    if (!event_start(&event, "build"))
        return;
    add_names(build, program, &quirks, &patches);
    record_add_hash(&event, "code", program->hash);
    record_add(&event, "result", status == 0 ? "built" : "failed");
    record_add(&event, "added_options", used ? span_trim(span_of(used + strlen(given))).start : "");
    record_add_words(&event, "quirks", text_string(&quirks));
    record_add_words(&event, "patches", text_string(&patches));
    event_send(&event);
}

void build_free(struct build *build)
{
    list_for_each (part, build->parts) {
        text_free(&part->options);
        text_free(&part->refusal);
    }
    list_free(build->parts);
    text_free(&build->options);
}

#include "engine/core/build.h"

#include "engine/core/dump.h"
#include "engine/core/environment.h"
#include "engine/core/events.h"

#include <string.h>

static bool has_option(const char *options, struct span option)
{
    /* The program's choice of language stands, whichever it is. */
    struct span rest = option;
    bool is_standard = span_take_prefix(&rest, "-cl-std=");
    for_each_word (word, options, " \t\r\n")
        if (is_standard ? span_take_prefix(&word, "-cl-std=")
                        : word.length == option.length && memcmp(word.start, option.start, word.length) == 0)
            return true;
    return false;
}

static void add_quirk_options(const struct build *build, const struct quirk *quirk, enum route route,
                              bool is_link, struct text *options)
{
    const char *wanted = route == ROUTE_BINARY ? NULL : quirk->values[is_link ? KEY_LINK_OPTION : KEY_OPTION];
    for_each_word (option, wanted, " \t")
        if (!has_option(build->given, option))
            text_printf(options, options->length ? " %.*s" : "%.*s", SPAN_ARGS(option));

    /* A driver's cache does not know about its variables, but a macro that nothing uses makes it miss. A link
     * needs one too: its inputs come out the same with and without. */
    for_each_word (assignment, quirk->values[KEY_VARIABLE], " \t")
        if (publish_variable(assignment, false) && route != ROUTE_BINARY)
            text_printf(options, options->length ? " -DSPVMEND_%.*s" : "-DSPVMEND_%.*s",
                        SPAN_ARGS(assignment));
}

static void add_prelude_switch(const struct build *build, const struct choice *choice, struct text *options)
{
    const struct patch *patch = choice->step->patch;
    bool is_in_options = build->given && options_use(build->given, patch->prelude);
    if (choice->use == SOURCE_MAY_USE || (choice->use == SOURCE_MAY_USE_THROUGH_OPTIONS && is_in_options)) {
        prelude_add_switch(options, patch->name);
        options_keep_own_names(build->given, patch->prelude, options);
    } else if (is_in_options) {
        warn("a build option names something that patch %s mends, but the source gave no sign of it, and is "
             "unmended; its results may be wrong",
             patch->name);
    }
}

static bool is_for(const struct choice *choice, const struct plan_list *plans)
{
    list_for_each (plan, *plans)
        if (*plan == choice->plan)
            return true;
    return false;
}

static bool has_part_like(const struct build *build, const struct step *step)
{
    list_for_each (part, build->parts)
        if (part->step->quirk == step->quirk && part->step->patch == step->patch)
            return true;
    return false;
}

void build_add_program(struct build *build, const struct program *program, const struct plan_list *plans,
                       bool is_link)
{
    list_for_each (choice, program->choices) {
        const struct step *step = choice->step;
        if (!is_for(choice, plans) || has_part_like(build, step))
            continue;
        struct build_part part = {.step = step, .is_on = true};
        if (!step->patch)
            add_quirk_options(build, step->quirk, program->route, is_link, &part.options);
        else if (step->patch->prelude && program->route == ROUTE_SOURCE && !is_link)
            add_prelude_switch(build, choice, &part.options);

        if (part.options.failed || (part.options.length && !list_push(build->parts, part))) {
            warn_out_of_memory();
            text_free(&part.options);
        }
    }
}

const char *build_options(struct build *build)
{
    text_truncate(&build->options, 0);
    text_add(&build->options, build->given ? build->given : "");
    size_t own_length = build->options.length;
    list_for_each (part, build->parts)
        for_each_word (option, part->is_on ? part->options.data : NULL, " ")
            if (!has_option(build->options.data, option))
                text_printf(&build->options, build->options.length ? " %.*s" : "%.*s", SPAN_ARGS(option));

    if (build->options.failed) {
        warn_out_of_memory();
        list_for_each (part, build->parts)
            part->is_on = false;
    }
    return build->options.failed || build->options.length == own_length ? build->given : build->options.data;
}

static void add_names(const struct build *build, bool are_on, struct text *quirks, struct text *patches)
{
    list_for_each (part, build->parts)
        if (part->is_on == are_on)
            step_add_names(part->step, quirks, patches);
}

int build_with_retries(struct build *build, int (*attempt)(void *context, const char *options), void *context)
{
    int status = attempt(context, build_options(build));
    if (status == 0 || !build->parts.count)
        return status;

    list_for_each (part, build->parts)
        part->is_on = false;
    status = attempt(context, build->given);
    if (status != 0)
        return status; /* the program's own error, with its own log */

    /* One fix that the driver refuses should not cost the others. */
    for (size_t i = 0; build->parts.count > 1 && i < build->parts.count; i++) {
        build->parts.items[i].is_on = true;
        status = attempt(context, build_options(build));
        build->parts.items[i].is_on = status == 0;
    }
    AUTO_TEXT struct text quirks = {0}, patches = {0};
    add_names(build, false, &quirks, &patches);
    if (quirks.length || patches.length)
        warn_refused(&quirks, &patches, true);
    return status == 0 ? 0 : attempt(context, build_options(build));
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
    add_names(build, true, &quirks, &patches);
    record_add_hash(&event, "code", program->hash);
    record_add(&event, "result", status == 0 ? "built" : "failed");
    record_add(&event, "added_options", used ? span_trim(span_of(used + strlen(given))).start : "");
    record_add_words(&event, "quirks", text_string(&quirks));
    record_add_words(&event, "patches", text_string(&patches));
    event_send(&event);
}

void build_free(struct build *build)
{
    list_for_each (part, build->parts)
        text_free(&part->options);
    list_free(build->parts);
    text_free(&build->options);
}

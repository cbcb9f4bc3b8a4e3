#include "cli/common/cli.h"
#include "cli/verify/analysis/functions.h"
#include "cli/verify/analysis/inexact.h"
#include "cli/verify/analysis/layout.h"
#include "cli/verify/analysis/traits.h"

bool is_call(const struct survey *survey, const struct token *token)
{
    return token->kind == TOKEN_NAME && token + 1 < survey->code.items + survey->code.count &&
           token_is(token + 1, "(");
}

struct source_functions find_functions(const struct survey *survey)
{
    struct source_functions functions = {0};
    const struct token *end = survey->code.items + survey->code.count, *name = NULL;
    for (const struct token *token = survey->code.items, *after; token < end; token = after) {
        after = token_nesting(token) > 0 ? tokens_after_group(token, end) : token + 1;
        if (is_call(survey, token) && !token_is(token, "__attribute__") && !token_is(token, "__attribute"))
            name = token;
        if (name && token_is(token, "{"))
            need_memory(list_push(functions, (struct source_function){name->text, token, after, false}));
        if (token_is(token, "{") || token_is(token, ";"))
            name = NULL;
    }
    return functions;
}

bool defines_function(const struct source_functions *functions, struct span name)
{
    list_for_each (function, *functions)
        if (span_equal(function->name, name))
            return true;
    return false;
}

static bool holds(struct span name, const char *part)
{
    return memmem(name.start, name.length, part, strlen(part));
}

static bool starts(struct span name, const char *prefix)
{
    return span_take_prefix(&name, prefix);
}

void add_built_in_call(struct traits *traits, struct span name, bool is_result_used)
{
    bool is_atomic = starts(name, "atom_") || (starts(name, "atomic_") && !holds(name, "fence")) ||
                     starts(name, "__sync_") || holds(name, "_atomic_");
    traits->has_atomics |= is_atomic;
    traits->uses_atomic_result |= is_atomic && is_result_used;
    traits->has_subgroups |= holds(name, "sub_group");
    traits->has_group_functions |= holds(name, "group_") && (holds(name, "reduce") || holds(name, "scan"));
    traits->knows_its_group |= holds(name, "group") || holds(name, "local_");
    traits->has_inexact |= inexact_named(name, &(bool){0}) != NULL;
}

static bool starts_statement(const struct token *token)
{
    return token_is(token - 1, "else") ||
           (token[-1].text.length == 1 && strchr(";{})", *token[-1].text.start));
}

/* Returns whether there is a function of that name. */
static bool reach(struct source_functions *functions, struct span name, bool *is_new)
{
    list_for_each (function, *functions) {
        bool is_it = span_equal(function->name, name);
        *is_new |= is_it && !function->is_reached;
        function->is_reached |= is_it;
    }
    return defines_function(functions, name);
}

/* In a unit without the kernel, any function may be called. Returns whether it has the kernel. */
static bool add_functions(struct traits *traits, const struct survey *survey, const char *kernel)
{
    struct source_functions functions = find_functions(survey);
    bool has_more = true, has_kernel = reach(&functions, span_of(kernel), &has_more);
    while (has_more) {
        has_more = false;
        list_for_each (function, functions)
            for (; (function->is_reached || !has_kernel) && function->body < function->end; function->body++)
                if (is_call(survey, function->body) && !reach(&functions, function->body->text, &has_more))
                    add_built_in_call(traits, function->body->text, !starts_statement(function->body));
    }
    list_free(functions);
    return has_kernel;
}

void add_source_traits(struct traits *traits, struct arena *arena, const struct launch *launch,
                       const struct unit *unit, const char *types)
{
    AUTO_SURVEY struct survey survey;
    const char *options = unit->options && *unit->options ? unit->options : launch->build->options;
    need_memory(survey_make(&survey, &(struct source_input){.text = unit->code, .options = options}));
    list_for_each (token, survey.code) {
        bool is_name = token->kind == TOKEN_NAME,
             is_real = token->kind == TOKEN_NUMBER && holds(token->text, ".");
        traits->states_subgroup_size |= is_name && token_is(token, "intel_reqd_sub_group_size");
        traits->has_doubles |= is_name && holds(token->text, "double");
        traits->has_halves |= is_name && starts(token->text, "half") && !starts(token->text, "half_");
        traits->has_floats |= is_real || (is_name && holds(token->text, "float"));
    }
    traits->has_floats |= traits->has_doubles || traits->has_halves;
    if (!add_functions(traits, &survey, launch->kernel) && launch->build->unit_count > 1)
        return;
    for (size_t i = 0; i < launch->argument_count; i++) {
        struct span type = next_word(&types, "\n");
        if (launch->arguments[i].kind == ARGUMENT_BUFFER)
            traits->layouts[i] = layout_of_source_type(arena, &survey, type);
    }
}

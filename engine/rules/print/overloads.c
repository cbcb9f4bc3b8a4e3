#include "engine/rules/print.h"

#include "engine/rules/print/declare.h"
#include "engine/rules/print/function.h"
#include "engine/rules/print/site.h"
#include "engine/rules/syntax.h"

#include <stdio.h>
#include <string.h>

struct session {
    struct rule_printing *printing;
    struct rule_use *trial; /* the uses that are offered one overload */
    struct text condition, overloads;
    unsigned function_count;
};

static bool has_vectors(const struct overload *overload)
{
    bool has = overload->result.shape.lanes > 1;
    for_each_parameter (operand, overload)
        has |= operand->shape.lanes > 1;
    return has;
}

static void add_own_conditions(void *context, const struct overload *overload)
{
    struct session *session = context;
    AUTO_TEXT struct text types = {0};
    for_each_parameter (operand, overload)
        text_join(&types, ", ", operand->type.is_pointer ? "*" : c_name(operand->type.shape).text);
    condition_require(&session->condition, overload->guard);
    session->condition.failed |= types.failed;
    if (session->printing->add_conditions)
        session->printing->add_conditions(session->printing->context, overload->name, text_string(&types),
                                          &session->condition);
}

static struct spv_shape without_sign(struct spv_shape shape)
{
    shape.is_signed = false;
    return shape;
}

static void add_argument(struct text *call, struct arena *arena, const struct overload_operand *operand,
                         ptrdiff_t index)
{
    char name[24];
    snprintf(name, sizeof(name), "v%td", index);
    struct c_type type = {without_sign(operand->shape), operand->type.is_pointer, false, false,
                          operand->type.storage_class};
    text_add(call, "(");
    add_c_type(call, &type);
    type.shape.lanes = operand->type.shape.lanes;
    text_printf(call, ")(%s)", type.is_pointer ? name : c_cast(arena, name, operand->type.shape, type.shape));
}

static void add_body(struct text *code, const struct overload *overload, const char *function)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_TEXT struct text call = {0};
    const struct overload_operand *output = NULL, *result = &overload->result;
    for_each_parameter (operand, overload) {
        text_printf(&call, call.length ? ", " : "%s(", function);
        if (operand->is_output)
            text_add(&call, "&second");
        else
            add_argument(&call, &arena, operand, operand - overload->operands);
        output = operand->is_output ? operand : output;
    }
    text_add(&call, ")");
    const char *value = c_cast(&arena, text_string(&call), without_sign(result->shape), result->type.shape);
    if (output)
        text_printf(code, "%s second; %s first = %s; *v%td = %s; return first;",
                    c_name(without_sign(output->shape)).text, c_name(result->type.shape).text, value,
                    output - overload->operands,
                    c_cast(&arena, "second", without_sign(output->shape), output->shape));
    else
        text_printf(code, "%s%s;", result->shape.kind ? "return " : "", value);
    code->failed |= arena.failed || call.failed;
}

static void add_overload(struct session *session, const struct overload *overload, const char *function)
{
    bool is_private = false;
    for_each_parameter (operand, overload)
        is_private |= operand->type.is_pointer && operand->type.storage_class == SpvStorageClassFunction;

    /* No macro tells whether a plain pointer is a private one. Where it is, one more rank keeps the two
     * apart. */
    struct text *code = &session->overloads;
    text_printf(code, "%s\n%sSPVMEND_OVERLOAD(", text_string(&session->condition),
                is_private ? "SPVMEND_RANK " : "");
    add_signature(code, overload, ",");
    text_add(code, ") { ");
    add_body(code, overload, function);
    text_add(code, " }\n#endif\n");
    code->failed |= session->condition.failed;
}

enum outcome {
    UNCHANGED,
    PRINTED,
    UNSAID,
};

/* `function` gets the code for what these uses make of the site. */
static enum outcome try_uses(struct session *session, const struct overload_site *site, struct rule_use *uses,
                             size_t count, const char *name, struct printed *function)
{
    struct spv_builder b;
    spv_builder_init(&b, &site->module, session->printing->features);
    rules_apply(&b, uses, count);
    size_t size = 0;
    uint32_t *words = spv_changed(&b) ? spv_finish(&b, &size) : NULL;
    session->printing->code.failed |= b.arena.failed;
    enum outcome outcome = spv_failed(&b) ? UNSAID : UNCHANGED;
    spv_builder_free(&b);

    struct spv_module mended;
    *function = (struct printed){.on_call = add_own_conditions, .context = session};
    if (words)
        outcome = spv_module_open(&mended, words, size) || !print_function(function, &mended, name) ? UNSAID
                                                                                                    : PRINTED;
    free(words);
    return outcome;
}

/* A set that cannot be printed must not take the others with it. */
static size_t keep_printable(struct session *session, const struct overload_site *site, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct printed function;
        session->trial[kept] = (struct rule_use){.set = session->trial[i].set};
        kept += try_uses(session, site, session->trial, kept + 1, "", &function) != UNSAID;
        text_free(&function.code);
    }
    for (size_t i = 0; i < kept; i++)
        session->trial[i] = (struct rule_use){.set = session->trial[i].set};
    return kept;
}

static void credit_uses(struct session *session, size_t count)
{
    struct rule_use *use = session->printing->uses;
    for (const struct rule_use *tried = session->trial; tried < session->trial + count; tried++) {
        while (use->set != tried->set)
            use++;
        use->changes += tried->changes;
    }
}

static bool set_has_op(const struct rule_set *set, const struct spv_op_info *op)
{
    for (const struct rule *rule = set->first; rule; rule = rule->next)
        for (unsigned i = 0; i < rule->pattern->operation_count; i++)
            if (rule->pattern->operations[i].info == op)
                return true;
    return false;
}

static bool has_rule_for(void *context, const struct spv_op_info *op)
{
    const struct rule_printing *printing = ((const struct session *)context)->printing;
    for (size_t i = 0; i < printing->use_count; i++)
        if (set_has_op(printing->uses[i].set, op))
            return true;
    return false;
}

static bool is_used(void *context, const char *name)
{
    const struct rule_printing *printing = ((const struct session *)context)->printing;
    return printing->may_use(printing->context, name);
}

static void print_overload(void *context, const struct overload *overload)
{
    struct session *session = context;
    struct rule_printing *printing = session->printing;
    struct overload_site site;
    if (!overload->op || !has_rule_for(session, overload->op) ||
        !device_has_overload(overload, printing->features) ||
        (has_vectors(overload) && !printing->has_vectors) || !overload_site_make(&site, overload))
        return;
    char name[64];
    snprintf(name, sizeof(name), "spvmend_%s_%u", overload->name, session->function_count);
    size_t count = printing->use_count;
    for (size_t i = 0; i < count; i++)
        session->trial[i] = (struct rule_use){.set = printing->uses[i].set};

    struct printed function;
    condition_start(&session->condition, overload);
    enum outcome outcome = try_uses(session, &site, session->trial, count, name, &function);
    if (outcome == UNSAID) {
        text_free(&function.code);
        count = keep_printable(session, &site, count);
        condition_start(&session->condition, overload);
        outcome = try_uses(session, &site, session->trial, count, name, &function);
    }
    if (outcome == PRINTED) {
        add_own_conditions(session, overload);
        condition_require_types(&session->condition, function.has_half, function.has_double);
        text_printf(&printing->code, "%s\n%s#endif\n", text_string(&session->condition),
                    text_string(&function.code));
        add_overload(session, overload, name);
        credit_uses(session, count);
        words_add_once(&printing->names, overload->name);
        session->function_count++;
    }
    printing->code.failed |= function.code.failed;
    text_free(&function.code);
}

void rules_print(struct rule_printing *printing)
{
    if (!printing->use_count)
        return;
    struct session session = {.printing = printing,
                              .trial = calloc(printing->use_count, sizeof(struct rule_use))};
    const struct overload_search search = {has_rule_for, is_used, print_overload, &session, false};
    if (session.trial)
        functions_for_each(&search);
    if (session.trial && printing->has_conversions)
        conversions_for_each(&search);
    /* The overloads come last, so that the functions before them reach the driver's own built-ins. */
    text_add(&printing->code, text_string(&session.overloads));
    printing->code.failed |= !session.trial || session.overloads.failed || printing->names.failed;
    text_free(&session.overloads);
    text_free(&session.condition);
    free(session.trial);
}

struct concern {
    const struct rule_set *set;
    bool is_found;
};

static bool note_concern(void *context, const struct spv_op_info *op)
{
    struct concern *concern = context;
    concern->is_found = concern->is_found || set_has_op(concern->set, op);
    return false;
}

bool rules_concern_builtins(const struct rule_set *set)
{
    struct concern concern = {set, false};
    const struct overload_search search = {.wants_op = note_concern, .context = &concern};
    functions_for_each(&search);
    conversions_for_each(&search);
    return concern.is_found;
}

/* An empty span stands for every name. */
static bool is_named(void *context, const char *name)
{
    const struct span *sought = context;
    return !sought->length || span_is(*sought, name);
}

static void list_builtins(const struct rule_set *set, struct span sought, struct text *names)
{
    struct rule_printing printing = {.uses = &(struct rule_use){.set = set},
                                     .use_count = 1,
                                     .features = SPV_ALL_FEATURES,
                                     .has_vectors = true,
                                     .has_conversions = true,
                                     .may_use = is_named,
                                     .context = &sought,
                                     .names = *names};
    rules_print(&printing);
    *names = printing.names;
    names->failed |= printing.code.failed;
    text_free(&printing.code);
}

bool rules_mend_builtin(const struct rule_set *set, struct span name)
{
    AUTO_TEXT struct text names = {0};
    list_builtins(set, name, &names);
    return names.length;
}

void rules_list_builtins(const struct rule_set *set, struct text *names)
{
    list_builtins(set, span_of(""), names);
}

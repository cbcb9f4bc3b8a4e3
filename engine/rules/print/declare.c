#include "engine/rules/print/declare.h"

#include "engine/rules/print.h"

#include <string.h>

static bool has_values_of(const struct overload *overload, uint8_t kind, uint8_t bits)
{
    bool has = overload->result.shape.kind == kind && overload->result.shape.bits == bits;
    for_each_parameter (operand, overload)
        has |= operand->shape.kind == kind && operand->shape.bits == bits && !operand->type.is_pointer &&
               !operand->type.is_size;
    return has;
}

bool device_has_overload(const struct overload *overload, uint32_t features)
{
    return features & SPV_FEATURE_INT64 || !has_values_of(overload, SPV_INT, 64);
}

void condition_require(struct text *condition, const char *part)
{
    if (part && !strstr(text_string(condition), part))
        text_printf(condition, " && %s", part);
}

void condition_require_types(struct text *condition, bool has_half, bool has_double)
{
    condition_require(condition, has_half ? "defined(cl_khr_fp16)" : NULL);
    condition_require(condition, has_double ? "defined(cl_khr_fp64)" : NULL);
}

void condition_start(struct text *condition, const struct overload *overload)
{
    text_truncate(condition, 0);
    text_printf(condition, "#if !defined(SPVMEND_OWN_%s)", overload->name);
    condition_require(condition, overload->guard);
    condition_require_types(condition, has_values_of(overload, SPV_FLOAT, 16),
                            has_values_of(overload, SPV_FLOAT, 64));
}

/* Brackets keep a driver's macro off the name. NVIDIA's macros for conversions must act, as they give the one
 * name that all sizes share there. */
void add_signature(struct text *code, const struct overload *overload, const char *between)
{
    const char *comma = "";
    text_printf(code, overload->is_conversion ? "%s%s %s%s(" : "%s%s (%s)%s(",
                c_name(overload->result.type.shape).text, between, overload->name, between);
    for_each_parameter (operand, overload) {
        text_add(code, comma);
        add_c_type(code, &operand->type);
        text_printf(code, " v%td", operand - overload->operands);
        comma = ", ";
    }
    text_add(code, ")");
}

struct declaring {
    bool (*is_wanted)(void *context, const char *name);
    void *context;
    uint32_t features;
    struct text *code;
    struct text condition, open;
};

static bool is_to_declare(void *context, const char *name)
{
    const struct declaring *declaring = context;
    return declaring->is_wanted(declaring->context, name);
}

static void declare(void *context, const struct overload *overload)
{
    struct declaring *d = context;
    if (!device_has_overload(overload, d->features))
        return;
    condition_start(&d->condition, overload);
    if (strcmp(text_string(&d->condition), text_string(&d->open)) != 0) {
        text_printf(d->code, "%s%s\n", d->open.length ? "#endif\n" : "", text_string(&d->condition));
        text_truncate(&d->open, 0);
        text_add(&d->open, text_string(&d->condition));
    }
    text_add(d->code, "SPVMEND_BUILT_IN ");
    add_signature(d->code, overload, "");
    text_add(d->code, ";\n");
}

void declare_builtins(bool (*is_wanted)(void *context, const char *name), void *context, uint32_t features,
                      struct text *code)
{
    struct declaring declaring = {
        .is_wanted = is_wanted, .context = context, .features = features, .code = code};
    const struct overload_search search = {NULL, is_to_declare, declare, &declaring, false};
    functions_for_each(&search);
    conversions_for_each(&search);
    text_add(code, declaring.open.length ? "#endif\n" : "");
    code->failed |= declaring.condition.failed || declaring.open.failed;
    text_free(&declaring.condition);
    text_free(&declaring.open);
}

static bool note_name(void *context, const char *name)
{
    struct span *sought = context;
    if (span_is(*sought, name))
        sought->length = 0;
    return false;
}

bool is_known_builtin(struct span name)
{
    const struct overload_search search = {.wants_name = note_name, .context = &name};
    functions_for_each(&search);
    conversions_for_each(&search);
    return !name.length;
}

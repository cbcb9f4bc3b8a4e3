#include "cli/verify/analysis/inexact.h"

#include <string.h>

#define BOUNDED(name, arity, bound)               \
    {                                             \
        name, FORM_BOUNDED, arity, .ulp = (bound) \
    }

/* The bounds are those of OpenCL C's full profile. */
static const struct inexact FUNCTIONS[] = {
    BOUNDED("acos", 1, 4),
    BOUNDED("acosh", 1, 4),
    BOUNDED("acospi", 1, 5),
    BOUNDED("asin", 1, 4),
    BOUNDED("asinh", 1, 4),
    BOUNDED("asinpi", 1, 5),
    BOUNDED("atan", 1, 5),
    BOUNDED("atan2", 2, 6),
    BOUNDED("atan2pi", 2, 6),
    BOUNDED("atanh", 1, 5),
    BOUNDED("atanpi", 1, 5),
    BOUNDED("cbrt", 1, 2),
    BOUNDED("cos", 1, 4),
    BOUNDED("cosh", 1, 4),
    BOUNDED("cospi", 1, 4),
    BOUNDED("erf", 1, 16),
    BOUNDED("erfc", 1, 16),
    BOUNDED("exp", 1, 3),
    BOUNDED("exp10", 1, 3),
    BOUNDED("exp2", 1, 3),
    BOUNDED("expm1", 1, 3),
    BOUNDED("hypot", 2, 4),
    BOUNDED("lgamma", 1, 0),
    BOUNDED("log", 1, 3),
    BOUNDED("log10", 1, 3),
    BOUNDED("log1p", 1, 2),
    BOUNDED("log2", 1, 3),
    BOUNDED("pow", 2, 16),
    BOUNDED("powr", 2, 16),
    BOUNDED("rsqrt", 1, 2),
    BOUNDED("sin", 1, 4),
    BOUNDED("sinh", 1, 4),
    BOUNDED("sinpi", 1, 4),
    BOUNDED("tan", 1, 5),
    BOUNDED("tanh", 1, 5),
    BOUNDED("tanpi", 1, 6),
    BOUNDED("tgamma", 1, 16),
    BOUNDED("degrees", 1, 2),
    BOUNDED("radians", 1, 2),
    {"pown", FORM_BOUNDED_WITH_INT, 2, .ulp = 16},
    {"rootn", FORM_BOUNDED_WITH_INT, 2, .ulp = 16},
    {"sincos", FORM_SINCOS, 1, .ulp = 4},
    {"mad", FORM_FORMULA, 3, 0, "a * b + c", "fabs(a * b) + fabs(c)"},
    {"mix", FORM_FORMULA, 3, 0, "a + (b - a) * c", "(fabs(a) + fabs(b)) * (1 + fabs(c))"},
    {"smoothstep", FORM_FORMULA, 3, 0, "SPVMEND_HERMITE(fmin(fmax((c - a) / (b - a), 0), 1))",
     "a < b ? 1 : INFINITY"},
    {"dot", FORM_TO_SCALAR, 2, 0, "spvmend_sum(a * b)", "spvmend_sum(fabs(a * b))"},
    {"length", FORM_TO_SCALAR, 1, 0, "sqrt(spvmend_sum(a * a))", "sqrt(spvmend_sum(a * a))"},
    {"distance", FORM_TO_SCALAR, 2, 0, "sqrt(spvmend_sum((a - b) * (a - b)))",
     "sqrt(spvmend_sum((a - b) * (a - b)))"},
    {"normalize", FORM_TO_VECTOR, 1, 0, "spvmend_sum(a * a) == 0 ? a : a / sqrt(spvmend_sum(a * a))", "1"},
    {"cross", FORM_TO_VECTOR, 2, 0, "spvmend_cross_product(a, b)",
     "spvmend_sum(fabs(a)) * spvmend_sum(fabs(b))"},
};

/* Their plain forms are exact, or can be asked to be. */
static const struct inexact APPROXIMATE_ONLY[] = {
    {"sqrt", FORM_FORMULA, 1, .formula = "sqrt(a)"},
    {"recip", FORM_FORMULA, 1, .formula = "1 / a"},
    {"divide", FORM_FORMULA, 2, .formula = "a / b"},
};

static const struct inexact *find(const struct inexact *table, size_t count, struct span name)
{
    for (size_t i = 0; i < count; i++)
        if (strlen(table[i].name) == name.length && memcmp(table[i].name, name.start, name.length) == 0)
            return &table[i];
    return NULL;
}

const struct inexact *inexact_named(struct span name, bool *is_approximate)
{
    bool is_fast = span_take_prefix(&name, "fast_");
    *is_approximate = is_fast || span_take_prefix(&name, "native_") || span_take_prefix(&name, "half_");
    const struct inexact *found = find(FUNCTIONS, COUNT_OF(FUNCTIONS), name);
    if (is_fast)
        return found && (found->form == FORM_TO_SCALAR || found->form == FORM_TO_VECTOR) ? found : NULL;
    return found || !*is_approximate ? found : find(APPROXIMATE_ONLY, COUNT_OF(APPROXIMATE_ONLY), name);
}

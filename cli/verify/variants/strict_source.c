/* A float built-in is computed in double and rounded, which all correct drivers do alike. A double one is cut
 * to fewer bits than any of them can have wrong. So this needs no library of functions. */
#include "cli/common/cli.h"
#include "cli/verify/analysis/functions.h"
#include "cli/verify/analysis/inexact.h"
#include "cli/verify/variants/variant.h"

#include <stdio.h>

static const char HELPERS[] =
    "#pragma OPENCL FP_CONTRACT OFF\n"
    "#undef FP_FAST_FMA\n#undef FP_FAST_FMAF\n"
    "#define SPVMEND_STRICT SPVMEND_OWN __attribute__((overloadable))\n"
    "#define SPVMEND_HERMITE(t) ((t) * (t) * (3 - 2 * (t)))\n"
    "#define SPVMEND_HELPERS(S, U, DIGITS, LEAST) \\\n"
    "SPVMEND_STRICT S spvmend_sum(S a) { return a; } \\\n"
    "SPVMEND_STRICT S spvmend_sum(S##2 a) { return a.x + a.y; } \\\n"
    "SPVMEND_STRICT S spvmend_sum(S##3 a) { return a.x + a.y + a.z; } \\\n"
    "SPVMEND_STRICT S spvmend_sum(S##4 a) { return a.x + a.y + a.z + a.w; } \\\n"
    "SPVMEND_STRICT S##3 spvmend_cross_product(S##3 a, S##3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; } \\\n"
    "SPVMEND_STRICT S##4 spvmend_cross_product(S##4 a, S##4 b) { return (S##4)(spvmend_cross_product(a.xyz, "
    "b.xyz), 0); } \\\n"
    "SPVMEND_STRICT S spvmend_cut(S a, int bits) { U last = (U)1 << (DIGITS - bits); \\\n"
    "    return fabs(a) < INFINITY ? as_##S((as_##U(a) + last / 2) & -last) : a; } \\\n"
    "SPVMEND_STRICT bool spvmend_strays(S error, S magnitude) { \\\n"
    "    return fabs(error) > magnitude / ((U)1 << (DIGITS - 6)) + LEAST && magnitude > 0x1p-60f; }\n"
    "SPVMEND_HELPERS(float, uint, 24, FLT_MIN)\n";

static const char DOUBLE_HELPERS[] =
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "SPVMEND_HELPERS(double, ulong, 53, DBL_MIN)\n"
    "SPVMEND_STRICT float spvmend_hold(float own, double exact, int ulp) {\n"
    "    bool is_within = own == (float)exact || (own != own && exact != exact) ||\n"
    "                     fabs(own - exact) <= ulp * 0x1p-23f * fabs(exact) + FLT_MIN;\n"
    "    return is_within ? (float)exact : own;\n"
    "}\n";

static const char *const LANES[] = {"", "2", "3", "4", "8", "16"};

struct overload {
    struct text *text;
    struct span name;
    const struct inexact *function;
    bool is_approximate;
    const struct variant *variant;
    const char *scalar, *lanes;
};

static bool is_geometric(const struct inexact *function)
{
    return function->form == FORM_TO_SCALAR || function->form == FORM_TO_VECTOR;
}

/* Such as "(double)a[i], b[i]". */
static void add_operands(const struct overload *o, const char *cast, const char *subscript)
{
    for (unsigned i = 0; i < o->function->arity; i++)
        text_printf(o->text, "%s%s%c%s", i ? ", " : "",
                    i && o->function->form == FORM_BOUNDED_WITH_INT ? "" : cast, 'a' + i, subscript);
}

static void add_head(const struct overload *o, const char *suffix, bool takes_own)
{
    const struct inexact *function = o->function;
    text_printf(o->text, "SPVMEND_STRICT %s%s spvmend_%.*s%s(", o->scalar,
                function->form == FORM_TO_SCALAR ? "" : o->lanes, SPAN_ARGS(o->name), suffix);
    for (unsigned i = 0; i < function->arity; i++)
        text_printf(o->text, "%s%s%s %c", i ? ", " : "",
                    i && function->form == FORM_BOUNDED_WITH_INT ? "int" : o->scalar, o->lanes, 'a' + i);
    if (takes_own)
        text_printf(o->text, ", %s own", o->scalar);
    text_add(o->text, ") { ");
}

/* One component, given the driver's own result. */
static void add_component(const struct overload *o)
{
    const struct inexact *function = o->function;
    bool is_float = *o->scalar == 'f',
         is_checked = !o->is_approximate && (function->ulp || function->magnitude);
    add_head(o, "_of", true);
    if (function->formula) {
        text_printf(o->text, "%s r = %s; return ", o->scalar, function->formula);
        if (is_checked)
            text_printf(o->text, "spvmend_strays(own - r, (%s)(%s)) ? own : ", o->scalar,
                        function->magnitude);
        text_add(o->text, "r");
    } else if (is_float && !o->variant->lacks_doubles) {
        text_printf(o->text, "double r = %s(", function->name);
        add_operands(o, "(double)", "");
        text_printf(o->text, is_checked ? "); return spvmend_hold(own, r, %u)" : "); return (float)r",
                    function->ulp);
    } else {
        text_printf(o->text, "return spvmend_cut(own, %u)",
                    is_float ? STRICT_FLOAT_BITS : o->variant->strict_bits);
    }
    text_add(o->text, "; }\n");
}

static void add_own_call(const struct overload *o)
{
    const char *lanes = o->function->form == FORM_TO_SCALAR ? "" : o->lanes;
    text_printf(o->text, "%s%s own = ", o->scalar, lanes);
    if (o->is_approximate && o->function->formula) {
        text_add(o->text, "0; ");
        return;
    }
    text_printf(o->text, "%s(", o->function->name);
    add_operands(o, "", "");
    text_add(o->text, "); ");
}

static void add_overload(const struct overload *o)
{
    const struct inexact *function = o->function;
    add_head(o, "", false);
    add_own_call(o);
    if (is_geometric(function)) {
        text_printf(o->text, "__typeof__(own) r = %s; return ", function->formula);
        if (!o->is_approximate)
            text_printf(o->text, "spvmend_strays(spvmend_sum(fabs(own - r)), (%s)(%s)) ? own : ", o->scalar,
                        function->magnitude);
        text_add(o->text, "r; }\n");
        return;
    }
    const char *subscript = *o->lanes ? "[i]" : "";
    text_printf(o->text, "for (int i = 0; i < %s; i++) own%s = spvmend_%.*s_of(", *o->lanes ? o->lanes : "1",
                subscript, SPAN_ARGS(o->name));
    add_operands(o, "", subscript);
    text_printf(o->text, ", own%s); return own; }\n", subscript);
}

static void add_sincos(const struct overload *o)
{
    const char *subscript = *o->lanes ? "[i]" : "";
    text_printf(o->text,
                "SPVMEND_STRICT %1$s%2$s spvmend_sincos(%1$s%2$s a, private %1$s%2$s *out) { %1$s%2$s c, s = "
                "sincos(a, &c); "
                "for (int i = 0; i < %3$s; i++) { s%4$s = spvmend_sin_of(a%4$s, s%4$s); c%4$s = "
                "spvmend_cos_of(a%4$s, c%4$s); } "
                "*out = c; return s; }\n",
                o->scalar, o->lanes, *o->lanes ? o->lanes : "1", subscript);
}

static void add_function(struct text *text, struct span name, const struct variant *variant)
{
    struct overload o = {text, name, .variant = variant};
    o.function = inexact_named(name, &o.is_approximate);
    bool is_cross = strcmp(o.function->name, "cross") == 0;
    for (size_t i = 0; i < (variant->lacks_doubles ? 1 : 2); i++) {
        o.scalar = i ? "double" : "float";
        o.lanes = "";
        if (!is_geometric(o.function) && o.function->form != FORM_SINCOS)
            add_component(&o);
        for (size_t j = is_cross ? 2 : 0; j < (is_geometric(o.function) ? 4 : COUNT_OF(LANES)); j++) {
            o.lanes = LANES[j];
            (o.function->form == FORM_SINCOS ? add_sincos : add_overload)(&o);
        }
    }
}

static void add_name_once(struct text *names, struct span name)
{
    char word[64];
    snprintf(word, sizeof(word), "%.*s", SPAN_ARGS(name));
    words_add_once(names, word);
}

static void find_inexact_calls(struct span source, const char *options, struct text *names)
{
    AUTO_SURVEY struct survey survey;
    need_memory(survey_make(&survey, &(struct source_input){.text = source, .options = options}));
    struct source_functions own = find_functions(&survey);
    list_for_each (token, survey.code) {
        if (!is_call(&survey, token) || !inexact_named(token->text, &(bool){0}) ||
            defines_function(&own, token->text))
            continue;
        if (token_is(token, "sincos")) {
            words_add_once(names, "sin");
            words_add_once(names, "cos");
        }
        add_name_once(names, token->text);
    }
    list_free(own);
}

static void add_without_contraction(struct text *text, struct span source)
{
    static const char PRAGMA[] = "FP_CONTRACT";
    const char *at = source.start, *end = at + source.length;
    for (const char *found; (found = memmem(at, (size_t)(end - at), PRAGMA, strlen(PRAGMA)));) {
        const char *word = found + strlen(PRAGMA) + strspn(found + strlen(PRAGMA), " \t");
        size_t length = has_prefix(word, "ON") ? 2 : has_prefix(word, "DEFAULT") ? 7 : 0;
        text_printf(text, "%.*s%s", (int)(word - at), at, length ? "OFF" : "");
        at = word + length;
    }
    text_add_bytes(text, at, (size_t)(end - at));
}

void add_strict_source(struct text *text, struct span source, const char *options,
                       const struct variant *variant)
{
    AUTO_TEXT struct text names = {0};
    find_inexact_calls(source, options, &names);
    text_add(text, HELPERS);
    text_add(text, variant->lacks_doubles ? "" : DOUBLE_HELPERS);
    for_each_word (name, names.data, WORD_SEPARATORS)
        add_function(text, name, variant);
    for_each_word (name, names.data, WORD_SEPARATORS) {
        text_printf(text, "#undef %.*s\n", SPAN_ARGS(name));
        if (span_is(name, "sincos"))
            text_add(text, "#define sincos(a, out) ({ __typeof__(spvmend_sin(a)) spvmend_c, spvmend_s = "
                           "spvmend_sincos(a, &spvmend_c); "
                           "*(out) = spvmend_c; spvmend_s; })\n");
        else
            text_printf(text, "#define %.*s spvmend_%.*s\n", SPAN_ARGS(name), SPAN_ARGS(name));
    }
    text_add(text, "#line 1\n");
    add_without_contraction(text, source);
}

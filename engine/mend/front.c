#include "engine/mend/front.h"

#include "engine/mend/own_names.h"
#include "engine/rules/print.h"

#include <stdio.h>

/* The macros that every prelude can use; docs/source.md describes them. */
static const char TOOLS[] =
    /* Private to its unit, as programs may be linked. OpenCL C 1.1 has no `static`. */
    "#if defined(__OPENCL_C_VERSION__) && __OPENCL_C_VERSION__ >= 120\n"
    "#define SPVMEND_FUNCTION static inline __attribute__((__overloadable__, __always_inline__, "
    "__unused__))\n"
    "#else\n"
    "#define SPVMEND_FUNCTION "
    "__attribute__((__internal_linkage__, __overloadable__, __always_inline__, __unused__))\n"
    "#endif\n"
    "#define SPVMEND_BUILT_IN __attribute__((__overloadable__))\n"
    /* Of two overloads that fit equally well, the one with more of these wins. */
    "#define SPVMEND_RANK __attribute__((__enable_if__(1, \"\")))\n"
    "#define SPVMEND_OVERLOAD(result, name, parameters) SPVMEND_RANKS SPVMEND_FUNCTION result name "
    "parameters\n"
    "#define SPVMEND_EACH_VECTOR(F, a) F(a, 2) F(a, 3) F(a, 4) F(a, 8) F(a, 16)\n"
    "#define SPVMEND_EACH_SIZE(F, a) F(a, ) SPVMEND_EACH_VECTOR(F, a)\n"
    /* No macro tells whether there is a generic space: PoCL 3.1 has none even in OpenCL C 2.0. */
    "#define SPVMEND_EACH_SPACE(F, a) F(__global, a) F(__local, a) F(, a)\n"
    /* In OpenCL C 1.1 the pragma decides whether the program's 1.0 is a double. Clang 13 on needs none. */
    "#if defined(cl_khr_fp64) && !(defined(__OPENCL_C_VERSION__) && __OPENCL_C_VERSION__ >= 120) && "
    "__clang_major__ < 13\n"
    "#define SPVMEND_DOUBLES_ON _Pragma(\"OPENCL EXTENSION cl_khr_fp64 : enable\")\n"
    "#define SPVMEND_DOUBLES_OFF _Pragma(\"OPENCL EXTENSION cl_khr_fp64 : disable\")\n"
    "#else\n"
    "#define SPVMEND_DOUBLES_ON\n"
    "#define SPVMEND_DOUBLES_OFF\n"
    "#endif\n"
    "#ifdef cl_khr_fp64\n"
    "#define SPVMEND_IF_DOUBLE(code) SPVMEND_DOUBLES_ON code SPVMEND_DOUBLES_OFF\n"
    "#else\n"
    "#define SPVMEND_IF_DOUBLE(code)\n"
    "#endif\n"
    /* This one stays enabled: some drivers start so, and it changes no program's meaning. */
    "#ifdef cl_khr_fp16\n"
    "#define SPVMEND_IF_HALF(code) _Pragma(\"OPENCL EXTENSION cl_khr_fp16 : enable\") code\n"
    "#else\n"
    "#define SPVMEND_IF_HALF(code)\n"
    "#endif\n";

/* Without opencl-c.h, clang declares a built-in when it is first called, and only if nothing else has its
 * name. */
static const char FIND_LAZINESS[] = "#if defined(_OPENCL_BASE_H_) && !defined(_OPENCL_H_)\n"
                                    "#define SPVMEND_LAZY_BUILT_INS\n"
                                    "#endif\n";

enum place {
    NOWHERE,
    BEFORE_RULES, /* as their code calls what it mends */
    AFTER_RULES,
    AMONG_WARNINGS, /* it respells the program, and may have to turn warnings off for that */
    AMONG_MACROS,
};

struct draft {
    struct front *front;
    struct own_names own;
    enum place *places;            /* of each job's prelude */
    LIST(struct survey *) callers; /* the program, and the preludes that it gets */
    struct rule_printing rules;
    unsigned ranks;
};

/* What a prelude calls is mended too. */
static void add_caller(struct draft *d, const char *code)
{
    struct arena *arena = &d->front->survey->arena;
    struct survey *survey = arena_new(arena, struct survey, 1);
    struct source_input *input = arena_new(arena, struct source_input, 1);
    const char *text = arena_printf(arena, "%s%s", TOOLS, code);
    if (!survey || !input || !text || !list_push(d->callers, survey)) {
        arena->failed = true;
        return;
    }
    input->text = span_of(text);
    arena->failed |= !survey_make(survey, input);
}

static bool is_called(void *context, const char *name)
{
    const struct draft *d = context;
    size_t length = strcspn(name, "*");
    list_for_each (survey, d->callers)
        if (name[length] ? survey_may_use_prefix(*survey, (struct span){name, length})
                         : survey_may_use(*survey, (struct span){name, length}))
            return true;
    return false;
}

static void add_own_conditions(void *context, const char *name, const char *types, struct text *condition)
{
    own_names_add_conditions(&((struct draft *)context)->own, name, types, condition);
}

/* From the last on, as a prelude's calls reach those before it. */
static void choose_preludes(struct draft *d)
{
    for (size_t i = d->front->job_count; i-- > 0;) {
        struct job *job = &d->front->jobs[i];
        const struct prelude *prelude = job->patch->prelude;
        if (!prelude ||
            !(patch_edits_tokens(job->patch) ? job->changed : prelude_has_name(prelude, is_called, d)))
            continue;
        d->places[i] = prelude->respellings.count ? AMONG_WARNINGS
                       : prelude->overloads       ? AFTER_RULES
                                                  : AMONG_MACROS;
        job->changed = true;
        /* Overloads for respelled operands call only what the program calls itself. */
        if (d->places[i] != AMONG_WARNINGS)
            add_caller(d, prelude->code);
    }
}

static void print_rules(struct draft *d)
{
    struct front *front = d->front;
    struct rule_use *uses = arena_new(&front->survey->arena, struct rule_use, front->job_count);
    if (!uses)
        return;
    d->rules = (struct rule_printing){.uses = uses,
                                      .features = front->features,
                                      .has_conversions = is_called(d, "convert_*"),
                                      .may_use = is_called,
                                      .add_conditions = add_own_conditions,
                                      .context = d};
    list_for_each (survey, d->callers)
        d->rules.has_vectors |= survey_may_have_vectors(*survey);
    for (size_t i = 0; i < front->job_count; i++)
        if (front->jobs[i].patch->rules && !front->jobs[i].patch->prelude)
            uses[d->rules.use_count++].set = front->jobs[i].patch->rules;
    rules_print(&d->rules);

    for (struct job *job = front->jobs; job < front->jobs + front->job_count; job++) {
        if (!job->patch->rules || job->patch->prelude || !uses++->changes)
            continue;
        job->changed = true;
        if (d->own.unclear && rules_mend_builtin(job->patch->rules, d->own.unclear->name->text))
            snprintf(job->problem, sizeof(job->problem),
                     "the program overloads %.*s for types that it names itself, so calls of that stay as "
                     "they are",
                     SPAN_ARGS(d->own.unclear->name->text));
    }
}

static bool rules_call(void *context, const char *name)
{
    const struct text *code = context;
    for (const char *at = text_string(code); (at = strstr(at, name)); at++)
        if (at > code->data && !is_identifier_char(at[-1]) && at[strlen(name)] == '(')
            return true;
    return false;
}

static bool is_in_overloading_prelude(const struct draft *d, struct span name)
{
    for (size_t i = 0; i < d->front->job_count; i++)
        if (d->places[i] && d->places[i] != AMONG_MACROS &&
            prelude_redefines(d->front->jobs[i].patch->prelude, name))
            return true;
    return false;
}

static bool is_overloaded(void *context, const char *name)
{
    const struct draft *d = context;
    return words_contain(d->rules.names.data, name) || is_in_overloading_prelude(d, span_of(name));
}

static void flag_own_names(struct draft *d)
{
    list_for_each (declaration, d->front->outline) {
        bool for_prelude = is_in_overloading_prelude(d, declaration->name->text), for_rules = false;
        for_each_word (name, d->rules.names.data, " ")
            for_rules |= span_equal(name, declaration->name->text);
        if (for_prelude || for_rules)
            own_names_flag(&d->own, declaration, for_prelude);
    }
}

/* Each layer outranks those before. It leaves one rank free, for overloads that take private pointers. */
static void start_layer(struct draft *d, struct text *code)
{
    text_add(code, "#undef SPVMEND_RANKS\n#define SPVMEND_RANKS");
    for (unsigned i = 0; i <= d->ranks; i++)
        text_add(code, " SPVMEND_RANK");
    text_add(code, "\n");
    d->ranks += 2;
}

static void write_preludes(struct draft *d, enum place place, struct text *code)
{
    for (size_t i = 0; i < d->front->job_count; i++) {
        const struct patch *patch = d->front->jobs[i].patch;
        if (d->places[i] == place && place == AMONG_MACROS) {
            write_macro_prelude(code, &d->own, patch->name, patch->prelude);
        } else if (d->places[i] == place) {
            start_layer(d, code);
            prelude_write(code, patch->name, patch->prelude);
        }
    }
}

static void write_overloads(struct draft *d, struct text *code)
{
    text_add(code, TOOLS);
    text_add(code, "#pragma clang diagnostic push\n#pragma clang diagnostic ignored \"-Weverything\"\n"
                   "SPVMEND_IF_HALF()\n#ifdef SPVMEND_LAZY_BUILT_INS\nSPVMEND_DOUBLES_ON\n");
    declare_builtins(is_overloaded, d, d->front->features, code);
    text_add(code, "SPVMEND_DOUBLES_OFF\n#endif\n");
    write_preludes(d, BEFORE_RULES, code);
    if (d->rules.code.length) {
        start_layer(d, code);
        text_printf(code, "SPVMEND_DOUBLES_ON\n%sSPVMEND_DOUBLES_OFF\n", d->rules.code.data);
    }
    write_preludes(d, AFTER_RULES, code);
    text_printf(code, "%s\n#pragma clang diagnostic pop\n", d->front->passes_code);
    write_preludes(d, AMONG_WARNINGS, code);
}

static void write_draft(struct draft *d, struct text *mended)
{
    bool is_needed = false;
    for (size_t i = 0; i < d->front->job_count; i++) {
        struct job *job = &d->front->jobs[i];
        const struct prelude *prelude = job->patch->prelude;
        if (prelude && prelude->overloads && !patch_edits_tokens(job->patch) &&
            prelude_has_name(prelude, rules_call, &d->rules.code))
            d->places[i] = BEFORE_RULES;
        job->changed |= d->places[i] != NOWHERE;
        is_needed |= job->changed;
    }
    if (!is_needed)
        return;

    AUTO_TEXT struct text code = {0};
    flag_own_names(d);
    write_overloads(d, &code);
    text_printf(mended, "%s%s%s", MENDED_SOURCE_MARK, FIND_LAZINESS, text_string(&d->own.flags));
    write_without_options(mended, d->front->survey, &code);
    write_preludes(d, AMONG_MACROS, mended);
}

void front_write(struct front *front, struct text *mended)
{
    struct draft d = {.front = front, .own = own_names_start(front->survey, &front->outline)};
    d.places = arena_new(&front->survey->arena, enum place, front->job_count + 1);
    if (d.places && list_push(d.callers, front->survey)) {
        choose_preludes(&d);
        print_rules(&d);
        write_draft(&d, mended);
    }
    mended->failed |=
        !d.callers.count || d.rules.code.failed || d.own.flags.failed || front->survey->arena.failed;
    for (size_t i = 1; i < d.callers.count; i++)
        survey_free(d.callers.items[i]);
    list_free(d.callers);
    text_free(&d.rules.code);
    text_free(&d.rules.names);
    text_free(&d.own.flags);
}

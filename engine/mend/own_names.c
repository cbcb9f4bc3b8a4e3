#include "engine/mend/own_names.h"

#include "engine/rules/print.h"

#include <stdio.h>

struct own_names own_names_start(struct survey *survey, const struct outline *outline)
{
    return (struct own_names){
        .survey = survey,
        .outline = outline,
        /* Drivers have macros for the attribute: _CL_OVERLOADABLE, __OVERLOADABLE__ and __ovld. */
        .may_overload = survey_spells_part(survey, "overloadable") || survey_spells_part(survey, "__ovld"),
        .is_flagged = arena_new(&survey->arena, bool, outline->count + 1),
    };
}

void own_names_add_conditions(struct own_names *own, const char *name, const char *types,
                              struct text *condition)
{
    for (size_t i = 0; own->may_overload && own->is_flagged && i < own->outline->count; i++) {
        const struct declaration *declaration = &own->outline->items[i];
        enum likeness likeness =
            token_is(declaration->name, name) ? declaration_compare(declaration, types) : OTHER_PARAMETERS;
        if (likeness == OTHER_PARAMETERS)
            continue;
        if (likeness == MAYBE_SAME_PARAMETERS && !declaration->name->is_unlikely)
            own->unclear = declaration;
        text_printf(condition, " && !defined(SPVMEND_DECLARED_%zu)", i);
        char line[64];
        snprintf(line, sizeof(line), "#define SPVMEND_DECLARED_%zu\n", i);
        if (!own->is_flagged[i])
            write_under_conditions(&own->flags, own->survey, declaration->name, line);
        own->is_flagged[i] = true;
    }
}

/* -DSPVMEND_OWN_name may have defined it. */
static void flag_name(struct text *text, struct span name, const char *condition)
{
    text_printf(text, "#if %s && !defined(SPVMEND_OWN_%.*s)\n#define SPVMEND_OWN_%.*s\n#endif\n", condition,
                SPAN_ARGS(name), SPAN_ARGS(name));
}

static void flag_declaration(struct text *text, const struct survey *survey,
                             const struct declaration *declaration, const char *condition)
{
    AUTO_TEXT struct text lines = {0};
    flag_name(&lines, declaration->name->text, condition);
    write_under_conditions(text, survey, declaration->name, text_string(&lines));
    text->failed |= lines.failed;
}

void own_names_flag(struct own_names *own, const struct declaration *declaration, bool for_prelude)
{
    bool is_everywhere = !declaration->parameters || (for_prelude && own->may_overload);
    flag_declaration(&own->flags, own->survey, declaration,
                     is_everywhere ? "1" : "defined(SPVMEND_LAZY_BUILT_INS)");
}

static bool is_in_condition(const struct token *line)
{
    return line->in_directive && !token_is(line + 1, "define");
}

void write_without_options(struct text *mended, struct survey *survey, const struct text *code)
{
    struct tokens tokens = {0};
    struct names hidden = {0};
    AUTO_TEXT struct text restore = {0};
    if (survey->files.items[FILE_OF_OPTIONS]->tokens.count)
        mended->failed |=
            !tokens_read(&tokens, &survey->arena, (struct span){text_string(code), code->length}, 0);
    for (size_t i = 0, line = 0; i + 1 < tokens.count; i++) {
        line = tokens.items[i].starts_line ? i : line;
        const struct name *name = names_find(&survey->names, tokens.items[i].text);
        if (!name || !name->preset || is_in_condition(&tokens.items[line]) || names_find(&hidden, name->text))
            continue;
        names_add(&hidden, &survey->arena, name->text);
        /* PoCL's own macro for a built-in has replaced the option's, and must stay. */
        const char *format = is_known_builtin(name->text) ? "#ifndef _KERNEL_RENAMES_H\n" : "";
        text_printf(mended, "#pragma push_macro(\"%.*s\")\n%s#undef %.*s\n%s", SPAN_ARGS(name->text), format,
                    SPAN_ARGS(name->text), *format ? "#endif\n" : "");
        text_printf(&restore, "#pragma pop_macro(\"%.*s\")\n", SPAN_ARGS(name->text));
    }
    list_free(tokens);
    text_printf(mended, "%s%s", text_string(code), text_string(&restore));
    mended->failed |= code->failed || restore.failed;
}

static void flag_for_macros(struct text *mended, const struct own_names *own, const struct prelude *prelude)
{
    /* The program's own overloads can take a new name along with the built-in's, but not a macro call's
     * place. The host asks for a kernel by name. Where opencl-c.h declares the built-ins, a declaration only
     * adds to them. */
    bool only_renames = prelude->define[1] == ' ' && !strpbrk(prelude->define + 2, " (");
    list_for_each (declaration, *own->outline) {
        bool keeps_name = declaration->is_kernel || !only_renames;
        if (prelude_redefines(prelude, declaration->name->text) && (keeps_name || !own->may_overload))
            flag_declaration(mended, own->survey, declaration, keeps_name ? "1" : "!defined(_OPENCL_H_)");
    }
    for (size_t i = 0; i < own->survey->names.capacity; i++) {
        const struct name *name = own->survey->names.slots[i];
        if (!name || !prelude_redefines(prelude, name->text))
            continue;
        if (name->is_tested || name->is_quoted_late || name->preset)
            flag_name(mended, name->text, "1");
        else if (name->is_defined)
            text_add(mended, "#pragma clang diagnostic ignored \"-Wmacro-redefined\"\n");
    }
}

struct definitions {
    struct text *mended;
    const char *define;
};

static bool add_definition(void *context, const char *name)
{
    const struct definitions *d = context;
    text_printf(
        d->mended,
        "#if !defined(SPVMEND_OWN_%s) && !(defined(SPVMEND_KEEP_MACROS) && defined(%s))\n#undef %s\n#define ",
        name, name, name);
    const char *suffix = strrchr(name, '_');
    for (const char *c = d->define; *c; c++) {
        if (*c != '@') {
            text_add_bytes(d->mended, c, 1);
        } else {
            c += c[1] == '<';
            text_add_bytes(d->mended, name, *c == '<' && suffix ? (size_t)(suffix - name) : strlen(name));
        }
    }
    text_add(d->mended, "\n#endif\n");
    return false;
}

void write_macro_prelude(struct text *mended, const struct own_names *own, const char *patch_name,
                         const struct prelude *prelude)
{
    if (prelude->define)
        flag_for_macros(mended, own, prelude);
    prelude_write(mended, patch_name, prelude);
    if (prelude->define)
        prelude_has_name(prelude, add_definition, &(struct definitions){mended, prelude->define});
    text_add(mended, "#undef SPVMEND_KEEP_MACROS\n");
}

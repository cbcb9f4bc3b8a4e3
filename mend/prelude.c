#include "mend/prelude.h"

#include <string.h>

/* The macros that every prelude can use; docs/preludes.md describes them. Only macros may be here, as a
 * program with no prelude switched on must be the original. */
static const char OPENING[] =
    "/* spvmend preludes */\n"
    "#ifndef SPVMEND_FUNCTION\n"
    /* Private to its unit, as programs may be linked. OpenCL C 1.1 has no `static`. */
    "#if defined(__OPENCL_C_VERSION__) && __OPENCL_C_VERSION__ >= 120\n"
    "#define SPVMEND_FUNCTION static inline "
    "__attribute__((__overloadable__, __always_inline__, __unused__))\n"
    "#else\n"
    "#define SPVMEND_FUNCTION inline __attribute__((__overloadable__, __always_inline__))\n"
    "#endif\n"
    "#define SPVMEND_EACH_VECTOR(F, a) F(a, 2) F(a, 3) F(a, 4) F(a, 8) F(a, 16)\n"
    "#define SPVMEND_EACH_SIZE(F, a) F(a, ) SPVMEND_EACH_VECTOR(F, a)\n"
    "#if defined(__opencl_c_generic_address_space) || "
    "(defined(__OPENCL_C_VERSION__) && __OPENCL_C_VERSION__ == 200)\n"
    "#define SPVMEND_EACH_SPACE(F, a) F(__global, a) F(__local, a) F(__private, a) F(__generic, a)\n"
    "#else\n"
    "#define SPVMEND_EACH_SPACE(F, a) F(__global, a) F(__local, a) F(__private, a)\n"
    "#endif\n"
    /* In OpenCL C 1.1 the pragma decides whether the program's 1.0 is a double. Clang 13 on needs none. */
    "#if !defined(cl_khr_fp64)\n"
    "#define SPVMEND_IF_DOUBLE(code)\n"
    "#elif (defined(__OPENCL_C_VERSION__) && __OPENCL_C_VERSION__ >= 120) || __clang_major__ >= 13\n"
    "#define SPVMEND_IF_DOUBLE(code) code\n"
    "#else\n"
    "#define SPVMEND_IF_DOUBLE(code) _Pragma(\"OPENCL EXTENSION cl_khr_fp64 : enable\") code "
    "_Pragma(\"OPENCL EXTENSION cl_khr_fp64 : disable\")\n"
    "#endif\n"
    /* This one stays enabled: some drivers start so, and it changes no program's meaning. */
    "#ifdef cl_khr_fp16\n"
    "#define SPVMEND_IF_HALF(code) _Pragma(\"OPENCL EXTENSION cl_khr_fp16 : enable\") code\n"
    "#else\n"
    "#define SPVMEND_IF_HALF(code)\n"
    "#endif\n"
    "#endif\n";

const struct prelude *prelude_parse(struct arena *arena, const char *path, const char *text,
                                    struct reporter *reporter)
{
    unsigned errors_before = reporter->errors;
    struct prelude prelude = {0};
    AUTO_TEXT struct text uses = {0};
    struct header header = {.path = path, .comment = "//", .rest = text, .reporter = reporter};
    while (header_next(&header)) {
        if (span_is(header.key, "summary"))
            prelude.summary = arena_strndup(arena, header.value.start, header.value.length);
        else if (span_is(header.key, "uses"))
            text_printf(&uses, "%.*s ", SPAN_ARGS(header.value));
        else if (!span_is(header.key, "changes-results"))
            report(reporter, path, header.line, "unknown key '%.*s'; use summary, uses or changes-results",
                   SPAN_ARGS(header.key));
        else if (!span_to_bool(header.value, &prelude.changes_results))
            report(reporter, path, header.line, "changes-results must be yes or no");
    }
    if (!uses.failed && !span_trim(span_of(text_string(&uses))).length && reporter->errors == errors_before)
        report(reporter, path, 1,
               "a prelude starts with '// uses = NAME...', the identifiers that it redefines");

    prelude.uses = uses.failed ? NULL : arena_strdup(arena, text_string(&uses));
    prelude.code = arena_strdup(arena, header.rest);
    const struct prelude *kept = arena_copy(arena, &prelude, sizeof(prelude));
    if (!kept || !prelude.uses || !prelude.code)
        report(reporter, path, 1, "out of memory");
    return reporter->errors == errors_before ? kept : NULL;
}

bool prelude_redefines(const struct prelude *prelude, struct span identifier)
{
    for_each_word (word, prelude->uses, WORD_SEPARATORS) {
        bool is_prefix = word.start[word.length - 1] == '*';
        size_t length = word.length - is_prefix;
        if ((is_prefix ? identifier.length >= length : identifier.length == length) &&
            memcmp(word.start, identifier.start, length) == 0)
            return true;
    }
    return false;
}

static void add_macro(struct text *text, const char *prefix, const char *patch_name, const char *suffix)
{
    text_add(text, prefix);
    for (const char *c = patch_name; *c; c++)
        text_add_bytes(text, is_identifier_char(*c) ? c : "_", 1);
    text_add(text, suffix);
}

void prelude_add(struct text *mended, const char *patch_name, const struct prelude *prelude)
{
    if (!mended->length)
        text_add(mended, OPENING);
    /* An embedded header is a program too, so one unit can hold a prelude several times. */
    add_macro(mended, "#if defined(SPVMEND_USE_", patch_name, ")");
    add_macro(mended, " && !defined(SPVMEND_HAS_", patch_name, ")\n");
    add_macro(mended, "#define SPVMEND_HAS_", patch_name, "\n");
    text_add(mended, prelude->code);
    text_add(mended, "\n#endif\n");
}

void prelude_add_source(struct text *mended, struct span source)
{
    /* A byte-order mark is allowed only at the very start. */
    const char *start = skip_byte_order_mark(source.start, source.length);
    text_add(mended, "#line 1\n");
    text_add_bytes(mended, start, source.length - (size_t)(start - source.start));
}

bool source_has_preludes(struct span source)
{
    return source.length >= strlen(OPENING) && memcmp(source.start, OPENING, strlen(OPENING)) == 0;
}

void prelude_add_switch(struct text *options, const char *patch_name)
{
    add_macro(options, options->length ? " -DSPVMEND_USE_" : "-DSPVMEND_USE_", patch_name, "");
}

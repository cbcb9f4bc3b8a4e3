/* The lines extend each variable when they run, so that a saved copy serves any user and any later day. */
#include "cli/common/cli.h"
#include "cli/fixes/cache_key.h"
#include "cli/fixes/choices.h"
#include "cli/process/variables.h"

#include <stdio.h>
#include <string.h>

static void print_sh_word(const char *word)
{
    putchar('\'');
    for (; *word; word++)
        printf(*word == '\'' ? "'\\''" : "%c", *word);
    putchar('\'');
}

static char separator(const struct addition *addition)
{
    return addition->is_flag ? ' ' : ':';
}

static void print_sh(const struct addition *addition)
{
    const char *name = addition->variable;
    if (addition->only_if_set)
        printf("[ -z \"${%s-}\" ] || ", name);
    printf("export %s=", name);
    print_sh_word(addition->item);
    if (addition->when_unset)
        printf("\":${%s:-%s}\";\n", name, addition->when_unset);
    else
        printf("\"${%s:+%c$%s}\";\n", name, separator(addition), name);
}

/* Even single quotes leave '!' and the line's end their meanings. */
static void print_csh_word(const char *word)
{
    putchar('\'');
    for (; *word; word++)
        printf(*word == '\'' || *word == '!' || *word == '\\' ? "'\\%c'"
               : *word == '\n'                                ? "\\%c"
                                                              : "%c",
               *word);
    putchar('\'');
}

/* csh fails on any line that names an unset variable, and `eval` cannot take an if-then-else. */
static void print_csh(const struct addition *addition)
{
    const char *name = addition->variable;
    printf("if (! $?%s) setenv %s '';\n", name, name);
    if (addition->when_unset)
        printf("if ($%%%s == 0) setenv %s %s;\n", name, name, addition->when_unset);
    printf("if ($%%%s > 0) setenv %s '%c'${%s:q};\n", name, name, separator(addition), name);
    if (addition->only_if_set)
        printf("if ($%%%s > 0) ", name);
    printf("setenv %s ", name);
    print_csh_word(addition->item);
    printf("${%s:q};\n", name);
    if (addition->only_if_set)
        printf("if ($%%%s == 0) unsetenv %s;\n", name, name);
}

static void print_tcl_word(const char *word)
{
    putchar('"');
    for (; *word; word++)
        printf(*word == '\n'                ? "\\n"
               : *word == '\r'              ? "\\r"
               : strchr("\\\"$[]{}", *word) ? "\\%c"
                                            : "%c",
               *word);
    putchar('"');
}

static void print_modulefile(const struct addition *addition)
{
    const char *name = addition->variable;
    if (addition->when_unset)
        printf("if {[getenv %s {}] eq {}} { append-path %s %s }\n", name, name, addition->when_unset);
    if (addition->only_if_set)
        printf("if {[getenv %s {}] ne {}} { ", name);
    printf("prepend-path %s%s ", addition->is_flag ? "-d { } " : "", name);
    print_tcl_word(addition->item);
    puts(addition->only_if_set ? " }" : "");
}

static const struct format {
    const char *name;
    const char *opening;
    void (*print)(const struct addition *addition);
} FORMATS[] = {
    {"sh", "", print_sh},
    {"csh", "", print_csh},
    {"modulefile",
     "#%Module\nmodule-whatis \"spvmend " SPVMEND_VERSION ": mends code for faulty compute drivers\"\n",
     print_modulefile},
};

static const struct format *find_format(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (same_name(name, FORMATS[i].name))
            return &FORMATS[i];
    die_of_usage("unknown format '%s'; use sh, csh or modulefile", name);
}

static int env_main(int argc, char **argv)
{
    static const struct option OPTIONS[] = {{"format", required_argument, NULL, 'f'}, ENTRANCE_OPTIONS, {0}};
    const struct format *format = FORMATS;
    for (int option; (option = next_option(argc, argv, "", OPTIONS)) != -1;)
        if (!take_choice(option, optarg))
            format = find_format(optarg);
    if (optind < argc)
        die_of_usage("unexpected argument '%s'; to run a program, use `spvmend run`", argv[optind]);

    AUTO_ADDITIONS struct additions additions = {0};
    additions_find(&additions, chosen_entrances(argv + argc));
    struct addition flag = {.variable = CHIPSTAR_FLAGS, cache_key_flag(false), .is_flag = true},
                    override = flag;
    override.variable = CHIPSTAR_FLAGS "_OVERRIDE";
    override.only_if_set = true;
    need_memory(list_push(additions.list, flag) && list_push(additions.list, override));
    fputs(format->opening, stdout);
    list_for_each (addition, additions.list)
        format->print(addition);
    return 0;
}

const struct command command_env = {
    .name = "env",
    .summary = "Print the variables that turn spvmend on, for a job script or module file",
    .usage = "[--format sh|csh|modulefile] [--preload] [--audit]",
    .help = "  --format FORMAT   sh (the default), csh, or a Tcl modulefile\n"
            "  --preload         also reach Level Zero, and OpenCL loaders that take no layers\n"
            "  --audit           also reach programs that open a driver themselves, as Julia does\n"
            "\n"
            "In a job script: eval \"$(spvmend env)\"\n",
    .main = env_main,
};

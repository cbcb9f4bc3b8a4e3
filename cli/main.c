#include "cli/common/cli.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const struct command command_verify __attribute__((weak)), command_hunt __attribute__((weak)),
    command_reduce __attribute__((weak));

static const struct command *const COMMANDS[] = {
    &command_run,     &command_verify, &command_hunt,   &command_probe, &command_doctor,
    &command_bisect,  &command_reduce, &command_report, &command_list,  &command_check,
    &command_rewrite, &command_env,    &command_update,
};

static const struct command *running;

void die_of_usage(const char *pattern, ...)
{
    AUTO_TEXT struct text message = {0};
    va_list args;
    va_start(args, pattern);
    text_vprintf(&message, pattern, args);
    va_end(args);
    say("%s", text_string(&message));
    if (running)
        fprintf(stderr, "Usage: spvmend %s %s\nSee `spvmend %s --help`.\n", running->name, running->usage,
                running->name);
    else
        fputs("See `spvmend --help`.\n", stderr);
    exit(STATUS_BAD_USAGE);
}

static bool is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

int next_option(int argc, char **argv, const char *short_options, const struct option *options)
{
    /* The ':' tells a missing value from an unknown option. It goes after the '+' that ends options at a
     * word. */
    char shorts[32];
    bool stops = *short_options == '+';
    snprintf(shorts, sizeof(shorts), "%s:%s", stops ? "+" : "", short_options + stops);
    int option = getopt_long(argc, argv, shorts, options, NULL);
    if (option == ':')
        die_of_usage("%s needs a value", argv[optind - 1]);
    if (option != '?')
        return option;
    if (is_help(argv[optind - 1])) {
        printf("Usage: spvmend %s %s\n\n%s.\n\n%s", running->name, running->usage, running->summary,
               running->help);
        exit(0);
    }
    if (optopt && !has_prefix(argv[optind - 1], "--"))
        die_of_usage("unknown option -%c", optopt);
    die_of_usage("unknown option %s", argv[optind - 1]);
}

uint32_t count_option(const char *flag, const char *value)
{
    uint32_t count;
    if (!span_to_number(span_of(value), &count) || !count)
        die_of_usage("%s takes a whole number from 1, not '%s'", flag, value);
    return count;
}

static void print_help(FILE *stream)
{
    fputs("Usage: spvmend COMMAND [OPTION]...\n\n"
          "Mends a program's OpenCL, Vulkan and Level Zero code, so that a faulty driver computes right.\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        if (COMMANDS[i])
            fprintf(stream, "  %-9s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    fputs("\nStart with `spvmend run -- YOUR-PROGRAM`. `spvmend COMMAND --help` says more, as does `man "
          "spvmend`.\n"
          "`spvmend --version` prints the version.\n",
          stream);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2 || is_help(argv[1]) || strcmp(argv[1], "help") == 0) {
        print_help(argc < 2 ? stderr : stdout);
        return argc < 2 ? STATUS_BAD_USAGE : 0;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("spvmend " SPVMEND_VERSION);
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        if (COMMANDS[i] && strcmp(argv[1], COMMANDS[i]->name) == 0) {
            running = COMMANDS[i];
            return running->main(argc - 1, argv + 1);
        }
    }
    if (argv[1][0] == '-')
        die_of_usage("unknown option %s; options go after the command", argv[1]);
    die_of_usage("unknown command '%s'; to run a program, use `spvmend run -- %s`", argv[1], argv[1]);
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        die("cannot write to stdout: %s", strerror(errno));
    return status;
}

/* What the commands share. The command has one thread, so it may change its own environment. */
#pragma once

#include "engine/base/datafile.h"

#include <getopt.h>

enum {
    STATUS_FAILED = 1,
    STATUS_BAD_USAGE = 2,
};

struct command {
    const char *name;
    const char *summary;
    const char *usage; /* what follows the name */
    const char *help;
    int (*main)(int argc, char **argv);
};

extern const struct command command_run, command_probe, command_doctor, command_bisect, command_report,
    command_list, command_check, command_rewrite, command_env, command_update;

/* As getopt_long, for the running command. Deals with --help and with bad options, and exits after either. */
int next_option(int argc, char **argv, const char *short_options, const struct option *options);

/* Each prints "spvmend: " and a line on stderr. */
void say(const char *pattern, ...) PRINTF_LIKE(1);
_Noreturn void die(const char *pattern, ...) PRINTF_LIKE(1);
_Noreturn void die_of_usage(const char *pattern, ...) PRINTF_LIKE(1);
/* On stdout. Exits if memory ran out while the text was made. */
void print_line(const struct text *text);
/* Exits unless `has_memory`. */
void need_memory(bool has_memory);

/* Memory that lasts until the command ends. Each exits when there is none. */
void *allocate(size_t count, size_t size);
char *format(const char *pattern, ...) PRINTF_LIKE(1);
struct span keep(const struct text *text);

/* The value of an option, from 1 up. */
uint32_t count_option(const char *flag, const char *value);
/* Rewrites one line on stderr, if that is a terminal. "" clears it. */
void show_progress(const char *line);

/* Prints each error on stderr. */
struct reporter stderr_reporter(void);
/* "s" unless `count` is 1. */
const char *plural(size_t count);

#include "base/file.h"
#include "base/record.h"
#include "runner/runner.h"
#include "spirv/module.h"

#include <dlfcn.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void fail(enum runner_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    /* Drivers' exit handlers can crash while their threads still run. */
    _exit((int)status);
}

void add_loader_record(struct text *records, const void *function)
{
    Dl_info info;
    record_add(records, "loader", dladdr(function, &info) ? info.dli_fname : "");
    record_end(records);
}

void add_device_record(struct text *records, uint32_t index, const struct device *device)
{
    record_add_number(records, "index", index);
    device_to_record(device, records);
    record_end(records);
}

static uint32_t number_argument(void)
{
    uint32_t number;
    if (!span_to_number(span_of(optarg), &number))
        fail(RUNNER_BAD_USAGE, "'%s' is not a number", optarg);
    return number;
}

static void read_launch(struct launch *launch, int argc, char **argv)
{
    static const struct option OPTIONS[] = {
        {"device", required_argument, NULL, 'd'},  {"items", required_argument, NULL, 'i'},
        {"groups", required_argument, NULL, 'g'},  {"options", required_argument, NULL, 'o'},
        {"without", required_argument, NULL, 'w'}, {0},
    };
    for (int option; (option = getopt_long(argc, argv, "", OPTIONS, NULL)) != -1;) {
        if (option == 'd')
            launch->device = number_argument();
        else if (option == 'i')
            launch->items = number_argument();
        else if (option == 'g')
            launch->groups = number_argument();
        else if (option == 'o')
            launch->options = optarg;
        else if (option != 'w')
            exit(RUNNER_BAD_USAGE);
        else
            for_each_word (name, optarg, WORD_SEPARATORS)
                launch->without |= feature_from_name(name);
    }
    if (optind != argc - 1)
        fail(RUNNER_BAD_USAGE, "run takes one file of code");
    int error = read_file(argv[optind], SPV_SIZE_LIMIT, &launch->code);
    if (error)
        fail(RUNNER_FAILED, "%s: %s", argv[optind], strerror(error));
    error = read_descriptor(STDIN_FILENO, SPV_SIZE_LIMIT, &launch->buffer);
    if (error || !launch->buffer.length)
        fail(RUNNER_FAILED, "cannot read the buffer from stdin: %s", strerror(error ? error : ENODATA));
}

int main(int argc, char **argv)
{
    /* Some drivers print to stdout. */
    int output = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);

    static struct launch launch = {.items = 1, .groups = 1, .options = ""};
    if (argc == 2 && strcmp(argv[1], "devices") == 0) {
        list_devices(&launch.buffer);
    } else if (argc > 2 && strcmp(argv[1], "run") == 0) {
        read_launch(&launch, argc - 1, argv + 1);
        run_kernel(&launch);
    } else {
        fail(RUNNER_BAD_USAGE, "This program is a part of spvmend, which starts it.");
    }
    int error =
        launch.buffer.failed ? ENOMEM : write_descriptor(output, launch.buffer.data, launch.buffer.length);
    if (error)
        fail(RUNNER_FAILED, "cannot write the result: %s", strerror(error));
    fflush(stdout);
    _exit(0);
}

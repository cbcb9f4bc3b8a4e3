#include "cli/runner/runner.h"
#include "engine/base/file.h"
#include "engine/base/record.h"
#include "engine/core/events.h"
#include "engine/spirv/module.h"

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
        {"device", required_argument, NULL, 'd'},
        {"items", required_argument, NULL, 'i'},
        {"groups", required_argument, NULL, 'g'},
        {"options", required_argument, NULL, 'o'},
        {"without", required_argument, NULL, 'w'},
        {"kernel", required_argument, NULL, 'k'},
        {"input", required_argument, NULL, 'I'},
        {"output", required_argument, NULL, 'O'},
        {0},
    };
    *launch = (struct launch){.items = 1, .groups = 1, .options = "", .kernel = "k"};
    optind = 0;
    for (int option; (option = getopt_long(argc, argv, "", OPTIONS, NULL)) != -1;) {
        if (option == 'd')
            launch->device = number_argument();
        else if (option == 'i')
            launch->items = number_argument();
        else if (option == 'g')
            launch->groups = number_argument();
        else if (option == 'o')
            launch->options = optarg;
        else if (option == 'k')
            launch->kernel = optarg;
        else if (option == 'I')
            launch->input = optarg;
        else if (option == 'O')
            launch->output = optarg;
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
    error = launch->input ? read_file(launch->input, SPV_SIZE_LIMIT, &launch->buffer)
                          : read_descriptor(STDIN_FILENO, SPV_SIZE_LIMIT, &launch->buffer);
    if (error || !launch->buffer.length)
        fail(RUNNER_FAILED, "cannot read the buffer: %s", strerror(error ? error : ENODATA));
}

static void write_result(const struct text *result, const char *path, int descriptor)
{
    int error = result->failed ? ENOMEM
                : path         ? replace_file(path, result->data, result->length)
                               : write_descriptor(descriptor, result->data, result->length);
    if (error)
        fail(RUNNER_FAILED, "cannot write the result: %s", strerror(error));
}

static void run(int argc, char **argv, int output)
{
    struct launch launch;
    read_launch(&launch, argc, argv);
    run_kernel(&launch);
    if (launch.refusal.length && !launch.output)
        fail(RUNNER_CODE_REFUSED, "%s", launch.refusal.data);
    write_result(&launch.buffer, launch.output, output);

    AUTO_TEXT struct text event = {0};
    if (launch.output && event_start(&event, "launched")) {
        record_add_number(&event, "status", launch.refusal.length ? RUNNER_CODE_REFUSED : 0);
        record_add(&event, "message", text_string(&launch.refusal));
        event_send(&event);
    }
    text_free(&launch.code);
    text_free(&launch.buffer);
    text_free(&launch.refusal);
}

int main(int argc, char **argv)
{
    /* Some drivers print to stdout. */
    int output = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);

    if (argc == 2 && strcmp(argv[1], "devices") == 0) {
        AUTO_TEXT struct text records = {0};
        list_devices(&records);
        write_result(&records, NULL, output);
    } else if (argc > 2 && strcmp(argv[1], "run") == 0) {
        for (int first = 1, end = 2; first < argc; first = end++) {
            while (end < argc && strcmp(argv[end], "run") != 0)
                end++;
            run(end - first, argv + first, output);
        }
    } else {
        fail(RUNNER_BAD_USAGE, "This program is a part of spvmend, which starts it.");
    }
    fflush(stdout);
    _exit(0);
}

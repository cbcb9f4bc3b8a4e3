#include "cli/runner/runner.h"
#include "cli/runner/serve.h"
#include "engine/base/file.h"
#include "engine/base/record.h"
#include "engine/core/events.h"
#include "engine/spirv/module.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What `run` is told. */
struct request {
    uint32_t device, items, groups, without;
    const char *options, *kernel, *input, *output;
    struct text code, buffer;
};

static uint32_t number_argument(const char *text)
{
    uint32_t number;
    if (!span_to_number(span_of(text), &number))
        fail(RUNNER_BAD_USAGE, "'%s' is not a number", text);
    return number;
}

static void read_request(struct request *request, int argc, char **argv)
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
    *request = (struct request){.items = 1, .groups = 1, .options = "", .kernel = ""};
    optind = 0;
    for (int option; (option = getopt_long(argc, argv, "", OPTIONS, NULL)) != -1;) {
        if (option == 'd')
            request->device = number_argument(optarg);
        else if (option == 'i')
            request->items = number_argument(optarg);
        else if (option == 'g')
            request->groups = number_argument(optarg);
        else if (option == 'o')
            request->options = optarg;
        else if (option == 'k')
            request->kernel = optarg;
        else if (option == 'I')
            request->input = optarg;
        else if (option == 'O')
            request->output = optarg;
        else if (option != 'w')
            exit(RUNNER_BAD_USAGE);
        else
            for_each_word (name, optarg, WORD_SEPARATORS)
                request->without |= feature_from_name(name);
    }
    if (optind != argc - 1)
        fail(RUNNER_BAD_USAGE, "run takes one file of code");
    int error = read_file(argv[optind], SPV_SIZE_LIMIT, &request->code);
    if (error)
        fail(RUNNER_FAILED, "%s: %s", argv[optind], strerror(error));
    error = request->input ? read_file(request->input, SPV_SIZE_LIMIT, &request->buffer)
                           : read_descriptor(STDIN_FILENO, SPV_SIZE_LIMIT, &request->buffer);
    if (error || !request->buffer.length)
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

static void launch_request(struct request *request, struct reply *reply)
{
    static const struct argument ARGUMENTS[] = {{.kind = ARGUMENT_BUFFER}, {.kind = ARGUMENT_UNIFORM}};
    struct unit unit = {.code = {text_string(&request->code), request->code.length}};
    struct build build = {&unit, 1, .options = request->options, .without = request->without};
    struct launch launch = {
        .build = &build,
        .kernel = RUNNER_API == API_VULKAN ? "" : request->kernel,
        .dimensions = 1,
        .global = {(uint64_t)request->items * request->groups},
        .local = {request->items},
        .arguments = ARGUMENTS,
        .argument_count = RUNNER_API == API_VULKAN ? 2 : 1,
        .buffers = &(struct buffer){.bytes = {request->buffer.data, request->buffer.length}},
        .buffer_count = 1,
    };
    struct built_code *code = build_code(request->device, &build, reply);
    if (code)
        run_kernel(code, &launch, reply);
}

static void run(int argc, char **argv, int output)
{
    struct request request;
    struct reply reply = {0};
    read_request(&request, argc, argv);
    launch_request(&request, &reply);
    bool is_refused = reply.ending == LAUNCH_REFUSED;
    if (reply.ending != LAUNCH_DONE && !(is_refused && request.output))
        fail(is_refused ? RUNNER_CODE_REFUSED : RUNNER_FAILED, "%s", text_string(&reply.message));
    write_result(&request.buffer, request.output, output);

    AUTO_TEXT struct text event = {0};
    if (request.output && event_start(&event, "launched")) {
        record_add_number(&event, "status", is_refused ? RUNNER_CODE_REFUSED : 0);
        record_add(&event, "message", text_string(&reply.message));
        event_send(&event);
    }
    text_free(&request.code);
    text_free(&request.buffer);
    text_free(&reply.message);
    text_free(&reply.types);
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
    } else if (argc == 3 && strcmp(argv[1], "serve") == 0) {
        serve(number_argument(argv[2]));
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

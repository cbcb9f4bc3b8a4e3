#include "cli/runner/serve.h"

#include "cli/launch/wire.h"
#include "cli/runner/runner.h"
#include "engine/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    KEPT_BUILDS = 16
};

struct kept_build {
    uint64_t hash, last_use;
    struct built_code *code;
    struct text refusal;
};

static bool receive(int socket, struct text *message, size_t length)
{
    char *space = text_extend(message, length);
    if (!space)
        fail(RUNNER_FAILED, "out of memory");
    for (size_t done = 0; done < length;) {
        ssize_t got = read(socket, space + done, length - done);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

static void answer(int socket, const void *bytes, size_t length)
{
    fflush(NULL);
    if (write_descriptor(socket, bytes, length))
        fail(RUNNER_FAILED, "cannot answer the command");
}

static struct built_code *find_or_build(uint32_t device, const struct build *build, struct reply *reply)
{
    static struct kept_build builds[KEPT_BUILDS];
    static uint64_t uses;
    uint64_t hash = build_hash(build);
    struct kept_build *oldest = builds;
    for (struct kept_build *kept = builds; kept < builds + KEPT_BUILDS; kept++) {
        if (kept->last_use && kept->hash == hash) {
            kept->last_use = ++uses;
            if (!kept->code)
                give_up(reply, LAUNCH_REFUSED, "%s", text_string(&kept->refusal));
            return kept->code;
        }
        oldest = kept->last_use < oldest->last_use ? kept : oldest;
    }
    struct built_code *code = build_code(device, build, reply);
    if (reply->ending == LAUNCH_FAILED)
        return NULL;
    if (oldest->code)
        release_code(oldest->code);
    text_free(&oldest->refusal);
    *oldest = (struct kept_build){hash, ++uses, .code = code};
    text_add(&oldest->refusal, text_string(&reply->message));
    return code;
}

static void serve_launch(int socket, uint32_t device, const struct launch *launch)
{
    struct reply reply = {0};
    double start = runner_clock();
    struct built_code *code = find_or_build(device, launch->build, &reply);
    struct launch_result result = {.build_seconds = runner_clock() - start};
    if (code) {
        answer(socket, &(uint64_t){0}, WIRE_NUMBER_SIZE);
        run_kernel(code, launch, &reply);
    }
    result.ending = reply.ending;
    result.message = reply.message.data;
    result.types = reply.types.data;
    result.subgroup_size = reply.subgroup_size;
    result.run_seconds = reply.run_seconds;
    result.buffer_count = reply.ending == LAUNCH_DONE ? launch->buffer_count : 0;
    result.buffers = runner_allocate(result.buffer_count, sizeof(struct span));
    for (size_t i = 0; i < result.buffer_count; i++)
        result.buffers[i] = launch->buffers[i].bytes;

    AUTO_TEXT struct text message = {0};
    wire_add_result(&message, &result);
    if (message.failed)
        fail(RUNNER_FAILED, "out of memory");
    answer(socket, message.data, message.length);
    free(result.buffers);
    text_free(&reply.message);
    text_free(&reply.types);
}

void serve(uint32_t device)
{
    /* A linker that the driver starts must not hold the socket open after a crash. */
    int socket = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (!freopen("/dev/null", "r", stdin))
        fail(RUNNER_FAILED, "cannot open /dev/null");
    for (;;) {
        AUTO_TEXT struct text message = {0};
        AUTO_ARENA struct arena arena = {0};
        struct launch launch;
        if (!receive(socket, &message, WIRE_NUMBER_SIZE))
            return;
        size_t size = wire_message_size((struct span){message.data, message.length});
        if (size < WIRE_NUMBER_SIZE || !receive(socket, &message, size - WIRE_NUMBER_SIZE) ||
            !wire_read_launch((struct span){message.data, message.length}, &arena, &launch))
            fail(RUNNER_BAD_USAGE, "the launch makes no sense");
        serve_launch(socket, device, &launch);
    }
}

#include "cli/reduce/reducer.h"

#include "cli/common/cli.h"
#include "cli/common/scratch.h"
#include "cli/verify/analysis/traits.h"
#include "cli/verify/judge/drivers.h"
#include "engine/base/file.h"
#include "engine/spirv/module.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* C-Vise runs it beside the file, and spirv-reduce names the file. */
static const char SCRIPT[] =
    "#!/bin/sh\n"
    "code=$(realpath \"${1:-kernel.cl}\") && rm -f \"$code.answer\" && mkfifo \"$code.answer\" || exit\n"
    "exec 3<>\"$code.answer\"\n"
    "printf '%s\\n' \"$code\" >\"$SPVMEND_QUESTIONS\"\n"
    "read -r answer <&3\n"
    "rm \"$code.answer\"\n"
    "[ \"$answer\" = yes ]\n";

struct server {
    const struct reducer *reducer;
    int questions;
};

static const char *tool_for(struct span code)
{
    return is_spirv(code) ? "spirv-reduce" : "cvise";
}

void need_reducer(struct span code)
{
    if (!find_program(tool_for(code)))
        die("reduce needs %s (package %s)", tool_for(code), is_spirv(code) ? "spirv-tools" : "cvise");
}

static void answer_question(void *context)
{
    const struct server *server = context;
    char path[PATH_MAX + sizeof(".answer")];
    size_t length = 0;
    while (length < PATH_MAX && read(server->questions, path + length, 1) == 1 && path[length] != '\n')
        length++;
    path[length] = '\0';
    /* C-Vise may have dropped this try. */
    AUTO_TEXT struct text code = {0};
    bool is_accepted =
        length && read_file(path, SPV_SIZE_LIMIT, &code) == 0 && code.length &&
        server->reducer->accepts(server->reducer->context, (struct span){code.data, code.length});
    memcpy(path + length, ".answer", sizeof(".answer"));
    int answer = length ? open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1;
    if (answer >= 0) {
        write_descriptor(answer, is_accepted ? "yes\n" : "no!\n", strlen("yes\n"));
        close(answer);
    }
}

bool run_reducer(const struct reducer *reducer)
{
    const char *folder = scratch_folder(), *script = format("%s/test.sh", folder),
               *questions = format("%s/questions", folder);
    const char *name = is_spirv(reducer->code) ? "kernel.spv" : "kernel.cl";
    int error = put_file(format("%s/%s", folder, name), reducer->code.start, reducer->code.length);
    error = error ? error : put_file(script, SCRIPT, strlen(SCRIPT));
    struct server server = {reducer, -1};
    if (error || chmod(script, S_IRWXU) != 0 || mkfifo(questions, S_IRUSR | S_IWUSR) != 0 ||
        (server.questions = open(questions, O_RDWR | O_NONBLOCK | O_CLOEXEC)) < 0)
        die("cannot write a temporary file: %s; set TMPDIR to a folder with room",
            strerror(error ? error : errno));

    struct child child = {.time_limit = reducer->seconds}, *children[] = {&child};
    strings_add(&child.variables, format("SPVMEND_QUESTIONS=%s", questions), format("TMPDIR=%s", folder),
                NULL);
    strings_add(&child.command, "env", "-C", folder, tool_for(reducer->code), NULL);
    if (is_spirv(reducer->code))
        strings_add(&child.command, format("--target-function=%u", reducer->function), name, "-o",
                    "reduced.spv", "--", "./test.sh", NULL);
    else
        strings_add(&child.command, "--n", "1", "--not-c", "--tidy", "--skip-key-off", "./test.sh", name,
                    NULL);
    run_children(children, 1, answer_question, &server);
    close(server.questions);
    show_progress("");
    if (!child.timed_out && !child_succeeded(&child))
        say("%s %s: %s", tool_for(reducer->code), child_ending(&child), child_last_lines(&child, 1));
    bool is_done = !child.timed_out;
    child_free(&child);
    return is_done;
}

#include "cli/bisect/inspect.h"

#include "cli/common/cli.h"
#include "cli/common/scratch.h"
#include "cli/run/tellings.h"
#include "engine/base/file.h"

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

enum {
    TIME_LIMIT = 30,
    STATUS_NOT_FOUND = 127,
};

/* A finding is a line at the margin, and indented ones below it, among them "Kernel: NAME". */
static const char *first_fault(const char *log, const char *kernels)
{
    struct span fault = {0};
    for_each_word (line, log, "\n") {
        struct span rest = span_trim(line);
        const char *text = format("%.*s", SPAN_ARGS(rest));
        if (rest.start == line.start)
            fault = strstr(text, "data race") || has_prefix(text, "Invalid ") ? rest : (struct span){0};
        if (!fault.length || !span_take_prefix(&rest, "Kernel:"))
            continue;
        const char *kernel = format("%.*s", SPAN_ARGS(span_trim(rest)));
        if (words_contain(kernels, kernel))
            return format("Oclgrind reports, in kernel %s: %.*s", kernel_list(kernel), SPAN_ARGS(fault));
    }
    return NULL;
}

static bool has_source(const struct scene *scene)
{
    list_for_each (program, scene->programs)
        if (program->route == ROUTE_SOURCE)
            return true;
    return false;
}

struct inspection inspect_program(const struct check *check, const struct scene *scene)
{
    if (!has_source(scene))
        return (struct inspection){.note = "Oclgrind, which finds those, takes only OpenCL C"};
    struct child child = {.time_limit = TIME_LIMIT};
    strings_add(&child.command, "oclgrind", "--data-races", "--uniform-writes", "--max-errors", "200",
                "--build-options", "-cl-opt-disable", NULL);
    for (char *const *word = check->command; *word; word++)
        strings_add(&child.command, *word, NULL);
    strings_add(&child.variables, "SPVMEND_DISABLE=all", "SPVMEND_ENABLE", "SPVMEND_PATCH", "SPVMEND_LOG",
                "SPVMEND_REQUIRE", "SPVMEND_STRICT", NULL);
    const char *log_path = scratch_file("", span_of(""));
    strings_add(&child.variables, format("OCLGRIND_LOG=%s", log_path), NULL);
    fputs("Looking for the program's own bugs with Oclgrind\n", stderr);
    run_child(&child);

    AUTO_TEXT struct text log = {0};
    read_file(log_path, DATA_FILE_LIMIT, &log);
    struct inspection inspection = {first_fault(log.data, scene->kernels.data), "Oclgrind saw none"};
    if (child.timed_out)
        inspection.note = format("Oclgrind saw none in its first %d seconds", TIME_LIMIT);
    else if (WIFEXITED(child.status) && WEXITSTATUS(child.status) == STATUS_NOT_FOUND)
        inspection.note = "install Oclgrind to have those looked for";
    else if (!child_succeeded(&child) || count_events(&child.journal, "device"))
        inspection.note = "the check does not pass on Oclgrind alone, so that could not tell";
    child_free(&child);
    return inspection;
}

/* launch-client PROBE...: does the probes' launches on the first device, in two runners at once, and prints a
 * line for each. */
#include "cli/launch/client.h"

#include "cli/common/cli.h"
#include "cli/probe_file/probe.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    static const char *const ENDINGS[] = {"done", "refused", "failed", "crashed", "hung"};
    AUTO_ARENA struct arena arena = {0};
    struct reporter reporter = stderr_reporter();
    struct runner_setup setup = {this_machine()->devices.items, .time_limit = 120, .cpu_limit = 4};
    struct runner *runners[] = {runner_open(&setup), runner_open(&setup)};
    struct job *jobs = allocate((size_t)argc, sizeof(*jobs));
    for (int i = 1; i < argc; i++) {
        const struct probe *probe = probe_read(&arena, argv[i], &reporter);
        if (!probe)
            exit(STATUS_FAILED);
        jobs[i] = (struct job){*probe_launch(&arena, probe), .context = (void *)probe};
        runner_submit(runners[i % 2], &jobs[i]);
    }
    runners_finish(runners, COUNT_OF(runners), NULL, NULL);
    for (struct job *job = jobs + 1; job < jobs + argc; job++) {
        const struct probe *probe = job->context;
        AUTO_TEXT struct text line = {0};
        text_printf(&line, "%s ", ENDINGS[job->result.ending]);
        if (job->result.ending == LAUNCH_DONE) {
            text_add(&line, probe_is_right(probe, job->result.buffers[0]) ? "right " : "wrong ");
            values_add_text(&probe->right, job->result.buffers[0], &line);
        }
        print_line(&line);
        launch_result_free(&job->result);
    }
    runner_close(runners[0]);
    runner_close(runners[1]);
}

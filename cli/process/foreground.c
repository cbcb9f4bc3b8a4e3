#include "cli/process/foreground.h"

#include "cli/common/cli.h"
#include "cli/common/scratch.h"
#include "cli/process/child.h"
#include "cli/process/journal.h"
#include "cli/process/relay.h"
#include "engine/base/file.h"
#include "engine/core/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* A job script may use `spvmend run` inside another one, or under `bisect`. */
static void pass_to_outer_command(const struct text *journal)
{
    int descriptor =
        setting("SPVMEND_JOURNAL") ? open(setting("SPVMEND_JOURNAL"), O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (descriptor >= 0) {
        write_descriptor(descriptor, journal->data, journal->length);
        close(descriptor);
    }
}

/* The child waits until the relay is ready, so that it is never sent a signal that nobody witnessed. */
static _Noreturn void become_command(char *const *command, const int gate[2], const char *journal_path,
                                     void (*prepare)(void))
{
    /* The one signal that we cannot pass on. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(gate[1]);
    if (read(gate[0], &(char){0}, 1) != 1)
        _exit(STATUS_FAILED);
    relay_restore_signals();
    if (journal_path)
        setenv("SPVMEND_JOURNAL", journal_path, true);
    if (prepare)
        prepare();
    exec_command(command);
}

int run_in_foreground(char *const *command, struct entrances entrances, void (*prepare)(void),
                      struct text *journal)
{
    int error = scratch_open();
    if (error)
        say("there will be no summary, as no temporary folder can be made: %s; set TMPDIR", strerror(error));
    const char *journal_path = error ? NULL : scratch_file("", span_of(""));
    if (journal_path)
        journal_add_tally(journal_path);
    layers_activate(entrances);

    relay_block_signals();
    fflush(NULL);
    int gate[2];
    pid_t pid = pipe2(gate, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid < 0)
        die("cannot start %s: %s", command[0], strerror(errno));
    if (pid == 0)
        become_command(command, gate, journal_path, prepare);
    struct relay *relay = relay_start(pid, command);
    write_descriptor(gate[1], "", 1);
    close(gate[0]);
    close(gate[1]);

    int status = relay_until_end(relay);
    journal->failed = !journal_path;
    if (journal_path) {
        journal_read(journal_path, journal);
        pass_to_outer_command(journal);
    }
    return status;
}

#include "cli/process/foreground.h"

#include "cli/common/cli.h"
#include "cli/common/scratch.h"
#include "cli/process/child.h"
#include "cli/process/journal.h"
#include "engine/base/file.h"
#include "engine/core/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void fill_awaited(sigset_t *signals)
{
    /* These must stop and wake us too, or the shell's job control would wait for us. */
    static const int JOB_CONTROL[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    sigfillset(signals);
    for (size_t i = 0; i < COUNT_OF(JOB_CONTROL); i++)
        sigdelset(signals, JOB_CONTROL[i]);
}

static int wait_and_forward(pid_t pid, const sigset_t *awaited)
{
    int status;
    while (waitpid(pid, &status, WNOHANG) == 0) {
        siginfo_t info;
        int number = sigwaitinfo(awaited, &info);
        if (number < 0 || number == SIGCHLD)
            continue;
        /* The terminal has sent these to the command already. */
        bool is_from_terminal = info.si_code == SI_KERNEL && number != SIGHUP && number != SIGALRM;
        if (!is_from_terminal && info.si_pid != pid)
            kill(pid, number);
    }
    return status;
}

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

int run_in_foreground(char *const *command, struct entrances entrances, void (*prepare)(void),
                      struct text *journal)
{
    int error = scratch_open();
    if (error)
        say("there will be no summary, as no temporary folder can be made: %s; set TMPDIR", strerror(error));
    const char *journal_path = error ? NULL : scratch_file("", span_of(""));
    layers_activate(entrances);

    sigset_t awaited, before;
    fill_awaited(&awaited);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    fflush(NULL);
    pid_t pid = fork();
    if (pid < 0)
        die("cannot start %s: %s", command[0], strerror(errno));
    if (pid == 0) {
        /* The one signal that we cannot pass on. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &before, NULL);
        if (journal_path)
            setenv("SPVMEND_JOURNAL", journal_path, true);
        if (prepare)
            prepare();
        exec_command(command);
    }

    /* Signals stay blocked: from here on, only the command's own fate may decide our exit status. */
    int status = wait_and_forward(pid, &awaited);
    journal->failed = !journal_path;
    if (journal_path) {
        journal_read(journal_path, journal);
        pass_to_outer_command(journal);
    }
    return status;
}

"""A signal reaches the job once. Each job here has a group of its own, and only its processes are signalled."""

import os
import pty
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from select import select

import pytest
from harness import SPVMEND

# Prints each signal that it takes. SIGRTMIN ends it, and as that comes through spvmend, it comes after any copy.
JOB = """
import os, signal, sys
if sys.argv[1:]:
    os.setpgid(0, 0)
awaited = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGTSTP, signal.SIGRTMIN}
signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
print(os.getpid(), os.getpgrp(), flush=True)
while (number := signal.sigwait(awaited)) != signal.SIGRTMIN:
    print(number.name, flush=True)
"""


@contextmanager
def job(*arguments, **options):
    command = [SPVMEND, "run", "-q", sys.executable, "-S", "-c", JOB, *arguments]
    options = {"stdin": subprocess.DEVNULL, "start_new_session": "process_group" not in options} | options
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            process.job, process.job_group = map(int, process.stdout.readline().split())
            yield process
        finally:
            process.kill()


def children(process):
    return [int(pid) for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]


def rest_of(process):
    process.send_signal(signal.SIGRTMIN)
    rest = process.stdout.read().split()
    assert process.wait(60) == 0
    return rest


def to_each(pids, number):
    for pid in pids:
        os.kill(pid, number)


SENDERS = {
    "alone": lambda process, number: process.send_signal(number),
    "group": lambda process, number: os.killpg(process.pid, number),
    "every process, from the top": lambda process, number: to_each([process.pid, *children(process)], number),
    "every process, from below": lambda process, number: to_each([*children(process), process.pid], number),
}


@pytest.mark.parametrize("arguments", [[], ["leaves the group"]], ids=["in the group", "outside it"])
@pytest.mark.parametrize("sender", SENDERS)
def test_a_signal_arrives_once(sender, arguments):
    with job(*arguments) as process:
        assert arguments or process.job_group == process.pid
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1):
            SENDERS[sender](process, number)
            assert process.stdout.readline() == f"{number.name}\n"
        assert rest_of(process) == []


def test_one_for_the_group_does_not_swallow_the_next():
    with job() as process:
        for sender in ("group", "alone", "alone", "group", "alone"):
            SENDERS[sender](process, signal.SIGTERM)
            assert process.stdout.readline() == "SIGTERM\n"
            if sender == "group":
                SENDERS["alone"](process, signal.SIGUSR1)
                assert process.stdout.readline() == "SIGUSR1\n"
        assert rest_of(process) == []


@pytest.mark.parametrize("sender", ["alone", "group"])
def test_it_stops_only_after_the_command(sender):
    # The kernel would not stop the group of a new session.
    with job(process_group=0) as process:
        SENDERS[sender](process, signal.SIGTSTP)
        assert process.stdout.readline() == "SIGTSTP\n"
        process.send_signal(signal.SIGUSR1)
        assert process.stdout.readline() == "SIGUSR1\n"
        os.kill(process.job, signal.SIGSTOP)
        assert os.waitid(os.P_PID, process.pid, os.WSTOPPED).si_status == signal.SIGTSTP
        SENDERS[sender](process, signal.SIGCONT)
        assert rest_of(process) == []


def test_a_witness_does_not_go_by_our_name_or_outlive_us():
    with job() as process:
        witnesses = set(children(process)) - {process.job}
        # An answer shows that they have started.
        process.send_signal(signal.SIGINT)
        process.stdout.readline()
        assert len(witnesses) == 2
        for pid in witnesses:
            assert "spvmend" not in Path(f"/proc/{pid}/comm").read_text() + Path(f"/proc/{pid}/cmdline").read_text()
        rest_of(process)
        assert not [pid for pid in witnesses if Path(f"/proc/{pid}").exists()]


def test_killing_it_kills_the_command():
    with job() as process:
        process.kill()
        assert process.stdout.read() == ""


def test_a_terminal_gives_input_and_stops_and_interrupts_the_job():
    inner = 'trap "echo got-INT" INT; echo re""ady; read a; echo "<$a>"; read b; read c; echo "<$c>"'
    script = f"'{SPVMEND}' run -q sh -c '{inner}'\n"
    pid, terminal = pty.fork()
    if pid == 0:
        os.execvpe("bash", ["bash", "--norc", "-i"], os.environ | {"LC_ALL": "C"})
    seen = b""

    def type_and_await(keys, answer):
        nonlocal seen
        start = len(seen)
        os.write(terminal, keys)
        while answer not in seen[start:]:
            assert select([terminal], [], [], 60)[0], seen
            seen += os.read(terminal, 4096)

    try:
        type_and_await(script.encode(), b"ready")
        type_and_await(b"\x1a", b"Stopped")
        type_and_await(b"fg\n", b"read c")
        type_and_await(b"one\n", b"<one>")
        type_and_await(b"\x03", b"got-INT\r\n")
        type_and_await(b"two\nthree\n", b"<t")
        assert seen.count(b"got-INT\r\n") == 1
    finally:
        os.close(terminal)
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)

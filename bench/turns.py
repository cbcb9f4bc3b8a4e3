"""Compares two programs that take short turns on one core, so that both meet the same load.

A program finds a socket's number in BENCH_TURNS. For each byte that it reads there, it answers with a time.
"""

import os
import socket
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from tools import BenchError, Environment, environment

ONE_THREAD = dict.fromkeys(
    ["POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT", "LP_NUM_THREADS", "DPCPP_CPU_NUM_CUS"], "1"
)


@dataclass
class Program:
    command: Sequence[object]
    env: Environment
    input: Path = Path(os.devnull)


@contextmanager
def started(program: Program) -> Iterator[Callable[[], int]]:
    """Gives a function that takes one turn. The first turn, which compiles, is over by then."""
    ours, theirs = socket.socketpair()
    core = {max(os.sched_getaffinity(0))}
    with theirs, program.input.open() as stdin:
        process = subprocess.Popen(
            [str(word) for word in program.command],
            env=environment({**program.env, **ONE_THREAD, "BENCH_TURNS": str(theirs.fileno())}),
            stdin=stdin,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            preexec_fn=lambda: os.sched_setaffinity(0, core),
        )

    def turn() -> int:
        try:
            ours.sendall(b".")
            return int(ours.recv(64))
        except (ConnectionError, ValueError):
            raise BenchError(f"{' '.join(map(str, program.command))} gave {process.wait()}") from None

    with process, ours:
        turn()
        yield turn


@dataclass
class Comparison:
    """For each pair of processes: the first one's nanoseconds, and the other's time divided by that."""

    times: list[float]
    ratios: list[float]

    @property
    def cost(self) -> str:
        return f"{median(self.ratios) - 1:+.0%}"

    @property
    def spread(self) -> str:
        return f"{min(self.ratios) - 1:+.0%} to {max(self.ratios) - 1:+.0%}"


def compare(first: Program, second: Program, pairs: int, turns: int) -> Comparison:
    """Several pairs, because a process keeps the luck of its memory's layout."""
    result = Comparison([], [])
    for _ in range(pairs):
        with started(first) as first_turn, started(second) as second_turn:
            times = [(first_turn(), second_turn()) for _ in range(turns)]
        result.times.append(median(a for a, _ in times))
        result.ratios.append(median(b / a for a, b in times))
    return result

"""What the Vulkan layer adds to a fresh process that makes an instance and a device."""

import math
import random
from collections.abc import Iterator, Sequence
from statistics import median

from drivers import DRIVERS, Driver
from tools import BUILD, PROGRAMS, Environment, print_table, run

ROUNDS = 400
INSTALLED = {"XDG_DATA_DIRS": f"{BUILD}/share:/usr/local/share:/usr/share"}
CASES: list[Environment] = [{}, INSTALLED | {"SPVMEND_DISABLE": "all"}, INSTALLED]


def times_of_rounds(driver: Driver) -> list[list[int]]:
    """For each case. Within a round, the cases run in a random order and meet much the same load."""
    shuffler = random.Random(1)
    times: list[list[int]] = [[] for _ in CASES]
    for _ in range(ROUNDS):
        for case in shuffler.sample(range(len(CASES)), len(CASES)):
            times[case].append(int(run(PROGRAMS / "bench-startup", env={**driver.env, **CASES[case]}).stdout))
    return times


def growth(bare: list[int], times: list[int]) -> str:
    """The median of the rounds, and the ranks that hold the true median with 95% confidence."""
    ratios = sorted(time / peer - 1 for time, peer in zip(times, bare, strict=True))
    reach = math.ceil(0.98 * math.sqrt(ROUNDS))
    return f"{median(ratios):+.1%} ({ratios[ROUNDS // 2 - reach]:+.1%} to {ratios[ROUNDS // 2 + reach]:+.1%})"


def startup() -> None:
    def rows() -> Iterator[Sequence[object]]:
        for driver in DRIVERS:
            if driver.api == "vulkan" and driver.manifest.exists():
                bare, *others = times_of_rounds(driver)
                yield driver, f"{median(bare) / 1e6:.1f} ms", *(growth(bare, times) for times in others)

    print_table(["Driver", "Bare", "With no quirk on", "With its quirks on"], rows())

"""What the Vulkan layer adds to a fresh process that makes an instance and a device."""

import random
from collections.abc import Iterator, Sequence
from statistics import fmean

from drivers import DRIVERS, Driver
from tools import BUILD, PROGRAMS, Environment, print_table, run

ROUNDS = 80
INSTALLED = {"XDG_DATA_DIRS": f"{BUILD}/share:/usr/local/share:/usr/share"}
CASES: list[Environment] = [{}, INSTALLED | {"SPVMEND_DISABLE": "all"}, INSTALLED]


def typical_times(driver: Driver) -> list[float]:
    """For each case, the mean of the fastest quarter: load only ever adds time, and one minimum is too lucky."""
    order = list(range(len(CASES))) * ROUNDS
    random.Random(1).shuffle(order)
    times: list[list[int]] = [[] for _ in CASES]
    for case in order:
        times[case].append(int(run(PROGRAMS / "bench-startup", env={**driver.env, **CASES[case]}).stdout))
    return [fmean(sorted(each)[: ROUNDS // 4]) for each in times]


def startup() -> None:
    def rows() -> Iterator[Sequence[object]]:
        for driver in DRIVERS:
            if driver.api == "vulkan" and driver.manifest.exists():
                bare, *others = typical_times(driver)
                added = (f"{(time - bare) / 1e6:+.2f} ms, {time / bare - 1:+.1%}" for time in others)
                yield driver.name, f"{bare / 1e6:.1f} ms", *added

    print_table(["Driver", "Bare", "With no quirk on", "With its quirks on"], rows())

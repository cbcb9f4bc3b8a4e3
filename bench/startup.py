"""What the Vulkan layer adds to a fresh process that makes an instance and a device."""

from collections.abc import Iterator, Sequence
from statistics import median

from tools import BUILD, DRIVERS, PROGRAMS, Environment, print_table, run

ROUNDS = 100
INSTALLED = {"XDG_DATA_DIRS": f"{BUILD}/share:/usr/local/share:/usr/share"}
CASES: list[Environment] = [{}, INSTALLED | {"SPVMEND_DISABLE": "all"}, INSTALLED]


def startup() -> None:
    def rows() -> Iterator[Sequence[object]]:
        for driver in DRIVERS:
            if driver.api != "vulkan":
                continue
            rounds = [
                [int(run(PROGRAMS / "bench-startup", env={**driver.env, **env}).stdout) for env in CASES]
                for _ in range(ROUNDS)
            ]
            bare = median(times[0] for times in rounds)
            added = (median(times[case] - times[0] for times in rounds) for case in (1, 2))
            yield driver.name, f"{bare / 1e6:.1f} ms", *(f"{time / 1e6:+.2f} ms, {time / bare:+.1%}" for time in added)

    print_table(["Driver", "Bare", "With no quirk on", "With its quirks on"], rows())

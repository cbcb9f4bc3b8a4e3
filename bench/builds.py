"""How long a source takes to build under `spvmend run`, as a ratio to the bare build.

`bench/run builds` measures the CPU drivers. Run this file itself for the system's first platform, such as a card.
"""

import argparse
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median

from drivers import DRIVERS
from tools import SCRATCH, SPVMEND, Environment, print_table
from turns import Program, compare

HEADER = "#define PASTE(a, b) a##b\n#define VECTOR(type, lanes) PASTE(type, lanes)\n"
KERNEL = """kernel void k%d(global VECTOR(float, 4) *w, global int *n) {
    int id = get_global_id(0);
    n[id] += TURN;
    %s
}
"""
SUM = """local float tile[64];
    float weight = %sw[id].x;
    tile[get_local_id(0)] = weight;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < get_local_size(0); i++)
        w[id].y += tile[i] * weight;"""
# Each source has an #include and a ##. The number is how many kernels it has.
CASES = {
    "No mended built-in": ("for (int i = 0; i < n[0]; i++) w[id] = w[id] * w[i] + 1.0f;", 1),
    "Mended built-ins": ("n[id] = mad_sat(n[id], n[0], convert_int_sat(sin(w[id]).x));", 1),
    "A barrier": (SUM % "", 1),
    "A negation across a barrier": (SUM % "-", 1),
    "The same, 20 kernels": (SUM % "-", 20),
    "An integer negation into max": ("n[id] = max(max(n[1], -n[id]), n[2]);", 1),
}


def rows(
    platforms: Mapping[str, Environment], clock: str, pairs: int, turns: int, flags: str = ""
) -> Iterator[Sequence[object]]:
    (SCRATCH / "vectors.h").write_text(HEADER)
    path = SCRATCH / "built.cl"
    command = [sys.executable, Path(__file__).with_name("builder.py"), path, clock]
    for name, (body, count) in CASES.items():
        path.write_text('#include "vectors.h"\n' + "".join(KERNEL % (number, body) for number in range(count)))
        results = [
            compare(Program(command, env), Program([SPVMEND, "run", *flags.split(), "--", *command], env), pairs, turns)
            for env in platforms.values()
        ]
        yield name, *(f"{median(each.ratios):.2f}× of {median(each.times) / 1e6:.0f} ms" for each in results)


def cpu_drivers() -> dict[str, Environment]:
    return {each.name: each.env for each in DRIVERS if each.api == "opencl" and each.manifest.exists()}


def build_times() -> None:
    print_table(["Source", *cpu_drivers()], rows(cpu_drivers(), "cpu", pairs=1, turns=9))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drivers", nargs="*", metavar="DRIVER", help="CPU drivers, in place of the first platform")
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall", help="cpu is steadier on a busy machine")
    parser.add_argument("--pairs", type=int, default=1, help="of processes")
    parser.add_argument("--turns", type=int, default=9, help="builds in each process")
    parser.add_argument("--flags", default="", help="for spvmend run")
    given = parser.parse_args()
    if unknown := set(given.drivers) - set(cpu_drivers()):
        parser.error(f"not installed: {' '.join(sorted(unknown))}")
    platforms = {name: cpu_drivers()[name] for name in given.drivers} or {"First platform": dict(os.environ)}
    print_table(["Source", *platforms], rows(platforms, given.clock, given.pairs, given.turns, given.flags))


if __name__ == "__main__":
    main()

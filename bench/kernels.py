"""What each fix that is on by default costs when the kernel runs, on each installed driver."""

import configparser
import json
import random
import re
from array import array
from collections.abc import Iterator, Sequence
from pathlib import Path

from corpus import PREFIXES
from tools import DRIVERS, POCL_7, PROGRAMS, ROOT, SCRATCH, SPVMEND, BenchError, Driver, print_table, run

ITEMS, GROUPS = 64, 2048
COUNT = ITEMS * GROUPS
LARGEST_TYPE = 16
ONE_THREAD = dict.fromkeys(
    ["POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT", "LP_NUM_THREADS", "DPCPP_CPU_NUM_CUS"], "1"
)
LOG = SCRATCH / "log"
BARE = ["--disable", "all"]

OPENCL = """kernel void k(global {type} *w) {{
    size_t i = get_global_id(0);
    {type} a = w[i], b = w[{count} + i], c = w[2 * {count} + i];
    {before}
    w[3 * {count} + i] = {value};
}}"""
GLSL = """#version 450
#extension GL_ARB_gpu_shader_int64 : enable
layout(local_size_x = {items}) in;
layout(binding = 0) buffer Words {{ {type} w[]; }};
void main() {{
    uint i = gl_GlobalInvocationID.x;
    {type} a = w[i], b = w[{count} + i], c = w[2 * {count} + i];
    {before}
    w[3 * {count} + i] = {glsl};
}}"""

Kernel = dict[str, str]


def read_ini(path: Path) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(path)
    return {name: dict(section) for name, section in parser.items()}


def logged_quirks(*events: str) -> list[str]:
    records = map(json.loads, LOG.read_text().splitlines())
    return [quirk for record in records if record["event"] in events for quirk in record["quirks"]]


def forms(driver: Driver, kernel: Kernel) -> Iterator[tuple[str, Path]]:
    """The kernel by each route of the driver's API."""
    fields = {"before": "", "items": ITEMS, "count": COUNT} | kernel
    module = SCRATCH / "kernel.spv"
    if driver.api == "vulkan":
        (source := SCRATCH / "kernel.comp").write_text(GLSL.format(**fields))
        run("glslangValidator", "-V", source, "-o", module)
    else:
        (source := SCRATCH / "kernel.cl").write_text(OPENCL.format(**fields))
        yield "source", source
        if not driver.takes_spirv:
            return
        run("clang-22", "--target=spirv64", "-cl-std=CL1.2", "-O2", "-c", source, "-o", module)
    yield "SPIR-V", module


def time_kernel(driver: Driver, kernel: Kernel, code: Path, buffer: bytes, flags: list[str]) -> int:
    LOG.unlink(missing_ok=True)
    launch = [
        "--items",
        ITEMS,
        "--groups",
        GROUPS,
        *(f"--{key}={kernel.get(key, '')}" for key in ("without", "options")),
        code,
    ]
    command = [SPVMEND, "run", "--log", LOG, *flags, "--", PROGRAMS / f"bench-{driver.api}", "run", *launch]
    done = run(*command, env={**driver.env, **ONE_THREAD}, stdin=buffer)
    return int(re.findall(rb"nanoseconds=(\d+)", done.stderr)[0])


def cost(driver: Driver, quirk: str, kernel: Kernel, buffer: bytes) -> Sequence[str]:
    """By the first route on which the quirk changes the kernel."""
    flags = [*BARE, "--enable", quirk]
    for route, code in forms(driver, kernel):
        mended = time_kernel(driver, kernel, code, buffer, flags)
        if quirk not in logged_quirks("program", "build"):
            continue
        try:
            bare = time_kernel(driver, kernel, code, buffer, BARE)
        except BenchError:
            return route, "fails", f"{mended / 1e6:.2f} ms", ""
        mended = min(mended, time_kernel(driver, kernel, code, buffer, flags))
        bare = min(bare, time_kernel(driver, kernel, code, buffer, BARE))
        return route, f"{bare / 1e6:.2f} ms", f"{mended / 1e6:.2f} ms", f"{mended / bare - 1:+.0%}"
    return "", "", "", "changes nothing by this driver's routes"


def default_quirks(driver: Driver) -> list[str]:
    """Those that a program gets which enables no optional feature."""
    LOG.unlink(missing_ok=True)
    code = {"opencl": {"value": "a"}, "vulkan": {"glsl": "a"}}[driver.api] | {"type": "int", "without": "int64"}
    time_kernel(driver, code, next(forms(driver, code))[1], bytes(4 * 4 * COUNT), [])
    return logged_quirks("device")


def each_fix() -> None:
    database, kernels = read_ini(ROOT / "quirks.db"), read_ini(ROOT / "bench/kernels.ini")
    numbers = random.Random(1)
    buffer = array("f", (numbers.uniform(-3, 3) for _ in range(COUNT * LARGEST_TYPE))).tobytes()

    def rows() -> Iterator[Sequence[object]]:
        for driver in DRIVERS:
            for quirk in default_quirks(driver) if driver.manifest.exists() else ():
                names = [quirk, *database[f"quirk {quirk}"].get("patch", "").split()]
                kernel = next((kernels[name] for name in names if name in kernels), None)
                try:
                    result = (
                        cost(driver, quirk, kernel, buffer) if kernel else ("", "", "", "has no kernel in kernels.ini")
                    )
                except BenchError:
                    result = "", "", "", "the driver does not take its kernel"
                yield driver.name, f"`{quirk}`", *result

    print_table(["Driver", "Quirk", "Route", "Bare", "Mended", "Cost"], rows())


def openmm() -> None:
    def steps(flags: list[str]) -> float:
        command = [SPVMEND, "run", *flags, "--", PREFIXES / "openmm/bin/python", ROOT / "bench/openmm_steps.py"]
        return float(run(*command, env={**POCL_7.env, **ONE_THREAD}).stdout.split()[-1])

    turns = [(steps(BARE), steps([])) for _ in range(3)]
    bare, mended = max(turn[0] for turn in turns), max(turn[1] for turn in turns)
    row = POCL_7.name, f"{bare:.1f}", f"{mended:.1f}", f"{bare / mended - 1:+.0%}"
    print_table(["Driver", "Steps a second, bare", "With the default fixes", "Cost"], [row])

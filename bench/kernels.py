"""What each fix that is on by default costs when the kernel runs, on each installed driver."""

import configparser
import fnmatch
import json
import random
import re
from array import array
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from drivers import DRIVERS, POCL_7, PREFIXES, Driver
from tools import BUILD, PROGRAMS, ROOT, SCRATCH, SPVMEND, BenchError, print_table, run
from turns import Program, compare, started

ITEMS, GROUPS = 64, 2048
COUNT = ITEMS * GROUPS
LARGEST_TYPE = 16
PAIRS, TURNS = 5, 15
BUFFER = SCRATCH / "buffer"
LOG = SCRATCH / "log"
BARE = ["--disable", "all"]

OPENCL = """{attributes} kernel void k(global {type} *w) {{
    size_t i = get_global_id(0);
    {type} a = w[i], b = w[{count} + i], c = w[2 * {count} + i];
    {before}
    w[3 * {count} + i] = {value};
}}"""
GLSL = """#version 450
#extension GL_ARB_gpu_shader_int64 : enable
{globals}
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


def logged() -> Iterator[dict[str, Any]]:
    return map(json.loads, LOG.read_text().splitlines())


def logged_quirks(*events: str) -> list[str]:
    return [quirk for record in logged() if record["event"] in events for quirk in record["quirks"]]


def has_set_a_variable(quirk: str) -> bool:
    return any(record.get("quirk") == quirk and record.get("outcome") == "set" for record in logged())


def forms(driver: Driver, kernel: Kernel) -> Iterator[tuple[str, Path]]:
    """The kernel by each route of the driver's API."""
    fields = {"before": "", "globals": "", "attributes": "", "items": ITEMS, "count": COUNT} | kernel
    module = SCRATCH / "kernel.spv"
    if driver.api == "vulkan":
        (source := SCRATCH / "kernel.comp").write_text(re.sub(r"^\s*%", "#", GLSL.format(**fields), flags=re.M))
        run("glslangValidator", "-V", source, "-o", module)
    else:
        (source := SCRATCH / "kernel.cl").write_text(OPENCL.format(**fields))
        yield "source", source
        if not driver.takes_spirv:
            return
        standard = kernel.get("options", "-cl-std=CL1.2")
        run("clang-22", "--target=spirv64", standard, "-O2", "-c", source, "-o", module)
    yield "SPIR-V", module


def launch(driver: Driver, kernel: Kernel, code: Path, flags: list[str]) -> Program:
    sizes = [f"--items={ITEMS}", f"--groups={GROUPS}"]
    options = [f"--{key}={kernel.get(key, '')}" for key in ("without", "options")]
    runner = [PROGRAMS / f"bench-{driver.api}", "run", *sizes, *options, code]
    preload = {"LD_PRELOAD": str(BUILD / "tests/libown-address.so")} if "own-address" in kernel else {}
    return Program([SPVMEND, "run", "--log", LOG, *flags, "--", *runner], driver.env | preload, BUFFER)


def works(program: Program) -> bool:
    """Leaves the program's events in the log."""
    LOG.unlink(missing_ok=True)
    try:
        with started(program):
            return True
    except BenchError:
        return False


def costs(driver: Driver, quirk: str, kernel: Kernel) -> Iterator[Sequence[str]]:
    """By each route on which the quirk changes the kernel."""
    for route, code in forms(driver, kernel):
        bare, mended = (launch(driver, kernel, code, flags) for flags in (BARE, [*BARE, "--enable", quirk]))
        if not works(mended):
            yield route, "", "the driver does not take the kernel", ""
        elif quirk not in logged_quirks("program", "build") and not has_set_a_variable(quirk):
            continue
        elif not works(bare):
            yield route, "fails", "", ""
        else:
            result = compare(bare, mended, PAIRS, TURNS)
            yield route, f"{median(result.times) / 1e6:.2f} ms", result.cost, result.spread


def default_quirks(driver: Driver) -> list[str]:
    """Those that a program gets which enables no optional feature."""
    kernel = {"type": "int", "value": "a", "glsl": "a", "without": "int64"}
    if not works(launch(driver, kernel, next(forms(driver, kernel))[1], [])):
        raise BenchError(f"{driver} runs no kernel")
    return logged_quirks("device")


def each_fix(only: str = "*") -> None:
    database = {quirk["id"]: quirk for quirk in json.loads(run(SPVMEND, "list", "--json").stdout)["quirks"]}
    kernels = read_ini(ROOT / "bench/kernels.ini")
    numbers = random.Random(1)
    BUFFER.write_bytes(array("f", (numbers.uniform(-3, 3) for _ in range(COUNT * LARGEST_TYPE))).tobytes())

    def rows() -> Iterator[Sequence[object]]:
        for driver in DRIVERS:
            for quirk in fnmatch.filter(default_quirks(driver), only) if driver.manifest.exists() else ():
                fixes = [quirk, *database[quirk].get("patch", "").split()]
                titles = [title for title in kernels if set(title.split(":")[0].split()) & set(fixes)]
                if not titles:
                    yield driver, f"`{quirk}`", "none in `bench/kernels.ini`", "", "", "", ""
                for title in titles:
                    for row in costs(driver, quirk, kernels[title]):
                        yield driver, f"`{quirk}`", title.split(": ")[1], *row

    print_table(["Driver", "Quirk", "Kernel", "Route", "Bare", "Cost", "Spread"], rows())


def openmm() -> None:
    python = [PREFIXES / "openmm/bin/python", ROOT / "bench/openmm_steps.py"]
    bare = Program([SPVMEND, "run", *BARE, "--", *python], POCL_7.env)
    mended = Program([SPVMEND, "run", "--", *python], POCL_7.env)
    result = compare(bare, mended, PAIRS, TURNS)
    row = POCL_7, f"{1e9 / median(result.times):.1f}", result.cost, result.spread
    print_table(["Driver", "Steps a second, bare", "Cost of the default fixes", "Spread"], [row])

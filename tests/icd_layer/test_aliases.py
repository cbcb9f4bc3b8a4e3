"""Patches that rename kernels, for drivers that are not here. On those that are, a program must see no change."""

import re
import sys

import pytest
from harness import INTEL_CPU, POCL_7, ROOT, compile_cl, disassemble, rewrite, scratch_file, spvmend
from reaching import CUDA_LOADER, LINKED, driver_env, long, run_logged

PATCHES = ["alias-mangled-kernels", "globals-as-argument"]
SOURCE = """
typedef struct { char tag; long3 wide; } Mixed;
global int counter = 40, untouched[3];
global char small = 3;
global Mixed mixed[2] = {{1, (long3)(2, 3, 4)}, {5, (long3)(6, 7, 8)}};
global int *global chosen = &untouched[2];
__attribute__((noinline)) int next(void) { return ++counter; }
__attribute__((noinline)) int twice(void) { next(); return next(); }
kernel void add(global int *w) { w[0] = twice(); *chosen += small++; w[1] = mixed[w[1]].wide.z++; }
kernel void _Z4lookPi(global int *w) { w[0] = counter; w[1] = untouched[2]; w[2] = untouched[0] + mixed[1].tag; }
kernel void _Z4lookPf(global int *w) { w[0] = 99; }
kernel void plain(global int *w) { w[0] = 77; }
"""
SECOND_UNIT = "global int own = 7; kernel void second(global int *w) { w[0] = own++; }"


def module(source=SOURCE, optimize="-O0"):
    return compile_cl(source, producer="translator", optimize=optimize, std="CL2.0")


def seen(driver, way, *modules, flags=None, library="libOpenCL.so.1", env=None):
    command = [sys.executable, ROOT / "tests/icd_layer/alias_client.py", library, way, *map(scratch_file, modules)]
    mended = None if flags is None else ["--disable=all", *(f"--patch={each}" for each in PATCHES), *flags]
    run = run_logged(*command, mended=mended, env=driver_env(driver) | (env or {}))
    assert not run.events("warning")
    assert flags is None or {each for event in run.events("program") for each in event["patches"]} == set(PATCHES)
    return run.seen


@pytest.mark.parametrize("optimize", ["-O0", "-O2"])
def test_no_variable_or_mangled_name_is_left(optimize):
    text = disassemble(rewrite(module(optimize=optimize), *PATCHES))
    assert not re.search(r"OpVariable \S+ CrossWorkgroup", text)
    names = re.findall(r'OpEntryPoint Kernel \S+ "(\w+)"', text)
    assert len(names) == 5 and "plain" in names and not any(name.startswith("_Z") for name in names)


@pytest.mark.parametrize(
    ("driver", "way", "optimize"),
    [
        (INTEL_CPU, "built", "-O0"),
        (INTEL_CPU, "saved", "-O2"),
        long(POCL_7, "built", "-O2"),
        long(POCL_7, "saved", "-O0"),
    ],
    ids=str,
)
def test_a_program_sees_its_own_kernels_and_values(driver, way, optimize):
    code = module(optimize=optimize)
    bare = seen(driver, "built", code)
    assert bare["by_name"][1][:3] == [42, 3, 5] and bare["other_program"] == bare["first"]
    assert seen(driver, way, code, flags=[]) == bare


def test_each_linked_unit_has_its_own_variables():
    units = module(), module(SECOND_UNIT)
    assert seen(INTEL_CPU, "linked", *units, flags=[]) == seen(INTEL_CPU, "linked", *units)


def test_without_the_layer():
    mended = seen(INTEL_CPU, "built", module(), flags=["--preload"], library=LINKED, env=CUDA_LOADER.env)
    assert mended == seen(INTEL_CPU, "built", module())


@pytest.mark.parametrize(
    ("variable", "reason"),
    [
        ("extern global int v[1];", "may be another unit's"),
        ("global int v[1] __attribute__((aligned(256)));", "aligned to more than 128 bytes"),
        ("global int v[300000000];", "limit of 1 GiB"),
        ("global int u; global int *constant v = &u;", "a constant variable holds the address"),
    ],
)
def test_what_cannot_move_is_refused(variable, reason):
    code = scratch_file(module(variable + "kernel void k(global long *w) { w[0] = (long)&v; }"))
    done = spvmend("rewrite", code, "-o", scratch_file(""), "--patch", "globals-as-argument", check=False)
    assert done.returncode != 0 and reason in done.stderr

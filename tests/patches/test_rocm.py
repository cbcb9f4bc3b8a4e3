"""ROCm's build option. No test runs on ROCm: PoCL stands in for it, and Debian's clang for its compiler."""

import re
import sys

import harness
import pytest
from fake_devices import rocm
from harness import ROOT

OPTION = "-Wb,-replexitval=never"
PROBE = ROOT / "probes/loop-exit-value.cl"
PROGRAM = """
import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices())
source = "kernel void k(global int *w) { w[0] = VALUE; }"
built = cl._Program(context, source)
built._build(b"-DVALUE=1")
part = cl._Program(context, source)
part.compile(b"-DVALUE=2")
cl._Program.link(context, [part], b"-create-library")
cl._Program.link(context, [part], b"")
cl.Kernel(built, "k")
print(built.get_build_info(context.devices[0], cl.program_build_info.OPTIONS))
"""


@pytest.mark.parametrize(
    ("build", "is_affected"),
    [("3275.0", False), ("3305.0", True), ("3513.0", True), ("3558.0", False), ("3625.0", False)],
)
def test_build_compile_and_link(build, is_affected, tmp_path):
    env = harness.POCL_3.env | rocm(build) | {"FAKE_CL_OPTIONS": tmp_path / "options"}
    done = harness.run(sys.executable, "-c", PROGRAM, env=env)
    added = f" {OPTION}" if is_affected else ""
    assert (tmp_path / "options").read_text().splitlines() == [
        f"build: -DVALUE=1{added}",
        f"compile: -DVALUE=2{added}",
        "link: -create-library",
        f"link: {added.strip()}",
    ]
    assert done.stdout.strip() == "-DVALUE=1"


def test_the_probe_shows_the_fault_in_clang_15_and_the_option_cures_it():
    """The fault is a shift of a 64-bit value that reads only its low half."""

    def shifts_the_low_half(*flags):
        target = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-nogpulib"]
        code = harness.run("clang-15", *target, "-O3", "-S", "-o", "-", *flags, PROBE).stdout
        return bool(re.search(r"s_lshr_b32 \w+, \w+, 24|v_lshrrev_b32\w* \w+, 24,", code))

    assert shifts_the_low_half()
    assert not shifts_the_low_half("-mllvm", OPTION.removeprefix("-Wb,"))

"""Two quick, real faults of Debian's drivers, for the tests of the commands."""

import shlex

import numpy as np
from harness import LAVAPIPE_22, LIB, POCL_3, compile_glsl, run_kernel, scratch_file

HALVES = """#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Words { int w[]; };
void main() {
    uint halves = 0x40003c00u;
    vec2 v = unpackHalf2x16(halves);
    w[0] = int(v.x);
    w[1] = int(v.y);
}
"""
HALVES_RIGHT, HALVES_WRONG = [1, 2], [1, 0]

SINES = """kernel void sines(global float *w) { w[0] = rint(1e6f * sin((float2)(w[0], w[1])).x); }
kernel void k(global float *w) { w[0] = rint(1e6f * sin((float2)(w[0], w[1])).x); }
"""
SINES_INPUT = np.array([1e-4, 1e20], "f4")
SINES_RIGHT = np.array([100, 1e20], "f4")


def run_halves(*flags, **options):
    """The fault of lavapipe-unpack-half, under `spvmend run`."""
    return run_kernel(LAVAPIPE_22, compile_glsl(HALVES), np.zeros(2, "i4"), mended=flags, **options)


def comparison(driver, code, given, right):
    """A shell command that succeeds when the kernel turns `given` into `right`."""
    files = (
        LIB / f"spvmend-{driver.api}",
        scratch_file(code),
        scratch_file(given.tobytes()),
        scratch_file(right.tobytes()),
    )
    return "{} run {} < {} | cmp -s - {}".format(*(shlex.quote(str(file)) for file in files))


def halves_check(right=HALVES_RIGHT):
    return comparison(LAVAPIPE_22, compile_glsl(HALVES), np.zeros(2, "i4"), np.array(right, "i4"))


def sines_check():
    return comparison(POCL_3, SINES, SINES_INPUT, SINES_RIGHT)

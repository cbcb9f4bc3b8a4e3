"""The runners' protocol, and the probe headers that say what a launch must give."""

import pytest
from harness import BUILD, LAVAPIPE_22, POCL_3, VALIDATION, run, scratch_file


def launch(driver, *probes, suffix=".cl", env=None):
    files = [scratch_file(text, suffix) for text in probes]
    return run(BUILD / "bin/launch-client", *files, env=driver.env | (env or {})).stdout.splitlines()


def kernel(body, header="// input = 0\n// right = 7"):
    return f"{header}\nkernel void k(global int *w) {{ {body} }}\n"


def test_a_refusal_a_crash_or_a_hang_costs_one_launch():
    good = kernel("w[0] = 7;")
    bad = [kernel("nonsense"), kernel("w[(long)w[0] - (1L << 50)] = 1;"), kernel("while (!*(volatile global int *)w);")]
    lines = launch(POCL_3, good, good, *bad, good, good)
    assert [line.strip() for line in lines] == ["done right 7"] * 2 + ["refused", "crashed", "hung"] + [
        "done right 7"
    ] * 2


def test_what_right_may_be():
    cases = [
        ("f: 1", "f: 1.0000002", "ulp = 2", True),
        ("f: 1", "f: 1.0000004", "ulp = 2", False),
        ("d: 1e-9", "d: 0", "absolute = 1e-8", True),
        ("f: 3e38", "f: inf", "absolute = 1e300", False),
        ("f: -0", "f: 0", "", False),
        ("f: -0", "f: 0..1", "", False),
        ("f: 0x1p-3 inf", "f: -0..0x1p-3 1..inf", "", True),
        ("f: nan", "f: 0..1", "", False),
        ("f: nan", "f: 0..1|nan", "", True),
        ("1 2 3 4", "?*3 4", "", True),
        ("1 2 3 4", "?*3 5", "", False),
        ("b: -1 2 s: -2", "x: fffe02ff", "", True),
        ("h: 1 -65504 6e-8 1e6", "x: fbff3c00 7c000001", "", True),
        ("h: 1.001 0", "h: 1", "ulp = 1", True),
        ("h: 1.002 0", "h: 1", "ulp = 1", False),
    ]
    probes = [
        kernel("", f"// input = {given}\n// right = {right}\n// {more or 'items = 1'}")
        for given, right, more, _ in cases
    ]
    assert [line.split()[1] == "right" for line in launch(POCL_3, *probes)] == [case[3] for case in cases]


def test_a_note_is_a_probe_and_may_hold_glsl():
    shader = """#version 450
// Each group adds its number: nothing is wrong.
// drivers: any
// groups: 3
// input: 10 20 30
// right: 10 21 32
layout(binding = 0) buffer Words { uint w[]; };
void main() { w[gl_WorkGroupID.x] += gl_WorkGroupID.x; }
"""
    assert launch(LAVAPIPE_22, *[shader] * 3, suffix=".comp", env=VALIDATION) == ["done right 10 21 32"] * 3


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("// input = 0\n// right = 0\n// ulp = -1", ":3: an error bound is a number from 0 up, not '-1'"),
        ("// input = ?\n// right = 0", ":1: '?' is not a value"),
        ("// input = f: 0\n// right = 2..1", ":2: '2..1' is not a value"),
        ("// input = b: 256\n// right = 0", ":1: '256' is not a value of type b:"),
    ],
)
def test_a_bad_header_is_named(header, message):
    done = run(BUILD / "bin/launch-client", scratch_file(kernel("", header), ".cl"), check=False)
    assert done.returncode == 1 and message in done.stderr

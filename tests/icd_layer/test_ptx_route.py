"""The OpenCL side of the PTX route, on a MOCK of NVIDIA's driver (mock_ptx/) with PTX that clang makes.

tests/nvidia/check_ptx.py asks the same of a card.
"""

import json
import sys

import numpy as np
import pytest
from harness import LIB, POCL_3, ROOT, TEST_PROGRAMS, need, read_log, run, run_kernel, scratch_file
from ptx_code import MAX_OF_NEGATION, compile_ptx, rewrite_ptx, without_marker

CLIENT = ROOT / "tests/nvidia/ways_in.py"
INPUT = np.array([-13, 2, 6], "i4")
QUIRK, PATCH = "nvidia-max-negation", "ptx-keep-negation"


@pytest.fixture
def ptx():
    return compile_ptx(MAX_OF_NEGATION)


def mock(ptx, **variables):
    """`spvmend run` would put its layer between the driver and the mock, so the program runs without it."""
    layers = need(TEST_PROGRAMS / "libmock-ptx.so"), LIB / "libspvmend-opencl-layer.so"
    env = {"OPENCL_LAYERS": ":".join(map(str, layers)), "MOCK_PTX": scratch_file(ptx), "SPVMEND_LOG": scratch_file("")}
    return POCL_3.env | env | variables


def launch(env):
    return run_kernel(POCL_3, MAX_OF_NEGATION, INPUT, env=env, check=False)


def test_every_way_in_is_mended_once(ptx):
    env = mock(ptx)
    seen = json.loads(
        run(sys.executable, CLIENT, scratch_file(MAX_OF_NEGATION), scratch_file(ptx + "\0"), env=env).stdout
    )
    mended = seen["source"]["binary"]
    assert without_marker(mended) == without_marker(rewrite_ptx(ptx, PATCH)) + "\0" != ptx + "\0"
    for way, found in seen.items():
        assert found["binary"] == mended and found["is_own_kernel"], way
        assert found["values"][:2] == [len(mended) - 1, 0 if way == "linked" else 7], way
    assert (seen["source"]["source"], seen["source"]["argument"]) == (MAX_OF_NEGATION, "w")


def test_saved_ptx_gets_the_ptx_fixes_and_is_not_said_to_have_the_others(ptx):
    env = mock(ptx)
    run(sys.executable, CLIENT, scratch_file(MAX_OF_NEGATION), scratch_file(ptx + "// saved long ago\n"), env=env)
    fixes = read_log(env["SPVMEND_LOG"], "fix")
    assert [each["outcome"] for each in fixes if each["quirk"] == QUIRK][-2:] == ["mended-earlier", "mended"]
    assert [each["outcome"] for each in fixes if each["quirk"] == "nvidia-mad-sat"] == ["binary"]


def test_code_that_needs_nothing_keeps_its_own_program():
    env = mock(compile_ptx("kernel void k(global int *w) { w[0] = -w[1]; }"), SPVMEND_STRICT=1)
    assert launch(env).values[0] == 13
    assert not read_log(env["SPVMEND_LOG"], "warning")


def test_the_log_names_the_route_and_the_quirk(ptx):
    env = mock(ptx, SPVMEND_STRICT=1)
    assert launch(env).values[0] > len(ptx)
    (event,) = (each for each in read_log(env["SPVMEND_LOG"], "program") if each["route"] == "ptx")
    assert (event["quirks"], event["patches"], event["kernels"]) == ([QUIRK], [PATCH], ["k"])
    assert not read_log(env["SPVMEND_LOG"], "warning")
    assert launch(mock(ptx, SPVMEND_DISABLE=QUIRK)).values[0] == 13


@pytest.mark.parametrize(
    "edit, refused, cause",
    [
        (str, "%spvmend", "the mock refuses this PTX"),
        (lambda ptx: ptx.rstrip()[:-40], "nothing", "cut short"),
        (lambda ptx: "\x7fELF", "nothing", "no PTX"),
    ],
    ids=["refused", "unreadable", "no-ptx"],
)
def test_the_original_runs_when_the_route_fails(ptx, edit, refused, cause):
    env = mock(edit(ptx), MOCK_PTX_REFUSE=refused)
    outcome = launch(env)
    assert outcome.values[0] == 13 and QUIRK in outcome.stderr
    assert cause in outcome.stderr + env["SPVMEND_LOG"].read_text()
    assert launch(env | {"SPVMEND_REQUIRE": QUIRK}).status != 0


def test_dump_and_override(ptx, tmp_path):
    length = launch(mock(ptx, SPVMEND_DUMP=tmp_path)).values[0]
    (before,), (after,) = tmp_path.glob("*.before.ptx"), tmp_path.glob("*.after.ptx")
    assert before.read_text().rstrip("\0") == ptx and len(after.read_text().rstrip("\0")) == length

    # An editor drops the NUL.
    edited = after.read_text().rstrip("\0") + "// edited\n"
    before.with_name(before.name.replace("before", "edit")).write_text(edited)
    assert launch(mock(ptx, SPVMEND_OVERRIDE=tmp_path)).values[0] == len(edited)

"""Options that Intel's runtime reads when it makes a context. One fault shows with AVX-512, and one with AVX2."""

import sys
from pathlib import Path

import numpy as np
import pytest
from harness import INTEL_CPU, compile_cl, read_log, run_kernel, spvmend

NAME = "CL_CONFIG_LLVM_OPTIONS"
CLIENT = f"""
from opencl_calls import *
source = b"kernel void k(global int *w) {{ w[0] = min(min(w[1], ~w[2]), w[3]); }}"
print(*launch(built(from_source(source))), c.CDLL(None).getenv(b"{NAME}") != 0)
"""


def run_client(log, flags, arguments=(), env=None):
    command = [sys.executable, "-c", CLIENT, "libOpenCL.so.1", *arguments]
    env = INTEL_CPU.env | {"PYTHONPATH": Path(__file__).parent} | (env or {})
    done = spvmend("run", "--log", log, *flags, "--", *command, env=env)
    outcomes = {each["quirk"]: each["outcome"] for each in read_log(log, "fix")}
    return done.stdout.split(), [outcomes["intel-cpu-complement"], outcomes["intel-cpu-sum-of-ids"]]


@pytest.mark.parametrize("arguments", [[], ["by-type"]], ids=["by devices", "by type"])
@pytest.mark.parametrize("flags", [[], ["--audit"]], ids=["layer", "auditor"])
def test_it_reaches_the_driver_and_is_gone_afterwards(tmp_path, flags, arguments):
    assert run_client(tmp_path / "log", flags, arguments) == (["-3", "False"], ["set", "set"])


@pytest.mark.parametrize("more, complement", [("", "conflict"), (" -disable-x86-scalar-to-vector", "set")])
def test_the_users_value_stands(tmp_path, more, complement):
    (_, is_set), outcomes = run_client(tmp_path / "log", [], env={NAME: "-disable-x86-lea-opt" + more})
    assert (is_set, outcomes) == ("True", [complement, "conflict"])


@pytest.mark.parametrize("route", [str, compile_cl], ids=["source", "spirv"])
@pytest.mark.parametrize("kind", ["uint", "int"])
@pytest.mark.parametrize("total", ["132 + (gid - id + x)", "132 + id + gid + x", "132 + gid * 2 - id + (x & 15)"])
def test_sums_of_work_item_numbers_are_right_and_the_driver_is_quiet(route, kind, total):
    source = f"""kernel void k(global uint *w) {{
        {kind} gid = get_global_id(0), id = get_local_id(0), x = w[gid]; w[gid] = {total}; }}"""
    numbers = np.arange(64, dtype=np.uint32)
    mended = run_kernel(INTEL_CPU, route(source), 3 * numbers, items=32, groups=2, mended=[])
    assert list(mended.values) == list(eval(total, {"gid": numbers, "id": numbers % 32, "x": 3 * numbers}))
    assert all(line.startswith("spvmend:") for line in mended.stderr.splitlines())


def test_no_other_value_is_allowed(tmp_path):
    (tmp_path / "load.db").write_text(f"format = 3\n[quirk load]\ndriver = intel-cpu\nvariable = {NAME}=-load\n")
    done = spvmend("check", tmp_path / "load.db", check=False)
    assert done.returncode and "allowed names" in done.stderr

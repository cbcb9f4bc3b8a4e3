"""A variable that Intel's runtime reads when it makes a context. Its fault shows only with AVX-512."""

import sys
from pathlib import Path

import pytest
from harness import INTEL_CPU, read_log, spvmend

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
    return done.stdout.split(), [
        each["outcome"] for each in read_log(log, "fix") if each["quirk"] == "intel-cpu-complement"
    ]


@pytest.mark.parametrize("arguments", [[], ["by-type"]], ids=["by devices", "by type"])
@pytest.mark.parametrize("flags", [[], ["--audit"]], ids=["layer", "auditor"])
def test_it_reaches_the_driver_and_is_gone_afterwards(tmp_path, flags, arguments):
    assert run_client(tmp_path / "log", flags, arguments) == (["-3", "False"], ["set"])


def test_the_users_value_stands(tmp_path):
    (_, is_set), outcomes = run_client(tmp_path / "log", [], env={NAME: "-disable-x86-lea-opt"})
    assert (is_set, outcomes) == ("True", ["conflict"])


def test_no_other_value_is_allowed(tmp_path):
    (tmp_path / "load.db").write_text(f"format = 3\n[quirk load]\ndriver = intel-cpu\nvariable = {NAME}=-load\n")
    done = spvmend("check", tmp_path / "load.db", check=False)
    assert done.returncode and "allowed names" in done.stderr

"""The LD_AUDIT route, for programs that open PoCL themselves. The library is a stand-in before the real PoCL."""

import shutil

import numpy as np
import pytest
from harness import POCL_7, TEST_PROGRAMS, need, run, scratch_file, spvmend
from reaching import RIGHT_ORDER, WRONG_ORDER, driver_env, moved_to, reload_module, run_logged

CALLER = TEST_PROGRAMS / "routes-pocl-caller"


def call_pocl(*caller, **options):
    command = [*caller, TEST_PROGRAMS / "libpocl_standalone.so", scratch_file(reload_module()), 8]
    env = driver_env() | {"STAND_IN_DRIVER": need(POCL_7.manifest).read_text().strip()}
    done = run_logged(*command, env=env, input=np.arange(8, dtype=np.int32).tobytes(), **options)
    assert not done.events("warning")
    return np.frombuffer(done.stdout, np.int32).tolist(), done.entrances


@pytest.mark.parametrize("flags", [None, [], ["--preload"]], ids=str)
def test_no_other_route_reaches_it(flags):
    assert call_pocl(CALLER, mended=flags) == (WRONG_ORDER, [])


def test_audit_reaches_it():
    assert call_pocl(CALLER, mended=["--audit"]) == (RIGHT_ORDER, ["audit"])


def test_a_program_named_julia_needs_no_flag(tmp_path):
    julia = shutil.copy(CALLER, tmp_path / "julia-1.12")
    assert call_pocl("env", "A=1", julia, mended=[], spvmend=moved_to(tmp_path / "my tools")) == (
        RIGHT_ORDER,
        ["audit"],
    )


@pytest.mark.parametrize(
    "word, is_audited",
    [("julia", True), ("/opt/bin/julialauncher", True), ("/home/julia/program", False), ("not-julia", False)],
)
def test_which_commands_are_audited(word, is_audited):
    printed = spvmend("run", "--", "sh", "-c", 'echo "$LD_AUDIT"', word).stdout
    assert ("libspvmend-audit.so" in printed) == is_audited


def test_large_static_tls_starts_by_default_and_with_the_tunable(tmp_path):
    library = '__thread char big[65536] __attribute__((tls_model("initial-exec"))); int get(void) { return big[1]; }'
    run("cc", "-shared", "-fPIC", scratch_file(library, ".c"), "-o", tmp_path / "libbig.so")
    main = scratch_file("int get(void); int main(void) { return get(); }", ".c")
    run("cc", main, tmp_path / "libbig.so", "-o", tmp_path / "program")
    assert spvmend("run", "--preload", "--", tmp_path / "program", check=False).returncode == 0
    tunable = {"GLIBC_TUNABLES": "glibc.rtld.optional_static_tls=131072"}
    assert spvmend("run", "--audit", "--", tmp_path / "program", env=tunable, check=False).returncode == 0

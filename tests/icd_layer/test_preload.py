"""The LD_PRELOAD route, for loaders that take no layers."""

import numpy as np
import pytest
from harness import LIB, PREFIXES, ROOT, TEST_PROGRAMS, need, scratch_file
from reaching import (
    CUDA_LOADER,
    LINKED,
    LOADERS_WITH_LAYERS,
    NO_LAYER_VARIABLE,
    RIGHT_ORDER,
    RIGHT_SINE,
    SYSTEM_LOADER,
    WRONG_ORDER,
    driver_env,
    moved_to,
    reload_module,
    run_client,
    run_logged,
)


def run_c_program(*through, loader=SYSTEM_LOADER, **options):
    command = [LIB / "spvmend-opencl", "run", "--items", 8, scratch_file(reload_module())]
    data = np.arange(8, dtype=np.int32).tobytes()
    run = run_logged(*through, *command, env=driver_env() | loader.env, input=data, **options)
    return np.frombuffer(run.stdout, np.int32).tolist(), run


def test_a_loader_without_layers_needs_the_preload():
    assert run_c_program(loader=CUDA_LOADER, mended=[])[0] == WRONG_ORDER
    values, run = run_c_program(loader=CUDA_LOADER, mended=["--preload"])
    assert (values, run.entrances) == (RIGHT_ORDER, ["preload"])
    assert CUDA_LOADER.name in run.events("loaded")[0]["loader"]


@pytest.mark.parametrize("loader", LOADERS_WITH_LAYERS, ids=str)
def test_with_no_layer_variable(loader):
    values, run = run_c_program(*NO_LAYER_VARIABLE, loader=loader, mended=["--preload"])
    assert (values, run.entrances) == (RIGHT_ORDER, ["preload"])


@pytest.mark.parametrize("loader", LOADERS_WITH_LAYERS, ids=str)
@pytest.mark.parametrize(
    "flag, library", [("--preload", LINKED), ("--audit", "libOpenCL.so.1")], ids=["linked", "dlsym"]
)
def test_with_the_layer_too_code_is_mended_once(loader, flag, library):
    run = run_client("source", "il", mended=[flag], library=library, env=loader.env)
    assert (run.seen["source"]["values"], run.seen["il"]["values"]) == (RIGHT_SINE, RIGHT_ORDER)
    assert run.entrances == ["opencl-layer"]
    assert [each["route"] for each in run.events("program")] == ["source", "spirv"]


def test_from_a_prefix_with_spaces(tmp_path):
    spvmend = moved_to(tmp_path / "my tools")
    values, run = run_c_program(loader=CUDA_LOADER, mended=["--audit"], spvmend=spvmend)
    assert (values, run.entrances, run.stderr) == (RIGHT_ORDER, ["preload"], "")


def test_a_loader_renamed_as_in_a_python_wheel(tmp_path):
    def copy_renamed(file, name):
        (tmp_path / name).write_bytes(file.read_bytes().replace(b"libOpenCL.so.1\0", b"libWheelCL-1.s\0"))
        return tmp_path / name

    copy_renamed(need(CUDA_LOADER.folder / "libOpenCL.so.1"), "libWheelCL-1.s")
    library = copy_renamed(LINKED, "extension.so")
    run = run_client("il", mended=["--preload"], library=library, env={"LD_LIBRARY_PATH": tmp_path})
    assert run.seen["il"]["values"] == RIGHT_ORDER
    assert run.events("loaded")[0]["loader"].endswith("libWheelCL-1.s")


def test_a_function_found_with_dlsym_is_not_missed_in_silence():
    missed = run_client("il_through_dlsym", mended=["--preload"], env=CUDA_LOADER.env)
    assert missed.seen["il_through_dlsym"]["values"] == WRONG_ORDER
    assert "out of spvmend's sight" in missed.stderr and "--audit" in missed.stderr
    reached = run_client("il_through_dlsym", mended=["--audit"], env=CUDA_LOADER.env)
    assert (reached.seen["il_through_dlsym"]["values"], reached.stderr) == (RIGHT_ORDER, "")


@pytest.mark.long
def test_openmm_under_python():
    python = need(PREFIXES / "openmm/bin/python")
    run = run_logged(
        *NO_LAYER_VARIABLE, python, ROOT / "tests/openmm_forces.py", mended=["--preload"], env=driver_env()
    )
    assert run.entrances == ["preload"]
    assert any("pocl-local-reload" in each["quirks"] for each in run.events("build"))


@pytest.mark.parametrize("flag", ["--preload", "--audit"])
def test_dlsym_finds_no_api_that_is_not_there(flag):
    command = [TEST_PROGRAMS / "routes-weak-caller", "clGetDeviceInfo", "clCreateProgramWithIL", "zeModuleCreate"]
    bare, mended = run_logged(*command), run_logged(*command, mended=[flag])
    assert bare.stdout.count(b"missing, error: yes") == 3
    assert (mended.stdout, mended.stderr) == (bare.stdout, "")


def test_a_weak_reference_gets_an_error_and_no_crash():
    run = run_logged(TEST_PROGRAMS / "routes-weak-caller", mended=["--preload"])
    assert b"program: none, status -59" in run.stdout
    assert "has loaded no OpenCL library" in run.stderr


@pytest.mark.parametrize("flag", ["--preload", "--audit"])
def test_programs_without_opencl_and_their_children_are_left_alone(flag):
    run = run_logged("sh", "-c", "echo one | cat; sh -c 'exit 5'", mended=[flag], status=5)
    assert (run.stdout, run.stderr, run.log.read_text()) == (b"one\n", "", "")


def test_a_program_built_with_address_sanitizer_starts(tmp_path):
    run_logged("cc", "-fsanitize=address", scratch_file("int main(void) { return 7; }", ".c"), "-o", tmp_path / "asan")
    assert run_logged(tmp_path / "asan", mended=["--preload"], status=7).stderr == ""

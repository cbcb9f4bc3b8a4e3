"""A program whose source is built in a shadow sees what it sees bare, but for the values that the fix changes."""

import functools
import sys

import numpy as np
import pytest
from check_shadow import CLIENT, PROMISES, VISIBLE, WITH_ADDED, WITH_BOTH, WITH_SMALLER, differences, with_values
from harness import INTEL_CPU, OPENCL_DRIVERS, POCL_3, POCL_7, RUSTICL, TEST_PROGRAMS, assemble, run_kernel
from reaching import CUDA_LOADER, LAYER, LINKED, driver_env, long, run_client, run_logged

BUILD_FAILURE, BUILD_ERROR, NO_EXECUTABLE = -11, -2, -45
SMALLER = ["--disable=all", *VISIBLE, "--enable=smaller"]
BROKEN = "// uses = max\n#error this prelude does not compile\n"


def run_shadow_client(driver, *scenarios, library="libOpenCL.so.1", env=None, **options):
    env = driver_env(driver) | (env or {})
    return run_logged(sys.executable, CLIENT, library, *scenarios or PROMISES, env=env, **options)


@functools.cache
def seen_bare(driver):
    return run_shadow_client(driver).seen


def check(run, bare, values):
    assert differences(with_values(bare, values), run.seen) == []
    assert not run.events("warning")


@pytest.mark.parametrize("driver", [INTEL_CPU, long(POCL_7), long(POCL_3), long(RUSTICL)], ids=str)
def test_with_overloads(driver):
    bare = seen_bare(driver)
    assert ":3:" in bare["own_error"][2] and (":3:" in bare["answers"]["log"] or driver == RUSTICL)
    check(run_shadow_client(driver, mended=SMALLER), bare, WITH_SMALLER)


@pytest.mark.parametrize(
    "quirks, values", [("added", WITH_ADDED), long("added,smaller", WITH_BOTH)], ids=["alone", "with overloads"]
)
@pytest.mark.parametrize("driver", [INTEL_CPU, RUSTICL], ids=str)
def test_through_spirv(driver, quirks, values):
    run = run_shadow_client(driver, mended=["--disable=all", *VISIBLE, f"--enable={quirks}"])
    check(run, seen_bare(driver), values)


@pytest.mark.parametrize(
    "flag, library", [("--preload", LINKED), long("--audit", "libOpenCL.so.1")], ids=["preload", "audit"]
)
def test_without_the_layer(flag, library):
    run = run_shadow_client(INTEL_CPU, mended=[*SMALLER, flag], library=library, env=CUDA_LOADER.env)
    check(run, seen_bare(INTEL_CPU), WITH_SMALLER)
    assert run.entrances == [flag[2:]]


def test_two_devices_built_in_turn():
    bare, mended = (
        run_shadow_client(POCL_7, "devices_in_turn", mended=flags, env={"POCL_DEVICES": "pthread basic"})
        for flags in (None, SMALLER)
    )
    assert bare.seen["devices_in_turn"]["statuses"] == [0, 0]
    check(mended, bare.seen, WITH_SMALLER)


def test_a_build_that_fails_for_one_device_tells_what_the_others_lack():
    """A mock fails the call, as PoCL builds for all devices or for none."""
    env = {"POCL_DEVICES": "pthread basic", "OPENCL_LAYERS": f"{TEST_PROGRAMS}/libfake-device.so:{LAYER}"}
    env |= {"FAKE_CL_ONE_FAILS": 1, "SPVMEND_DB": VISIBLE[1], "SPVMEND_ENABLE": "smaller"}
    run = run_shadow_client(POCL_7, "build_of_kernel", env=env)
    assert [run.seen["build_of_kernel"][each] for each in ("status", "kernel")] == [BUILD_FAILURE, 0]
    assert "refused code mended by quirk smaller" in run.stderr
    strict = run_shadow_client(POCL_7, "build_of_kernel", env=env | {"SPVMEND_REQUIRE": "smaller"})
    assert strict.seen["build_of_kernel"]["kernel"] == NO_EXECUTABLE


@pytest.mark.parametrize("driver", [INTEL_CPU, RUSTICL], ids=str)
def test_a_retry_lists_each_kernel_once(config_folder, driver):
    (config_folder / "broken.cl").write_text(BROKEN)
    (config_folder / "more.db").write_text("[quirk extra]\napi = opencl\noption = -DEXTRA\n")
    run = run_shadow_client(driver, "build_of_kernel", mended=["--disable=all", "--enable=extra", "--patch=broken"])
    assert run.seen["build_of_kernel"]["names"] == "k" and "prelude" not in run.seen["build_of_kernel"]["log"]
    assert "refused code mended by patch broken" in run.stderr and "this prelude does not compile" in run.stderr
    assert [each["added_options"] for each in run.events("build")] == ["-DEXTRA"]


def test_units_that_link_only_unmended_are_linked_so(config_folder):
    (config_folder / "sum.cl").write_text("// uses = max\n#undef max\n#define max(a, b) ((a) + (b))\n")
    run = run_shadow_client(RUSTICL, "units_without_arithmetic", mended=["--disable=all", "--patch=sum"])
    assert run.seen["units_without_arithmetic"] == [4]
    assert "refused code mended by patch sum, and took it without" in run.stderr


def test_a_refused_option_does_not_spoil_the_program(config_folder):
    """Intel's CPU runtime fails every build of a program after the first that failed."""
    (config_folder / "bad.db").write_text("[quirk bad]\napi = opencl\noption = -Dkernel=nonsense\n")
    run = run_shadow_client(INTEL_CPU, "rebuilds", mended=[])
    assert run.seen["rebuilds"] == seen_bare(INTEL_CPU)["rebuilds"]
    assert "refused code mended by quirk bad" in run.stderr


@pytest.mark.parametrize("driver", [POCL_7, *(long(each) for each in OPENCL_DRIVERS if each != POCL_7)], ids=str)
def test_a_build_that_lacks_a_required_fix_fails(config_folder, driver):
    (config_folder / "broken.cl").write_text(BROKEN)
    (config_folder / "needed.db").write_text("[quirk needed]\napi = opencl\npatch = broken\n")
    env = {"OPENCL_LAYERS": LAYER, "SPVMEND_REQUIRE": "needed"}
    seen = run_shadow_client(driver, "build_of_kernel", env=env).seen["build_of_kernel"]
    assert (seen["status"], seen["state"], seen["kernel"]) == (BUILD_FAILURE, BUILD_ERROR, NO_EXECUTABLE)
    assert "needed is required" in seen["log"] and not seen["has_binary"]


@pytest.mark.parametrize(
    "given, wanted, added",
    [
        ("-Xclang -w", "-Xclang -O1 -Xclang -w", "-Xclang -O1"),
        ("-D MINE", "-D THEIRS", "-D THEIRS"),
        ("-DSAME -I here", "-D SAME -I there", "-I there"),
        ('-D TEXT="a -w"', "-w", "-w"),
        ("-cl-std=CL1.2 -w", "-cl-std=CL1.1 -w", ""),
    ],
)
def test_options_are_merged_whole(config_folder, tmp_path, given, wanted, added):
    """The layer below ours notes what the driver is first given."""
    (config_folder / "two.db").write_text("".join(f"[quirk {id}]\napi = opencl\noption = {wanted}\n" for id in "ab"))
    env = {"OPENCL_LAYERS": f"{TEST_PROGRAMS}/libfake-device.so:{LAYER}", "FAKE_CL_OPTIONS": tmp_path / "got"}
    run_kernel(INTEL_CPU, "kernel void k(global int *w) {}", np.zeros(1, "i4"), options=given, env=env, check=False)
    assert (tmp_path / "got").read_text().splitlines()[0] == f"build: {given} {added}".rstrip()


CONSTANT_PLUS_2 = """OpCapability Addresses
OpCapability Kernel
OpCapability Groups
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %k "k"
OpDecorate %given SpecId 7
%void = OpTypeVoid
%int = OpTypeInt 32 0
%pointer = OpTypePointer CrossWorkgroup %int
%signature = OpTypeFunction %void %pointer
%given = OpSpecConstant %int 1
%two = OpConstant %int 2
%k = OpFunction %void None %signature
%w = OpFunctionParameter %pointer
%entry = OpLabel
%sum = OpIAdd %int %given %two
OpStore %w %sum
OpReturn
OpFunctionEnd
"""


def test_the_original_of_a_refused_module_runs_with_its_constants(config_folder):
    """PoCL cannot link a broadcast of a bool."""
    rule = "match = IAdd(a: int, b)\nreplace = Select(GroupBroadcast(3: int32, IEqual(a, b), 0: int32), a, b)\n"
    (config_folder / "vote.rule").write_text(rule)
    run = run_client(
        "il_with_constant", mended=["--disable=all", "--patch=vote"], module=assemble(CONSTANT_PLUS_2, "spv1.1")
    )
    assert run.seen["il_with_constant"] == {"values": [42], "same_il": True}
    assert "refused code mended by patch vote, and took it without" in run.stderr


def test_a_link_that_fails_bare_too_blames_no_quirk():
    bare, mended = (
        run_client("il_link_error", mended=flags, driver=INTEL_CPU) for flags in (None, ["--patch=volatile-local"])
    )
    assert mended.seen == bare.seen != {"il_link_error": 0}
    assert any(each["patches"] for each in mended.events("program")) and not mended.events("warning")


def test_a_buffer_that_held_the_bare_driver_version_still_does():
    bare, mended = (run_client("driver_version_in_small_buffers", mended=flags) for flags in (None, []))
    assert mended.seen == bare.seen and [0, "7.1"] in bare.seen["driver_version_in_small_buffers"]


def test_an_empty_source_lacks_no_fix():
    """Rusticl 22.3 builds it, and has no binary of it."""
    outcome = run_kernel(RUSTICL, "", np.zeros(1, "i4"), mended=[], check=False)
    assert [each["result"] for each in outcome.events if each["event"] == "build"] == ["built"]
    assert "NOT applied" not in outcome.stderr

"""Every way to hand code to OpenCL, through real loaders and each entrance."""

import functools
import shutil

import harness
import pytest
from harness import INTEL_CPU, POCL_3, POCL_7, TEST_PROGRAMS
from reaching import (
    CUDA_LOADER,
    LAYER,
    LOADERS_WITH_LAYERS,
    RIGHT_ORDER,
    RIGHT_SINE,
    WRONG_ORDER,
    WRONG_SINE,
    long,
    run_client,
)

SOURCE = ["source", "released", "own_binary", "embedded_headers", "two_units", "callbacks"]
SPIRV = ["il", "il_khr_for_platform", "il_as_binary", "il_linked"]
UNCHANGED = ["il_khr", "own_error", "bad_arguments"]
OTHER_LAYER = TEST_PROGRAMS / "libfake-device.so"
TWO_DEVICES = {"POCL_DEVICES": "pthread basic"}

each_loader = pytest.mark.parametrize("loader", LOADERS_WITH_LAYERS, ids=str)
first_loader = pytest.mark.parametrize("loader", [LOADERS_WITH_LAYERS[0], *map(long, LOADERS_WITH_LAYERS[1:])], ids=str)


@functools.cache
def seen_bare():
    return run_client(*SOURCE, *SPIRV, *UNCHANGED).seen


def check_everything(run, entrance):
    """Mended, the program must see what it sees bare, but for right values."""
    expected = dict(seen_bare())
    for name in SOURCE + SPIRV:
        expected[name] = expected[name] | {"values": RIGHT_SINE if name in SOURCE else RIGHT_ORDER}
    # PoCL itself forgets a link's options.
    expected["two_units"]["options"] = "-create-library"
    assert run.seen == expected
    assert run.entrances == [entrance]
    assert not run.events("warning")


def test_bare_every_route_is_wrong():
    seen = seen_bare()
    assert [seen[name]["values"] for name in SOURCE] == [WRONG_SINE] * len(SOURCE)
    assert [seen[name]["values"] for name in SPIRV] == [WRONG_ORDER] * len(SPIRV)
    assert seen["source"]["same_source"] and seen["il"]["same_il"] and seen["own_error"]["names_line_4"]
    assert seen["callbacks"]["calls"] == [7, None, None, 8]


@first_loader
def test_layer(loader):
    check_everything(run_client(*seen_bare(), mended=[], env=loader.env), "opencl-layer")


def test_preload():
    check_everything(run_client(*seen_bare(), mended=["--preload"], env=CUDA_LOADER.env), "preload")


def test_audit():
    run = run_client(*seen_bare(), mended=["--audit"], library="libOpenCL.so.1", env=CUDA_LOADER.env)
    check_everything(run, "audit")


def test_pocl_3_source():
    scenarios = ["source", "embedded_headers", "callbacks"]
    bare, mended = (run_client(*scenarios, mended=flags, driver=POCL_3).seen for flags in (None, []))
    assert [bare[name]["values"] for name in scenarios] == [WRONG_SINE] * 3
    assert mended == {name: bare[name] | {"values": RIGHT_SINE} for name in scenarios}


def test_intel_takes_the_mended_code_by_every_route():
    patches = ["--patch", "volatile-local", "--patch", "vector-sin"]
    scenarios = ["source", "embedded_headers", "il", "il_khr_for_platform", "il_linked"]
    run = run_client(*scenarios, mended=patches, driver=INTEL_CPU)
    assert [run.seen[name]["values"] for name in scenarios] == [RIGHT_SINE] * 2 + [RIGHT_ORDER] * 3
    assert run.seen["source"]["same_source"] and run.seen["il"]["same_il"]
    assert [each["patches"] for each in run.events("program") if each["route"] == "spirv"] == [["volatile-local"]] * 3
    assert not run.events("warning")


@each_loader
def test_extension_address_without_a_platform(loader):
    below = TEST_PROGRAMS / "libroutes-khr-layer.so"
    assert run_client("il_khr", env=loader.env | {"OPENCL_LAYERS": below}).seen["il_khr"]["values"] == WRONG_ORDER
    seen = run_client("il_khr", env=loader.env | {"OPENCL_LAYERS": f"{below}:{LAYER}"}).seen["il_khr"]
    assert seen["values"] == RIGHT_ORDER and seen["same_il"]


@each_loader
def test_beside_the_users_layer(loader, tmp_path):
    """The user's layer stays, and being nearer the program, sees only what the program gave."""
    env = {"OPENCL_LAYERS": OTHER_LAYER, "FAKE_CL_OPTIONS": tmp_path / "options"}
    seen = run_client("source", "il", mended=[], env=loader.env | env).seen
    assert (seen["source"]["values"], seen["il"]["values"]) == (RIGHT_SINE, RIGHT_ORDER)
    assert (tmp_path / "options").read_text() == "build: -D UNUSED=1\n" * 2


@each_loader
@pytest.mark.parametrize("again", ["same file", "second installation"])
def test_listed_twice_around_another_layer(loader, again, tmp_path):
    second = LAYER if again == "same file" else shutil.copy(LAYER, tmp_path)
    env = {
        "OPENCL_LAYERS": f"{OTHER_LAYER}:{second}:{TEST_PROGRAMS}/libroutes-khr-layer.so:{LAYER}",
        "SPVMEND_DB": harness.ROOT / "quirks.db",
    }
    run = run_client("source", "il", "driver_version", env=loader.env | env)
    seen = run.seen
    assert (seen["source"]["values"], seen["il"]["values"]) == (RIGHT_SINE, RIGHT_ORDER)
    assert seen["source"]["same_source"] and seen["il"]["same_il"]
    assert seen["driver_version"].count("spvmend") == 1
    assert sum("vector-sin" in each["patches"] for each in run.events("build")) == 1


@first_loader
def test_one_build_for_two_devices(loader):
    seen = run_client("all_devices", mended=[], env=loader.env | TWO_DEVICES).seen
    assert seen["all_devices"] == [[RIGHT_SINE, RIGHT_ORDER, "-D UNUSED=1"]] * 2


def test_only_the_matching_device_of_a_context_is_mended(config_folder):
    (config_folder / "one.db").write_text(
        "[quirk pocl-vector-sin]\napi = opencl\ndevice = cpu-minimal*\npatch = vector-sin\n"
    )
    seen = run_client("each_device", mended=[], env=TWO_DEVICES).seen["each_device"]
    assert {name.startswith("cpu-minimal"): values for name, values in seen.items()} == {
        True: RIGHT_SINE,
        False: WRONG_SINE,
    }


@pytest.mark.parametrize("driver", [INTEL_CPU, long(POCL_3), long(POCL_7)], ids=str)
def test_refused_prelude_changes_nothing_that_the_program_sees(config_folder, driver):
    (config_folder / "broken.cl").write_text("// uses = rint\n#error this spvmend_prelude does not compile\n")
    scenarios = ["source", "embedded_headers", "callbacks", "own_error"]
    without, refused = (
        run_client(*scenarios, mended=[*flags, "--patch=vector-sin"], driver=driver)
        for flags in ([], ["--patch=broken"])
    )
    assert refused.seen == without.seen and not refused.seen["own_error"]["names_us"]
    assert "refused code mended by patch broken" in refused.stderr
    built = [each["patches"] for each in refused.events("build") if each["result"] == "built"]
    assert "vector-sin" in built[0] and not any("broken" in patches for patches in built)


def test_refused_prelude_costs_no_other_fix_and_no_extra_callback(config_folder):
    (config_folder / "broken.cl").write_text("// uses = rint\n#error this prelude does not compile\n")
    run = run_client("callbacks", mended=["--patch", "broken"])
    assert run.seen["callbacks"] == {"values": RIGHT_SINE, "calls": [7, None, None, 8]}
    assert "refused code mended by patch broken" in run.stderr and "may be wrong" in run.stderr

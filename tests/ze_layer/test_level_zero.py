"""Level Zero, through real loaders. The driver is a mock (ze_driver.c), as the tests have no Intel GPU."""

import functools
import re
import shutil
import struct
import sys
from pathlib import Path

import harness
import pytest
from harness import PREFIXES, TEST_PROGRAMS, need, scratch_file
from reaching import reload_module, run_logged

MOCK = TEST_PROGRAMS / "libroutes-ze-driver.so"
CLIENT = [TEST_PROGRAMS / "routes-ze-client"]
DLSYM_CLIENT = [TEST_PROGRAMS / "routes-ze-dlsym-client"]
CALL_MAIN = """
import ctypes, sys
words = [word.encode() for word in sys.argv[1:]]
sys.exit(ctypes.CDLL(sys.argv[1]).main(len(words), (ctypes.c_char_p * len(words))(*words)))
"""
PLUGIN_CLIENT = [sys.executable, "-c", CALL_MAIN, TEST_PROGRAMS / "libroutes-ze-linked.so"]
QUIRK = """
[quirk mock]
api            = level-zero
driver         = intel-gpu
driver-version = >=1.3.37435
device-id      = 0x1234
patch          = volatile-local
option         = -added
"""
BUILD_FAILED = 3


@functools.cache
def mended_module():
    return harness.rewrite(reload_module(), "volatile-local")


@functools.cache
def library_module():
    return harness.compile_cl("int twice(int x) { return 2 * x; }")


@pytest.fixture(autouse=True)
def quirk(config_folder):
    (config_folder / "mock.db").write_text(QUIRK)


def create(mode, *modules, client=CLIENT, mended=(), env=None, status=0):
    """Returns the run, the driver's last inputs with their options, and what the driver did."""
    folder = Path.home() / "received"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    mock = {"ZE_ENABLE_ALT_DRIVERS": need(MOCK), "MOCK_ZE_FOLDER": folder, "MOCK_ZE_DEVICE_ID": "0x1234"}
    mock |= {"SPVMEND_DISABLE": "all", "SPVMEND_ENABLE": "mock"}
    run = run_logged(*client, mode, *map(scratch_file, modules), mended=mended, env=mock | (env or {}), status=status)
    inputs = [(file.read_bytes(), file.with_suffix(".options").read_text()) for file in sorted(folder.glob("*.spv"))]
    return run, inputs, (folder / "events").read_text().split()


def made_symbolic(library):
    """Makes a library bind to its own functions, as Ubuntu's -Bsymbolic-functions does."""
    dynamic = harness.run("readelf", "--dynamic", library).stdout
    offset, count = re.search(r"at offset (\w+) contains (\d+) entries", dynamic).groups()
    content = bytearray(library.read_bytes())
    # The linker leaves spare entries after the closing one, so that can become DT_SYMBOLIC.
    struct.pack_into("q", content, int(offset, 16) + 16 * (int(count) - 1), 16)
    return content


def loader_env(name):
    if name == "system":
        return {}
    loader = need(PREFIXES / "level-zero/lib/libze_loader.so.1")
    if name == "symbolic":
        (Path.home() / loader.name).write_bytes(made_symbolic(loader))
    return {"LD_LIBRARY_PATH": f"{Path.home()}:{loader.parent}"}


@pytest.mark.parametrize("loader", ["system", "current", "symbolic"])
@pytest.mark.parametrize("client", [CLIENT, PLUGIN_CLIENT, DLSYM_CLIENT], ids=["linked", "plugin", "dlsym"])
def test_a_module_is_mended_once(loader, client):
    # Ubuntu's own loader is symbolic too.
    flags = ["--audit"] if client is DLSYM_CLIENT and loader != "current" else []
    run, inputs, events = create("single", reload_module(), client=client, mended=flags, env=loader_env(loader))
    assert inputs == [(mended_module(), "-own -added")] and mended_module() != reload_module()
    assert (events, run.entrances, run.stderr) == (["built", "log-destroyed"], ["level-zero"], "")
    assert [each["quirks"] for each in run.events("program")] == [["mock"]]


@pytest.mark.parametrize("loader", ["system", "current"])
@pytest.mark.parametrize(
    "variable", ["ZE_ENABLE_LOADER_INTERCEPT", "ZE_ENABLE_VALIDATION_LAYER", "ZE_ENABLE_TRACING_LAYER"]
)
def test_beside_the_loaders_own_layers(loader, variable):
    _, inputs, _ = create("sub-device", reload_module(), env=loader_env(loader) | {variable: "1"})
    assert inputs == [(mended_module(), "-own -added")]


def test_dlsym_on_a_symbolic_loader_is_missed_without_the_auditor():
    _, inputs, _ = create("single", reload_module(), client=DLSYM_CLIENT, env=loader_env("symbolic"))
    assert inputs == [(reload_module(), "-own")]


def test_two_drivers(tmp_path):
    drivers = f"{need(MOCK)},{shutil.copy(MOCK, tmp_path)}"
    assert create("single", reload_module(), env={"ZE_ENABLE_ALT_DRIVERS": drivers})[1][0][0] == mended_module()


@pytest.mark.parametrize("mode, first_options", [("linked", "-own -added"), ("linked-no-options", "-added")])
def test_linked_modules(mode, first_options):
    _, inputs, _ = create(mode, reload_module(), library_module(), reload_module())
    assert inputs == [(mended_module(), first_options), (library_module(), "-added"), (mended_module(), "-added")]


@pytest.mark.parametrize("device_id, patches", [("0x56a0", ["split-atomics"]), ("0x9a49", [])])
def test_the_shipped_quirk_for_the_arc_a770(device_id, patches):
    module = harness.assemble((harness.ROOT / "probes/atomic-after-shuffles.spvasm").read_text(), "spv1.2")
    run, inputs, _ = create(
        "linked", module, library_module(), env={"MOCK_ZE_DEVICE_ID": device_id, "SPVMEND_DISABLE": ""}
    )
    assert [each["patches"] for each in run.events("program")] == [patches, []]
    assert (inputs[0][0] != module) == bool(patches)


def test_linked_modules_behind_an_unknown_extension_get_a_warning():
    run, inputs, _ = create("linked-second", reload_module())
    assert inputs == [(reload_module(), "-own")]
    assert "linked modules go to the driver unmended" in run.stderr


@pytest.mark.parametrize(
    "options",
    [{"mended": None}, {"mended": ["--disable", "mock"]}, {"env": {"MOCK_ZE_DEVICE_ID": "0x1235"}}],
    ids=["bare", "disabled", "other device"],
)
def test_without_a_quirk_nothing_changes(options):
    run, inputs, _ = create("single", reload_module(), **options)
    assert (inputs, run.stdout) == ([(reload_module(), "-own")], b"")


def test_a_native_binary_is_left_alone():
    assert create("native", reload_module())[1] == [(reload_module(), "-own")]


@pytest.mark.parametrize("mode", ["single", "linked"])
@pytest.mark.parametrize("refused", ["volatile-local", "-added"])
def test_refused_code_is_tried_again_as_it_came(mode, refused):
    run, inputs, events = create(mode, reload_module(), env={"MOCK_ZE_REFUSES": refused})
    assert inputs == [(reload_module(), "-own")]
    assert events == ["refused", "log-destroyed", "built", "log-destroyed"]
    assert "refused code mended by quirk mock" in run.stderr and "may be wrong" in run.stderr


def test_a_build_that_fails_only_in_its_log_is_a_refusal():
    run, inputs, events = create("single", reload_module(), env={"MOCK_ZE_REFUSES": "-added", "MOCK_ZE_IS_LAZY": 1})
    assert inputs == [(reload_module(), "-own")]
    assert events == ["built", "module-destroyed", "log-destroyed", "built", "log-destroyed"]
    assert [(each["outcome"], "backend compiler" in each["detail"]) for each in run.events("fix")] == [
        ("refused", True)
    ]


def test_a_module_without_its_required_fix_is_not_made():
    env = {"MOCK_ZE_REFUSES": "-added", "SPVMEND_REQUIRE": "mock"}
    run, _, events = create("single", reload_module(), env=env, status=BUILD_FAILED)
    assert "module-destroyed" in events and "quirk mock is required, but the driver refused" in run.stderr
    assert create("single", reload_module(), mended=["--strict"])[1] == [(mended_module(), "-own -added")]


@pytest.mark.parametrize("loader", ["system", "symbolic"])
@pytest.mark.parametrize(("first", "outcome"), [([], "mended-earlier"), (None, "binary")], ids=["mended", "bare"])
def test_a_saved_binary_is_known_again(loader, first, outcome, tmp_path):
    env = loader_env(loader)
    create("linked", reload_module(), library_module(), mended=first, env=env | {"ZE_CLIENT_SAVES": tmp_path / "saved"})
    run, _, _ = create("native", (tmp_path / "saved").read_bytes(), env=env)
    assert [each["outcome"] for each in run.events("fix")] == [outcome]


def test_the_programs_own_error_is_not_blamed_on_a_quirk():
    run, inputs, _ = create("single", reload_module(), env={"MOCK_ZE_REFUSES": "-own"}, status=BUILD_FAILED)
    assert (inputs, run.stderr) == ([(reload_module(), "-own")], "")


def test_the_device_as_quirks_see_it():
    (device,) = create("single", reload_module())[0].events("device")
    expected = {"api": "level-zero", "driver": "intel-gpu", "driver_version": "1.3.37435", "device_id": 0x1234}
    assert {key: device[key] for key in expected} == expected
    assert "int64-atomics" in device["features"] and "float64" not in device["features"]


def test_chipstars_cache_key_follows_the_plan():
    plans = [None, [], ["--patch", "signed-mod"], []]
    bare, mended, other, again = (create("linked", reload_module(), mended=flags)[0].stdout for flags in plans)
    assert len({bare, mended, other}) == 3 and again == mended


def test_it_is_preloaded_only_where_level_zero_may_be_used(tmp_path):
    def is_preloaded(*flags, **env):
        return b"level-zero" in run_logged("sh", "-c", 'echo "$LD_PRELOAD"', mended=flags, env=env).stdout

    need(MOCK)
    (tmp_path / "libze_intel_gpu.so.1").touch()
    assert is_preloaded("--preload") and is_preloaded(ZE_AFFINITY_MASK=0) and is_preloaded(LD_LIBRARY_PATH=tmp_path)
    vendors = {file.read_text().strip() for file in Path("/sys/class/drm").glob("renderD*/device/vendor")}
    assert is_preloaded() == ("0x8086" in vendors)

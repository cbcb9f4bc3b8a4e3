"""A program's own cache of binaries must neither hide a fix nor keep one."""

import sys

from harness import POCL_3, ROOT
from reaching import RIGHT_ORDER, RIGHT_SINE, WRONG_ORDER, WRONG_SINE, driver_env, run_client, run_logged


def test_pyopencl():
    def run(flags):
        seen = run_logged(
            sys.executable, ROOT / "tests/icd_layer/pyopencl_client.py", mended=flags, env=driver_env(POCL_3)
        ).seen
        return seen["values"], seen["hit"]

    assert run(None) == (WRONG_SINE, False)
    assert run([]) == (RIGHT_SINE, False)
    assert run(None) == (WRONG_SINE, True)
    assert run([]) == (RIGHT_SINE, True)
    assert run(["--disable", "all"]) == (WRONG_SINE, True)


def test_a_cache_keyed_as_chipstars():
    def run(flags):
        seen = run_client("chipstar_cache", mended=flags).seen["chipstar_cache"]
        return seen["values"], seen["hit"]

    assert run(None) == (WRONG_ORDER, False)
    assert run([]) == (RIGHT_ORDER, False)
    assert run(None) == (WRONG_ORDER, True)
    assert run([]) == (RIGHT_ORDER, True)
    assert run(["--disable", "pocl-local-reload"]) == (WRONG_ORDER, False)


def test_the_driver_version_changes_when_a_patch_steps_in_for_a_variable():
    def version(value):
        return run_client("driver_version", mended=[], env={"POCL_PREGION_VALUE_REMAT": value}).seen["driver_version"]

    assert version("0") != version("1")


def test_a_child_with_no_plan_does_not_keep_its_parents_key():
    (assignment,) = run_client("igc_variables", mended=[]).seen["igc_variables"]
    name, value = assignment.split("=")
    seen = run_client("igc_variables", mended=["--disable", "all"], env={name: value}).seen
    assert seen["igc_variables"] == [f"{name}={0:016}"]


def test_the_driver_version_changes_with_a_preludes_text(config_folder):
    def version(flags):
        return run_client("driver_version", mended=flags).seen["driver_version"]

    assert version(["--disable", "all"]) == version(None) == "7.1"
    versions = []
    for text in ("first", "second", "first"):
        (config_folder / "mine.cl").write_text(f"// uses = rint\n#define {text}\n")
        versions.append(version(["--patch", "mine"]))
    assert versions[0] == versions[2] != versions[1]
    # Parsers of versions split at dots.
    assert all(each.startswith("7.1 spvmend-") and each.count(".") == 1 for each in versions)

"""OpenMM, unmodified, on PoCL 7.1 and Intel's CPU runtime."""

import json
import re

import harness
import pytest
from harness import INTEL_CPU, POCL_7, PREFIXES, ROOT


def forces(precision, mended=None, driver=POCL_7):
    """The relative error against OpenMM's Reference platform, and stderr."""
    command = [harness.need(PREFIXES / "openmm/bin/python"), ROOT / "tests/openmm_forces.py", precision]
    log = harness.scratch_file("")
    if mended is not None:
        command = [harness.SPVMEND, "run", "--log", log, *mended, "--", *command]
    done = harness.run(*command, env=driver.env, check=False, timeout=1800)
    error = re.search(r"relative force error (\S+)", done.stdout)
    assert error, done.stderr

    # A mended program that the driver refuses is built again without the fix, with a warning.
    assert not harness.read_log(log, "warning"), done.stderr
    assert {build["result"] for build in harness.read_log(log, "build")} <= {"built"}
    return float(error[1]), done.stderr


def test_wrong_when_bare_and_right_under_spvmend():
    assert forces("double")[0] > 0.1
    error, summary = forces("double", mended=[])
    assert error < 1e-6
    assert "pocl-local-reload" in summary


@pytest.mark.long
def test_volatile_local_is_enough():
    assert forces("double", mended=["--disable", "all", "--patch", "volatile-local"])[0] < 1e-6


@pytest.mark.long
@pytest.mark.parametrize("precision", ["single", "mixed"])
def test_other_precisions_build_every_kernel(precision):
    assert forces(precision, mended=[])[0] < 1e-4


@pytest.mark.long
def test_right_with_every_result_preserving_patch_at_once():
    patches = json.loads(harness.spvmend("list", "--json").stdout)["patches"]
    names = [patch["name"] for patch in patches if not patch["changes_results"]]
    assert {"volatile-local", "signed-mod"} <= set(names)
    flags = [word for name in names for word in ("--patch", name)]
    assert forces("double", mended=["--disable", "all", *flags])[0] < 1e-6


@pytest.mark.long
def test_right_with_every_program_lifted():
    error, summary = forces("double", mended=["--db", ROOT / "tests/icd_layer/lift_all/lift-all.db"], driver=INTEL_CPU)
    assert error < 1e-6 and re.search(r"lift-all \(reported\) mended 16 programs", summary)

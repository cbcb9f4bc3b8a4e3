"""`spvmend hunt` as a user sees it."""

import json
import os
import pty
import signal
import subprocess
import time
from select import select

import pytest
from harness import (
    DRIVERS,
    INTEL_CPU,
    LAVAPIPE_22,
    LAVAPIPE_26,
    POCL_3,
    POCL_7,
    RUSTICL,
    SPVMEND,
    TEST_PROGRAMS,
    spvmend,
)
from hunting import BARE, hunt, read_hunt


def planted(fault):
    return {"OPENCL_LAYERS": TEST_PROGRAMS / "libplanting-layer.so", "PLANTED_FAULT": fault}


def verdicts(driver, found, *flags, env=None):
    done = spvmend("probe", "--json", *flags, found.folder / "probes", env=driver.env | (env or {}), check=False)
    return {row["verdict"] for row in json.loads(done.stdout)}


def assert_small_probes(found):
    assert {found.folder / each["probe"] for each in found.findings} == set((found.folder / "probes").iterdir())
    for each in found.findings:
        assert each["reduced"] and len((found.folder / each["probe"]).read_text().splitlines()) <= 25


@pytest.mark.parametrize(
    ("name", "type", "tests"),
    [
        ("rotate", "ushort8", 48),
        pytest.param("atan2", "double3", 18, marks=pytest.mark.long),
        pytest.param("convert_uchar4_sat_rtp", "long4", 11, marks=pytest.mark.long),
        pytest.param("isless", "half16", 18, marks=pytest.mark.long),
    ],
)
def test_a_fault_in_one_overload_becomes_one_probe(name, type, tests):
    env = planted(f"{name} {type}")
    found = hunt(INTEL_CPU, f"built-ins,{name}", tests, route="source", reduce=True, env=env)
    (finding,) = found.findings
    assert finding["tests"] and all(f"with {type} a" in label for label in finding["tests"])
    assert found.coverage[0]["overloads_reached"] == found.coverage[0]["overloads"]
    assert_small_probes(found)
    assert verdicts(INTEL_CPU, found, env=env) == {"not-fixed"}
    assert verdicts(INTEL_CPU, found) == {"not-affected"}


@pytest.mark.parametrize(
    ("how", "symptom"),
    [("crash", "crash"), ("refuse", "refused"), pytest.param("hang", "hang", marks=pytest.mark.long)],
)
def test_a_fatal_test_costs_no_other(how, symptom):
    env = planted(f"clz {how}")
    found = hunt(INTEL_CPU, "built-ins,clz,popcount,hadd,uint", 3, route="source", env=env)
    (finding,) = found.findings
    assert finding["symptom"] == symptom and finding["summary"].startswith("clz(a)")
    assert [found.coverage[0][key] for key in ("tests", "wrong", "left_out")] == [3, 1, 0]


@pytest.mark.parametrize(
    ("driver", "only", "tests", "quirk", "sound"),
    [
        (LAVAPIPE_22, "constants,UnpackHalf2x16", 8, "lavapipe-unpack-half", LAVAPIPE_26),
        pytest.param(POCL_3, "built-ins,sin,cos,float", 12, "pocl-vector-sin", INTEL_CPU, marks=pytest.mark.long),
    ],
    ids=str,
)
def test_a_known_fault_is_found_again_and_cured(driver, only, tests, quirk, sound):
    found = hunt(driver, only, tests, *BARE, reduce=True)
    (finding,) = found.findings
    assert quirk in finding["known"] and finding["cure"] in found.stdout
    assert_small_probes(found)
    spvmend("check", found.folder)
    cured = {"SPVMEND_DISABLE": quirk, "SPVMEND_DB": found.folder / "fix.db"}
    assert verdicts(driver, found, env=cured) == {"fixed"}
    assert verdicts(sound, found) == {"not-affected"}
    report = spvmend("report", found.folder).stdout
    assert (found.folder / finding["probe"]).read_text() in report and "Driver" in report


def test_an_expression_is_cured_by_a_new_rule_that_hides_its_inner_result(config_folder):
    (config_folder / "sign-by-shifts.rule").write_text("match = GLSL.Cosh(x: float)\nreplace = same(FNegate(x))\n")
    found = hunt(LAVAPIPE_26, "expressions,SSign,int", 64, *BARE, reduce=True)
    assert found.findings and all(each["cure"].startswith("patch hide-") for each in found.findings)
    assert all((found.folder / f"{each['cure'].removeprefix('patch ')}.rule").exists() for each in found.findings)
    assert_small_probes(found)
    spvmend("check", found.folder)
    assert verdicts(LAVAPIPE_26, found, env={"SPVMEND_DB": found.folder / "fix.db"}) == {"fixed"}


@pytest.mark.long
def test_a_random_program_is_reduced_to_one_that_a_sound_driver_passes():
    found = hunt(POCL_7, "barrier,local", 12, *BARE, route="source", reduce=True)
    assert found.findings and all(each["cure"] for each in found.findings)
    assert_small_probes(found)
    assert verdicts(RUSTICL, found) <= {"not-affected", "skipped"}


def test_a_seed_repeats_a_run():
    first, again, other = (hunt(LAVAPIPE_22, "constants,Ldexp", 24, *BARE, seed=seed) for seed in (5, 5, 6))
    assert first.findings == again.findings != other.findings


@pytest.mark.parametrize(
    "driver", [pytest.param(each, marks=[pytest.mark.long] * (each != LAVAPIPE_26)) for each in DRIVERS], ids=str
)
def test_every_kind_runs_by_every_route_and_says_what_it_did_not_reach(driver):
    found = hunt(driver, "built-ins,constants,groups,expressions,programs", 8)
    routes = {"source": driver.api == "opencl", "spirv": driver.takes_spirv}
    assert len(found.coverage) == 5 * sum(routes.values())
    assert all(row["values"] for row in found.coverage)
    assert found.coverage[0]["not_reached"] and "not reached: " in found.stdout


def test_ctrl_c_keeps_what_was_found_and_a_terminal_gets_a_bar(tmp_path):
    ours, theirs = pty.openpty()
    command = [SPVMEND, "hunt", "--only", "constants,UnpackHalf2x16", *BARE, "-j1", "-o", tmp_path]
    with subprocess.Popen(
        command, env=os.environ | LAVAPIPE_22.env, stderr=theirs, stdout=subprocess.DEVNULL
    ) as process:
        shown, deadline = "", time.monotonic() + 100
        while " wrong" not in shown.replace(" 0 wrong", "") and time.monotonic() < deadline:
            shown += os.read(ours, 4096).decode()
        process.send_signal(signal.SIGINT)
        # A terminal that nobody reads would block the hunt.
        while process.poll() is None:
            if select([ours], [], [], 0.1)[0]:
                os.read(ours, 4096)
    assert process.returncode == -signal.SIGINT and "Hunting [" in shown
    found = read_hunt(tmp_path)
    assert found.findings and (tmp_path / found.findings[0]["probe"]).exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "-o DIR"),
        (["-o", "out", "--only", "sine"], "'sine' is no kind"),
        (["-o", "out", "--seed", "-1"], "--seed takes"),
        (["-o", "out", "--seconds", "0"], "--seconds"),
        (["-o", "out", "--route", "ptx"], "source or spirv"),
        (["-o", "out", "--disable", "no-such-quirk"], "no-such-quirk"),
        (["-o", "mine"], "a fix.db that no hunt wrote"),
        (["-o", "mine/fix.db/out"], "cannot write into"),
        (["-o", "out"], "no OpenCL or Vulkan device"),
    ],
)
def test_bad_usage_is_not_taken_for_a_finding(tmp_path, arguments, message):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/fix.db").write_text("# my own\n")
    done = spvmend("hunt", *arguments, cwd=tmp_path, check=False)
    assert done.returncode != 0 and message in done.stderr
    assert done.returncode == 2 or "--disable" in arguments
    assert (tmp_path / "mine/fix.db").read_text() == "# my own\n"


@pytest.mark.parametrize(("trait", "quirk"), [("wild", "lavapipe-guarded-load"), ("chain", "lavapipe-deep-nesting")])
def test_a_trait_reaches_its_fault(trait, quirk):
    assert hunt(LAVAPIPE_26, trait, 12, "--disable", quirk).findings
    assert not hunt(LAVAPIPE_26, trait, 12).findings

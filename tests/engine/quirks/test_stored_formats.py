"""Files in each released format open whole, and do what they did."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from fake_devices import plan_for
from harness import POCL_7, ROOT, run_kernel, spvmend

FORMAT_1 = ROOT / "tests/engine/quirks/format-1"
FORMAT_2 = ROOT / "tests/engine/quirks/format-2"
RELEASED = (FORMAT_2 / "released/quirks.db").read_text()


@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2 / "drop-in", FORMAT_2 / "released"], ids=["1", "2", "2, main"])
def test_stored_files_pass_the_check(folder):
    done = spvmend("check", folder)
    assert done.stdout + done.stderr == ""


def test_a_quirk_rule_and_probe_in_format_1_still_fix_their_fault():
    rows = json.loads(spvmend("probe", "--json", "stored-sin", env=POCL_7.env | {"SPVMEND_DB": FORMAT_1}).stdout)
    assert [(row["quirk"], row["verdict"]) for row in rows] == [("stored-sin", "fixed")]


def test_an_entry_with_a_patch_and_a_variable_still_gets_both():
    source, row = (ROOT / "probes/local-reload.cl").read_text(), np.arange(8, dtype=np.int32)
    flags = ["--db", FORMAT_1, "--disable", "all", "--enable", "stored-both"]
    outcome = run_kernel(POCL_7, source, row, items=8, mended=flags)
    (build,) = (each for each in outcome.events if each["event"] == "build")
    assert outcome.patches == {"volatile-local"} and "POCL_PREGION_VALUE_REMAT=0" in build["added_options"]
    assert list(outcome.values) == list(row[::-1])


def test_a_quirk_rule_prelude_and_probes_in_format_2_still_fix_their_fault():
    env = POCL_7.env | {"SPVMEND_DB": FORMAT_2 / "drop-in"}
    rows = json.loads(spvmend("probe", "--json", "stored-vectors", env=env).stdout)
    assert sorted((row["route"], row["verdict"]) for row in rows) == [("source", "fixed"), ("spirv", "fixed")]


def test_every_released_quirk_and_patch_keeps_its_name():
    quirks = set(re.findall(r"^\[quirk (.*)\]", RELEASED, re.M))
    patches = set(re.findall(r"^patch += (.*)", RELEASED, re.M))
    assert len(quirks) == 56 and quirks <= set(spvmend("list", "--names", "quirks").stdout.split())
    assert patches <= set(spvmend("list", "--names", "patches").stdout.split())


def install_update(database):
    folder = Path.home() / ".local/share/spvmend/updates/current"
    folder.mkdir(parents=True)
    (folder / "patches").symlink_to(ROOT / "patches")
    (folder / "quirks.db").write_text(re.sub(r"serial = \d+", "serial = 4000000000", database))


def test_a_main_database_in_format_2_works_without_tables_of_drivers():
    install_update(RELEASED)
    driver, facts, quirks = plan_for(platform="Intel(R) OpenCL")
    assert driver == "intel-cpu" and "no-rebuild" in facts
    assert "intel-cpu-mad-sat" in quirks and "opencl-broadcast-bool" not in quirks


def test_an_update_teaches_a_driver():
    novel = "[driver novel]\nplatform = Novel\n[quirk novel-mad-sat]\nfault = mad-sat\ndriver = novel\n"
    install_update((ROOT / "quirks.db").read_text() + novel)
    assert plan_for(platform="Novel") == ("novel", set(), {"novel-mad-sat"})


def test_an_update_in_a_later_format_is_passed_over():
    """Release 0.2.0 does the same with ours, as long as [database] comes first and states the format."""
    shipped = (ROOT / "quirks.db").read_text()
    assert re.match(r"(#.*\n|\n)*\[database\]\nformat = 3\n", shipped)
    install_update(shipped.replace("format = 3", "format = 4").replace("intel-cpu-mad-sat", "future"))
    assert "intel-cpu-mad-sat" in plan_for(platform="Intel(R) OpenCL")[2]

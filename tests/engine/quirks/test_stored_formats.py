"""Files in each released format open whole, and do what they did."""

import json

import numpy as np
from harness import POCL_7, ROOT, run_kernel, spvmend

FORMAT_1 = ROOT / "tests/engine/quirks/format-1"


def test_format_1_passes_the_check():
    done = spvmend("check", FORMAT_1)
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

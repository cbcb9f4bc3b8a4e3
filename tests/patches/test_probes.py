"""The shipped probes on the real drivers: wrong where their headers say so, and right when mended."""

import json
import re

import pytest
from harness import DRIVERS, POCL_3, ROOT, spvmend

PROBES = {path.name: path.read_text() for path in sorted((ROOT / "probes").iterdir())}


def stated(probe, key):
    return {name for line in re.findall(rf"^(?://|;) {key} = (.*)", PROBES[probe], re.M) for name in line.split()}


def named_by(probe):
    return stated(probe, "wrong-on") | stated(probe, "may-be-wrong-on")


def stem(probe):
    return probe.split(".")[0]


def quirks():
    return json.loads(spvmend("list", "--json").stdout)["quirks"]


def probe(driver, *names):
    done = spvmend("probe", "--json", "--timeout", 90, *names, env=driver.env, check=False, timeout=3000)
    return json.loads(done.stdout)


def failures(rows):
    """A quirk that only warns leaves its probe wrong."""
    incurable = {quirk["id"] for quirk in quirks() if "warning" in quirk}
    return [row for row in rows if row["verdict"] in ("not-fixed", "broken-by-fix") and row["quirk"] not in incurable]


def test_every_probe_has_a_quirk_and_names_only_test_drivers():
    assert {stem(name) for name in PROBES} == {name for quirk in quirks() for name in quirk["probe"].split()}
    assert set().union(*map(named_by, PROBES)) == {driver.name for driver in DRIVERS}


def test_a_fault_of_a_test_driver_has_a_probe_that_says_so():
    for quirk in quirks():
        named = {name for each in PROBES if stem(each) in quirk["probe"].split() for name in named_by(each)}
        for family in quirk.get("driver", "").split() if quirk["evidence"] == "reproduced" else []:
            drivers = {driver.name for driver in DRIVERS if driver.name.startswith(family)}
            assert not drivers or drivers & named, quirk["id"]


def hangs(probe, driver):
    """Such a probe takes the whole time limit when bare."""
    return driver is POCL_3 and "hangs" in PROBES[probe].splitlines()[0]


@pytest.mark.parametrize(
    ("driver", "hanging"),
    [*((driver, False) for driver in DRIVERS), pytest.param(POCL_3, True, marks=pytest.mark.long)],
    ids=str,
)
def test_wrong_when_bare_and_right_when_mended(driver, hanging):
    names = [name for name in PROBES if driver.name in named_by(name) and hangs(name, driver) == hanging]
    rows = probe(driver, *sorted(set(map(stem, names))))
    own = [row for row in rows if row["state"] != "other-device"]
    assert failures(own) == []
    wrong = {row["probe"] for row in own if row["verdict"] not in ("not-affected", "skipped")}
    assert {name for name in names if driver.name in stated(name, "wrong-on")} <= wrong


@pytest.mark.long
@pytest.mark.parametrize("driver", DRIVERS, ids=str)
def test_no_fix_breaks_a_probe_alone_or_with_all_others(driver, config_folder):
    listing = json.loads(spvmend("list", "--json").stdout)
    patches = " ".join(patch["name"] for patch in listing["patches"] if not patch["changes_results"])
    probes = " ".join(sorted(set(map(stem, PROBES))))
    (config_folder / "all.db").write_text(f"[quirk together]\ndefault = off\npatch = {patches}\nprobe = {probes}\n")

    rows = probe(driver)
    assert [row for row in rows if row["verdict"] == "broken-by-fix"] == []
    alone = [row for row in rows if row["quirk"] != "together"]
    own = [row for row in alone if row["state"] != "other-device"]
    assert failures(own) == []
    # Each fault that shows here has a quirk for this very driver.
    fixed = {row["probe"] for row in alone if row["verdict"] == "fixed"}
    assert fixed == {row["probe"] for row in own if row["verdict"] == "fixed"}

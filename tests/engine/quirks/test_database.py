"""Database files: their errors, their layers, and what each key matches."""

import json

import pytest
from faults import HALVES_RIGHT, HALVES_WRONG, run_halves
from harness import LAVAPIPE_22, ROOT, spvmend

OFF = "[quirk lavapipe-unpack-half]\ndefault = off\n"
FIX = "[quirk mine]\npatch = split-unpack-half\n"


def test_the_shipped_data_is_clean():
    done = spvmend("check", ROOT / "quirks.db", ROOT / "patches", ROOT / "probes")
    assert done.stdout + done.stderr == ""


def test_every_shipped_quirk_has_its_proof_and_is_safe():
    listing = json.loads(spvmend("list", "--json").stdout)
    risky = {patch["name"] for patch in listing["patches"] if patch["changes_results"]}
    for quirk in listing["quirks"]:
        assert quirk["summary"] and quirk["probe"] and quirk["api"], quirk["id"]
        assert quirk["evidence"] == "reproduced" or quirk["link"], quirk["id"]
        if quirk["default"] and risky & set(quirk.get("patch", "").split()):
            assert quirk["program"], quirk["id"]


def test_no_shipped_quirk_covers_code_that_its_patch_cannot_reach():
    """Else the summary would say of every such program that it went unmended."""
    listing = json.loads(spvmend("list", "--json").stdout)
    routes = {patch["name"]: set(patch["routes"]) for patch in listing["patches"]}
    for quirk in listing["quirks"]:
        if "opencl" in quirk["api"] and "patch" in quirk and not {"route", "module-has"} & quirk.keys():
            served = set().union(*(routes[name] for name in quirk["patch"].split()))
            gets_spirv = "spirv" in served and quirk.get("driver") in ("intel-cpu", "rusticl")
            assert served >= {"source", "spirv"} or "ptx" in served or gets_spirv, quirk["id"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("drivr = pocl", "unknown key 'drivr'"),
        ("driver = pokl", "'pokl' is not"),
        ("driver = pocl # mine", "a comment needs a line of its own"),
        ("driver-version = newer than 7", "not a range"),
        ("device-id = 0x20-0x10", "0x20-0x10"),
        ("option = DNAME", "starts with '-'"),
        ("option = -D NAME # mine", "a comment needs a line of its own"),
        ("api =", "has no value"),
        ("patch = signed-mod", "given twice"),
        ("probe = nope", "unknown probe 'nope'"),
        ("variable = LD_PRELOAD=x", "allowed names"),
        ("prefer = patch", "is not the word 'variable'"),
        ("module-has = OpNothing", "OpNothing"),
        ("default = maybe", "on or off"),
        ("just words", "expected 'key = value'"),
        ("summary = " + "x" * 5000, "limit of 4096"),
        ("[quirk " + "x" * 41 + "]", "limit of 40"),
        ("[quirks a]", "expected [quirk ID]"),
    ],
    ids=lambda value: value[:24],
)
def test_check_gives_file_and_line(tmp_path, line, message):
    path = tmp_path / "bad.db"
    path.write_text(f"{FIX}{line}\n")
    done = spvmend("check", path, check=False)
    assert done.returncode == 1
    assert done.stderr.startswith(f"{path}:3: ") and message in done.stderr


def test_a_quirk_cannot_prefer_a_variable_that_it_lacks(tmp_path):
    (tmp_path / "a.db").write_text(f"{FIX}prefer = variable\n")
    done = spvmend("check", "a.db", cwd=tmp_path, check=False)
    assert done.stderr == "a.db:1: quirk 'mine' prefers its variable, but has none\n"


def test_check_reports_every_error_of_every_file(tmp_path):
    (tmp_path / "a.db").write_text("[quirk a]\nx = 1\npatch = nope\n[quirk idle]\napi = vulkan\n")
    (tmp_path / "b.db").write_bytes(FIX.encode("utf-16"))
    (tmp_path / "c.db").write_text("[database]\nformat = 4\n")
    errors = spvmend("check", "a.db", "b.db", "c.db", "d.db", cwd=tmp_path, check=False).stderr.splitlines()
    assert [error.split(" ")[0] for error in errors] == [
        "a.db:2:",
        "a.db:3:",
        "a.db:4:",
        "b.db:1:",
        "c.db:2:",
        "d.db:1:",
    ]
    assert "UTF-16" in errors[3] and "upgrade spvmend" in errors[4]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff[quirk mine]\r\npatch = split-unpack-half\r\ndriver = lavapipe\r\n",
        "[quirk\xa0mine]\npatch\xa0=\xa0split-unpack-half\xa0\n",
        "[quirk mine]\rpatch=split-unpack-half\rdriver=lavapipe",
        "  [ Quirk  Mine ]  \n\tPATCH\t=  Split-Unpack-Half  \n  Driver = LavaPipe\n  API = Vulkan, OpenCL\n",
    ],
)
def test_reads_a_file_as_people_save_it(config_folder, text):
    (config_folder / "Mine.DB").write_bytes(text.encode())
    assert list(run_halves("--disable", "lavapipe-unpack-half").values) == HALVES_RIGHT


@pytest.mark.parametrize("broken", ["drivr = lavapipe\npatch = signed-mod", "patch = nope"])
def test_a_broken_entry_costs_one_warning_and_no_other_quirk(config_folder, broken):
    (config_folder / "mine.db").write_text(f"{OFF}[quirk broken]\n{broken}\n{FIX}")
    outcome = run_halves(check=False)
    assert list(outcome.values) == HALVES_RIGHT and outcome.quirks == {"mine"}
    assert outcome.stderr.count("mine.db:4: ") == 1


def test_later_layers_replace_earlier_ones(config_folder, tmp_path):
    on = "[quirk lavapipe-unpack-half]\npatch = split-unpack-half\n"
    (config_folder / "10.db").write_text(on)
    (config_folder / "20.db").write_text(OFF)
    assert list(run_halves().values) == HALVES_WRONG
    (tmp_path / "extra.db").write_text(on)
    assert list(run_halves(env={"SPVMEND_DB": tmp_path / "extra.db"}).values) == HALVES_RIGHT


def test_nothing_is_read_from_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "spvmend").mkdir()
    for name in ("quirks.db", "spvmend/mine.db"):
        (tmp_path / name).write_text(OFF)
    monkeypatch.chdir(tmp_path)
    assert list(run_halves(env={"XDG_CONFIG_HOME": "."}).values) == HALVES_RIGHT


@pytest.mark.parametrize(("version", "values"), [("<23", HALVES_WRONG), (">=23", HALVES_RIGHT)])
def test_disables_holds_only_where_its_entry_matches(config_folder, version, values):
    (config_folder / "a.db").write_text(f"[quirk no]\ndriver-version = {version}\ndisables = lavapipe-unpack-half\n")
    assert list(run_halves().values) == values


KEYS = {
    "api = vulkan": "api = opencl level-zero",
    "driver = radv lavapipe": "driver = radv",
    "driver-version = >=22.3 <22.4": "driver-version = >22.3",
    "driver-version = <=22.3": "driver-version = >=22.10",
    "platform = llvm*": "platform = llvm",
    "device = other | LLVMpipe (*)": "device = pipe*",
    "vendor-id = 0x10000-0x10005": "vendor-id = 0x8086",
    "device-id = 0": "device-id = 1-9",
    "missing-feature = generic-pointers": "missing-feature = int64",
}
LIMITS = {
    "program = julia* spvmend-v*": "program = julia*",
    "generator = 8": "generator = 6 43",
    "module-has = OpExtInst OpStore": "module-has = OpExtInst shuffle",
    "kernel = ma?n": "kernel = k",
}


def test_each_key_matches_and_enable_lifts_only_limits(config_folder):
    pairs = KEYS | LIMITS
    hits = {f"hit{i}": line for i, line in enumerate(pairs)}
    misses = {f"miss{i}": line for i, line in enumerate(pairs.values())}
    entries = "".join(f"[quirk {id}]\npatch = split-unpack-half\n{line}\n" for id, line in (hits | misses).items())
    (config_folder / "a.db").write_text(OFF + entries)
    assert run_halves().quirks == set(hits)
    lifted = {id for id, line in misses.items() if line in LIMITS.values()}
    assert run_halves("--enable", ",".join(misses)).quirks == set(hits) | lifted


def test_list_shows_evidence_and_what_applies_here():
    text = spvmend("list", env=LAVAPIPE_22.env).stdout
    assert "pocl-local-reload (reproduced)" in text and "(reported" in text
    here = text[text.index("\nOn llvmpipe") :]
    assert "applies  lavapipe-unpack-half" in here and "pocl" not in here
    assert "no OpenCL or Vulkan device" in spvmend("list").stdout


def test_users_text_stays_text_in_json(config_folder):
    summary = 'a "b" \\n </c> \x01 é'
    (config_folder / "a.db").write_bytes(f"{FIX}summary = {summary}".encode() + b"\xff")
    (mine,) = [quirk for quirk in json.loads(spvmend("list", "--json").stdout)["quirks"] if quirk["id"] == "mine"]
    assert mine["summary"] == summary + "\ufffd"

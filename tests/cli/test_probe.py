"""`spvmend probe`: the shipped probes on every driver, its verdicts, and --save."""

import json
import os
import pty
import subprocess

import pytest
from faults import HALVES_RIGHT, HALVES_WRONG, halves_check, run_halves
from harness import BUILD, LAVAPIPE_22, LAVAPIPE_26, POCL_3, ROOT, SPVMEND, run, spvmend


def probe(driver, *arguments):
    done = spvmend("probe", "--json", "--timeout", 600, *arguments, env=driver.env, check=False, timeout=3000)
    return done.returncode, json.loads(done.stdout)


def test_no_driver_is_no_error():
    assert json.loads(spvmend("probe", "--json").stdout) == []
    assert "No device" in spvmend("probe").stdout


def add_probe(folder, name, body, right=1, header=""):
    (folder / f"{name}.cl").write_text(
        f"// input = 0\n// right = {right}\n{header}kernel void k(global int *w) {{ {body} }}\n"
    )


def test_each_verdict_and_a_crash_or_hang_costs_one_row(config_folder):
    add_probe(config_folder, "cured", "\n#ifdef CURE\nw[0] = 1;\n#endif\n")
    add_probe(config_folder, "spoilt", "\n#ifndef CURE\nw[0] = 1;\n#endif\n")
    add_probe(config_folder, "crashing", "*(global volatile int *)(ulong)(w[0] + 8) = 1;")
    add_probe(config_folder, "fine", "w[0] = 1;")
    add_probe(config_folder, "unfit", "w[0] = 1;", header="// needs = spirv\n")
    add_probe(config_folder, "hanging", "while (!*(volatile global int *)w) {}")
    (config_folder / "a.db").write_text(
        "[quirk mine]\ndriver = rocm\noption = -DCURE\nprobe = cured spoilt crashing fine unfit\n"
        "[quirk slow]\noption = -DCURE\nprobe = hanging\n"
    )
    status, rows = probe(POCL_3, "mine")
    assert status == 1
    assert [row["verdict"] for row in rows] == ["fixed", "broken-by-fix", "not-fixed", "not-affected", "skipped"]
    assert (rows[0]["right"], rows[0]["bare"], rows[0]["mended"], rows[0]["state"]) == ("1", "0", "1", "other-device")
    assert "crashed" in rows[2]["bare"] and "lacks spirv" in rows[4]["note"]
    status, (row,) = probe(POCL_3, "--timeout", 2, "slow")
    assert (status, row["verdict"], row["bare"]) == (1, "not-fixed", "it was stopped after 2 s")


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("// input = 1 x\n// right = 1", ":1: 'x' is not a value"),
        ("// input = 4294967296\n// right = 1", ":1: '4294967296' is not a value"),
        ("// input = 0*9999999\n// right = 1", ":1: the buffer is larger than the limit"),
        ("// input = 1\n// right = 1 2", ":1: right is longer"),
        ("// input = 1\n// rigth = 1", ":2: unknown key 'rigth'"),
        ("// input = 1\n// right = 1\n// needs = int128", ":3: 'int128' is not one of the features"),
    ],
)
def test_check_finds_errors_in_probes(tmp_path, header, message):
    (tmp_path / "p.cl").write_text(f"{header}\nkernel void k(global int *w) {{}}\n")
    assert f"p.cl{message}" in spvmend("check", tmp_path / "p.cl", check=False).stderr


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_reads_a_probe_as_people_save_it(config_folder, line_end):
    text = (ROOT / "probes/unpack-half.spvasm").read_text().replace("\n", line_end).replace(" = ", "\xa0= ")
    (config_folder / "Saved.SPVASM").write_bytes(f"\ufeff{text}".encode())
    (config_folder / "a.db").write_text("[quirk mine]\npatch = split-unpack-half\nprobe = saved\n")
    assert [row["verdict"] for row in probe(LAVAPIPE_22, "mine")[1]] == ["fixed"]


def test_leads_with_this_devices_faults_one_row_each():
    names = ["signed-mod", "int-float-int", "unpack-half", "scalar-select"]
    rows = [
        line.split()[:3]
        for line in spvmend("probe", *names, env=LAVAPIPE_22.env).stdout.splitlines()
        if line[:2] == "  "
    ]
    assert sorted(rows) == [
        ["fixed", "lavapipe-int-float-int", "[off]"],
        ["fixed", "lavapipe-signed-mod", "[off]"],
        ["fixed", "lavapipe-unpack-half", "[on]"],
    ]
    everything = spvmend("probe", "--all", *names, env=LAVAPIPE_22.env).stdout
    assert "nvidia-signed-mod" in everything and "not-affected   arm-scalar-select" in everything
    assert "nvidia-signed-mod" in {row["quirk"] for row in probe(LAVAPIPE_22, *names)[1]}


def test_takes_files_with_or_without_a_quirk(tmp_path):
    add_probe(tmp_path, "fine", "w[0] = 1;")
    add_probe(tmp_path, "hopeless", "w[0] = 2;")
    files = [tmp_path / "fine.cl", tmp_path / "hopeless.cl", ROOT / "probes/vector-sin.cl"]
    status, rows = probe(POCL_3, *files, ROOT / "probes/unpack-half.spvasm")
    assert (status, [row["verdict"] for row in rows]) == (1, ["not-affected", "not-fixed", "fixed"])
    assert "pocl-vector-sin" in rows[2]["applied"] and (rows[1]["bare"], rows[1]["mended"]) == ("2", "2")
    assert "not-fixed      " in spvmend("probe", tmp_path, env=POCL_3.env, check=False).stdout

    done = spvmend("probe", tmp_path / "missing.cl", check=False)
    assert (done.returncode, done.stdout) == (1, "") and "missing.cl:1: cannot be read" in done.stderr


def test_a_fault_with_no_cure_is_warned_of(config_folder):
    add_probe(config_folder, "hopeless", "w[0] = 2;")
    (config_folder / "a.db").write_text("[database]\nformat = 3\n[quirk mine]\nwarning = Twos\nprobe = hopeless\n")
    status, rows = probe(POCL_3, "mine")
    assert (status, [row["verdict"] for row in rows]) == (0, ["warned"])


def test_a_terminal_gets_progress():
    reader, terminal = pty.openpty()
    env = os.environ | LAVAPIPE_22.env
    done = subprocess.run(
        [SPVMEND, "probe", "unpack-half"], env=env, stderr=terminal, stdout=subprocess.PIPE, text=True
    )
    assert "of 2 runs" in os.read(reader, 4096).decode()
    assert "fixed          lavapipe-unpack-half" in done.stdout


@pytest.fixture
def small_database(config_folder):
    """Replaces the shipped quirks with the given ones, so that a whole run is short."""
    shipped = json.loads(spvmend("list", "--json").stdout)["quirks"]
    (config_folder / "0.db").write_text("".join(f"[quirk {quirk['id']}]\ndefault = off\n" for quirk in shipped))
    return lambda entries: (config_folder / "1.db").write_text(entries)


FIX = "patch = split-unpack-half\nprobe = unpack-half\n"


def saved(folder):
    return "".join(path.read_text() for path in folder.glob("probed-*.db"))


def test_save_covers_a_driver_version_that_no_quirk_knows(config_folder, small_database):
    small_database(f"[quirk old]\ndriver-version = <20\nmodule-has = OpExtInst\n{FIX}")
    assert list(run_halves().values) == HALVES_WRONG
    assert "probe --save" in spvmend("probe", env=LAVAPIPE_22.env).stdout
    assert saved(config_folder) == ""

    spvmend("probe", "--save", env=LAVAPIPE_22.env)
    first = saved(config_folder)
    assert list(run_halves().values) == HALVES_RIGHT
    assert "module-has     = OpExtInst" in first and "driver-version = =22.3." in first
    assert "applies" not in spvmend("list", env=LAVAPIPE_26.env).stdout.split("\nOn ")[1].replace(
        "no quirk applies", ""
    )
    spvmend("check", config_folder)
    spvmend("probe", "--save", env=LAVAPIPE_22.env)
    assert saved(config_folder) == first


@pytest.mark.parametrize("limit, is_saved", [("", False), ("program = other\n", True)])
def test_save_adds_no_second_cure_for_a_probe(config_folder, small_database, limit, is_saved):
    (config_folder / "wider.rule").write_text((ROOT / "patches/split-unpack-half.rule").read_text())
    small_database(f"[quirk foreign]\ndriver = radv\npatch = wider\nprobe = unpack-half\n[quirk own]\n{limit}{FIX}")
    assert ("probe --save" in spvmend("probe", env=LAVAPIPE_22.env).stdout) == is_saved
    probe(LAVAPIPE_22, "--save")
    assert ("wider" in saved(config_folder)) == is_saved
    assert list(run_halves().values) == HALVES_RIGHT


def test_save_never_turns_on_what_is_off_or_changes_results(config_folder, small_database):
    rule = (ROOT / "patches/split-unpack-half.rule").read_text()
    (config_folder / "risky.rule").write_text(f"changes-results = yes\n{rule}")
    small_database(
        f"[quirk shy]\ndriver = radv\ndefault = off\n{FIX}"
        "[quirk bold]\ndriver = radv\npatch = risky\nprobe = unpack-half\n"
    )
    _, rows = probe(LAVAPIPE_22, "--save")
    assert {row["verdict"] for row in rows} == {"fixed"} and "[quirk" not in saved(config_folder)
    assert list(run_halves().values) == HALVES_WRONG


def test_save_turns_off_only_reproduced_quirks_and_only_on_that_device(config_folder, small_database):
    small_database(f"[quirk seen]\nevidence = reproduced\n{FIX}[quirk heard]\nevidence = reported\n{FIX}")
    probe(LAVAPIPE_26, "--save")
    assert {row["quirk"]: row["state"] for row in probe(LAVAPIPE_26)[1]} == {"seen": "disabled", "heard": "on"}
    assert run_halves().quirks == {"seen", "heard"}


def test_an_installed_spvmend_takes_a_new_fix_as_text_in_the_users_folder(config_folder, small_database, tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "prefix")
    installed = tmp_path / "prefix/bin/spvmend"
    check = [installed, "run", "--", "sh", "-c", halves_check()]
    assert run(*check, env=LAVAPIPE_22.env, check=False).returncode == 1

    (config_folder / "my-halves.rule").write_text((ROOT / "patches/split-unpack-half.rule").read_text())
    (config_folder / "my-halves.spvasm").write_text((ROOT / "probes/unpack-half.spvasm").read_text())
    small_database("[quirk mine]\ndriver = lavapipe\npatch = my-halves\nprobe = my-halves\n")
    rows = json.loads(run(installed, "probe", "--json", env=LAVAPIPE_22.env).stdout)
    assert [row["verdict"] for row in rows] == ["fixed"]
    assert "mended 1 program with my-halves" in run(*check, env=LAVAPIPE_22.env).stderr

"""`spvmend run` is the command that it runs, plus a summary."""

import os
import signal
import time
from pathlib import Path

import pytest
from faults import HALVES_RIGHT, HALVES_WRONG, halves_check, run_halves
from harness import LAVAPIPE_22, LAVAPIPE_26, SPVMEND, read_log, spvmend

QUIRK, PATCH = "lavapipe-unpack-half", "split-unpack-half"
COMMANDS = "run probe doctor bisect report list check rewrite env update".split()


def test_version_and_help():
    assert spvmend("--version").stdout.startswith("spvmend 0.")
    for command in COMMANDS:
        assert f"  {command} " in spvmend("--help").stdout
        assert spvmend(command, "--help").stdout.startswith(f"Usage: spvmend {command} ")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["python"], "spvmend run -- python"),
        (["run"], "needs a command"),
        (["run", "--frob", "true"], "unknown option --frob"),
        (["run", "--patch"], "--patch needs a value"),
        (["run", "--patch", "nope", "true"], "no patch 'nope'"),
        (["run", "--patch", QUIRK, "true"], "is a quirk, not a patch"),
        (["run", "--enable", "nope", "true"], "no quirk 'nope'"),
        (["run", "--disable", "volatile-local", "true"], "is a patch"),
        (["probe", "nope"], "no quirk or probe 'nope'"),
        (["probe", "--timeout", "soon"], "whole number"),
        (["bisect", "true"], "-o FILE.db"),
    ],
)
def test_bad_usage_names_the_cause(arguments, message):
    done = spvmend(*arguments, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_streams_arguments_and_status_are_the_commands():
    done = spvmend("run", "sh", "-c", 'cat; echo "$1"; exit 7', "sh", "--help", input="in\n", check=False)
    assert (done.returncode, done.stdout) == (7, "in\n--help\n")
    assert "nothing was intercepted" in done.stderr


def test_a_command_that_cannot_run_gives_a_shells_status(tmp_path):
    assert spvmend("run", "--", tmp_path / "none", check=False).returncode == 127
    assert spvmend("run", "--", tmp_path, check=False).returncode == 126


def test_dies_of_the_commands_signal_and_leaves_no_file():
    assert spvmend("run", "sh", "-c", "kill -SEGV $$", check=False).returncode == -signal.SIGSEGV
    assert not list(Path.home().glob("spvmend-*"))


def test_runs_without_a_temporary_folder(tmp_path):
    done = spvmend("run", "sh", "-c", halves_check(), env=LAVAPIPE_22.env | {"TMPDIR": tmp_path / "none"})
    assert "no summary" in done.stderr


def test_keeps_the_users_layers_behind_ours():
    layers = spvmend("run", "printenv", "OPENCL_LAYERS", env={"OPENCL_LAYERS": "/a.so:/b.so"}).stdout.strip()
    assert layers.endswith("/libspvmend-opencl-layer.so:/a.so:/b.so")


def test_summary_names_the_quirk_and_its_evidence():
    assert f"{QUIRK} (reproduced) mended 1 program with {PATCH}" in run_halves().stderr
    assert run_halves("--quiet").stderr == ""


def test_summary_tells_an_untouched_program_from_one_that_was_missed():
    summary = spvmend("run", "--disable", "all", "sh", "-c", halves_check(), env=LAVAPIPE_26.env).stderr
    assert "nothing was changed" in summary and "nothing was intercepted" not in summary


def test_summary_sees_through_a_nested_run():
    done = spvmend("run", SPVMEND, "run", "--quiet", "sh", "-c", halves_check(), env=LAVAPIPE_22.env)
    assert QUIRK in done.stderr


@pytest.mark.parametrize(
    ("flags", "values"),
    [
        ([], HALVES_RIGHT),
        (["--disable", QUIRK], HALVES_WRONG),
        (["--disable", "all"], HALVES_WRONG),
        (["--disable", "all", "--enable", QUIRK], HALVES_RIGHT),
        (["--enable", QUIRK, "--disable", QUIRK], HALVES_WRONG),
        (["--patch", PATCH, "--disable", QUIRK, "--disable", "all"], HALVES_RIGHT),
    ],
)
def test_strength_of_flags(flags, values):
    assert list(run_halves(*flags).values) == values


def test_variables_do_what_flags_do():
    assert list(run_halves(env={"SPVMEND_DISABLE": f" other, {QUIRK.upper()} "}).values) == HALVES_WRONG
    assert list(run_halves("--disable", "all", env={"SPVMEND_PATCH": PATCH}).values) == HALVES_RIGHT
    assert "preload" in spvmend("run", "printenv", "LD_PRELOAD", env={"SPVMEND_PRELOAD": "1"}).stdout


def test_relative_paths_survive_a_change_of_folder(tmp_path):
    start_time = int(time.time())
    spvmend("run", "--log", "job.log", "sh", "-c", f"cd / && {halves_check()}", env=LAVAPIPE_22.env, cwd=tmp_path)
    (program,) = read_log(tmp_path / "job.log", "program")
    assert (program["quirks"], program["patches"], program["route"]) == ([QUIRK], [PATCH], "spirv")
    assert program["time"] >= start_time and program["host"] == os.uname().nodename
    (device,) = read_log(tmp_path / "job.log", "device")[-1:]
    assert device["driver_version"].startswith("22.3") and device["serial"] > 0

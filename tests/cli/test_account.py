"""The summary says what was needed, what was done and why not, and --require and --strict go by the same."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from faults import HALVES, SINES, SINES_INPUT, halves_check
from harness import (
    DRIVERS,
    LAVAPIPE_22,
    LAVAPIPE_26,
    LIB,
    POCL_3,
    POCL_7,
    ROOT,
    SPVMEND,
    TEST_PROGRAMS,
    compile_cl,
    compile_glsl,
    need,
    run,
    run_kernel,
    scratch_file,
    spvmend,
)
from hosts import layer_env
from reaching import reload_module

QUIRK = "lavapipe-unpack-half"
SHADER = "#version 450\nlayout(binding = 0) buffer B {{ int w[]; }};\nvoid main() {{ {} }}"
PLAIN = "kernel void k(global int *w) { w[0] = 1; }"
SINE = """kernel void k(global int *w) {
    if (!get_global_id(0))
        w[0] = rint(1e6f * sin((float2)(w[1] * 1e-4f, w[2] * 1e20f)).x);
}"""
UNCONCERNED = "no quirk concerns"


@pytest.fixture(autouse=True)
def one_pocl_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("POCL_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "pocl-account"))


def summary(driver, code, *flags, **options):
    """The outcome, with the log left off, as most users have it."""
    command = [LIB / f"spvmend-{driver.api}", "run", scratch_file(code)]
    env = driver.env | options.pop("env", {})
    done = spvmend("run", *flags, "--", *command, env=env, input=bytes(32), text=False, check=False)
    return done.returncode, done.stderr.decode()


def cached(key, code, *flags, driver=POCL_3, env=None):
    command = [sys.executable, "-S", ROOT / "tests/cli/cached_client.py", key, scratch_file(code)]
    prefix = [] if flags == (None,) else [SPVMEND, "run", *flags, "--"]
    return run(*prefix, *command, env=driver.env | (env or {}), check=False)


def drop_in(folder, text):
    (folder / "mine.db").write_text(f"[database]\nformat = 3\n[quirk mine]\n{text}\n")


@pytest.mark.parametrize("driver", DRIVERS, ids=str)
def test_plain_code_is_neither_mended_nor_lacking(driver):
    codes = [compile_glsl(SHADER.format("w[0] = 1;"))] if driver.api == "vulkan" else [PLAIN]
    codes += [compile_cl(PLAIN, producer="translator")] if driver.api == "opencl" and driver.takes_spirv else []
    for code in codes:
        status, text = summary(driver, code, "--strict")
        assert status == 0 and "mended" not in text and "may be wrong" not in text, text


def test_a_quirk_that_is_off_is_named_if_it_would_change_the_code():
    _, text = summary(LAVAPIPE_22, compile_glsl(SHADER.format("w[0] %= w[1] + 3;")))
    assert "lavapipe-signed-mod would change" in text and "--enable lavapipe-signed-mod" in text
    assert UNCONCERNED not in text and "nvidia" not in text
    _, text = summary(LAVAPIPE_22, compile_glsl(SHADER.format("w[0] = 1;")))
    assert UNCONCERNED in text and "signed-mod" not in text
    _, text = summary(LAVAPIPE_22, compile_glsl(HALVES), "--disable", QUIRK)
    assert f"{QUIRK} would change this program's code, but --disable" in text


def test_a_saved_entry_for_another_driver_version_is_named(config_folder):
    drop_in(
        config_folder, "driver = lavapipe\ndriver-version = =22.3.6\ndevice = llvmpipe (LLVM 15*\npatch = signed-mod"
    )
    code = compile_glsl(SHADER.format("w[0] = 1;"))
    status, text = summary(LAVAPIPE_26, code)
    assert status == 0 and "mine was not applied: it is for driver-version =22.3.6, and this is 26." in text
    assert "mine.db:3" in text and UNCONCERNED not in text
    status, text = summary(LAVAPIPE_26, code, "--require", "mine", "-q")
    assert status == 1 and "quirk mine is required, but was not on for llvmpipe" in text and "=22.3.6" in text


def test_a_binary_is_told_from_one_that_was_mended_earlier():
    assert cached("nothing", SINE, None).stdout.startswith("miss 12800 ")
    done = cached("nothing", SINE)
    assert done.stdout.startswith("hit 12800 ") and "1 program came as a driver's binary" in done.stderr
    assert "pocl-vector-sin" in done.stderr and UNCONCERNED not in done.stderr
    done = cached("nothing", SINE, "--require", "pocl-vector-sin")
    assert done.returncode == 3 and "quirk pocl-vector-sin is required, but the code came as a binary" in done.stdout

    client = f"{sys.executable} -S {ROOT}/tests/cli/cached_client.py nothing {scratch_file(SINE)}"
    done = spvmend("bisect", "-o", Path.home() / "fix.db", "sh", "-c", f"{client}; false", env=POCL_3.env, check=False)
    assert "only compiled binaries" in done.stderr

    next(Path.home().glob("saved-*")).unlink()
    assert cached("nothing", SINE).stdout.startswith("miss 100 ")
    done = cached("nothing", SINE, "--strict")
    assert done.returncode == 0 and done.stdout.startswith("hit 100 ")
    assert "pocl-vector-sin (reproduced) was in 1 program already" in done.stderr and "Clear" not in done.stderr
    assert "may lack signed-mod" in cached("nothing", SINE, "--patch", "signed-mod").stderr


@pytest.mark.parametrize("key", ["chipstar-1.2", "chipstar-1.3"])
def test_chipstars_warm_cache_neither_hides_nor_keeps_a_fix(key):
    def result(*flags):
        return cached(key, reload_module(), *flags, driver=POCL_7, env={"CHIP_JIT_FLAGS": "-DMINE"}).stdout.strip()

    wrong, right = "7 6 5 4 4 5 6 7", "7 6 5 4 3 2 1 0"
    assert [result(None), result(), result(None), result()] == [
        f"miss {wrong}",
        f"miss {right}",
        f"hit {wrong}",
        f"hit {right}",
    ]
    assert result("--disable", "all").endswith(wrong)


def test_chipstars_flags_keep_the_users_own():
    def flags(*options, **env):
        return spvmend("run", *options, "printenv", *env, "CHIP_JIT_FLAGS", env=env).stdout.splitlines()

    (ours,) = flags()
    assert flags(CHIP_JIT_FLAGS_OVERRIDE="-a b") == [f"{ours} -a b", ours]
    assert flags(CHIP_JIT_FLAGS="-c")[0] == f"{ours} -c"
    assert flags("--enable", "lavapipe-signed-mod") != [ours]
    assert "CHIP_JIT_FLAGS_OVERRIDE" not in spvmend("run", "env").stdout


@pytest.mark.long
def test_bisect_sees_past_chipstars_warm_cache(tmp_path):
    client = f"{sys.executable} -S {ROOT}/tests/cli/cached_client.py chipstar-1.2 {scratch_file(SINE)}"
    check = ["sh", "-c", f"{client} | grep -q ' 100 '"]
    assert run(*check, env=POCL_3.env, check=False).returncode == 1
    done = spvmend("bisect", "--disable", "all", "-o", tmp_path / "fix.db", *check, env=POCL_3.env)
    assert "needs patch vector-sin" in done.stdout


def test_a_refusal_keeps_the_compilers_message(config_folder):
    drop_in(config_folder, "option = -Dw=+")
    outcome = run_kernel(POCL_3, PLAIN, np.zeros(1, "i4"), mended=[], check=False)
    (line,) = [line for line in outcome.stderr.splitlines() if "NOT applied" in line]
    assert outcome.values[0] == 1 and "mine" in line and "refused" in line and "error" in line
    (fix,) = [each for each in outcome.events if each["event"] == "fix"]
    assert (fix["quirk"], fix["outcome"], fix["kernels"]) == ("mine", "refused", ["k"]) and "expected" in fix["detail"]
    assert UNCONCERNED not in outcome.stderr and "mended 1" not in outcome.stderr

    status, text = summary(POCL_3, PLAIN, "--strict")
    assert status != 0 and "quirk mine is required, but 1 program (with k) did not get it: the driver refused" in text
    assert summary(POCL_3, PLAIN, "--require", "pocl-vector-sin")[0] == 0


@pytest.mark.parametrize(
    ("entry", "env", "sentence"),
    [
        ("patch = signed-mod", {}, "no form for the route 'source'"),
        ("warning = Ones come out odd", {}, "may be wrong on this driver, and no cure is known: Ones come out odd"),
        ("variable = POCL_PREGION_VALUE_REMAT=0", {"POCL_PREGION_VALUE_REMAT": "1"}, "has another value"),
    ],
    ids=["no form", "no cure", "conflict"],
)
def test_other_lacks_have_their_own_sentences_and_fail_strict(config_folder, entry, env, sentence):
    drop_in(config_folder, entry)
    status, text = summary(POCL_3, PLAIN, env=env)
    assert status == 0 and sentence in text and UNCONCERNED not in text
    status, text = summary(POCL_3, PLAIN, "-q", env=env | {"SPVMEND_STRICT": "yes"})
    assert status != 0 and "quirk mine is required" in text


def test_only_changed_programs_count_as_mended(config_folder):
    drop_in(config_folder, "option = -DUNUSED")
    runner = f"{LIB}/spvmend-opencl run"
    script = "; ".join(
        f"{runner} {scratch_file(code)} <{scratch_file(SINES_INPUT.tobytes())}" for code in (PLAIN, SINES)
    )
    text = spvmend("run", "sh", "-c", f"({script}) >/dev/null", env=POCL_3.env).stderr
    assert "pocl-vector-sin (reproduced) mended 1 program " in text
    assert "set -DUNUSED for 2 programs, and changed no code" in text


def test_cpp_kernel_names_are_demangled(config_folder):
    drop_in(config_folder, "warning = Beware")
    _, text = summary(POCL_3, f"kernel void _Z5scaleIfEvPT_(global float *w) {{}}\n{PLAIN}")
    assert "(with void scale<float>(float*), k)" in text


@pytest.mark.parametrize(
    ("driver", "flags", "reason"),
    [
        (LAVAPIPE_22, [], None),
        (LAVAPIPE_22, ["--disable", "all"], "--disable or SPVMEND_DISABLE turns it off"),
        (LAVAPIPE_26, [], "it is for driver-version <"),
    ],
    ids=["on", "disabled", "other version"],
)
def test_require_by_flag_and_by_variable_alone(driver, flags, reason):
    code = compile_glsl(HALVES)
    status, text = summary(driver, code, "--require", QUIRK, "-q", *flags)
    assert (
        (status, text) == (0, "")
        if not reason
        else status != 0 and f"quirk {QUIRK} is required" in text and reason in text
    )

    env = layer_env() | {"SPVMEND_REQUIRE": QUIRK, "SPVMEND_DISABLE": "".join(flags[1:])}
    outcome = run_kernel(driver, code, np.zeros(2, "i4"), env=env, check=False)
    assert outcome.status == 0 if not reason else outcome.status != 0 and reason in outcome.stderr


def test_with_the_variable_alone_the_reason_is_in_the_build_log():
    for name, reason in [("pocl-local-reload", "this is 3.1"), ("no-such-quirk", "no database has it")]:
        done = cached("nothing", PLAIN, None, env=layer_env() | {"SPVMEND_REQUIRE": name})
        assert done.returncode == 3 and f"quirk {name} is required" in done.stdout and reason in done.stdout


def test_a_required_quirk_may_be_for_another_of_the_jobs_devices():
    other = f"{LIB}/spvmend-opencl run {scratch_file(PLAIN)} <{scratch_file(bytes(4))} >/dev/null"
    spvmend("run", "--require", QUIRK, "sh", "-c", f"{other} && {halves_check()}", env=POCL_3.env | LAVAPIPE_22.env)


def test_a_job_that_swallows_the_failure_or_goes_unseen_still_fails():
    done = spvmend(
        "run",
        "--require",
        QUIRK,
        "--disable",
        QUIRK,
        "sh",
        "-c",
        f"{halves_check()}; true",
        env=LAVAPIPE_22.env,
        check=False,
    )
    assert done.returncode == 1
    done = spvmend("run", "--require", QUIRK, "sh", "-c", "exit 7", check=False)
    assert done.returncode == 7 and "no code reached spvmend" in done.stderr
    assert spvmend("run", "--require", "nope", "echo", "ran", check=False).stdout == ""

    unseen = ["sh", "-c", f"SPVMEND_NO_VULKAN_LAYER=1; export SPVMEND_NO_VULKAN_LAYER; {halves_check()}; true"]
    done = spvmend("run", "--strict", *unseen, env=LAVAPIPE_22.env, check=False)
    assert done.returncode == 1 and QUIRK in done.stderr
    spvmend("run", "--strict", "true")


def create_modules(count):
    return [TEST_PROGRAMS / "safety-vulkan", "create", count, scratch_file(compile_glsl(HALVES))]


def test_repeats_are_counted_without_system_calls(tmp_path):
    def file_calls(count):
        tracer = [
            need("/usr/bin/strace"),
            "-f",
            "-o",
            tmp_path / "trace",
            "-e",
            "trace=%file,%desc,%signal,getpid,uname",
        ]
        done = spvmend("run", SPVMEND, "run", "-q", "--", *tracer, *create_modules(count), env=LAVAPIPE_22.env)
        assert f"mended {count} programs" in done.stderr
        return len((tmp_path / "trace").read_text().splitlines())

    assert file_calls(1020) - file_calls(20) < 50


def test_a_slow_reader_of_a_named_pipe_gets_every_line(tmp_path):
    os.mkfifo(tmp_path / "log")
    twice = ["sh", "-c", '"$@"; "$@"', "sh", *map(str, create_modules(300))]
    command = [SPVMEND, "run", "-q", "--log", tmp_path / "log", *twice]
    with subprocess.Popen(command, env=os.environ | LAVAPIPE_22.env, stdout=subprocess.DEVNULL) as process:
        with open(tmp_path / "log") as pipe:
            first = pipe.readline()
            time.sleep(1)
            events = [json.loads(line)["event"] for line in [first, *pipe]]
    assert process.returncode == 0 and events.count("program") == 600

import re
import shlex

import numpy as np
import pytest
from faults import HALVES_RIGHT, HALVES_WRONG, comparison, halves_check, run_halves, sines_check
from harness import LAVAPIPE_22, POCL_3, POCL_7, PREFIXES, ROOT, compile_glsl, need, spvmend


@pytest.fixture
def output(tmp_path):
    return tmp_path / "fix.db"


def bisect(driver, output, script, *flags):
    return spvmend("bisect", *flags, "-o", output, "--", "sh", "-c", script, env=driver.env, check=False)


def values_of(output, key):
    return re.findall(rf"^{key} += (.*)$", output.read_text(), re.MULTILINE)


def test_finds_the_patch_and_the_kernel_and_the_file_works_alone(output, config_folder):
    cosines = "kernel void cosines(global float *w) {}\nkernel void k(global float *w) { w[0] = cos(w[0]); }"
    script = f"{comparison(POCL_3, cosines, np.zeros(1, 'f4'), np.ones(1, 'f4'))} && {sines_check()}"
    done = bisect(POCL_3, output, script, "--disable", "all", "--timeout", "600")
    assert done.returncode == 0, done.stderr
    assert (values_of(output, "patch"), values_of(output, "kernel")) == (["vector-sin"], ["sines"])
    assert "volatile-local" not in done.stderr, "it tried a patch that changes nothing here"
    spvmend("check", output)
    summary = spvmend("run", "--disable", "pocl-vector-sin", "--db", output, "sh", "-c", script, env=POCL_3.env).stderr
    assert "mended 1 program with vector-sin" in summary


@pytest.mark.long
def test_finds_two_patches_of_which_the_second_shows_only_later(output):
    remainder = "#version 450\nlayout(binding = 0) buffer B { int w[]; };\nvoid main() { w[0] %= w[1]; }"
    second = comparison(LAVAPIPE_22, compile_glsl(remainder), np.array([-7, 3], "i4"), np.array([2, 3], "i4"))
    assert bisect(LAVAPIPE_22, output, f"{halves_check()} && {second}", "--disable", "all").returncode == 0
    assert sorted(values_of(output, "patch")) == ["signed-mod", "split-unpack-half"]


def test_falls_back_to_an_option(output):
    source = "kernel void k(global int *w) {\n#ifndef __OPTIMIZE__\nw[0] = 1;\n#endif\n}"
    done = bisect(POCL_3, output, comparison(POCL_3, source, np.zeros(1, "i4"), np.ones(1, "i4")), "--timeout", "600")
    assert values_of(output, "option") == ["-cl-opt-disable"] and "slower" in done.stdout


def test_names_the_quirk_that_breaks_a_check(output, config_folder):
    (config_folder / "harmless.rule").write_text(
        "match = ConvertFToS(x: float): int\nreplace = same(FMul(x, 1.0)): result\n"
    )
    (config_folder / "a.db").write_text("[quirk innocent]\npatch = harmless\n")
    done = bisect(LAVAPIPE_22, output, halves_check(HALVES_WRONG))
    assert "The quirk at fault is lavapipe-unpack-half." in done.stdout
    outcome = run_halves("--db", output)
    assert list(outcome.values) == HALVES_WRONG and outcome.quirks == {"innocent"}


def test_a_check_that_passes_already_writes_nothing(output):
    assert "thanks to lavapipe-unpack-half" in bisect(LAVAPIPE_22, output, halves_check()).stdout
    assert "passes already, with no fix" in bisect(LAVAPIPE_22, output, "true").stdout
    assert not output.exists()


@pytest.mark.parametrize("passing_runs", ["2|4|6|8|10|12|14", "1|3|5|7|9", "3"])
def test_a_flaky_check_writes_nothing(output, tmp_path, passing_runs):
    count = shlex.quote(str(tmp_path / "count"))
    script = f"{halves_check()}; echo >> {count}; case $(wc -l < {count}) in {passing_runs}) exit 0;; esac; exit 1"
    done = bisect(LAVAPIPE_22, output, script, "--disable", "all")
    assert done.returncode == 1 and "flaky" in done.stderr and not output.exists()


def test_a_hang_is_a_failure(output):
    done = bisect(LAVAPIPE_22, output, f"{halves_check()} || sleep 600", "--disable", "all", "--timeout", "5")
    assert "was stopped after 5 s" in done.stderr
    assert list(run_halves("--disable", "lavapipe-unpack-half", "--db", output).values) == HALVES_RIGHT


def test_says_when_nothing_helps_and_keeps_the_old_file(output):
    output.write_text("# mine")
    done = bisect(LAVAPIPE_22, output, halves_check([9, 9]))
    assert done.returncode == 1 and "nothing makes the check pass" in done.stderr
    done = bisect(LAVAPIPE_22, output, "echo ImportError >&2; exit 3")
    assert done.returncode == 1 and "ImportError" in done.stderr and "before any of its code" in done.stderr
    assert output.read_text() == "# mine"


def test_an_unwritable_output_is_refused_before_any_run(tmp_path):
    done = bisect(LAVAPIPE_22, tmp_path / "none/fix.db", "false")
    assert done.returncode == 1 and "cannot write" in done.stderr and "Run 1" not in done.stderr


def test_finds_a_drivers_variable_from_the_list_of_cures(output):
    """The check stands in for a fault that nothing but this value of the variable cures."""
    source = "kernel void k(global int *w) {\n#ifdef SPVMEND_POCL_WORK_GROUP_METHOD\nconst int cbs = 1, loops = 2;\n"
    source += "w[0] = SPVMEND_POCL_WORK_GROUP_METHOD;\n#endif\n}"
    bisect(POCL_7, output, comparison(POCL_7, source, np.zeros(1, "i4"), np.ones(1, "i4")), "--timeout", "600")
    assert values_of(output, "variable") == ["POCL_WORK_GROUP_METHOD=cbs"]


def test_report_then_describes_that_fault_and_no_other(output):
    remainder = "#version 450\nlayout(binding = 0) buffer B { int w[]; };\nvoid main() { w[0] %= w[1]; }"
    check = comparison(LAVAPIPE_22, compile_glsl(remainder), np.array([-7, 3], "i4"), np.array([2, 3], "i4"))
    assert bisect(LAVAPIPE_22, output, check).returncode == 0
    for arguments in ([], [output]):
        text = spvmend("report", *arguments, env=LAVAPIPE_22.env).stdout
        assert "Smallest failing probe: signed-mod.spvasm" in text and "unpack" not in text


def test_a_race_that_a_fix_hides_is_not_blamed_on_the_driver(output):
    need("/usr/bin/oclgrind")
    source = """kernel void k(global int *w) {
        local int shared[8];
        int id = get_local_id(0);
        shared[id] = id;
        int seen = shared[7 - id];
    #ifndef __OPTIMIZE__
        seen = 7 - id;
    #endif
        w[id] = seen + 0 * (id ? 0 : (shared[7] = 7));
    }"""
    given, right = np.zeros(8, "i4"), np.arange(8, dtype="i4")[::-1]
    check = comparison(POCL_3, source, given, right).replace(" run ", " run --items 8 ")
    done = bisect(POCL_3, output, check, "--timeout", "600")
    assert (
        "data race" in done.stdout
        and "program's own bug" in done.stdout
        and "report" not in done.stdout.replace("reports", "")
    )
    assert values_of(output, "evidence") == []
    done = spvmend("report", env=POCL_3.env, check=False)
    assert (done.returncode, done.stdout) == (1, "") and "bug in the program itself" in done.stderr


@pytest.mark.long
def test_rediscovers_the_openmm_fix(output):
    command = [need(PREFIXES / "openmm/bin/python"), ROOT / "tests/openmm_forces.py"]
    done = spvmend(
        "bisect", "--disable", "all", "--timeout", 900, "-o", output, "--", *command, env=POCL_7.env, timeout=3000
    )
    assert len(re.findall(r"^Run \d+", done.stderr, re.MULTILINE)) <= 15
    assert values_of(output, "patch") == ["volatile-local"]
    assert "fft" in values_of(output, "kernel")[0].lower()
    spvmend("run", "--disable", "pocl-local-reload,pocl-generic-reload", "--db", output, *command, env=POCL_7.env)

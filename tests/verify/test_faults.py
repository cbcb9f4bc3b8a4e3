"""From a wrong launch to a verdict, a cure, a small kernel and a bug report."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from harness import BUILD, INTEL_CPU, POCL_3, POCL_7, ROOT, RUSTICL, assemble, compile_cl, run, scratch_file, spvmend
from verifying import BLAME, RELOAD, program, verify, verify_saved

BARE = ("--disable", "all")
MIRRORED = "[7, 6, 5, 4, 3, 2, 1, 0]\n"
OTHERS = """
kernel void sines(global float2 *w) { *w = sin(*w); }

kernel void twice(global int *w) {
    w[get_global_id(0)] *= 2;
}
"""


def mirror(code=RELOAD, more=""):
    return program(
        f"code = build({code!r})\nw = ints(range(8))\nlaunch(code, 'mirror', 8, 8, w)\nprint(w.read('i'))\n{more}"
    )


def reproduce(folder, kernel, driver):
    (files,) = folder.glob(f"reproducers/{kernel}-*")
    run("cc", "reproduce.c", "-lOpenCL", cwd=files)
    return run("./a.out", cwd=files, env=driver.env, check=False).returncode


def test_from_wrong_numbers_to_a_fix_and_a_report(tmp_path):
    folder = tmp_path / "it's here"
    more = "launch(code, 'sines', 1, 1, floats([1e-4, 1e20]))\nlaunch(code, 'twice', 8, 8, w, times=20)"
    done = verify(folder, mirror(RELOAD + OTHERS, more), *BARE)
    assert done.status == 1 and done.stdout not in ("", MIRRORED) and done.stdout.count("\n") == 1
    assert done.verdicts == {"mirror": "driver-fault", "sines": "driver-fault", "twice": "agrees"}, done.stderr
    assert done.rows["mirror"]["example"] == "argument 0[4] is 4, not 3"
    assert done.rows["sines"]["cure"] == "patch vector-sin"
    assert done.rows["twice"]["launches"] == 20 and 1 < done.rows["twice"]["compared"] <= 5
    assert re.search(r"Compared \d of 22 launches", done.stderr)

    advice = shlex.split(re.search(r"spvmend (run .*--db.*)", done.stderr)[1])
    assert spvmend(*advice, env=POCL_7.env).stdout == MIRRORED
    spvmend("check", folder / "fix.db")

    report = spvmend("report", folder).stdout
    assert "holds your code and your data" in report.splitlines()[0] and "slots[7 - id]" in report
    for kernel in ("mirror", "sines"):
        assert (reproduce(folder, kernel, POCL_7), reproduce(folder, kernel, INTEL_CPU)) == (1, 0)


def test_launches_are_judged_where_their_driver_is_not(tmp_path):
    """The driver is reached through a link, which then goes."""
    library = Path(POCL_7.manifest.read_text().strip())
    (tmp_path / "lib").symlink_to(library.parent)
    manifest = scratch_file(f"{tmp_path}/lib/{library.name}\n", ".icd")
    saved = verify(tmp_path / "node", mirror(), *BARE, references=[], env={"OCL_ICD_VENDORS": manifest})
    assert saved.status == 3 and saved.verdicts == {"mirror": "skipped"} and "pocl-opencl-icd" in saved.stderr
    (tmp_path / "lib").unlink()

    done = verify_saved(shutil.move(tmp_path / "node", tmp_path / "laptop"), INTEL_CPU)
    assert done.status == 1 and done.verdicts == {"mirror": "driver-fault"} and "from its saved results" in done.stdout
    assert "[quirk " in (done.folder / "fix.db").read_text()
    assert verify_saved(done.folder).status == 3 and done.verdicts == {"mirror": "driver-fault"}
    assert "needs the device" in spvmend("reduce", done.folder, check=False).stderr


def test_with_the_default_fixes_nothing_is_blamed(tmp_path):
    vendors = tmp_path / "vendors"
    vendors.mkdir()
    for driver in (POCL_7, INTEL_CPU):
        shutil.copy(driver.manifest, vendors)
    done = verify(tmp_path / "out", mirror(), references=[], env={"OCL_ICD_VENDORS": vendors})
    assert (done.status, done.stdout, done.verdicts) == (0, MIRRORED, {"mirror": "agrees"})
    assert done.rows["mirror"]["device"] != done.rows["mirror"]["reference"]


@pytest.mark.long
def test_a_race_that_is_not_the_cause_does_not_excuse_the_driver(tmp_path):
    """Only local fences lie between its read of global memory and another work-item's write."""
    done = verify(tmp_path, mirror(RELOAD.replace("w[id] = slots", "w[7 - id] = slots")), *BARE)
    assert done.verdicts == {"mirror": "driver-fault"} and "full fences" in done.rows["mirror"]["reason"], done.stderr


@pytest.mark.long
def test_a_failed_build_is_a_finding_only_with_a_cure(tmp_path):
    module = assemble((ROOT / "probes/add-carry.spvasm").read_text(), "spv1.0")
    body = f"for code in ('kernel void meant(', {module!r}):\n"
    body += "    call('clBuildProgram', program_of(code), 0, None, None, None, None)"
    done = verify(tmp_path, program(body), *BARE)
    assert done.verdicts == {"k": "differs"} and done.rows["k"]["cure"] == "patch add-carry", done.stderr
    assert "2 builds failed" in done.stderr and "kernel.spv" in spvmend("report", tmp_path).stdout


@pytest.mark.long
def test_without_oclgrind_a_cure_convicts_nobody(tmp_path):
    tools = tmp_path / "bin"
    tools.mkdir()
    (tools / "ld").symlink_to(shutil.which("ld"))
    done = verify(tmp_path / "out", mirror(), *BARE, env={"PATH": tools})
    assert done.status == 1 and done.verdicts == {"mirror": "differs"} and "package oclgrind" in done.stderr
    assert (done.folder / "fix.db").exists()


@pytest.mark.long
def test_a_built_in_that_is_a_little_past_its_bound_is_no_matter_of_precision(tmp_path, config_folder):
    """A prelude stands in for a fault that nothing cures."""
    (config_folder / "spoil.cl").write_text(
        "// summary = exp is off by about 40 units\n// format = 3\n// uses = exp\n// overloads = yes\n\n"
        '__attribute__((overloadable, enable_if(1, "")))\n'
        "float exp(float a) { return exp((float2)a).x * 1.000004f; }\n"
    )
    source = "kernel void k(global float *w) { w[get_global_id(0)] = exp(w[get_global_id(0)]); }"
    command = program(f"launch(build({source!r}), 'k', 64, 64, floats(i / 9 for i in range(64)))")
    done = verify(tmp_path / "out", command, "--patch", "spoil")
    assert done.status == 1 and done.verdicts == {"k": "differs"}, done.stderr
    assert verify_saved(done.folder, INTEL_CPU, POCL_3, env=POCL_7.env).verdicts == {"k": "driver-fault"}


@pytest.mark.long
@pytest.mark.parametrize("route", ["source", "spirv"])
def test_reduce(tmp_path, route):
    padded = (
        RELOAD.replace("    w[id] =", "    w[id + 8] = other * 3 + id;\n    w[id + 16] = abs(other - id);\n    w[id] =")
        + OTHERS
    )
    code = padded if route == "source" else compile_cl(padded, producer="translator", optimize="-O1")
    command = program(f"launch(build({code!r}), 'mirror', 8, 8, ints(range(24)))")
    assert verify(tmp_path, command, *BARE).verdicts == {"mirror": "driver-fault"}
    done = spvmend("reduce", "--seconds", 90, tmp_path, "mirror", env=POCL_7.env)
    before, after = map(int, re.search(r"from (\d+) \w+ to (\d+)", done.stdout).groups())
    assert after < before
    assert "has been reduced" in spvmend("report", tmp_path).stdout
    assert (reproduce(tmp_path, "mirror", POCL_7), reproduce(tmp_path, "mirror", INTEL_CPU)) == (1, 0)


@pytest.mark.long
def test_most_probes_are_caught_as_ordinary_programs(tmp_path):
    caught, missed = [], []
    for driver in (POCL_7, POCL_3, INTEL_CPU, RUSTICL):
        for probe in sorted((ROOT / "probes").iterdir()):
            if not re.search(rf"wrong-on *=.*{driver.name}", probe.read_text()):
                continue
            folder = tmp_path / f"{driver}-{probe.name}"
            reference = POCL_7 if driver == INTEL_CPU else INTEL_CPU
            command = [BUILD / "bin/launch-client", probe]
            done = verify(folder, command, *BARE, "--timeout", 30, on=driver, references=[reference])
            if not done.stdout.startswith("done right"):
                (caught if BLAME & set(done.verdicts.values()) else missed).append(f"{folder.name} {done.verdicts}")
    print("caught:", *caught, "missed:", *missed, sep="\n")
    assert len(caught) >= 4 * len(missed) and caught

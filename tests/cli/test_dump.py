"""--dump and --override."""

import json
import sys

import numpy as np
from faults import HALVES_RIGHT, SINES, SINES_INPUT, run_halves
from harness import POCL_3, ROOT, run_kernel, spvmend


def run_sines(*flags, **options):
    return run_kernel(POCL_3, SINES, SINES_INPUT, mended=flags, **options)


def test_source_is_dumped_and_an_edit_is_used_only_when_asked_for(tmp_path):
    folder = tmp_path / "a dump [1]"
    run_sines("--dump", folder, options="-DMINE")
    (before,) = folder.glob("*.before.cl")
    stem = str(before).removesuffix("before.cl")
    read = lambda ending: (folder / (stem + ending)).read_text()  # noqa: E731
    assert before.read_text() == SINES and read("after.cl").endswith(SINES)
    assert read("options").startswith("before: -DMINE\nafter:  -DMINE")
    assert "\n+#line 1\n" in read("diff")

    (folder / (stem + "edit.cl")).write_text("kernel void k(global float *w) { w[0] = 5; }")
    assert run_sines("--dump", folder).values[0] == 100
    outcome = run_sines("--override", folder, check=False)
    assert outcome.values[0] == 5 and "in place of the program's own code" in outcome.stderr
    other = run_kernel(
        POCL_3, "kernel void k(global int *w) { w[0] = 1; }", np.zeros(1, "i4"), mended=["--override", folder]
    )
    assert other.values[0] == 1


def test_spirv_is_dumped_and_edited_as_text(tmp_path):
    assert list(run_halves("--dump", tmp_path).values) == HALVES_RIGHT
    (diff,) = tmp_path.glob("*.diff")
    assert any(line.startswith("+") and "OpShiftRightLogical" in line for line in diff.read_text().splitlines())

    text = diff.with_suffix(".before.spvasm").read_text()
    edit = diff.with_suffix(".edit.spvasm")
    edit.write_text("\ufeff" + text.replace(str(0x40003C00), str(0x44004200)).replace("\n", "\r\n"))
    assert list(run_halves("--override", tmp_path, check=False).values) == [3, 4]

    edit.write_text("OpCapability Shader\nOpNonsense\n")
    done = spvmend("run", "--override", tmp_path, "echo", "ran", check=False)
    assert (done.returncode, done.stdout) == (1, "") and f"{edit}:2: " in done.stderr


def test_an_override_survives_pyopencls_cache_defeating_line(tmp_path):
    def values(*flags):
        command = [sys.executable, ROOT / "tests/icd_layer/pyopencl_client.py"]
        return json.loads(spvmend("run", *flags, "--", *command, env=POCL_3.env).stdout)["values"]

    assert values("--dump", tmp_path) == [100]
    (before,) = [path for path in tmp_path.glob("*.before.cl") if "1e20f" in path.read_text()]
    assert "pyopencl_defeat_cache" in before.read_text()
    before.with_name(before.name.replace("before", "edit")).write_text("kernel void k(global int *w) { w[0] = 5; }")
    assert values("--override", tmp_path) == [5]

"""Every way to hand a kernel its code and memory, the limits, and what stays the program's own."""

import signal
import sys

import pytest
from harness import BUILD, INTEL_CPU, POCL_3, POCL_7, PREFIXES, compile_cl, need, scratch_file, spvmend
from verifying import HERE, program, verify, verify_saved

NAMES = "parts hidden shapes gated threaded child svm usm cached"
ONE = "code = build('kernel void k(global int *w) { w[0] += 1; }')\n"


@pytest.mark.parametrize(
    ("driver", "reference"), [(INTEL_CPU, POCL_7), pytest.param(POCL_7, INTEL_CPU, marks=pytest.mark.long)], ids=str
)
def test_every_way_to_launch(tmp_path, driver, reference):
    (tmp_path / "plus.h").write_bytes(b"\xef\xbb\xbf#pragma once\r\nint plus(int a) { return a + 1; }\r\n")
    module = compile_cl("kernel void module(global int *w) { w[0] *= 3; }")
    command = [sys.executable, "-B", HERE / "every_way.py", tmp_path, scratch_file(module)]
    done = verify(tmp_path / "out", command, on=driver, references=[reference])
    assert (done.status, done.stdout) == (0, "[1, 2, 3, 4, 5, 6, 7, 8]\n"), done.stderr
    assert done.verdicts == dict.fromkeys([*NAMES.split(), "linked", "module"], "agrees") | {"pictured": "skipped"}
    assert done.rows["threaded"]["launches"] == 4
    assert "image" in done.rows["pictured"]["reason"] and "1 skipped" in done.stderr


@pytest.mark.long
def test_the_limit_on_disk(tmp_path):
    source = "kernel void k(global int *w) { w[0] += 1; }\nkernel void large(global int *w) { w[0] = 1; }"
    body = f"code = build({source!r})\nlaunch(code, 'large', 1, 1, Buffer(bytes(2 << 20)))\n"
    done = verify(
        tmp_path,
        program(body + "launch(code, 'k', 1, 1, Buffer(bytes(100_000)), times=300)"),
        "--max-size",
        1,
        on=POCL_3,
    )
    assert done.verdicts == {"k": "agrees", "large": "skipped"} and "--max-size" in done.rows["large"]["reason"]
    assert sum(file.stat().st_size for file in tmp_path.rglob("*") if file.is_file()) < 1 << 20


def test_a_write_that_fails_stops_the_saving_and_not_the_program(tmp_path):
    body = """
import resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
w = Buffer(bytes(2 << 20))
launch(code, "k", 1, 1, w, times=3)
print(w.read("i")[0])
"""
    done = verify(tmp_path, program(ONE + body), on=POCL_3)
    assert done.stdout == "3\n" and "saving stopped" in done.stderr and done.verdicts == {"k": "skipped"}


def test_the_exit_status_and_signals_are_the_programs(tmp_path):
    body = ONE + "launch(code, 'k', 1, 1, ints([0]))\n"
    assert verify(tmp_path / "failed", program(body + "sys.exit(7)"), on=POCL_3).status == 7
    stopped = verify(tmp_path / "stopped", program(body + "import os\nos.kill(os.getpid(), 15)"), on=POCL_3)
    assert stopped.status == -signal.SIGTERM and not (stopped.folder / "verdicts.json").exists()
    assert verify_saved(stopped.folder, INTEL_CPU).verdicts == {"k": "agrees"}

    for damaged in (stopped.folder / "data").iterdir():
        damaged.write_bytes(b"?" + damaged.read_bytes()[1:])
    assert "damaged" in verify_saved(stopped.folder, INTEL_CPU).rows["k"]["reason"]


@pytest.mark.long
def test_a_loader_that_takes_no_layers(tmp_path):
    loader = need(PREFIXES / "cuda-loader/targets/x86_64-linux/lib/libOpenCL.so.1")
    probe = "kernel void k(global int *w) { w[0] = 1; }"
    command = ["env", f"LD_LIBRARY_PATH={loader.parent}", f"OCL_ICD_FILENAMES={POCL_3.manifest.read_text().strip()}"]
    command += [BUILD / "lib/spvmend/spvmend-opencl", "run", "--input", scratch_file(b"1234"), scratch_file(probe)]
    missed = verify(tmp_path / "missed", command, on=POCL_3)
    assert missed.status == 3 and "--preload" in missed.stderr
    for name, start in {"alone": 0, "beside the layer": 3}.items():
        done = verify(tmp_path / name, command[start:], "--preload", on=POCL_3)
        assert (done.verdicts, done.rows["k"]["launches"]) == ({"k": "agrees"}, 1)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["verify"], 2, "needs -o DIR and a command"),
        (["verify", "--", "prog", "word"], 2, "needs -o DIR and a command"),
        (["verify", "--disable", "all", "old"], 2, "keep the flags"),
        (["verify", "."], 1, "was not made by"),
        (["verify", "new"], 1, "upgrade spvmend"),
        (["verify", "-o", "new", "--", "true"], 1, "exists already"),
        (["verify", "--against", "none.icd", "-o", "out", "--", "true"], 1, "none.icd"),
        (["verify", "--against", "dud.icd", "-o", "out", "--", "true"], 1, "libdud.so, cannot be loaded"),
        (["verify", "-o", "out", "--", "true"], 3, "no OpenCL launch"),
        (["reduce", "."], 1, "was not made by"),
    ],
)
def test_mistakes_are_named(tmp_path, arguments, status, message):
    (tmp_path / "new").mkdir()
    (tmp_path / "new/format").write_text("format = 99\n")
    (tmp_path / "dud.icd").write_bytes(b"\xef\xbb\xbf libdud.so \r\n")
    done = spvmend(*arguments, cwd=tmp_path, check=False)
    assert done.returncode == status and message in done.stderr

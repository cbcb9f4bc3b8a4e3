"""Every way to hand a kernel its code and memory, the limits, and what stays the program's own."""

import signal

import pytest
from harness import BUILD, INTEL_CPU, POCL_3, POCL_7, PREFIXES, compile_cl, need, scratch_file, spvmend
from verifying import program, verify, verify_saved

NAMES = "parts hidden shapes gated threaded child svm usm cached"
SOURCE = """
#include "plus.h"
#include "plus.h"
typedef struct node { global struct node *next; long value; } node;
typedef struct { global node *first; int times; } walk;
#define ADDER(name) kernel void name(global int *w) { w[get_global_id(0)] = plus(w[get_global_id(0)]); }
ADDER(hidden) ADDER(gated) ADDER(threaded) ADDER(child) ADDER(usm) ADDER(cached)
kernel void parts(global int *low, global int *high, global int *none) { low[256] = 5; high[1] = high[0] + !none; }
kernel void shapes(global int *w, local int *slots, short step) {
    slots[get_local_id(0) + 2 * get_local_id(1)] = get_global_id(0) * step + get_global_id(1);
    barrier(CLK_LOCAL_MEM_FENCE);
    w[get_global_id(0) * 8 + get_global_id(1)] = slots[3];
}
kernel void svm(walk how, global long *sum) {
    for (global node *at = how.first; at; at = at->next)
        *sum += at->value * how.times;
    sum[1] = (long)how.first->next;
}
kernel void pictured(read_only image2d_t picture, global int *w) { w[0] = get_image_width(picture); }
"""
WAYS = """
import os, subprocess, threading
if len(sys.argv) > 1:
    launch(build("kernel void child(global int *w) { w[0] = 3; }"), "child", 1, 1, ints([0]))
    sys.exit()
code = build(SOURCE, "-cl-std=CL2.0 -I " + HEADERS)
os.remove(HEADERS + "/plus.h")

whole = ints(range(1024))
launch(code, "parts", 1, 1, whole.part(1024, 2048), whole.part(2048, 2048), c.c_void_p(0))
launch(code, "hidden", 8, 8, Buffer(pack("i", range(8)), HOST_NO_ACCESS))
launch(code, "shapes", [4, 4], [2, 2], ints([0] * 64), 16, c.c_short(3), offset=[2, 4])

gate, other, w = create("clCreateUserEvent", context), new_queue(OUT_OF_ORDER), ints(range(8))
launch(code, "gated", 8, 8, w, on=other, waits=[gate])
do("clSetUserEventStatus", gate, 0)
do("clFinish", other)
print(w.read("i"))

threads = [threading.Thread(target=lambda: launch(code, "threaded", 8, 8, ints(range(8)), on=new_queue())) for _ in range(4)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
subprocess.run([sys.executable, "-B", __file__, "child"], check=True)

def shared(content):
    pointer = call("clSVMAlloc", context, 1, len(content), 0, result=c.c_void_p)
    do("clEnqueueSVMMemcpy", queue, 1, pointer, content, len(content), 0, None, None)
    return pointer
first = shared(pack("q", [shared(pack("q", [shared(pack("q", [0, 100])), 20])), 3]))
launch(code, "svm", 1, 1, array(c.c_uint64, first, 2), ("clSetKernelArgSVMPointer", shared(bytes(32)) + 8))

memory = create("clSharedMemAllocINTEL", context, device, None, 64, 0)
c.memmove(memory, pack("i", range(16)), 64)
launch(code, "usm", 8, 8, ("clSetKernelArgMemPointerINTEL", memory + 12))

size = c.c_size_t()
do("clGetProgramInfo", code, 0x1165, 8, c.byref(size), None)
binary = c.create_string_buffer(size.value)
binaries = array(c.c_void_p, c.addressof(binary))
do("clGetProgramInfo", code, 0x1166, 8, binaries, None)
again = create("clCreateProgramWithBinary", context, 1, array(c.c_void_p, device), c.byref(size), binaries, None)
do("clBuildProgram", again, 0, None, None, None, None)
launch(again, "cached", 8, 8, ints(range(8)))

units = [program_of('#include "named.h"\\nkernel void linked(global int *w) { w[0] = far(FACTOR); }'), program_of("int far(int a) { return a * B; }")]
header = array(c.c_void_p, program_of("int far(int a);\\n#define FACTOR 6"))
do("clCompileProgram", units[0], 0, None, None, 1, header, array(c.c_char_p, b"named.h"), None, None)
do("clCompileProgram", units[1], 0, None, b"-DB=7", 0, None, None, None, None)
launch(create("clLinkProgram", context, 0, None, None, 2, array(c.c_void_p, *units), None, None), "linked", 1, 1, ints([0]))
launch(build(MODULE), "module", 1, 1, ints([4]))

picture = create("clCreateImage2D", context, 0, array(c.c_uint, 0x10B5, 0x10DE), 4, 4, 0, None)
launch(code, "pictured", 1, 1, c.c_void_p(picture), ints([0]))
"""
ONE = "code = build('kernel void k(global int *w) { w[0] += 1; }')\n"


@pytest.mark.parametrize(
    ("driver", "reference"), [(INTEL_CPU, POCL_7), pytest.param(POCL_7, INTEL_CPU, marks=pytest.mark.long)], ids=str
)
def test_every_way_to_launch(tmp_path, driver, reference):
    (tmp_path / "plus.h").write_bytes(b"\xef\xbb\xbf#pragma once\r\nint plus(int a) { return a + 1; }\r\n")
    module = compile_cl("kernel void module(global int *w) { w[0] *= 3; }")
    command = program(f"SOURCE, HEADERS, MODULE = {SOURCE!r}, {str(tmp_path)!r}, {module!r}\n{WAYS}")
    done = verify(tmp_path / "out", command, on=driver, references=[reference])
    assert (done.status, done.stdout) == (0, "[1, 2, 3, 4, 5, 6, 7, 8]\n"), done.stderr
    assert done.verdicts == dict.fromkeys([*NAMES.split(), "linked", "module"], "agrees") | {"pictured": "skipped"}
    assert done.rows["threaded"]["launches"] == 4
    assert "image" in done.rows["pictured"]["reason"] and "1 skipped" in done.stderr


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


def test_a_loader_that_takes_no_layers(tmp_path):
    loader = need(PREFIXES / "cuda-loader/lib/libOpenCL.so.1")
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

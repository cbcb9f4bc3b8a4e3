"""An OpenCL program that asks all it can about its source programs, and prints the answers as JSON.

Usage: shadow_client.py LIBRARY SCENARIO...
Every "values" is what kernel k computes: max(3, 4) and 7 - 5. The quirks in visible/ change those, and must change
nothing else.
"""

import ctypes as c
import json
import re
import struct
import sys
import tempfile
import threading
import time
from pathlib import Path

from opencl_calls import (
    BUILD_LOG,
    KERNEL_PROGRAM,
    PROGRAM_BINARY_SIZES,
    PROGRAM_SOURCE,
    Callback,
    array,
    binary_of,
    built,
    call,
    compiled,
    context,
    create,
    devices,
    do,
    from_binary,
    from_source,
    info,
    launch,
    linked,
    options_of,
    text,
    try_create,
)

CONTEXT_REFERENCES, PROGRAM_REFERENCES, PROGRAM_CONTEXT, PROGRAM_DEVICES = 0x1080, 0x1160, 0x1161, 0x1163
NUM_KERNELS, KERNEL_NAMES, BUILD_STATUS, BINARY_TYPE, KERNEL_ATTRIBUTES = 0x1167, 0x1168, 0x1181, 0x1184, 0x1195
INVALID_PROGRAM, INVALID_OPERATION = -44, -59
ARGUMENT_QUESTIONS = range(0x1196, 0x119B)

KERNEL = b"kernel void k(global int *w) { w[0] = max(w[3], w[4]); w[1] = w[7] - w[5]; }\n"
# Its integer expression is one that NVIDIA's PTX is mended for.
DESCRIBED = b"""typedef float real; typedef struct { int a; float b; } pair;
__attribute__((reqd_work_group_size(8, 1, 1))) kernel void described(
    global const real *restrict in, volatile global int *out, local uchar4 *tile, pair p, constant pair *q) {
    out[0] = max(max(out[1], -out[2]), p.a) + q->a + tile[0].x + (int)in[0];
}
"""


def number(function, *arguments):
    return int.from_bytes(info(function, *arguments)[:4], "little", signed=True)


def answer(function, *arguments):
    return call(function, *arguments, 0, None, c.byref(c.c_size_t())) or info(function, *arguments).hex()


def log_of(program):
    """Drivers name the source by a counter or a temporary file. Intel's counts the instructions that will run."""
    log = text("clGetProgramBuildInfo", program, devices[0], BUILD_LOG)
    return re.sub(r"\S*(:\d+:\d+:)", r"\1", re.sub(r"\d+ instructions", "instructions", log))


def state_of(program, device=devices[0]):
    return [number("clGetProgramBuildInfo", program, device, each) for each in (BUILD_STATUS, BINARY_TYPE)]


def build(program, options=None, chosen=(), callback=None):
    return call(
        "clBuildProgram", program, len(chosen), array(c.c_void_p, *chosen) if chosen else None, options, callback, None
    )


def rebuild(program, options):
    """Rusticl's queue lets go of a kernel a moment after its launch has ended."""
    deadline = time.monotonic() + 10
    while (status := build(program, options)) == INVALID_OPERATION and time.monotonic() < deadline:
        time.sleep(0.01)
    return status


def declaration_in(program):
    kernel = create("clCreateKernel", program, b"described")
    arguments = [[answer("clGetKernelArgInfo", kernel, at, each) for each in ARGUMENT_QUESTIONS] for at in range(6)]
    attributes = answer("clGetKernelInfo", kernel, KERNEL_ATTRIBUTES)
    do("clReleaseKernel", kernel)
    return arguments, attributes


def answers():
    source = b"\n\n#warning on line 3\n" + KERNEL + DESCRIBED
    program = from_source(source)
    before = state_of(program)
    return {
        "states": [before, build(program, b"-cl-kernel-arg-info -D UNUSED=1"), state_of(program)],
        "values": launch(program, 2),
        "same_source": info("clGetProgramInfo", program, PROGRAM_SOURCE) == source + b"\0",
        "same_context": info("clGetProgramInfo", program, PROGRAM_CONTEXT) == struct.pack("P", context),
        "options": options_of(program),
        "log": log_of(program),
        "kernels": [number("clGetProgramInfo", program, NUM_KERNELS), text("clGetProgramInfo", program, KERNEL_NAMES)],
        "declaration": declaration_in(program),
    }


def references():
    # An earlier launch can let go of the common context at any time.
    own_context = create("clCreateContext", None, len(devices), array(c.c_void_p, *devices), None, None)
    do("clRetainContext", own_context)
    contexts_before = number("clGetContextInfo", own_context, CONTEXT_REFERENCES)
    program, counts = (
        create("clCreateProgramWithSource", own_context, 1, array(c.c_char_p, KERNEL + DESCRIBED), None),
        [],
    )

    def after(function, *arguments):
        do(function, *arguments)
        counts.append(number("clGetProgramInfo", program, PROGRAM_REFERENCES))

    after("clRetainProgram", program)
    after("clBuildProgram", program, 0, None, None, None, None)
    kernels = array(c.c_void_p, None, None)
    after("clCreateKernelsInProgram", program, 2, kernels, None)
    after("clRetainKernel", kernels[0])
    after("clReleaseKernel", kernels[1])
    after("clReleaseProgram", program)
    do("clReleaseProgram", program)
    do("clReleaseKernel", kernels[0])

    # Only a kernel holds the program now. Intel's CPU runtime then calls the handle invalid.
    (found,) = struct.unpack("P", info("clGetKernelInfo", kernels[0], KERNEL_PROGRAM))
    seen = {
        "counts": counts,
        "same_program": found == program,
        "source_is_right": answer("clGetProgramInfo", found, PROGRAM_SOURCE)
        in (INVALID_PROGRAM, (KERNEL + DESCRIBED + b"\0").hex()),
    }
    do("clReleaseKernel", kernels[0])
    return seen | {"left_on_context": number("clGetContextInfo", own_context, CONTEXT_REFERENCES) - contexts_before}


def rebuilds():
    """Only the second and third build need a fix."""
    program = from_source(b"kernel void k(global int *w) { BODY; }\n")
    needing = b"-DBODY=w[0]=max(w[3],w[4]),w[1]=w[7]-w[5]"
    seen = {"first": [build(program, b"-DBODY=w[0]=8"), launch(program, 2)]}
    seen |= {"second": rebuild(program, needing), "values": launch(program, 2)}
    kernel = create("clCreateKernel", program, b"k")
    seen["with_a_kernel"] = [build(program, needing + b",w[0]=9"), options_of(program)]
    do("clReleaseKernel", kernel)
    seen["after_a_bad_call"] = {
        "status": call("clBuildProgram", program, 1, None, None, None, None),
        "values": launch(program, 2),
    }
    return seen | {"last": [rebuild(program, b"-DBODY=w[0]=6"), options_of(program)]}


def own_error():
    program = from_source(KERNEL + b"\nconstant int x = undeclared;\n")
    status = build(program)
    return [status, state_of(program), log_of(program), try_create("clCreateKernel", program, b"k")[1]]


def callback():
    seen, done = [], threading.Event()

    @Callback
    def note(given, _):
        seen.append([given == program, state_of(given)[0]])
        done.set()

    program = from_source(KERNEL + DESCRIBED)
    status = build(program, callback=note)
    done.wait(120)
    return {"status": status, "calls": seen, "values": launch(program, 2)}


def saved_binary():
    return {"values": launch(built(from_binary(binary_of(built(from_source(KERNEL + DESCRIBED))))), 2)}


def included_file():
    with tempfile.TemporaryDirectory(suffix="-include") as folder:
        Path(folder, "kernel.h").write_bytes(KERNEL + DESCRIBED)
        program = from_source(b'#include "kernel.h"\n')
        status = build(program, b"-cl-kernel-arg-info -I " + folder.encode())
    return {"status": status, "values": launch(program, 2), "declaration": declaration_in(program)}


def units():
    """Rusticl 22.3 links two units only if both or neither have signed arithmetic."""
    helper = compiled(from_source(b"int larger(int a, int b) { return max(a, b) + 0; }\n"))
    headers = [(b"kernel.h", b"int larger(int, int);\n" + KERNEL.replace(b"max", b"larger"))]
    main = compiled(from_source(b'#include "kernel.h"\n'), headers)
    program = linked(main, helper)
    seen = {"states": [state_of(each) for each in (main, program)], "options": options_of(main)}
    seen["counts"] = [number("clGetProgramInfo", each, PROGRAM_REFERENCES) for each in (main, helper, program)]
    do("clReleaseProgram", main)
    do("clReleaseProgram", helper)
    return seen | {"values": launch(program, 2)}


def units_without_arithmetic():
    helper = compiled(from_source(b"int larger(int a, int b) { return max(a, b); }\n"))
    main = compiled(from_source(b"int larger(int, int);\nkernel void k(global int *w) { w[0] = larger(w[3], w[4]); }"))
    return launch(linked(main, helper))


def described_unit():
    unit = compiled(from_source(KERNEL + DESCRIBED))
    program = linked(unit)
    do("clReleaseProgram", unit)
    return {"values": launch(program, 2), "declaration": declaration_in(program)}


def devices_in_turn():
    """One program, built for each device with its own options."""
    program = from_source(KERNEL + DESCRIBED)
    statuses = [build(program, b"-DDEVICE=%d" % at, [device]) for at, device in enumerate(devices)]
    sizes = info("clGetProgramInfo", program, PROGRAM_BINARY_SIZES)
    return {
        "statuses": statuses,
        "devices": len(info("clGetProgramInfo", program, PROGRAM_DEVICES)),
        "has_binary": [bool(size) for (size,) in struct.iter_unpack("N", sizes)],
        "options": options_of(program, devices[-1]),
        "values": launch(program, 2, devices[-1]),
    }


def build_of_kernel():
    program = from_source(KERNEL)
    status, sizes = build(program), array(c.c_size_t, *[0] * len(devices))
    call("clGetProgramInfo", program, PROGRAM_BINARY_SIZES, c.sizeof(sizes), sizes, None)
    return {
        "status": status,
        "state": state_of(program)[0],
        "log": log_of(program),
        "kernel": try_create("clCreateKernel", program, b"k")[1],
        "has_binary": any(sizes),
        "names": text("clGetProgramInfo", program, KERNEL_NAMES) if status == 0 else None,
    }


print(json.dumps({name: globals()[name]() for name in sys.argv[2:]}), flush=True)

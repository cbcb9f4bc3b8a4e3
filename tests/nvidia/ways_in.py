"""Hands one program over in each way, and prints what the caller sees as JSON. It runs on a card, and on the mock.

Usage: ways_in.py SOURCE.cl [SAVED.ptx]
"""

import ctypes as c
import json
import struct
import sys
from pathlib import Path

import client
import numpy as np

PROGRAM_SOURCE, BUILD_OPTIONS, KERNEL_PROGRAM, KERNEL_ATTRIBUTES, ARGUMENT_NAME = 0x1164, 0x1182, 0x1194, 0x1195, 0x119A
OPTIONS = "-DOPTION=7 -cl-kernel-arg-info"
device, source = client.Device(), Path(sys.argv[1]).read_text()


def text(*question):
    return client.info(*question).rstrip(b"\0").decode()


def observe(program):
    values = np.array([-13, 2, 6], "i4")
    device.launch(program, "k", 1, values)
    kernel = client.create("clCreateKernel", program, b"k")
    return {
        "values": values.tolist(),
        "binary": device.binary(program).decode(),
        "options": text("clGetProgramBuildInfo", program, device.ids[0], BUILD_OPTIONS),
        "log": device.log(program),
        "attributes": text("clGetKernelInfo", kernel, KERNEL_ATTRIBUTES),
        "is_own_kernel": struct.unpack("P", client.info("clGetKernelInfo", kernel, KERNEL_PROGRAM)) == (program,),
    }, kernel


def from_source():
    program = device.build(source, OPTIONS)
    seen, kernel = observe(program)
    argument = text("clGetKernelArgInfo", kernel, 0, ARGUMENT_NAME)
    return seen | {"source": text("clGetProgramInfo", program, PROGRAM_SOURCE), "argument": argument}


def rebuilt():
    program = device.build(source)
    client.do("clBuildProgram", program, 0, None, OPTIONS.encode(), None, None)
    return observe(program)[0]


def linked():
    unit = device.from_source(source)
    client.do("clCompileProgram", unit, 0, None, b"", 0, None, None, None, None)
    units = client.one(c.c_void_p, unit)
    return observe(client.create("clLinkProgram", device.context, 0, None, b"", 1, units, None, None))[0]


seen = {"source": from_source(), "rebuilt": rebuilt(), "linked": linked()}
seen["own binary"] = observe(device.build(seen["source"]["binary"].encode(), OPTIONS))[0]
if sys.argv[2:]:
    seen["saved binary"] = observe(device.build(Path(sys.argv[2]).read_bytes(), OPTIONS))[0]
print(json.dumps(seen))

"""Stands in for a program with a cache of binaries: runs a source or SPIR-V file on 0..7, and prints the result.

Usage: cached_client.py KEY CODE. KEY says what the cache is keyed on, besides the code: "nothing", or what
"chipstar-1.2" or "chipstar-1.3" takes. Like chipStar, it reads its flags before it opens OpenCL.
"""

import ctypes as c
import hashlib
import os
import sys
from pathlib import Path

FLAGS = f"-cl-kernel-arg-info {os.environ.get('CHIP_JIT_FLAGS', '')}".encode()
cl = c.CDLL("libOpenCL.so.1")


def make(name, *arguments):
    function, status = getattr(cl, name), c.c_int()
    function.restype = c.c_void_p
    made = c.c_void_p(function(*arguments, c.byref(status)))
    assert status.value == 0, name
    return made


def call(name, *arguments):
    assert getattr(cl, name)(*arguments) == 0, name


def size(number):
    return c.c_size_t(number)


def igc_variables():
    entries, found = c.POINTER(c.c_char_p).in_dll(c.CDLL(None), "environ"), []
    while entries[len(found)]:
        found.append(entries[len(found)])
    return b"".join(sorted(entry for entry in found if entry.startswith(b"IGC_")))


def build(context, device, code, saved):
    if saved.exists():
        binary = saved.read_bytes()
        arguments = 1, c.byref(device), c.byref(size(len(binary))), c.byref(c.c_char_p(binary)), None
        program = make("clCreateProgramWithBinary", context, *arguments)
    elif code.startswith(b"\x03\x02\x23\x07"):
        program = make("clCreateProgramWithIL", context, code, size(len(code)))
    else:
        program = make("clCreateProgramWithSource", context, 1, c.byref(c.c_char_p(code)), None)
    if cl.clBuildProgram(program, 0, None, FLAGS, None, None):
        log = c.create_string_buffer(1 << 16)
        call("clGetProgramBuildInfo", program, device, 0x1183, size(len(log)), log, None)
        print(log.value.decode())
        sys.exit(3)
    if not saved.exists():
        length = size(0)
        call("clGetProgramInfo", program, 0x1165, size(8), c.byref(length), None)
        binary = c.create_string_buffer(length.value)
        call("clGetProgramInfo", program, 0x1166, size(8), c.byref(c.c_void_p(c.addressof(binary))), None)
        saved.write_bytes(binary.raw)
    return program


def main(kind, path):
    platform, device, code = c.c_void_p(), c.c_void_p(), Path(path).read_bytes()
    call("clGetPlatformIDs", 1, c.byref(platform), None)
    call("clGetDeviceIDs", platform, c.c_ulong(0xFFFFFFFF), 1, c.byref(device), None)
    name = c.create_string_buffer(1024)
    call("clGetDeviceInfo", device, 0x102B, size(len(name)), name, None)
    context = make("clCreateContext", None, 1, c.byref(device), None, None)
    key = {"nothing": b"", "chipstar-1.2": FLAGS, "chipstar-1.3": igc_variables()}[kind]
    saved = Path.home() / f"saved-{hashlib.sha1(code + key + name.value).hexdigest()}"
    print("hit" if saved.exists() else "miss", end=" ")

    kernel = make("clCreateKernel", build(context, device, code, saved), b"k")
    words = (c.c_int * 8)(*range(8))
    buffer = make("clCreateBuffer", context, c.c_ulong(1 << 5), size(32), words)
    queue = make("clCreateCommandQueue", context, device, c.c_ulong(0))
    call("clSetKernelArg", kernel, 0, size(8), c.byref(buffer))
    call("clEnqueueNDRangeKernel", queue, kernel, 1, None, c.byref(size(8)), c.byref(size(8)), 0, None, None)
    call("clEnqueueReadBuffer", queue, buffer, 1, size(0), size(32), words, 0, None, None)
    print(*words)


main(*sys.argv[1:])

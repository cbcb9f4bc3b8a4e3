"""An OpenCL program that uses every way to hand over code, and prints what it saw as JSON.

Usage: opencl_client.py LIBRARY MODULE.spv SCENARIO...
LIBRARY is a loader, whose functions are then found with dlsym, or libroutes-linked.so.
"""

import ctypes as c
import hashlib
import itertools
import json
import struct
import sys
from pathlib import Path

PROGRAM_SOURCE, PROGRAM_BINARY_SIZES, PROGRAM_BINARIES, PROGRAM_IL = 0x1164, 0x1165, 0x1166, 0x1169
BUILD_OPTIONS, BUILD_LOG = 0x1182, 0x1183
KERNEL_PROGRAM, DEVICE_NAME, DRIVER_VERSION = 0x1194, 0x102B, 0x102D
ALL_DEVICES, COPY_HOST_PTR = 0xFFFFFFFF, 1 << 5

SINE = b"float sine(float tiny, float huge) { return rint(1e6f * sin((float2)(tiny, huge)).x); }\n"
KERNEL = b"kernel void k(global int *w) { w[0] = sine(w[1] * 1e-4f, w[2] * 1e20f); }\n"
OPTIONS = b"-D UNUSED=1"

library = c.CDLL(sys.argv[1])
module = Path(sys.argv[2]).read_bytes()
Callback = c.CFUNCTYPE(None, c.c_void_p, c.c_void_p)


def find(name):
    if hasattr(library, "linked_function"):
        library.linked_function.restype = c.c_void_p
        if address := library.linked_function(name.encode()):
            return address
    return c.cast(getattr(library, name), c.c_void_p).value


def call(function, *arguments, result=c.c_int):
    """Every parameter in OpenCL fits a pointer."""
    address = find(function) if isinstance(function, str) else function
    return c.CFUNCTYPE(result, *[c.c_void_p] * len(arguments))(address)(*arguments)


def try_create(function, *arguments):
    status = c.c_int(1)
    return call(function, *arguments, c.byref(status), result=c.c_void_p), status.value


def create(function, *arguments):
    handle, status = try_create(function, *arguments)
    assert handle and status == 0, (function, status)
    return handle


def do(function, *arguments):
    status = call(function, *arguments)
    assert status == 0, (function, status)


def array(kind, *items):
    return (kind * len(items))(*items)


def info(function, *arguments):
    size = c.c_size_t()
    do(function, *arguments, 0, None, c.byref(size))
    value = c.create_string_buffer(size.value)
    do(function, *arguments, size.value, value, None)
    return value.raw


def text(function, *arguments):
    return info(function, *arguments).rstrip(b"\0").decode()


def listed(function, *arguments):
    handles, count = (c.c_void_p * 8)(), c.c_uint()
    do(function, *arguments, 8, handles, c.byref(count))
    return handles[: count.value]


platform = listed("clGetPlatformIDs")[0]
devices = listed("clGetDeviceIDs", platform, ALL_DEVICES)
context = create("clCreateContext", None, len(devices), array(c.c_void_p, *devices), None, None)


def launch(program, items=1, device=devices[0]):
    """The first `items` numbers, after kernel k has run on 0 to 7."""
    queue = create("clCreateCommandQueue", context, device, 0)
    kernel = create("clCreateKernel", program, b"k")
    data = array(c.c_int, *range(8))
    buffer = create("clCreateBuffer", context, COPY_HOST_PTR, c.sizeof(data), data)
    do("clSetKernelArg", kernel, 0, c.sizeof(c.c_void_p), array(c.c_void_p, buffer))
    size = array(c.c_size_t, items)
    do("clEnqueueNDRangeKernel", queue, kernel, 1, None, size, size, 0, None, None)
    do("clEnqueueReadBuffer", queue, buffer, 1, 0, c.sizeof(data), data, 0, None, None)
    do("clReleaseKernel", kernel)
    return data[:items]


def from_source(source):
    return create("clCreateProgramWithSource", context, 1, array(c.c_char_p, source), None)


def built(program):
    do("clBuildProgram", program, 0, None, OPTIONS, None, None)
    return program


def options_of(program, device=devices[0]):
    return text("clGetProgramBuildInfo", program, device, BUILD_OPTIONS)


def from_binary(binary):
    sizes, binaries = array(c.c_size_t, len(binary)), array(c.c_char_p, binary)
    return create("clCreateProgramWithBinary", context, 1, array(c.c_void_p, devices[0]), sizes, binaries, None)


def binary_of(program):
    binary = c.create_string_buffer(struct.unpack("N", info("clGetProgramInfo", program, PROGRAM_BINARY_SIZES))[0])
    pointers = array(c.c_void_p, c.addressof(binary))
    do("clGetProgramInfo", program, PROGRAM_BINARIES, c.sizeof(pointers), pointers, None)
    return binary.raw


def compiled(program, headers=(), callback=None):
    programs = array(c.c_void_p, *(from_source(source) for _, source in headers)) if headers else None
    names = array(c.c_char_p, *(name for name, _ in headers)) if headers else None
    do("clCompileProgram", program, 0, None, OPTIONS, len(headers), programs, names, callback, None)
    return program


def linked(*programs, options=b"", callback=None):
    inputs = array(c.c_void_p, *programs)
    return create("clLinkProgram", context, 0, None, options, len(programs), inputs, callback, None)


def source():
    # One string ends at its length, and one at its NUL. The cut is inside "sin(".
    cut = SINE.index(b"in(")
    strings = array(c.c_char_p, SINE[:cut] + b"beyond the length", SINE[cut:] + KERNEL)
    program = built(create("clCreateProgramWithSource", context, 2, strings, array(c.c_size_t, cut, 0)))
    return {
        "values": launch(program),
        "same_source": info("clGetProgramInfo", program, PROGRAM_SOURCE) == SINE + KERNEL + b"\0",
        "short_buffer": call("clGetProgramInfo", program, PROGRAM_SOURCE, 8, c.create_string_buffer(8), None),
        "options": options_of(program),
    }


def released():
    program = built(from_source(SINE + KERNEL))
    values, kernel = launch(program), create("clCreateKernel", program, b"k")
    do("clRetainProgram", program)
    do("clReleaseProgram", program)
    do("clReleaseProgram", program)
    (program,) = struct.unpack("P", info("clGetKernelInfo", kernel, KERNEL_PROGRAM))
    return {"values": values, "source": text("clGetProgramInfo", program, PROGRAM_SOURCE)}


def il(function="clCreateProgramWithIL"):
    # At an odd address, which OpenCL allows.
    unaligned = c.create_string_buffer(b"-" + module)
    program = built(create(function, context, c.addressof(unaligned) + 1, len(module)))
    same_il = info("clGetProgramInfo", program, PROGRAM_IL) == module and unaligned.raw[1:-1] == module
    return {"values": launch(program, 8), "same_il": same_il, "options": options_of(program)}


def il_through_dlsym():
    return il(c.cast(library.clCreateProgramWithIL, c.c_void_p).value)


def il_khr_for_platform():
    return il(
        call("clGetExtensionFunctionAddressForPlatform", platform, b"clCreateProgramWithILKHR", result=c.c_void_p)
    )


def il_khr():
    function = call("clGetExtensionFunctionAddress", b"clCreateProgramWithILKHR", result=c.c_void_p)
    return il(function) if function else {"missing": True}


def il_as_binary():
    return {"values": launch(built(from_binary(module)), 8)}


def il_linked():
    return {"values": launch(linked(compiled(create("clCreateProgramWithIL", context, module, len(module)))), 8)}


def own_binary():
    return {"values": launch(built(from_binary(binary_of(built(from_source(SINE + KERNEL))))))}


def embedded_headers():
    # The unit and both headers get the prelude, and only the inner header calls sin.
    headers = [(b"outer.h", b'#include "inner.h"\n'), (b"inner.h", SINE)]
    unit = compiled(from_source(b'#include "outer.h"\n' + KERNEL), headers)
    return {"values": launch(linked(unit)), "options": options_of(unit)}


def two_units():
    other = b"float sine(float, float);\nfloat2 unused(float2 x) { return sin(x); }\n" + KERNEL
    archive = linked(compiled(from_source(SINE)), options=b"-create-library")
    program = linked(compiled(from_source(other)), archive)
    return {"values": launch(program), "options": options_of(archive)}


def callbacks():
    calls = []

    @Callback
    def note(program, data):
        calls.append(data)

    do("clBuildProgram", program := from_source(SINE + KERNEL), 0, None, OPTIONS, note, 7)
    linked(compiled(from_source(SINE + KERNEL), callback=note), callback=note)
    call("clBuildProgram", from_source(SINE + b"not OpenCL C"), 0, None, None, note, 8)
    return {"values": launch(program), "calls": calls}


def own_error():
    program = from_source(b"\xef\xbb\xbf" + SINE + b"\n\nint x = undeclared;\n")
    status = call("clBuildProgram", program, 0, None, b"-Werror", None, None)
    log = text("clGetProgramBuildInfo", program, devices[0], BUILD_LOG)
    return {"status": status, "names_line_4": ":4:" in log, "names_us": "spvmend_" in log.lower()}


def bad_arguments():
    program = from_source(SINE + KERNEL)
    return {
        "statuses": [
            try_create("clCreateProgramWithSource", None, 1, array(c.c_char_p, SINE), None)[1],
            try_create("clCreateProgramWithSource", context, 0, None, None)[1],
            try_create("clCreateProgramWithSource", context, 2, array(c.c_char_p, SINE, None), None)[1],
            try_create("clCreateProgramWithIL", context, None, 0)[1],
            try_create("clCreateProgramWithIL", context, b"no SPIR-V at all", 16)[1],
            try_create("clCreateProgramWithBinary", context, 0, None, None, None, None)[1],
            try_create("clLinkProgram", context, 0, None, None, 0, None, None, None)[1],
            call("clBuildProgram", None, 0, None, None, None, None),
            call("clBuildProgram", program, 1, None, None, None, None),
            call("clBuildProgram", program, 0, None, None, None, 7),
            call("clBuildProgram", program, 0, None, b"-no-such-option", None, None),
            call("clReleaseProgram", None),
        ]
    }


def each_device():
    """One source for the context, and a build for each device."""
    results = {}
    for number, device in enumerate(devices):
        program, options = from_source(SINE + KERNEL), b"-DDEVICE=%d" % number
        do("clBuildProgram", program, 1, array(c.c_void_p, device), options, None, None)
        assert options_of(program, device) == options.decode()
        results[text("clGetDeviceInfo", device, DEVICE_NAME)] = launch(program, device=device)
    return results


def all_devices():
    program, spirv = (
        built(from_source(SINE + KERNEL)),
        built(create("clCreateProgramWithIL", context, module, len(module))),
    )
    return [[launch(program, device=each), launch(spirv, 8, each), options_of(program, each)] for each in devices]


def driver_version():
    return text("clGetDeviceInfo", devices[0], DRIVER_VERSION)


def igc_variables():
    """After asking for the device's name, as chipStar does when it starts."""
    text("clGetDeviceInfo", devices[0], DEVICE_NAME)
    environ = c.POINTER(c.c_char_p).in_dll(c.CDLL(None), "environ")
    return sorted(each.decode() for each in itertools.takewhile(bool, environ) if each.startswith(b"IGC_"))


def chipstar_cache():
    """Keeps binaries as chipStar does: by the module and the IGC_* variables, and not by the driver's version."""
    cached = Path.home() / hashlib.sha256(repr((module, igc_variables())).encode()).hexdigest()
    if hit := cached.exists():
        program = built(from_binary(cached.read_bytes()))
    else:
        program = built(create("clCreateProgramWithIL", context, module, len(module)))
        cached.write_bytes(binary_of(program))
    return {"values": launch(program, 8), "hit": hit}


print(json.dumps({name: globals()[name]() for name in sys.argv[3:]}), flush=True)

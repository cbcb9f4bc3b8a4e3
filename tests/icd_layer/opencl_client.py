"""An OpenCL program that uses every way to hand over code, and prints what it saw as JSON.

Usage: opencl_client.py LIBRARY MODULE.spv SCENARIO...
"""

import ctypes as c
import hashlib
import itertools
import json
import struct
import sys
from pathlib import Path

from opencl_calls import (
    BUILD_LOG,
    DEVICE_NAME,
    DRIVER_VERSION,
    KERNEL_PROGRAM,
    OPTIONS,
    PROGRAM_IL,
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
    library,
    linked,
    options_of,
    platform,
    text,
    try_create,
)

SINE = b"float sine(float tiny, float huge) { return rint(1e6f * sin((float2)(tiny, huge)).x); }\n"
KERNEL = b"kernel void k(global int *w) { w[0] = sine(w[1] * 1e-4f, w[2] * 1e20f); }\n"

module = Path(sys.argv[2]).read_bytes()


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
    # Only the inner header calls sin.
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


def driver_version_in(size):
    buffer = c.create_string_buffer(size)
    return call("clGetDeviceInfo", devices[0], DRIVER_VERSION, size, buffer, None), buffer.value.decode()


def driver_version_in_small_buffers():
    return [driver_version_in(size) for size in (3, 4, 16)]


def il_link_error():
    """Both units define k."""
    units = [compiled(create("clCreateProgramWithIL", context, module, len(module))) for _ in range(2)]
    return try_create("clLinkProgram", context, 0, None, None, 2, array(c.c_void_p, *units), None, None)[1]


def il_with_constant():
    program = create("clCreateProgramWithIL", context, module, len(module))
    do("clSetProgramSpecializationConstant", program, 7, 4, array(c.c_int, 40))
    return {"values": launch(built(program)), "same_il": info("clGetProgramInfo", program, PROGRAM_IL) == module}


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

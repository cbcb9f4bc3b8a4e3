"""OpenCL through ctypes, on all devices of the first platform, for the clients beside this file.

A client's first argument is a loader, whose functions are then found with dlsym, or libroutes-linked.so.
"""

import ctypes as c
import struct
import sys

PROGRAM_SOURCE, PROGRAM_BINARY_SIZES, PROGRAM_BINARIES, PROGRAM_IL = 0x1164, 0x1165, 0x1166, 0x1169
BUILD_OPTIONS, BUILD_LOG = 0x1182, 0x1183
KERNEL_PROGRAM, DEVICE_NAME, DRIVER_VERSION = 0x1194, 0x102B, 0x102D
ALL_DEVICES, COPY_HOST_PTR = 0xFFFFFFFF, 1 << 5

OPTIONS = b"-D UNUSED=1"

library = c.CDLL(sys.argv[1])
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
if "by-type" in sys.argv:
    context = create("clCreateContextFromType", None, ALL_DEVICES, None, None)
else:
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
    do("clReleaseMemObject", buffer)
    do("clReleaseCommandQueue", queue)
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
    for header in programs or ():
        do("clReleaseProgram", header)
    return program


def linked(*programs, options=b"", callback=None):
    inputs = array(c.c_void_p, *programs)
    return create("clLinkProgram", context, 0, None, options, len(programs), inputs, callback, None)

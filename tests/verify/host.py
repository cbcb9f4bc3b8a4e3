"""A small OpenCL host library for the programs that the tests verify. It needs only the standard library."""

import ctypes as c
import struct

library = c.CDLL("libOpenCL.so.1")
COPY_HOST_PTR, HOST_NO_ACCESS, OUT_OF_ORDER = 1 << 5, 1 << 9, 1


def call(function, *arguments, result=c.c_int):
    """Every parameter in OpenCL fits a pointer."""
    if function.endswith("INTEL"):
        address = call("clGetExtensionFunctionAddressForPlatform", platform, function.encode(), result=c.c_void_p)
    else:
        address = c.cast(getattr(library, function), c.c_void_p).value
    return c.CFUNCTYPE(result, *[c.c_void_p] * len(arguments))(address)(*arguments)


def create(function, *arguments):
    status = c.c_int(1)
    handle = call(function, *arguments, c.byref(status), result=c.c_void_p)
    assert handle and status.value == 0, (function, status)
    return handle


def do(function, *arguments):
    status = call(function, *arguments)
    assert status == 0, (function, status)


def array(kind, *items):
    return (kind * len(items))(*items) if items else None


def first(function, *arguments):
    handle = c.c_void_p()
    do(function, *arguments, 1, c.byref(handle), None)
    return handle.value


platform = first("clGetPlatformIDs")
device = first("clGetDeviceIDs", platform, 0xFFFFFFFF)
context = create("clCreateContext", None, 1, array(c.c_void_p, device), None, None)


def new_queue(properties=0):
    return create("clCreateCommandQueue", context, device, properties)


queue = new_queue()


def program_of(code):
    if isinstance(code, bytes):
        return create("clCreateProgramWithIL", context, code, len(code))
    return create("clCreateProgramWithSource", context, 1, array(c.c_char_p, code.encode()), None)


def build(code, options=""):
    program = program_of(code)
    do("clBuildProgram", program, 0, None, options.encode(), None, None)
    return program


def pack(kind, values):
    values = list(values)
    return struct.pack(f"{len(values)}{kind}", *values)


class Buffer:
    def __init__(self, content, flags=0):
        self.size = len(content)
        self.handle = create("clCreateBuffer", context, COPY_HOST_PTR | flags, self.size, content)

    def part(self, start, size):
        return c.c_void_p(create("clCreateSubBuffer", self.handle, 0, 0x1220, array(c.c_size_t, start, size)))

    def read(self, kind):
        content = c.create_string_buffer(self.size)
        do("clEnqueueReadBuffer", queue, self.handle, 1, 0, self.size, content, 0, None, None)
        return [value for (value,) in struct.iter_unpack(kind, content.raw)]


def ints(values):
    return Buffer(pack("i", values))


def floats(values, kind="f"):
    return Buffer(pack(kind, values))


def launch(program, name, size, local, *arguments, offset=(), on=None, waits=(), times=1):
    """An argument is a Buffer, a ctypes value, a size of local memory, or (function, pointer)."""
    kernel = create("clCreateKernel", program, name.encode())
    for index, argument in enumerate(arguments):
        if isinstance(argument, tuple):
            do(argument[0], kernel, index, argument[1])
        elif isinstance(argument, int):
            do("clSetKernelArg", kernel, index, argument, None)
        else:
            value = c.c_void_p(argument.handle) if isinstance(argument, Buffer) else argument
            do("clSetKernelArg", kernel, index, c.sizeof(value), c.byref(value))
    size, local = ([each] if isinstance(each, int) else each for each in (size, local))
    sizes = [array(c.c_size_t, *each) for each in (offset, size, local)]
    for _ in range(times):
        do(
            "clEnqueueNDRangeKernel",
            on or queue,
            kernel,
            len(size),
            *sizes,
            len(waits),
            array(c.c_void_p, *waits),
            None,
        )
    if not waits:
        do("clFinish", on or queue)
    do("clReleaseKernel", kernel)

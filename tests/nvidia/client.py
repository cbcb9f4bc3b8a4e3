"""The little of OpenCL that the sweeps and timings need. A card's machine may have no PyOpenCL."""

import ctypes as c
import struct

import numpy as np

LIBRARY = c.CDLL("libOpenCL.so.1")
ALL_DEVICES, COPY_HOST_PTR, PROFILING = 0xFFFFFFFF, 1 << 5, 2
BINARY_SIZES, BINARIES, BUILD_LOG, STARTED, ENDED = 0x1165, 0x1166, 0x1183, 0x1282, 0x1283


def call(name, *arguments, result=c.c_int):
    """Every parameter in OpenCL fits a pointer."""
    return c.CFUNCTYPE(result, *[c.c_void_p] * len(arguments))((name, LIBRARY))(*arguments)


def do(name, *arguments):
    status = call(name, *arguments)
    assert status == 0, (name, status)


def create(name, *arguments):
    status = c.c_int()
    handle = call(name, *arguments, c.byref(status), result=c.c_void_p)
    assert handle and status.value == 0, (name, status.value)
    return handle


def info(name, *arguments):
    size = c.c_size_t()
    do(name, *arguments, 0, None, c.byref(size))
    value = c.create_string_buffer(size.value)
    do(name, *arguments, size.value, value, None)
    return value.raw


def one(kind, value=0):
    return (kind * 1)(value)


class Device:
    """The first one of the first platform."""

    def __init__(self):
        platform, self.ids = one(c.c_void_p), one(c.c_void_p)
        do("clGetPlatformIDs", 1, platform, None)
        do("clGetDeviceIDs", platform[0], ALL_DEVICES, 1, self.ids, None)
        self.context = create("clCreateContext", None, 1, self.ids, None, None)
        self.queue = create("clCreateCommandQueue", self.context, self.ids[0], PROFILING)

    def from_source(self, source):
        return create("clCreateProgramWithSource", self.context, 1, one(c.c_char_p, source.encode()), None)

    def from_binary(self, binary):
        sizes, binaries = one(c.c_size_t, len(binary)), one(c.c_char_p, binary)
        return create("clCreateProgramWithBinary", self.context, 1, self.ids, sizes, binaries, None)

    def log(self, program):
        return info("clGetProgramBuildInfo", program, self.ids[0], BUILD_LOG).rstrip(b"\0").decode()

    def build(self, code, options=""):
        program = self.from_source(code) if isinstance(code, str) else self.from_binary(code)
        status = call("clBuildProgram", program, 0, None, options.encode(), None, None)
        assert status == 0, (status, self.log(program)[:2000])
        return program

    def binary(self, program):
        binary = c.create_string_buffer(struct.unpack("N", info("clGetProgramInfo", program, BINARY_SIZES))[0])
        do("clGetProgramInfo", program, BINARIES, c.sizeof(c.c_void_p), one(c.c_void_p, c.addressof(binary)), None)
        return binary.raw

    def launch(self, program, name, items, *arrays):
        """Reads the last of the arrays back, and returns the kernel's seconds."""
        kernel, event = create("clCreateKernel", program, name.encode()), one(c.c_void_p)
        buffers = [create("clCreateBuffer", self.context, COPY_HOST_PTR, a.nbytes, a.ctypes.data) for a in arrays]
        for index, buffer in enumerate(buffers):
            do("clSetKernelArg", kernel, index, c.sizeof(c.c_void_p), one(c.c_void_p, buffer))
        do("clEnqueueNDRangeKernel", self.queue, kernel, 1, None, one(c.c_size_t, items), None, 0, None, event)
        result = arrays[-1]
        do("clEnqueueReadBuffer", self.queue, buffers[-1], 1, 0, result.nbytes, result.ctypes.data, 0, None, None)
        times = np.frombuffer(b"".join(info("clGetEventProfilingInfo", event[0], at) for at in (STARTED, ENDED)), "u8")
        for buffer in buffers:
            do("clReleaseMemObject", buffer)
        do("clReleaseKernel", kernel)
        do("clReleaseEvent", event[0])
        return int(times[1] - times[0]) * 1e-9

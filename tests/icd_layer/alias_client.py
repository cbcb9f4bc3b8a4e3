"""Prints what a program sees of the kernels of SPIR-V modules. Usage: LIBRARY built|saved|linked MODULE..."""

import ctypes as c
import json
import struct
import sys
from pathlib import Path

from opencl_calls import (
    COPY_HOST_PTR,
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
    info,
    linked,
    listed,
    text,
    try_create,
)

NUM_KERNELS, KERNEL_NAMES, FUNCTION_NAME, NUM_ARGS, ADDRESS_QUALIFIER = 0x1167, 0x1168, 0x1190, 0x1191, 0x1196


def make_program():
    codes = [Path(each).read_bytes() for each in sys.argv[3:]]
    units = [create("clCreateProgramWithIL", context, code, len(code)) for code in codes]
    if sys.argv[2] == "linked":
        return linked(*map(compiled, units))
    return built(from_binary(binary_of(built(units[0])))) if sys.argv[2] == "saved" else built(units[0])


def run(kernel):
    data = array(c.c_int, *range(8))
    buffer = create("clCreateBuffer", context, COPY_HOST_PTR, c.sizeof(data), data)
    do("clSetKernelArg", kernel, 0, c.sizeof(c.c_void_p), array(c.c_void_p, buffer))
    do("clEnqueueNDRangeKernel", queue, kernel, 1, None, array(c.c_size_t, 1), array(c.c_size_t, 1), 0, None, None)
    do("clEnqueueReadBuffer", queue, buffer, 1, 0, c.sizeof(data), data, 0, None, None)
    return data[:]


def describe(kernel):
    (count,) = struct.unpack("I", info("clGetKernelInfo", kernel, NUM_ARGS))
    past_last = call("clGetKernelArgInfo", kernel, count, ADDRESS_QUALIFIER, 4, c.byref(c.c_uint()), None)
    return [text("clGetKernelInfo", kernel, FUNCTION_NAME), count, past_last]


queue = create("clCreateCommandQueue", context, devices[0], 0)
program, other_program = make_program(), make_program()
names = sorted(text("clGetProgramInfo", program, KERNEL_NAMES).split(";"))
kernels = sorted(listed("clCreateKernelsInProgram", program), key=describe)
seen = {
    "names": names,
    "count": struct.unpack("N", info("clGetProgramInfo", program, NUM_KERNELS)),
    "kernels": [describe(each) for each in kernels],
    "unknown": [try_create("clCreateKernel", program, name)[1] for name in (b"", b"missing")],
    "too_little_room": call("clCreateKernelsInProgram", program, 1, array(c.c_void_p, None), None),
    "first": [run(each) for each in kernels],
    "by_name": [run(create("clCreateKernel", program, name.encode())) for name in names],
    "cloned": [run(create("clCloneKernel", each)) for each in kernels],
    "other_program": [run(create("clCreateKernel", other_program, name.encode())) for name in names],
}
print(json.dumps(seen))

"""Builds a source once for each turn (see turns.py), and answers with the nanoseconds that it took.

Usage: builder.py FILE wall|cpu. FILE's folder is searched for includes. Each build has another number in place
of TURN, so that no cache serves it.
"""

import ctypes as c
import os
import random
import resource
import socket
import sys
import time
from pathlib import Path

BUILD_LOG = 0x1183
opencl = c.CDLL("libOpenCL.so.1")


def call(name: str, *arguments: object, gives_handle: bool = False) -> int:
    """Every parameter in OpenCL fits a pointer."""
    function = c.CFUNCTYPE(c.c_void_p if gives_handle else c.c_int, *[c.c_void_p] * len(arguments))((name, opencl))
    result: int = function(*arguments)
    if bool(result) != gives_handle:
        sys.exit(f"{name} failed")
    return result


def cpu_time() -> int:
    """With that of child processes, in which PoCL links and spvmend lifts."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time_ns() + int((children.ru_utime + children.ru_stime) * 1e9)


def main() -> None:
    path, clock = Path(sys.argv[1]), cpu_time if sys.argv[2] == "cpu" else time.perf_counter_ns
    platform, device = c.c_void_p(), c.c_void_p()
    call("clGetPlatformIDs", 1, c.byref(platform), None)
    call("clGetDeviceIDs", platform, 0xFFFFFFFF, 1, c.byref(device), None)
    context = call("clCreateContext", None, 1, c.byref(device), None, None, None, gives_handle=True)

    with socket.socket(fileno=int(os.environ["BENCH_TURNS"])) as turns:
        while turns.recv(1):
            source = c.c_char_p(path.read_text().replace("TURN", str(random.randrange(1 << 30))).encode())
            start = clock()
            program = call("clCreateProgramWithSource", context, 1, c.byref(source), None, None, gives_handle=True)
            call("clBuildProgram", program, 0, None, f"-I {path.parent}".encode(), None, None)
            # As C++'s and Python's bindings do.
            call("clGetProgramBuildInfo", program, device, BUILD_LOG, 0, None, c.byref(c.c_size_t()))
            call("clReleaseKernel", call("clCreateKernel", program, b"k0", None, gives_handle=True))
            call("clReleaseProgram", program)
            turns.sendall(b"%d" % (clock() - start))


if __name__ == "__main__":
    main()

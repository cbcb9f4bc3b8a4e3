"""Launches a kernel in each way that verify follows. Usage: every_way.py FOLDER-WITH-plus.h MODULE"""

import ctypes as c
import subprocess
import sys
import threading
from pathlib import Path

from host import (
    HOST_NO_ACCESS,
    OUT_OF_ORDER,
    Buffer,
    array,
    build,
    call,
    context,
    create,
    device,
    do,
    ints,
    launch,
    new_queue,
    pack,
    program_of,
    queue,
)

SOURCE = """
#include "plus.h"
#include "plus.h"
typedef struct node { global struct node *next; long value; } node;
typedef struct { global node *first; int times; } walk;
#define ADDER(name) kernel void name(global int *w) { w[get_global_id(0)] = plus(w[get_global_id(0)]); }
ADDER(hidden) ADDER(gated) ADDER(threaded) ADDER(child) ADDER(usm) ADDER(cached)
kernel void parts(global int *low, global int *high, global int *none) { low[256] = 5; high[1] = high[0] + !none; }
kernel void shapes(global int *w, local int *slots, short step) {
    slots[get_local_id(0) + 2 * get_local_id(1)] = get_global_id(0) * step + get_global_id(1);
    barrier(CLK_LOCAL_MEM_FENCE);
    w[get_global_id(0) * 8 + get_global_id(1)] = slots[3];
}
kernel void svm(walk how, global long *sum) {
    for (global node *at = how.first; at; at = at->next)
        *sum += at->value * how.times;
    sum[1] = (long)how.first->next;
}
kernel void pictured(read_only image2d_t picture, global int *w) { w[0] = get_image_width(picture); }
"""

if sys.argv[1] == "child":
    launch(build("kernel void child(global int *w) { w[0] = 3; }"), "child", 1, 1, ints([0]))
    sys.exit()
HEADERS, MODULE = sys.argv[1], Path(sys.argv[2]).read_bytes()
code = build(SOURCE, "-cl-std=CL2.0 -I " + HEADERS)
Path(HEADERS, "plus.h").unlink()

whole = ints(range(1024))
launch(code, "parts", 1, 1, whole.part(1024, 2048), whole.part(2048, 2048), c.c_void_p(0))
launch(code, "hidden", 8, 8, Buffer(pack("i", range(8)), HOST_NO_ACCESS))
launch(code, "shapes", [4, 4], [2, 2], ints([0] * 64), 16, c.c_short(3), offset=[2, 4])

gate, other, w = create("clCreateUserEvent", context), new_queue(OUT_OF_ORDER), ints(range(8))
launch(code, "gated", 8, 8, w, on=other, waits=[gate])
do("clSetUserEventStatus", gate, 0)
do("clFinish", other)
print(w.read("i"))

threads = [
    threading.Thread(target=lambda: launch(code, "threaded", 8, 8, ints(range(8)), on=new_queue())) for _ in range(4)
]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
subprocess.run([sys.executable, "-B", __file__, "child"], check=True)


def shared(content):
    pointer = call("clSVMAlloc", context, 1, len(content), 0, result=c.c_void_p)
    do("clEnqueueSVMMemcpy", queue, 1, pointer, content, len(content), 0, None, None)
    return pointer


first = shared(pack("q", [shared(pack("q", [shared(pack("q", [0, 100])), 20])), 3]))
launch(code, "svm", 1, 1, array(c.c_uint64, first, 2), ("clSetKernelArgSVMPointer", shared(bytes(32)) + 8))

memory = create("clSharedMemAllocINTEL", context, device, None, 64, 0)
c.memmove(memory, pack("i", range(16)), 64)
launch(code, "usm", 8, 8, ("clSetKernelArgMemPointerINTEL", memory + 12))

size = c.c_size_t()
do("clGetProgramInfo", code, 0x1165, 8, c.byref(size), None)
binary = c.create_string_buffer(size.value)
binaries = array(c.c_void_p, c.addressof(binary))
do("clGetProgramInfo", code, 0x1166, 8, binaries, None)
again = create("clCreateProgramWithBinary", context, 1, array(c.c_void_p, device), c.byref(size), binaries, None)
do("clBuildProgram", again, 0, None, None, None, None)
launch(again, "cached", 8, 8, ints(range(8)))

units = [
    program_of('#include "named.h"\nkernel void linked(global int *w) { w[0] = far(FACTOR); }'),
    program_of("int far(int a) { return a * B; }"),
]
header = array(c.c_void_p, program_of("int far(int a);\n#define FACTOR 6"))
do("clCompileProgram", units[0], 0, None, None, 1, header, array(c.c_char_p, b"named.h"), None, None)
do("clCompileProgram", units[1], 0, None, b"-DB=7", 0, None, None, None, None)
launch(
    create("clLinkProgram", context, 0, None, None, 2, array(c.c_void_p, *units), None, None), "linked", 1, 1, ints([0])
)
launch(build(MODULE), "module", 1, 1, ints([4]))

picture = create("clCreateImage2D", context, 0, array(c.c_uint, 0x10B5, 0x10DE), 4, 4, 0, None)
launch(code, "pictured", 1, 1, c.c_void_p(picture), ints([0]))

"""An ordinary PyOpenCL program. On PoCL, the huge second angle spoils the sine of the first."""

import math
import struct
import sys

import pyopencl as cl

ANGLE = 1e-4
SOURCE = "kernel void sines(global float2 *angles) { *angles = sin(*angles); }"

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
angles = bytearray(struct.pack("2f", ANGLE, 1e20))
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR, hostbuf=angles)
cl.Program(context, SOURCE).build().sines(queue, (1,), None, buffer)
cl.enqueue_copy(queue, angles, buffer)

sine = struct.unpack("2f", angles)[0]
is_right = math.isclose(sine, math.sin(ANGLE), rel_tol=1e-5)
print(f"sin({ANGLE}) = {sine:.6f}: {'right' if is_right else 'WRONG'}")
sys.exit(not is_right)

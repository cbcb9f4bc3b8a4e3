"""Runs the vector-sin fault under PyOpenCL, and says whether the binary came from PyOpenCL's cache."""

import json
import logging

import numpy as np
import pyopencl as cl
import pyopencl.array

SOURCE = "kernel void k(global int *w) { w[0] = rint(1e6f * sin((float2)(w[1] * 1e-4f, w[2] * 1e20f)).x); }"

messages = []
logger = logging.getLogger("pyopencl.cache")
logger.setLevel(logging.DEBUG)
logger.addFilter(lambda record: messages.append(record.getMessage()))

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
data = cl.array.to_device(queue, np.arange(3, dtype=np.int32))
cl.Program(queue.context, SOURCE).build().k(queue, (1,), None, data.data)
print(json.dumps({"values": data.get()[:1].tolist(), "hit": any("cache hit" in each for each in messages)}))

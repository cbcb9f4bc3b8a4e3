"""PyOpenCL's scans, sorts, reductions and random numbers."""

import numpy as np
import pyopencl as cl
import pyopencl.algorithm
import pyopencl.array
import pyopencl.bitonic_sort
import pyopencl.clmath
import pyopencl.clrandom

COUNT = 1 << 14
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
philox = cl.clrandom.PhiloxGenerator(queue.context, seed=1)
uniform = philox.uniform(queue, COUNT, np.float32)
normal = cl.clrandom.ThreefryGenerator(queue.context, seed=2).normal(queue, COUNT, np.float64)
keys = philox.uniform(queue, COUNT, np.int32, a=0, b=1000)

cl.array.cumsum(uniform)
cl.algorithm.copy_if(keys, "ary[i] > 300")
cl.array.dot(normal, cl.clmath.exp(normal))
radix = cl.algorithm.RadixSort(queue.context, "int *keys", "keys[i]", ["keys"])
(by_radix,), _ = radix(keys, key_bits=10)
by_network, _ = cl.bitonic_sort.BitonicSort(queue.context)(uniform[:1024].copy())
assert (np.diff(by_radix.get()) >= 0).all() and (np.diff(by_network.get()) >= 0).all()

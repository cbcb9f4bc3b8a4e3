"""Prints what the PTX route costs: PYTHONPATH=tests/support python3 tests/nvidia/ptx_cost.py

A bare process and a mended one take turns. Kernels are timed on the card, and builds with the driver's cache off.
"""

import json
import statistics
import sys
import time

import client
import numpy as np
from expressions import source
from integer_steps import OPERATIONS

TURNS = 3
MAX_STEP = "a = max(max(b, -a), c); b = min(min(c, -b), a); c ^= a + b;"
ABS_STEP = "s = max(as_short(abs(s)), t) ^ i; t = (short)(0 - (uint)t) >> 1 ^ s;"
BORROW_STEP = "p = sub_sat(mul_hi(p, q), r) ^ i; q += p; r ^= q;"
LOOPS = {
    "max and min of a negation": MAX_STEP,
    "16-bit abs and negation": ABS_STEP,
    "sub_sat of mul_hi": BORROW_STEP,
    "all three": MAX_STEP + ABS_STEP + BORROW_STEP,
    "fabs in a comparison": "x = fabs(x) < y ? x * y + 1 : x - y;",
    "alignment score, which is right bare": "a = max(max(a - 3, b - c), 0); b = max(max(b - 1, a - c), i); c ^= b;",
}


def loop(step):
    return f"""kernel void k(global int *w) {{
        int a = w[0] + get_global_id(0), b = w[1] ^ a, c = w[2] - a;
        short s = a, t = b;
        uint p = a, q = b, r = c;
        float x = a, y = b;
        for (int i = 0; i < 4096; i++) {{ {step} }}
        if (a + b + c + s + t + p + q + r + as_int(x) == w[3])
            w[4] = 1;
    }}"""


def many_chains(first):
    return source("int", 1, [[(first, second, third) for third in OPERATIONS] for second in list(OPERATIONS)[12:20]])


BUILDS = {
    "a small kernel that needs nothing": loop("a = a * b + c; b ^= a;"),
    "a small kernel that is mended": loop(MAX_STEP),
    "8 large kernels that are mended": many_chains("W(-u(x))"),
}


def build_seconds(device, code):
    start = time.perf_counter()
    program = device.build(code)
    seconds = time.perf_counter() - start
    client.do("clReleaseProgram", program)
    return seconds


def measure():
    device, seconds = client.Device(), {}
    for name, step in LOOPS.items():
        program = device.build(loop(step))
        seconds[f"run {name}"] = min(device.launch(program, "k", 1 << 22, np.arange(5, dtype="i4")) for _ in range(4))
    for name, code in BUILDS.items():
        seconds[f"build {name}"] = statistics.median(build_seconds(device, code) for _ in range(5))
    return seconds


def main():
    from card import OPENCL
    from harness import SPVMEND, run

    def turn(*launcher):
        env = OPENCL.env | {"CUDA_CACHE_DISABLE": 1}
        return json.loads(run(*launcher, sys.executable, __file__, "measure", env=env).stdout)

    turns = [(turn(), turn(SPVMEND, "run", "--strict", "--")) for _ in range(TURNS)]
    for name in turns[0][0]:
        bare, mended = (min(each[side][name] for each in turns) for side in (0, 1))
        print(f"{name:45} bare {bare * 1e3:7.2f} ms, mended {mended * 1e3:7.2f} ms, ratio {mended / bare:.2f}")


if __name__ == "__main__":
    if sys.argv[1:] == ["measure"]:
        print(json.dumps(measure()))
    else:
        main()

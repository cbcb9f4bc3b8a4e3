"""Prints what the default fixes cost on an NVIDIA card. Needs PYTHONPATH=tests/support.

The kernels keep their data on the chip, so no wait for memory hides the cost.
"""

import time

import numpy as np
from card import OPENCL, VULKAN
from harness import compile_glsl, run_kernel

SECONDS = 1.5  # of work in a bare run
RUNS = 2


def shader(step):
    return compile_glsl(f"""#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(local_size_x = 256) in;
        layout(binding = 0) buffer Words {{ uint w[]; }};
        shared uint16_t quants[1024];
        shared vec4 inputs[256];
        void main() {{
            uint id = gl_LocalInvocationID.x;
            for (uint i = id; i < 1024; i += 256)
                quants[i] = uint16_t(i * 40503u);
            inputs[id] = vec4(id, 1, 2, 3);
            barrier();
            float sum = 0;
            uint16_t h = uint16_t(id);
            for (uint i = 0; i < 4096; i++) {{
                uint16_t q = quants[(id + i) & 1023];
                vec4 x = inputs[i & 255];
                {step}
            }}
            if (sum + float(h) == float(w[0]) - 0.125)
                w[0] = 1;
        }}""")


def kernel(step):
    return f"""kernel void k(global float *w) {{
        float x = get_local_id(0);
        long n = get_local_id(0);
        for (int i = 0; i < 1024; i++) {{ {step} }}
        if (x + n == 0.125f)
            w[0] = 1;
    }}"""


NIBBLES = "sum += dot(vec4(uint(q) & 15, uint(q) >> 4 & 15, uint(q) >> 8 & 15, uint(q) >> 12) - 8, x);"
SIGNED_BYTES = "sum += dot(vec4(i8vec4(uvec4(q) >> uvec4(0, 4, 8, 12) & 15) - int8_t(8)), x);"
HASH = "h = (h << 5us) + h * 40503us + q; h ^= h >> 7us;"
SOFTMAX = "x = exp(x - work_group_reduce_max(x)) + i;"
CASES = [
    ("4-bit dot product, in 32-bit integers", VULKAN, shader, NIBBLES, 256),
    ("4-bit dot product, in 8-bit integers", VULKAN, shader, SIGNED_BYTES, 256),
    ("16-bit hash", VULKAN, shader, HASH, 256),
    ("softmax step, groups of 256", OPENCL, kernel, SOFTMAX, 256),
    ("softmax step, groups of 250", OPENCL, kernel, SOFTMAX, 250),
    ("quantising with convert_char_sat_rte", OPENCL, kernel, "n += convert_char_sat_rte(x = x * 0.99f + 0.5f);", 256),
    ("convert_long_sat", OPENCL, kernel, "n += convert_long_sat(x = x * 0.99f + 0.5f);", 256),
    ("mad_sat on long", OPENCL, kernel, "n = mad_sat(n, n + i, -n) ^ i;", 256),
]


def seconds(driver, code, items, groups, mended=None):
    start = time.perf_counter()
    run_kernel(driver, code, np.zeros(1, "u4"), items=items, groups=groups, mended=mended)
    return time.perf_counter() - start


def work_seconds(driver, code, items, groups, mended=None):
    """Without the time that it takes to start the driver and build the code."""
    start_up, whole = (min(seconds(driver, code, items, n, mended) for _ in range(RUNS)) for n in (1, groups))
    return whole - start_up


def main():
    for name, driver, make, step, items in CASES:
        code, groups = make(step), 1 << 18
        groups = int(groups * SECONDS / max(work_seconds(driver, code, items, groups), SECONDS / 16))
        bare, mended = (work_seconds(driver, code, items, groups, flags) for flags in (None, []))
        print(f"{name:40} bare {bare:5.2f} s, mended {mended:5.2f} s, ratio {mended / bare:.2f}")


if __name__ == "__main__":
    main()

"""Floats that become whole numbers, bit for bit: hunt does not look at a shader's signs of zero."""

import numpy as np
import pytest
from harness import INTEL_CPU, LAVAPIPE_22, LAVAPIPE_26, compile_cl, compile_glsl, run_kernel

MAGNITUDES = [0, 0.3, np.nextafter(0.5, 0), 0.5, 1, 1.5, 2.5, 3.5, 2**24 + 0.5, 1e8 + 0.75, np.nextafter(2**31, 0)]
MAGNITUDES += [2**51 + 0.5, 2**52 - 1.5, 2**52 - 0.5, 2**52 + 1, 2**60]
DOUBLES = np.array([sign * magnitude for magnitude in MAGNITUDES for sign in (1.0, -1.0)])


@pytest.mark.parametrize("driver", [LAVAPIPE_22, LAVAPIPE_26], ids=str)
@pytest.mark.parametrize("kind, lanes", [("double", 1), ("dvec4", 4)])
@pytest.mark.parametrize("name, right", [("trunc", np.trunc), ("roundEven", np.rint), ("round", np.rint)])
def test_a_shaders_doubles(driver, kind, lanes, name, right):
    module = compile_glsl(f"""#version 450
        layout(local_size_x = {len(DOUBLES) // lanes}) in;
        layout(binding = 0) buffer Values {{ {kind} w[]; }};
        void main() {{ uint i = gl_LocalInvocationIndex; w[i] = {name}(w[i]); }}""")
    mended = run_kernel(driver, module, DOUBLES, mended=[])
    assert "round-by-floor" in mended.patches
    assert mended.values.tobytes() == right(DOUBLES).tobytes()


def test_a_shaders_floats_and_its_floor_stay():
    module = compile_glsl("""#version 450
        layout(binding = 0) buffer Values { double d; float f; };
        void main() { d = floor(d) + ceil(d) + uint(d); f = trunc(f) + round(f) + int(f); }""")
    assert "round-by-floor" not in run_kernel(LAVAPIPE_22, module, np.zeros(2), mended=[]).patches


@pytest.mark.parametrize("route", [str, compile_cl], ids=["source", "spirv"])
@pytest.mark.parametrize(
    "kind, dtype, there_and_back",
    [
        ("float", np.float32, "(float)(int)x"),
        ("double", np.float64, "(double)(long)x"),
        ("float4", np.float32, "convert_float4(convert_int4(x))"),
        ("float", np.float32, "(float)whole(x)"),
        ("float", np.float32, "back((int)x)"),
        ("float", np.float32, "0; int i; put(x, &i); w[0] = (float)i"),
        ("float", np.float32, "0; struct pair p = {(int)x, 1}, q = p; w[0] = (float)q.first"),
        ("float", np.float32, "0; global int *i = (global int *)w + 1; *i = (int)x; w[0] = (float)*i"),
        ("float", np.float32, "(float)(long)(int)x"),
    ],
)
def test_an_integer_has_no_negative_zero(route, kind, dtype, there_and_back):
    source = f"""struct pair {{ int first, second; }};
        int whole(float x) {{ return (int)x; }}
        float back(int i) {{ return (float)i; }}
        void put(float x, int *i) {{ *i = (int)x; }}
        kernel void k(global {kind} *w) {{ {kind} x = w[0]; w[0] = {there_and_back}; }}"""
    values = run_kernel(INTEL_CPU, route(source), np.full(4, -0.25, dtype), mended=[]).values
    assert values[0] == 0 and not np.signbit(values[0])


@pytest.mark.parametrize("route", [str, compile_cl], ids=["source", "spirv"])
def test_an_integer_that_was_worked_on_stays(route):
    source = "kernel void k(global float *w) { float x = w[0]; int next = (int)x + 1; w[0] = (float)next; }"
    mended = run_kernel(INTEL_CPU, route(source), np.float32([2.5]), mended=[])
    assert mended.values[0] == 3 and "hide-float-to-int" not in mended.patches

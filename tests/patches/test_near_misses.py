"""What the fixes for built-ins must leave alone. tests/hunt/test_mended.py has what they must mend."""

import numpy as np
import pytest
from harness import POCL_3, POCL_7, compile_cl, compile_glsl, rewrite, run_kernel


def test_conversions_that_pocl_gets_right_are_left_alone():
    source = """kernel void k(global float4 *w) {
        w[0] = as_float4(convert_int4_sat_rte(w[1]) + convert_int_sat(w[2].x) + convert_int_sat_rtz(w[2].y));
    }"""
    module = compile_cl(source)
    assert rewrite(module, "split-convert-sat") == module
    for driver in (POCL_3, POCL_7):
        assert run_kernel(driver, source, np.zeros(12, np.float32), mended=[]).patches == set()


def test_scalars_doubles_and_other_functions_are_left_alone():
    module = compile_cl("""kernel void k(global float *f, global double2 *d, global float4 *v) {
        f[0] = sin(f[1]) + sincos(f[2], f + 3);
        d[0] = tan(d[1]) + sincos(d[2], d + 3);
        v[0] = sinpi(v[1]) + native_sin(v[2]) + sinh(v[3]);
    }""")
    assert rewrite(module, "vector-sin") == module


@pytest.mark.parametrize(
    "patch, near_miss",
    [
        ("split-ldexp", "f = ldexp(f, 127) + ldexp(f, -128) + float(ldexp(double(f), 128)) + exp2(f)"),
        ("split-unpack-half", "f = unpackUnorm2x16(u).y; u = packHalf2x16(vec2(f))"),
        ("sign-by-shifts", "f = sign(f); i = abs(i)"),
        ("signed-mod", "u = u % (u + s % 3u); f = mod(f, 3.0); i = i / -3"),
    ],
)
def test_near_misses_stay(patch, near_miss):
    module = compile_glsl(f"""#version 450
        layout(constant_id = 0) const uint s = 7;
        layout(binding = 0) buffer Values {{ float f; uint u; int i; }};
        void main() {{ {near_miss}; }}""")
    assert rewrite(module, patch) == module

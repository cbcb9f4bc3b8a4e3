"""The sign of a negated lowest value, on Intel's CPU runtime."""

import numpy as np
import pytest
from harness import INTEL_CPU, compile_cl, run_kernel

ROUTES = pytest.mark.parametrize("route", [str, compile_cl], ids=["source", "spirv"])
WIDTHS = [("char", np.int8), ("short", np.int16), ("int", np.int32), ("long", np.int64)]


@ROUTES
@pytest.mark.parametrize("name, dtype", WIDTHS)
@pytest.mark.parametrize("lanes", ["", "4"], ids=["scalar", "vector"])
def test_each_spelling_spreads_the_sign(route, name, dtype, lanes):
    kind, top, count = name + lanes, np.iinfo(dtype).bits - 1, int(lanes or 1)
    spellings = ["-x", "~x + 1", "x * -1"]
    body = "".join(
        f"{{ u{kind} x = as_u{kind}(w[{i}]), n = {negation}; w[{i}] = as_{kind}(n) >> {top}; }}"
        for i, negation in enumerate(spelling.replace("1", f"(u{name})1") for spelling in spellings)
    ).replace(f"-(u{name})1", f"(u{name})-1")
    lowest = np.full(len(spellings) * count, np.iinfo(dtype).min, dtype)
    mended = run_kernel(INTEL_CPU, route(f"kernel void k(global {kind} *w) {{ {body} }}"), lowest, mended=[])
    assert (mended.values == -1).all()


@ROUTES
@pytest.mark.parametrize("factor", [41, -41])
def test_a_product_with_a_constant(route, factor):
    source = f"kernel void k(global long *w) {{ w[0] = mul_hi(as_long(-as_ulong(w[0])), {factor}L); }}"
    assert run_kernel(INTEL_CPU, route(source), np.int64([-(2**63)]), mended=[]).values[0] == -(2**63) * factor >> 64


@ROUTES
def test_other_shifts_stay(route):
    source = "kernel void k(global int *w) { w[0] = (w[0] >> 30) + (w[1] >> w[2]) + ((uint)w[1] >> 31); }"
    mended = run_kernel(INTEL_CPU, route(source), np.int32([-(2**31), -8, 1]), mended=[])
    assert mended.values[0] == -5 and "hide-sign-shift" not in mended.patches


@ROUTES
def test_patches_whose_edits_clash_all_apply(route):
    """Two of them add the same built-in to the entry point."""
    source = """kernel void k(global int *w) {
        int id = get_local_id(0), x = w[id];
        float negated = -(float)x;
        barrier(CLK_LOCAL_MEM_FENCE);
        w[id] = (int)(float)(int)negated + (x >> 31); }"""
    numbers = np.arange(-16, 16, dtype=np.int32)
    mended = run_kernel(INTEL_CPU, route(source), numbers, items=32, mended=[])
    assert list(mended.values) == list(-numbers + (numbers >> 31))
    assert {"hide-negation", "hide-sign-shift", "hide-float-to-int"} <= set(mended.patches)


@ROUTES
@pytest.mark.parametrize("lanes", ["", "4"], ids=["scalar", "vector"])
@pytest.mark.parametrize("factor, right", [("w[1]", 0), ("1", -1)])
def test_a_product_with_a_negation(route, lanes, factor, right):
    kind, count = "long" + lanes, int(lanes or 1)
    source = f"kernel void k(global {kind} *w) {{ w[0] = mul_hi(({kind}){factor}, as_{kind}(-as_u{kind}(w[0]))); }}"
    values = run_kernel(INTEL_CPU, route(source), np.int64([-(2**63)] * count + [-1] * count), mended=[]).values
    assert (values[:count] == right).all()

"""A choice between a copied sign and one of its sources. Only a processor with AVX-512 gets these wrong bare."""

import itertools

import numpy as np
import pytest
from harness import POCL_3, RUSTICL, run_kernel

ITEMS = 32
X, R = np.random.default_rng(1).choice(np.float32([0, -0.0, 1.1, -2.3, 3.7, np.inf]), (2, ITEMS))
SPELLINGS = [
    "copysign(r, x)",
    "bitselect(r, x, -0.0f)",
    "as_float((as_uint(r) & 0x7fffffff) | (as_uint(x) & 0x80000000))",
    "as_float((as_uint(x) & 0x80000000) + (as_uint(r) & 0x7fffffff))",
    "as_float(as_uint(fabs(r)) ^ (as_uint(x) & 0x80000000))",
]


@pytest.mark.parametrize("driver, spellings", [(RUSTICL, SPELLINGS), (POCL_3, SPELLINGS[:2])], ids=["rusticl", "pocl"])
def test_each_spelling_keeps_the_size(driver, spellings):
    for spelling, (condition, holds) in itertools.product(spellings, [("x < r", X < R), ("r != 0", R != 0)]):
        source = f"""kernel void k(global float *w) {{
            size_t id = get_global_id(0);
            float x = w[id], r = w[{ITEMS} + id];
            w[id] = {condition} ? r : {spelling};
        }}"""
        mended = run_kernel(driver, source, np.concatenate([X, R]), items=ITEMS, mended=[])
        assert mended.values[:ITEMS].tobytes() == np.where(holds, R, np.copysign(R, X)).tobytes(), source


def test_a_sign_bit_that_is_only_tested_stays():
    source = "kernel void k(global uint *w) { w[0] = w[1] & 0x80000000 ? w[2] | (w[1] & 0x40000000) : 7; }"
    mended = run_kernel(RUSTICL, source, np.uint32([0, 0xC0000000, 1]), mended=[])
    assert mended.values[0] == 0x40000001 and "hide-sign-mask" not in mended.patches

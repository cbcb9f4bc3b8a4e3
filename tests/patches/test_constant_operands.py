"""On PoCL, a math function gives the same for constant edge values as for loaded ones."""

import itertools

import numpy as np
import pytest
from harness import POCL_3, POCL_7, run_kernel

FLOATS = [np.nan, np.inf, -np.inf, 3e38, -1e10, 1e-30, 0, 2.5]
INTEGERS = [0, 1, -3, 2**31 - 1]
UNTOUCHED = 777

# How each is called, with `x` and `y` of the type, `n` an integer vector, and `t` a variable of the type.
GUARDED = ["remainder(x, y)", "remquo(x, y, &n)", "rootn(x, n)", "sinh(x)", "pow(x, y)"]
OTHERS = [
    *(f"{name}(x)" for name in "cbrt cos cosh cospi erfc exp exp2 exp10 expm1 lgamma log1p logb rint round".split()),
    *(f"{name}(x)" for name in "sin sinpi tan tanh tanpi tgamma".split()),
    *(f"{name}(x, y)" for name in "atan2 fmod hypot nextafter powr".split()),
    *(f"{name}(x, &t)" for name in "fract modf sincos".split()),
    *("ldexp(x, n)", "pown(x, n)", "frexp(x, &n)", "lgamma_r(x, &n)"),
]


def literal(value):
    return {"nan": "NAN", "inf": "INFINITY", "-inf": "-INFINITY"}.get(str(value), f"{float(value)}f")


def results(driver, scalar, lanes, call):
    """One row for the constant operands, and one for the loaded ones."""
    kind = scalar + lanes
    rows = list(
        itertools.product(FLOATS, FLOATS if "y)" in call or "y," in call else [1], INTEGERS if " n" in call else [1])
    )
    count = len(rows)

    def store(place, x, y, n):
        return f"{{ {kind} x = {x}, y = {y}, t; int{lanes} n = {n}; w[{place}] = {call}; }}"

    folded = "".join(store(i, literal(x), literal(y), n) for i, (x, y, n) in enumerate(rows))
    loaded = store(
        f"{count} + i", f"w[{2 * count} + i]", f"w[{3 * count} + i]", f"convert_int{lanes}_sat(w[{4 * count} + i])"
    )
    source = f"kernel void k(global {kind} *w) {{ for (int i = 0; i < {count}; i++) {loaded} {folded} }}"
    columns = np.concatenate([np.full(2 * count, UNTOUCHED), np.float32(rows).T.ravel()])
    buffer = np.repeat(columns, int(lanes or 1)).astype({"float": np.float32, "double": np.float64}[scalar])
    return run_kernel(driver, source, buffer, mended=[]).values.reshape(5, -1)[:2]


@pytest.mark.parametrize("driver", [POCL_3, POCL_7], ids=str)
@pytest.mark.parametrize(
    ("scalar", "lanes"),
    [
        ("float", "2"),
        *(pytest.param(*kind, marks=pytest.mark.long) for kind in [("float", ""), ("double", "")]),
    ],
)
@pytest.mark.parametrize("call", [*GUARDED, *(pytest.param(call, marks=pytest.mark.long) for call in OTHERS)])
def test_constant_operands_give_what_loaded_ones_do(driver, scalar, lanes, call):
    folded, loaded = results(driver, scalar, lanes, call)
    assert UNTOUCHED not in loaded
    np.testing.assert_allclose(folded, loaded, rtol=1e-4)


@pytest.mark.parametrize("dividend", ["2.5f", "NAN"])
def test_a_constant_zero_divisor_stays_right(dividend):
    """A guard on the dividend alone makes PoCL drop the stores that follow."""
    body = f"w[2] = remainder(w[0], w[1]); w[0] = remainder({dividend}, 0.0f); w[1] = 1;"
    source = f"kernel void k(global float *w) {{ {body} }}"
    for flags in (None, []):
        np.testing.assert_equal(run_kernel(POCL_7, source, np.float32([7, 3, 0]), mended=flags).values, [np.nan, 1, 1])

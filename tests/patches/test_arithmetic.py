"""abs_diff, mad_sat, the rounding functions and the conversions to integers, against Python's arithmetic."""

import itertools
import math

import numpy as np
import pytest
from harness import INTEL_CPU, POCL_3, POCL_7, RUSTICL, compile_cl, rewrite, run_kernel
from sweeps import (
    FLOATS,
    INTEGERS,
    ROUTES,
    SIZES,
    Call,
    edge_rows,
    find_mistakes,
    float_types,
    forced,
    limits,
    saturate,
    spread,
    unsigned,
    vector,
)

ROUNDINGS = {"": math.trunc, "_rtz": math.trunc, "_rte": round, "_rtp": math.ceil, "_rtn": math.floor}
NEAR_LIMITS = [2.0**bits + step for bits in (7, 8, 15, 16, 23, 31, 32, 52, 63, 64) for step in (-128, -1, -0.5, 0, 1)]
REALS = [sign * x for x in (math.nan, 0.0, 0.5, 1.0, 1.5, 2.5, *NEAR_LIMITS, 1e30, math.inf) for sign in (1, -1)]
NAN = ((0, math.nan),)  # as a constant operand
WIDE_INTEGERS = ["int", "uint", "long", "ulong"]
SPIRV_PATCHES = {"abs-diff", "mad-sat", "convert-sat-nan", "guard-rounding", "split-convert-sat"}
SOURCE_PATCHES = SPIRV_PATCHES | {"split-convert-rte"}
DEFAULT_PATCHES = {
    POCL_3: {"abs-diff", "guard-rounding", "split-convert-rte"},
    POCL_7: {"abs-diff", "guard-rounding", "split-convert-sat"},
    RUSTICL: {"mad-sat", "convert-sat-nan"},
    INTEL_CPU: {"mad-sat", "convert-sat-nan"},
}


def real_rows(type):
    with np.errstate(over="ignore"):
        return tuple((float(FLOATS[type](x)),) for x in REALS)


def abs_diff(type, size, constants=()):
    return Call("abs_diff", type, size, unsigned(type), edge_rows(type, 2), lambda a, b: abs(a - b), constants)


def mad_sat(type, size, constants=()):
    return Call("mad_sat", type, size, type, edge_rows(type, 3), lambda a, b, c: saturate(type, a * b + c), constants)


def convert_sat(source, type, size, suffix, constants=()):
    def reference(x):
        return 0 if math.isnan(x) else saturate(type, x if math.isinf(x) else ROUNDINGS[suffix](x))

    rows = real_rows(source) if source in FLOATS else edge_rows(source, 1)
    return Call(f"convert_{vector(type, size)}_sat{suffix}", source, size, type, rows, reference, constants)


def round_half_away(x):
    return np.trunc(x) + math.copysign(abs(math.modf(x)[0]) >= 0.5, x)


ROUNDERS = {"rint": np.rint, "round": round_half_away, "trunc": np.trunc, "floor": np.floor, "ceil": np.ceil}


def rounding(function, type, size, constants=()):
    return Call(function, type, size, type, real_rows(type), ROUNDERS[function], constants)


def integer_calls(seed):
    for type, size in spread((seed, "abs_diff"), INTEGERS, SIZES):
        yield abs_diff(type, size)
    for type, size in spread((seed, "mad_sat"), INTEGERS, SIZES):
        yield mad_sat(type, size)
    for type, size in spread((seed, "constants"), WIDE_INTEGERS, SIZES[:4]):
        lowest, highest = limits(type)
        yield abs_diff(type, size, ((1, lowest),))
        yield abs_diff(type, size, ((0, highest), (1, lowest)))
        yield mad_sat(type, size, ((2, lowest),))


def float_calls(seed, floats):
    for combination in spread((seed, "convert"), floats, INTEGERS, SIZES, ROUNDINGS):
        yield convert_sat(*combination)
    # Only signed to unsigned: clang 22 writes the wrong instruction where the signedness stays the same.
    for source, type, size in spread((seed, "integers"), ["short", "long"], ["uchar", "uint"], SIZES[:2]):
        yield convert_sat(source, type, size, "_rte")
    for combination in spread((seed, "round"), ROUNDERS, floats, SIZES[:3]):
        yield rounding(*combination)
    for function, type in spread((seed, "round a constant"), ROUNDERS, floats):
        yield rounding(function, type, 1, NAN)
        yield rounding(function, "float", 2, NAN)
    yield convert_sat("float", "short", 1, "_rtn", NAN)
    yield convert_sat("float", "uint", 4, "")
    yield convert_sat("float", "uint", 1, "", NAN)
    for type in sorted(set(floats) - {"half"}):
        for value in (math.nan, 2.0**100):
            yield convert_sat(type, "long", 1, "_rte", ((0, value),))
            yield convert_sat(type, "int", 2, "_rte", ((0, value),))
            yield rounding("rint", type, 1, ((0, value),))


def all_calls(driver, *seed):
    seed = (driver.name, *seed)
    return [*integer_calls(seed), *float_calls(seed, float_types(driver))]


@pytest.mark.parametrize(("driver", "route"), [each for each in ROUTES if each[1] != "translator"], ids=str)
@pytest.mark.long
def test_the_default_quirks_make_every_result_right(driver, route):
    mistakes, patches = find_mistakes(driver, route, all_calls(driver, route), mended=[])
    assert mistakes == []
    assert patches == DEFAULT_PATCHES[driver]


@pytest.mark.parametrize(("driver", "route"), [each for each in ROUTES if each[1] != "clang"], ids=str)
@pytest.mark.long
def test_all_patches_at_once_are_right_on_every_driver(driver, route):
    calls = all_calls(driver, route, "forced")
    mistakes, patches = find_mistakes(driver, route, calls, mended=forced(*sorted(SOURCE_PATCHES)))
    assert mistakes == []
    assert patches == (SOURCE_PATCHES if route == "source" else SPIRV_PATCHES)


@pytest.mark.parametrize(
    ("driver", "calls"),
    [
        (POCL_3, [abs_diff("int", 4, ((1, -(2**31)),))]),
        (POCL_7, [abs_diff("long", 1, ((0, 1), (1, -(2**63)))), rounding("floor", "double", 1, NAN)]),
        (POCL_7, [rounding("ceil", "float", 2, NAN), convert_sat("float", "int", 2, "_rtp", NAN)]),
        (RUSTICL, [mad_sat("long", 1), convert_sat("float", "short", 2, "_rtp")]),
    ],
    ids=["pocl-3.1", "pocl-7.1", "pocl-7.1-float2", "rusticl-22.3"],
)
@pytest.mark.long
def test_the_sweep_finds_the_faults_of_a_bare_driver(driver, calls):
    mistakes, _ = find_mistakes(driver, "source", calls)
    assert len(mistakes) == len(calls)


@pytest.mark.parametrize(("driver", "route"), [(POCL_3, "source"), (POCL_7, "source"), (POCL_7, "clang")], ids=str)
@pytest.mark.long
def test_constants_are_right_on_pocl_at_the_sizes_that_its_fixes_leave_too(driver, route):
    calls = []
    for type, size in itertools.product(["float", "double"], SIZES):
        for constant in (NAN, ((0, 2.0**40),)):
            calls += [convert_sat(type, "long", size, suffix, constant) for suffix in ("", "_rte", "_rtp", "_rtn")]
            calls += [rounding(function, type, size, constant) for function in ("rint", "floor")]
    assert find_mistakes(driver, route, calls, mended=[])[0] == []


def test_conversions_that_pocl_gets_right_are_left_alone():
    source = """kernel void k(global float4 *w) {
        w[0] = as_float4(convert_int4_sat_rte(w[1]) + convert_int_sat(w[2].x) + convert_int_sat_rtz(w[2].y));
    }"""
    module = compile_cl(source)
    assert rewrite(module, "split-convert-sat") == module
    for driver in (POCL_3, POCL_7):
        assert run_kernel(driver, source, np.zeros(12, np.float32), mended=[]).patches == set()


@pytest.mark.parametrize(
    ("driver", "route"), [(RUSTICL, "source"), (INTEL_CPU, "source"), (INTEL_CPU, "clang"), (POCL_3, "source")], ids=str
)
@pytest.mark.sample("intel-cpu-source")
def test_the_fix_for_wide_conversions_alone(driver, route):
    """NVIDIA's quirk uses it. Rusticl has the fault at every width, so it shows what the fix leaves."""
    pairs = [("float", "long"), ("float", "ulong"), *(("double", type) for type in INTEGERS if driver != RUSTICL)]
    calls = [convert_sat(*pair, *rest) for pair, *rest in spread((driver.name, route), pairs, SIZES, ROUNDINGS)]
    flags = ["--disable", "all", *forced("convert-wide-sat-nan")]
    assert find_mistakes(driver, route, calls, mended=flags) == ([], {"convert-wide-sat-nan"})
    if driver == RUSTICL:
        assert len(find_mistakes(driver, route, calls[:2])[0]) == 2
        assert find_mistakes(driver, route, [convert_sat("float", "int", 1, "")], mended=flags)[0]

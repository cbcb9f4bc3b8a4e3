"""A huge component in a vector's sin, cos, tan or sincos."""

import itertools
import math

import numpy as np
import pytest
from harness import INTEL_CPU, POCL_3, POCL_7, RUSTICL, compile_cl, rewrite
from sweeps import SIZES, Call, Sweep, forced, spread, vector

TINY = [1e-4, 0.0, 1e-30, -1e-6, 0.3, -0.7, 2.0, 100.0, 2.0**23 - 1]
HUGE = [2.0**23, -1e10, 1e20, 3e38, math.inf, math.nan]
# Each tiny value gets each huge one as a neighbour, and a long stretch has no huge one.
MIXED = [*itertools.chain.from_iterable(itertools.product(TINY, HUGE)), *TINY * 3]
ROWS = tuple((float(np.float32(x)),) for x in MIXED)
FUNCTIONS = {"sin": np.sin, "cos": np.cos, "tan": np.tan, "sincos_sin": np.sin, "sincos_cos": np.cos}
FUNCTIONS |= {"half_sin": np.sin, "half_cos": np.cos, "half_tan": np.tan}
SINCOS = "".join(
    f"__attribute__((overloadable)) {name} sincos_sin({name} x) {{ {name} c; return sincos(x, &c); }}\n"
    f"__attribute__((overloadable)) {name} sincos_cos({name} x) {{ {name} c; sincos(x, &c); return c; }}\n"
    for name in (vector("float", size) for size in SIZES)
)


def make_sweep(seed, functions=FUNCTIONS, sizes=SIZES[1:]):
    pairs = spread(seed, functions, sizes)
    sweep = Sweep(Call(name, "float", size, "float", ROWS, FUNCTIONS[name]) for name, size in pairs)
    sweep.source = SINCOS + sweep.source
    return sweep


def are_right(sweep, call, values):
    """Within a few units in the last place. The half_ functions promise much less, and nothing past 2^16."""
    x = sweep.windows(np.array(ROWS).ravel(), call.size)
    with np.errstate(invalid="ignore"):
        right = call.reference(x)
    if call.function.startswith("half_"):
        return np.isclose(values, right, rtol=1e-3, atol=0) | ~(abs(x) <= 2**16)
    return np.isclose(values, right, rtol=1e-6, atol=0, equal_nan=True)


@pytest.mark.parametrize(
    ("driver", "route"), [(POCL_3, "source"), (POCL_7, "source"), (POCL_7, "clang"), (POCL_7, "translator")], ids=str
)
@pytest.mark.sample("pocl-3.1-source")
def test_pocl_is_wrong_when_bare_and_right_when_mended(driver, route):
    sweep = make_sweep((driver.name, route))
    code = sweep.code(route)
    _, bare = sweep.run(driver, code)
    outcome, mended = sweep.run(driver, code, mended=[])
    assert outcome.patches == {"vector-sin"}
    for call, before, after in zip(sweep.calls, bare, mended, strict=True):
        assert call.function == "half_cos" or not are_right(sweep, call, before).all(), call  # it errs too little
        assert are_right(sweep, call, after).all(), call
        stays = ~sweep.windows(abs(np.array(MIXED)) >= 2**23, call.size).reshape(-1, call.size).any(axis=1)
        assert before[stays.repeat(call.size)].tobytes() == after[stays.repeat(call.size)].tobytes(), call


@pytest.mark.parametrize(("driver", "route"), [(INTEL_CPU, "source"), (INTEL_CPU, "clang")], ids=str)
@pytest.mark.long
def test_a_sound_driver_stays_right(driver, route):
    sweep = make_sweep(route, sizes=SIZES)
    outcome, results = sweep.run(driver, sweep.code(route), mended=forced("vector-sin"))
    assert outcome.patches == {"vector-sin"}
    for call, values in zip(sweep.calls, results, strict=True):
        assert are_right(sweep, call, values).all(), call


@pytest.mark.long
def test_rusticl_stays_right():
    sweep = make_sweep("rusticl", ["sincos_cos"], [2])
    outcome, (values,) = sweep.run(RUSTICL, sweep.source, mended=forced("vector-sin"))
    assert outcome.patches == {"vector-sin"}
    assert are_right(sweep, sweep.calls[0], values).all()


def test_scalars_doubles_and_other_functions_are_left_alone():
    module = compile_cl("""kernel void k(global float *f, global double2 *d, global float4 *v) {
        f[0] = sin(f[1]) + sincos(f[2], f + 3);
        d[0] = tan(d[1]) + sincos(d[2], d + 3);
        v[0] = sinpi(v[1]) + native_sin(v[2]) + sinh(v[3]);
    }""")
    assert rewrite(module, "vector-sin") == module

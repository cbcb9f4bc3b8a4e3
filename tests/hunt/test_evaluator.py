"""The evaluator against numpy, so that it is not its own judge; and what `spvmend check` does with it."""

import itertools

import numpy as np
import pytest
from harness import ROOT, TEST_PROGRAMS, run, spvmend

SCALARS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
REALS = [0.0, -0.0, 1, -1, 0.1, 0.5, -2.5, 3.5, 7.3, 1000.5, 6e4, 1e-3, np.inf, -np.inf, np.nan]
CORRECTLY_ROUNDED = {
    "FAdd": np.add,
    "FMul": np.multiply,
    "FDiv": np.divide,
    "OpenCL.sqrt": np.sqrt,
    "OpenCL.rint": np.rint,
    "OpenCL.floor": np.floor,
    "OpenCL.fmod": np.fmod,
    "OpenCL.nextafter": np.nextafter,
}
BOUNDED = {"OpenCL.sin": np.sin, "OpenCL.log": np.log, "OpenCL.atan2": np.arctan2, "OpenCL.pow": np.power}


def unsigned(values):
    return values.view(f"u{values.itemsize}")


def evaluate(name, columns, result_type):
    """The ideal results, and the text of what is allowed."""
    types = [SCALARS.index(np.dtype(each).str[1:]) for each in (columns[0].dtype, result_type)]
    lines = [" ".join(map(str, [name, *types, *row])) + "\n" for row in zip(*map(unsigned, columns), strict=True)]
    bits, allowed = zip(
        *map(str.split, run(TEST_PROGRAMS / "evaluate", input="".join(lines)).stdout.splitlines()), strict=True
    )
    return np.array([int(each) for each in bits], f"u{np.dtype(result_type).itemsize}").view(result_type), allowed


def crossed(values, dtype, count):
    return [np.array(column, dtype) for column in zip(*itertools.product(values, repeat=count), strict=True)]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("dtype", SCALARS[8:])
def test_floats(dtype):
    for name, function in (CORRECTLY_ROUNDED | BOUNDED).items():
        columns = crossed(REALS, dtype, function.nin)
        found, _ = evaluate(name, columns, dtype)
        if name in BOUNDED:
            np.testing.assert_array_max_ulp(found, function(*(each.astype("g") for each in columns)).astype(dtype), 1)
        else:
            np.testing.assert_array_equal(found, function(*columns), name)
    for other in SCALARS[8:]:
        (values,) = crossed([*REALS, 65520, 2049, 1e-7, 1e-40], dtype, 1)
        np.testing.assert_array_equal(evaluate("FConvert", [values], other)[0], values.astype(other))


@pytest.mark.parametrize("dtype", SCALARS[:8])
def test_integers(dtype):
    info = np.iinfo(dtype)
    sign = "s" if info.min else "u"
    a, b, c = crossed([info.min, info.min + 1, info.max // 3, info.max, 0, 1, 7, -3 if info.min else 100], dtype, 3)
    x, y, z = (each.astype(object) for each in (a, b, c))
    for name, right in {
        "ISub": a - b,
        "IMul": a * b,
        f"OpenCL.{sign}_max": np.maximum(a, b),
        f"OpenCL.{sign}_mul_hi": x * y >> info.bits,
        f"OpenCL.{sign}_rhadd": x + y + 1 >> 1,
        f"OpenCL.{sign}_mad_sat": np.clip(x * y + z, info.min, info.max),
        "OpenCL.popcount": [int(each).bit_count() for each in unsigned(a)],
    }.items():
        assert list(evaluate(name, [a, b, c], dtype)[0]) == list(right), name
    np.testing.assert_array_equal(evaluate(f"Convert{sign.upper()}ToF", [a], "f4")[0], a.astype("f4"))


def test_bounds_are_the_specification_s():
    _, (allowed,) = evaluate("OpenCL.sin", [np.array([1], "f4")], "f4")
    low, high = (float(np.float32(end)) for end in allowed.split(".."))
    ulp = 2.0**-24
    assert 3 * ulp < np.sin(1.0) - low <= 4 * ulp and 3 * ulp < high - np.sin(1.0) <= 4 * ulp
    assert evaluate("SDiv", crossed([-128, -1], "i1", 2), "i1")[1] == ("1", "?", "0", "1")


WRONG_RULES = {
    "overflow": ("match = OpenCL.s_abs_diff(a: int, b)\nreplace = OpenCL.s_abs(ISub(a, b))", "is 127, not -127"),
    "nan": ("match = FOrdLessThan(a: float, b)\nreplace = LogicalNot(FOrdGreaterThanEqual(a, b))", "for nan, "),
    "constant": ("match = SDiv(a: int, b)\nwhere = value(b) == 2\nreplace = ShiftRightArithmetic(a, 1)", ", 2 the"),
    "undefined": ("match = OpenCL.u_hadd(a: int, b)\nreplace = UDiv(a, ISub(b, b))", "is undefined"),
    "bound": ("match = OpenCL.exp(x: float32)\nreplace = OpenCL.exp2(FMul(x, 1.4426950408889634))", ".."),
    "native": ("match = OpenCL.sin(x: float)\nreplace = OpenCL.native_sin(x)", "native_sin may be less exact"),
    "pair": ("match = IAddCarry(a: int, b)\nreplace = pair(IAdd(a, b), ISub(a, a))", "second result is 0, not 1"),
    "each": ("match = GLSL.FMax(x: floatx3, y)\nreplace each = GLSL.FMin(x, y)", "in a shader"),
}
RIGHT_RULES = """
match   = OpenCL.exp(x: float32)
replace = FConvert(OpenCL.exp(FConvert(x): float64)): result
match   = SDiv(a: int, b)
replace = Select(IEqual(b, 0), 0, same(a, b))
match   = OpenCL.s_mul_hi(a: int32, b)
replace = same(b, a)
match   = OpenCL.s_mul_hi(a: int32, b)
replace = a
"""


def check(tmp_path, text):
    (tmp_path / "mine.rule").write_text(text + "\n")
    return spvmend("check", "mine.rule", cwd=tmp_path, check=False)


@pytest.mark.parametrize(("rule", "words"), WRONG_RULES.values(), ids=WRONG_RULES)
def test_a_wrong_rule_is_an_error_only_from_format_3_on(tmp_path, rule, words):
    done = check(tmp_path, f"format = 3\n{rule}")
    assert done.returncode == 1 and done.stderr.startswith("mine.rule:2: ") and words in done.stderr
    for header in ("# no format", "format = 2"):
        done = check(tmp_path, f"{header}\n{rule}")
        assert done.returncode == 0 and done.stderr.startswith("mine.rule:2: warning: ")
    done = check(tmp_path, f"format = 3\nchanges-results = yes\n{rule}")
    assert (done.returncode, done.stderr) == (0, "")


def test_a_rule_may_differ_within_the_bound_or_where_nothing_is_defined_or_where_it_is_never_reached(tmp_path):
    done = check(tmp_path, f"format = 3\n{RIGHT_RULES}")
    assert (done.returncode, done.stderr) == (0, "")


def test_the_shipped_rules_agree():
    assert spvmend("check", ROOT / "patches").stderr == ""

"""Many instructions with one long replacement become calls of one function."""

import numpy as np
import pytest
from harness import INTEL_CPU, POCL_7, compile_cl, disassemble, rewrite, run_kernel
from rule_texts import apply as apply
from rule_texts import make_module

LONG = "match = IAdd(a: int, b); when = IEqual(a, b); replace = ISub(a, b)"


def additions(count, **options):
    body = "".join(f"%n{i + 1} = OpIAdd %uint %n{i} %uint_{i};" for i in range(count))
    return make_module("uint", f"%n0 = OpNot %uint %a; {body} %r = OpNot %uint %n{count}", **options)


def counts(module, *opcodes):
    return tuple(disassemble(module).count(f"{opcode} ") for opcode in opcodes)


@pytest.mark.parametrize(
    ("rules", "count", "calls"),
    [
        ([LONG], 8, 8),
        ([LONG], 7, 0),
        (["match = IAdd(a: int, b); replace = ISub(a, b)"], 20, 0),
        ([f"match = IAdd(a: int, b); replace = ISub({'Not(' * 24}a{')' * 24}, b)"], 8, 8),
        ([LONG.replace("when", "where = constant(b); when")], 20, 0),
        ([LONG, "match = SNegate(IAdd(a: int, b)); replace = a"], 20, 0),
    ],
    ids=["branch", "few", "short", "long", "asks for a constant", "inside another pattern"],
)
def test_what_goes_into_a_function(apply, rules, count, calls):
    mended = apply(additions(count, kernel=True), *rules)
    assert counts(mended, "OpFunctionCall", "OpISub") == (calls, 1 if calls else count)


def test_each_type_and_decoration_has_its_own_function(apply):
    body = "".join(f"%i{n} = OpConvertFToU %uint %a; %l{n} = OpConvertFToU %ulong %a;" for n in range(8))
    module = make_module("float", f"OpDecorate %r SaturatedConversion; {body} %r = OpConvertFToU %uint %a", kernel=True)
    mended = apply(module, "match = ConvertFToU(x: float): int; when = IsNan(x); replace = same(FNegate(x))")
    assert counts(mended, "OpFunctionCall", "OpFNegate") == (17, 3)
    assert disassemble(mended).count("SaturatedConversion") == 2


SINES = """kernel void k(global float4 *w) {
    float4 x = w[0], cosine;
    #define STEP(n) w[n] = sin(x * n); w[n + 8] = sincos(x * n, &cosine); w[n + 16] = cosine;
    STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8)
}"""


@pytest.mark.parametrize("driver", [POCL_7, pytest.param(INTEL_CPU, marks=pytest.mark.long)], ids=str)
def test_the_function_computes_what_the_rule_says(driver):
    mended = rewrite(compile_cl(SINES, optimize="-O2"), "vector-sin")
    assert counts(mended, "DontInline", "fabs") == (2, 2)
    x = np.array([2.0**30, 2.0**-20, 0.5, -(2.0**-30)], np.float32)
    values = run_kernel(driver, mended, np.append(x, np.zeros(96, np.float32))).values[4:]
    angles = np.outer(np.arange(1, 9), x.astype(np.float64))
    np.testing.assert_allclose(values, np.ravel([np.sin(angles), np.sin(angles), np.cos(angles)]), rtol=1e-6)

"""A rule's `when`: the branch that it writes must be valid wherever it lands, and compute what it says."""

import numpy as np
import pytest
from harness import INTEL_CPU, POCL_7, compile_cl, disassemble, run_kernel
from rule_texts import apply as apply
from rule_texts import expression_of, make_module

KERNEL = {"kernel": True}
ZERO_IF_EQUAL = "match = IAdd(a: int, b); when = IEqual(a, b); replace = 0"


@pytest.mark.parametrize(
    ("rule", "operands", "body", "sides"),
    [
        (ZERO_IF_EQUAL, "uint uint", "%r = OpIAdd %uint %a %b", ["CopyObject(0)", "IAdd(a, b)"]),
        (ZERO_IF_EQUAL, "v2uint v2uint", "%r = OpIAdd %v2uint %a %b", ["CopyObject([0])", "IAdd(a, b)"]),
        (
            "match = ConvertFToU(x: float): int; when = IsNan(x); replace = same(FNegate(x))",
            "float",
            "OpDecorate %r SaturatedConversion; %r = OpConvertFToU %uint %a",
            ["ConvertFToU(FNegate(a)): uint @SaturatedConversion", "ConvertFToU(a): uint @SaturatedConversion"],
        ),
        (
            "match = IAddCarry(a: int, b); when = IEqual(a, b); replace = pair(a, b)",
            "uint uint",
            "%r = OpIAddCarry %pair_uint %a %b",
            ["CompositeConstruct(a, b)", "IAddCarry(a, b)"],
        ),
    ],
    ids=["scalar", "vector", "decorated", "pair"],
)
def test_a_phi_joins_the_replacement_and_the_original(apply, rule, operands, body, sides):
    result = expression_of(apply(make_module(operands, body, **KERNEL), rule))
    assert result == f"Phi({sides[0]}, Label(), {sides[1]}, Label())"


def test_an_instruction_with_no_result_needs_no_phi(apply):
    module = make_module("ptr_uint uint", "OpAtomicStore %a %uint_2 %uint_0 %b", **KERNEL)
    rule = "match = AtomicStore(p: any, s, o, v: int); when = IEqual(v, 0); replace = same(p, s, o, Not(v))"
    assert expression_of(apply(module, rule)) == "AtomicStore(a, 2, 0, Not(b)); AtomicStore(a, 2, 0, b)"


def test_a_shader_takes_the_next_rule(apply):
    module = make_module("uint uint", "%r = OpIAdd %uint %a %b")
    rules = f"{ZERO_IF_EQUAL}; match = IAdd(a: int, b); replace = ISub(a, b)"
    assert expression_of(apply(module, rules)) == "ISub(a, b)"


def test_when_is_still_free_as_a_name(apply):
    module = make_module("uint uint", "%r = OpIAdd %uint %a %b")
    assert (
        expression_of(apply(module, "match = IAdd(a: int, b); let when = Not(b); replace = Not(when)")) == "Not(Not(b))"
    )


LOOP = """kernel void k(global uint2 *w) {
    uint2 x = w[get_global_id(0)];
    #pragma unroll 1
    for (uint i = 0; i < w[8].x; i++)
        x = x.x & 4 ? x.yx ^ i : (x ^ 5) ^ (x >> 1);
    w[get_global_id(0)] = x;
}"""
# The second rule cuts both sides of the first one's branch.
ODD_ADDS = """match = BitwiseXor(a: int32x2, b); when = IEqual(BitwiseAnd(BitwiseXor(a, b), 3), 3)
    replace = IAdd(BitwiseXor(a, b), 9)"""
CUTS_AGAIN = (
    "match = BitwiseXor(a: int32x2, b); when = ULessThan(a, b); replace = ISub(BitwiseOr(a, b), BitwiseAnd(a, b))"
)


def loop_in_python(x):
    def xor(a, b):
        return (a ^ b) + 9 * ((a ^ b) & 3 == 3).any()

    for i in range(6):
        x = xor(x[::-1], i) if x[0] & 4 else xor(xor(x, 5), x >> 1)
    return x


@pytest.mark.parametrize(("driver", "producer"), [(POCL_7, "clang"), (INTEL_CPU, "translator")], ids=str)
def test_cuts_in_a_loop_compute_what_the_rule_says(apply, driver, producer):
    rows = np.array([[3 * i, 7 * i + 1] for i in range(8)], np.uint32)
    mended = apply(compile_cl(LOOP, producer=producer), ODD_ADDS, CUTS_AGAIN)
    values = run_kernel(driver, mended, np.append(rows, [6, 0]).astype(np.uint32), items=8).values
    assert values[:16].tolist() == np.ravel([loop_in_python(row) for row in rows]).tolist()


@pytest.mark.parametrize("driver", [POCL_7, INTEL_CPU], ids=str)
def test_the_modules_own_phis_follow_a_cut(apply, driver):
    module = compile_cl(LOOP, optimize="-O2")
    mended = apply(module, CUTS_AGAIN, CUTS_AGAIN)
    assert 0 < disassemble(module).count("OpPhi") < disassemble(mended).count("OpPhi")
    buffer = np.array([*range(3, 67, 4), 6, 0], np.uint32)
    before, after = (run_kernel(driver, code, buffer, items=8).values.tolist() for code in (module, mended))
    assert before == after != buffer.tolist()

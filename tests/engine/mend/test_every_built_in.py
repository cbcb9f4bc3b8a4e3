"""The table of built-ins, against clang's header, and a rule's reach in OpenCL C, on real drivers."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from harness import INTEL_CPU, OPENCL_DRIVERS, POCL_7, compile_cl, run, run_kernel, scratch_file, spvmend

GRAMMAR = Path("/usr/include/spirv/unified1/extinst.opencl.std.100.grammar.json")
UNTYPED = {"'p'", "'ptr'", "'iptr'", "'exp'", "'signp'", "'quo'", "'cosval'"}
NOT_FOR_SOURCE = {"printf", "prefetch"}
CORE = {
    "IsNan|IsInf|IsFinite|IsNormal|SignBitSet": "a: float",
    "FOrdEqual|FUnordNotEqual|FOrdNotEqual|FOrdLessThan|FOrdLessThanEqual|Dot": "a: float, b",
    "FOrdGreaterThan|FOrdGreaterThanEqual|Ordered|Unordered": "a: float, b",
    "GroupAll|GroupAny": "s, a: bool",
    "GroupIAdd|GroupSMin|GroupUMin|GroupSMax|GroupUMax": "s, o, a: int",
    "GroupFAdd|GroupFMin|GroupFMax": "s, o, a: float",
    "GroupBroadcast": "s, a: int|float, i: any",
}
CONVERSIONS = {
    "ConvertFToS|ConvertFToU": "float): int",
    "ConvertSToF|ConvertUToF": "int): float",
    "SConvert|UConvert|SatConvertSToU|SatConvertUToS": "int): int",
    "FConvert": "float): float",
}
SIZES = ["", "2", "3", "4", "8", "16"]
INTEGERS = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"]


def rule_that_keeps(instruction, operands):
    names = ", ".join(operand.split(":")[0] for operand in operands.split(", "))
    return f"match = {instruction}({operands})\nlet kept = same({names})\nreplace = kept\n"


def operands_of(instruction):
    for index, operand in enumerate(instruction["operands"]):
        is_literal = operand["kind"] != "IdRef"
        yield f"a{index}" + ("" if is_literal else ": any" if operand["name"] in UNTYPED else ": int|float")


@pytest.fixture
def everything(config_folder):
    """The text before a program that can call any built-in, when a rule replaces each with itself."""
    instructions = json.loads(GRAMMAR.read_text())["instructions"]
    rules = [
        rule_that_keeps(f"OpenCL.{each['opname']}", ", ".join(operands_of(each)))
        for each in instructions
        if each["opname"] not in NOT_FOR_SOURCE
    ]
    rules += [rule_that_keeps(*each) for each in CORE.items()]
    rules += [
        f"match = {names}(a: {types}\nlet kept = same(a)\nreplace = kept\n" for names, types in CONVERSIONS.items()
    ]
    (config_folder / "keep.rule").write_text("\n".join(rules))
    source = '#include "unknown.h"\n'
    return spvmend("rewrite", scratch_file(source, ".cl"), "--patch", "keep").stdout.removesuffix(source)


def signatures(text):
    text = re.sub(r"__attribute__ *\(\((\w|\([^()]*\)|[, ])*\)\)|\bconst\b|__private|__generic", " ", text)
    found = set()
    for result, name, parameters in re.findall(r"(\w+)\s+\(?(\w+)\)?\s*\(([^(){};]*)\)\s*;", text):
        types = (re.sub(r"unsigned (\w+)", r"u\1", each).replace("*", " * ").split() for each in parameters.split(","))
        found.add((name, result, *(" ".join(words[: words.index("*") + 1 if "*" in words else 1]) for words in types)))
    return found


def preprocessed(text, *flags):
    return run("clang-15", "--target=spir64", "-E", "-P", *flags, scratch_file(text, ".cl")).stdout


def test_the_table_has_the_overloads_of_clangs_header(everything):
    """A compiler that forgets overloads would quietly convert the operands of one that is missing."""
    ours, theirs = set(), set()
    for standard in ("-cl-std=CL1.2", "-cl-std=CL2.0"):
        lines = preprocessed(everything, standard).splitlines()
        ours |= signatures("\n".join(line for line in lines if line.startswith("__attribute__((__overloadable__)) ")))
        theirs |= signatures(preprocessed("#include <opencl-c.h>\n", standard, "-cl-no-stdinc"))
    names = {each[0] for each in ours}
    assert len(names) > 700
    # The specification has neither, and clang's own table of built-ins lacks them.
    missing = {each for each in theirs - ours if each[0] in names and not each[0].startswith("fast_")}
    assert not missing
    assert not {each for each in ours - theirs if not each[0].startswith("work_group_") and "*" not in "".join(each)}


@pytest.mark.long
@pytest.mark.parametrize("driver", OPENCL_DRIVERS, ids=str)
@pytest.mark.parametrize("standard", ["CL1.1", "CL3.0"])
def test_every_overload_builds(everything, driver, standard):
    source = everything + "kernel void k(global int *w) { w[0] = max((int2)(w[0]), 7).y + convert_int_rtp(0.5f); }"
    options = f"-Werror -cl-std={standard}"
    assert run_kernel(driver, source, np.zeros(1, np.int32), options=options).values[0] == 8


MARKS = """
match   = OpenCL.s_max(a: int, b)
replace = IAdd(same(a, b), 1)

match   = OpenCL.u_max(a: int, b)
replace = IAdd(same(a, b), 2)

match   = OpenCL.fmax(a: float, b)
where   = lanes != 3
replace = FAdd(same(a, b), 3)
"""


def last(expression, size):
    return f"{expression}.s{int(size) - 1:x}" if size else expression


@pytest.mark.parametrize("driver", OPENCL_DRIVERS, ids=str)
def test_a_users_rule_reaches_every_width_and_size_and_tells_signs_apart(config_folder, driver):
    (config_folder / "marks.rule").write_text(MARKS)
    calls = {}
    for size in SIZES:
        for scalar in [*INTEGERS, "float"]:
            mark = 0 if scalar == "float" else 2 if scalar[0] == "u" else 1
            for second in {scalar + size, scalar}:
                calls[last(f"max(({scalar}{size})(x), ({second})(20))", size)] = 20 + mark
        calls[last(f"fmax((float{size})(x), 20.0f)", size)] = 20 if size == "3" else 23
        calls[last(f"min((int{size})(x), 20)", size)] = 5
    body = "".join(f"w[{index}] = {call};\n" for index, call in enumerate(calls))
    # Without AVX-512, PoCL warns of each call on a wide vector.
    source = f'#pragma clang diagnostic ignored "-Wpsabi"\nkernel void k(global int *w) {{ int x = w[0];\n{body}}}'
    buffer = np.full(len(calls), 5, np.int32)
    outcome = run_kernel(driver, source, buffer, mended=["--patch", "marks"], options="-Werror")
    assert dict(zip(calls, outcome.values, strict=True)) == calls


# One of each thing that the printer can say, as `OpenCL.rotate(a, b)` and `OpenCL.hypot(x, y)`.
TERMS = """
match = OpenCL.rotate(a: int, b)
let product  = IMul(IAdd(a, 0x7f), ISub(Not(b), SNegate(a)))
let shifted  = BitwiseXor(ShiftRightArithmetic(product, 3), ShiftLeftLogical(ShiftRightLogical(b, 1), 2))
let divided  = IAdd(IAdd(SDiv(shifted, 3), UDiv(a, 5)), IAdd(SRem(b, -7), UMod(b, 9)))
let narrow   = SConvert(UConvert(divided): int8): result
let limited  = UConvert(SatConvertSToU(a): int8): result
let unsigned = LogicalOr(ULessThan(a, b), LogicalNot(UGreaterThanEqual(divided, 100)))
let signed   = LogicalNotEqual(SLessThanEqual(a, b), INotEqual(BitwiseAnd(a, 1), 0))
let chosen   = Select(unsigned, volatile(narrow), Select(signed, OpenCL.s_abs(divided), BitCount(b): result))
replace      = BitwiseOr(IAdd(chosen, limited), ConvertFToU(ConvertUToF(BitwiseAnd(a, 8)): float32): result)

match = OpenCL.hypot(x: float, y)
where = lanes == 4
let turned = VectorShuffle(x, y, 7, 0, 2, 5)
let less   = FOrdLessThan(x, y)
let mixed  = CompositeInsert(Dot(x, y), turned, 1)
let flags  = CompositeConstruct(CompositeExtract(less, 3), Any(less), All(less), CompositeExtract(IsNan(x), 0))
replace    = Select(flags, mixed, FNegate(splat(CompositeExtract(y, 2))))

match = OpenCL.hypot(x: float, y)
where = lanes == 2
replace each = OpenCL.fmod(FMul(x, 0.25), FSub(y, 0.5))

match = OpenCL.hypot(x: float, y)
when  = FUnordGreaterThan(x, 0)
replace = Select(SignBitSet(y), FDiv(x, 4), Bitcast(BitwiseXor(Bitcast(y): int, 1 << bits - 1)): result)
"""
KINDS = ["char", "ushort", "int3", "uchar4", "long2", "float", "float2", "float4", "double4", "double3"]


@pytest.mark.parametrize("driver", [INTEL_CPU, pytest.param(POCL_7, marks=pytest.mark.long)], ids=str)
def test_both_routes_compute_the_same(config_folder, driver):
    (config_folder / "terms.rule").write_text(TERMS)
    body = ""
    for index, kind in enumerate(KINDS):
        scalar, size = re.fullmatch(r"([a-z]+)(\d*)", kind).groups()
        is_float = scalar in ("float", "double")
        # Clang writes invalid SPIR-V for a conversion of a type to itself.
        to_kind, to_long = ("", "") if scalar == "long" else (f"convert_{kind}", f"convert_long{size}")
        a, b = (f"{to_kind}(vload{size}(0, in + {at}))" if size else f"({kind})in[{at}]" for at in (0, 4))
        value = f"{to_long}(hypot({a}, {b}) * 16)" if is_float else f"{to_long}(rotate({a}, {b}))"
        body += f"vstore{size}({value}, 0, out + {4 * index});\n" if size else f"out[{4 * index}] = {value};\n"
    width = 8 + 4 * len(KINDS)
    source = (
        f"kernel void k(global long *w) {{ global long *in = w + {width} * get_global_id(0), *out = in + 8;\n{body}}}"
    )
    buffer = np.random.default_rng(1).integers(-30000, 30000, (64, width))
    buffer[:, 8:] = 0

    def values(code, flags):
        return run_kernel(driver, code, buffer, items=64, mended=flags).values

    from_source = values(source, ["--patch", "terms"])
    differs = from_source != values(compile_cl(source, producer="translator"), ["--patch", "terms"])
    assert {KINDS[(place % width - 8) // 4] for place in np.flatnonzero(differs)} == set()
    assert np.count_nonzero(from_source != values(source, None)) > 64 * len(KINDS)

"""Each feature of docs/rules.md: a function before and after a rule, and near misses that must stay as they are."""

import re

import numpy as np
import pytest
from harness import (
    LAVAPIPE_26,
    ROOT,
    VALIDATION,
    compile_glsl,
    disassemble,
    rewrite,
    run_kernel,
    scratch_file,
    spvmend,
)
from rule_texts import apply as apply
from rule_texts import declarations_of, expression_of, make_module

ADD = "%r = OpIAdd %uint %a %b"
FLOAT_ADD = "%r = OpFAdd %float %a %b"
ROUND_TRIP = "%f1 = OpConvertSToF %float %a; %r = OpConvertFToS %uint %f1"
TO_UINT = "%r = OpConvertFToU %uint %a"
SATURATED = f"OpDecorate %r SaturatedConversion; {TO_UINT}"
ROUNDED = f"OpDecorate %r FPRoundingMode RTP; {TO_UINT}"
SUBGROUP_MAX = "%r = OpGroupFMax %float %uint_3 Reduce %a"
KERNEL = {"kernel": True}
GROUPS = {"kernel": True, "capabilities": "Groups"}


def case(name, rule, operands, body, after, options=None):
    """`after` is None for a near miss."""
    return pytest.param(rule, operands, body, after, options or {}, id=name)


NARROW = "match = IAdd|ISub(a: int8|int16, b); replace = same(b, a)"
SQUARE = "match = IMul(x: int, x); replace = Not(x)"
IS_ZERO = "match = IEqual(x: int, 0); replace = ULessThan(x, 1)"
NESTED = "match = ConvertFToS(f = ConvertSToF(x: int): float): int; replace = ConvertFToS(FAdd(f, 0)): result"
PLAIN_CONVERSION = "match = ConvertFToU(x: float): int; replace = ConvertFToS(x): result"
SATURATING = "match = ConvertFToU(x: float): int @SaturatedConversion; replace = ConvertFToS(x): result"
ROUNDING = "match = ConvertFToU(x: float): int @FPRoundingMode(FPRoundingMode.RTP); replace = 1"
REDUCTION = "match = GroupFMax(Scope.Subgroup, GroupOperation.Reduce, x: float); replace = x"
BY_257 = "match = UDiv(x: int, 257); replace = 0"
PATTERNS = [
    case("op-prefix", "match = OpIAdd(a: int, b); replace = OpISub(a, b)", "uint uint", ADD, "ISub(a, b)"),
    case("other-opcode", "match = ISub(a: int, b); replace = a", "uint uint", ADD, None),
    case("alternatives", NARROW, "ushort ushort", "%r = OpISub %ushort %a %b", "ISub(b, a)"),
    case("other-width", NARROW, "uint uint", ADD, None),
    case("size", "match = Not(a: int32x2); replace = 1", "v2uint", "%r = OpNot %v2uint %a", "CopyObject([1])"),
    case("other-size", "match = Not(a: intx3); replace = 1", "v2uint", "%r = OpNot %v2uint %a", None),
    case("only-scalars", "match = Not(a: intx1); replace = 1", "v2uint", "%r = OpNot %v2uint %a", None),
    case("same-value", SQUARE, "uint", "%r = OpIMul %uint %a %a", "Not(a)"),
    case("two-values", SQUARE, "uint uint", "%r = OpIMul %uint %a %b", None),
    case("constant", IS_ZERO, "uint", "%r = OpIEqual %bool %a %uint_0", "ULessThan(a, 1)"),
    case("vector-constant", IS_ZERO, "v2uint", "%r = OpIEqual %v2bool %a %v2uint_0_0", "ULessThan(a, [1])"),
    case(
        "constructed-constant",
        IS_ZERO,
        "v2uint",
        "%z = OpCompositeConstruct %v2uint %uint_0 %uint_0; %r = OpIEqual %v2bool %a %z",
        "ULessThan(a, [1])",
    ),
    case(
        "constructed-from-a-variable",
        IS_ZERO,
        "v2uint uint",
        "%z = OpCompositeConstruct %v2uint %uint_0 %b; %r = OpIEqual %v2bool %a %z",
        None,
    ),
    case("uneven-constant", IS_ZERO, "v2uint", "%r = OpIEqual %v2bool %a %v2uint_0_1", None),
    case("swapped", IS_ZERO, "uint", "%r = OpIEqual %bool %uint_0 %a", None),
    case("specialisable", IS_ZERO, "uint", "%s = OpSpecConstant %uint 0; %r = OpIEqual %bool %a %s", None),
    case("negative", "match = IMul(x: int, -1); replace = SNegate(x)", "uchar", "%r = OpIMul %uchar %a %uchar_255",
         "SNegate(a)"),
    case("constant-too-wide", BY_257, "uchar", "%r = OpUDiv %uchar %a %uchar_1", None),
    case("real", "match = FMul(x: float, -0.5); replace = x", "half", "%r = OpFMul %half %a %half_n0_5",
         "CopyObject(a)"),
    case("untyped-name", "match = ShiftLeftLogical(a: int, b); replace = a", "ulong uint",
         "%r = OpShiftLeftLogical %ulong %a %b", None),
    case("second-type", "match = ShiftLeftLogical(a: int, b: int); replace = IAdd(a, UConvert(b): a)", "ulong uint",
         "%r = OpShiftLeftLogical %ulong %a %b", "IAdd(a, UConvert(b): ulong)"),
    case("nested", NESTED, "uint", ROUND_TRIP, "ConvertFToS(FAdd(ConvertSToF(a): float, 0)): uint"),
    case("other-nested", NESTED, "uint", ROUND_TRIP.replace("SToF", "UToF"), None),
    case("rounded-nested", NESTED, "uint", f"OpDecorate %f1 FPRoundingMode RTZ; {ROUND_TRIP}", None, KERNEL),
    case("through-sign-cast", "match = SNegate(Not(x: int)); replace = IAdd(x, 1)", "uint",
         "%n = OpNot %uint %a; %s = OpBitcast %int %n; %r = OpSNegate %int %s", "Bitcast(IAdd(a, 1)): int"),
    case("glsl", "match = GLSL.FAbs(x: float); replace = GLSL.FMax(x, FNegate(x))", "float",
         "%r = OpExtInst %float %glsl FAbs %a", "FMax(a, FNegate(a))"),
    case("opencl", "match = OpenCL.fabs(x: float); replace = OpenCL.copysign(x, 1)", "float",
         "%r = OpExtInst %float %opencl fabs %a", "copysign(a, 1)", KERNEL),
    case("same-number-in-other-set", "match = GLSL.FAbs(x: float); replace = x", "float",
         "%r = OpExtInst %float %opencl asinh %a", None, KERNEL),
    case("decoration", SATURATING, "float", SATURATED, "ConvertFToS(a): uint", KERNEL),
    case("decoration-absent", SATURATING, "float", TO_UINT, None, KERNEL),
    case("saturation-unnamed", PLAIN_CONVERSION, "float", SATURATED, None, KERNEL),
    case("rounding-unnamed", PLAIN_CONVERSION, "float", ROUNDED, None, KERNEL),
    case("rounding", ROUNDING, "float", ROUNDED, "CopyObject(1)", KERNEL),
    case("other-rounding", ROUNDING, "float", ROUNDED.replace("RTP", "RTN"), None, KERNEL),
    case("named-scope", "match = GroupFMax(scope, how, x: float); replace = FNegate(GroupFMin(scope, how, FNegate(x)))",
         "float", SUBGROUP_MAX, "FNegate(GroupFMin(3, Reduce, FNegate(a)))", GROUPS),
    case("fixed-scope", REDUCTION, "float", SUBGROUP_MAX, "CopyObject(a)", GROUPS),
    case("other-scope", REDUCTION, "float", SUBGROUP_MAX.replace("uint_3", "uint_2"), None, GROUPS),
    case("other-literal", REDUCTION, "float", SUBGROUP_MAX.replace("Reduce", "InclusiveScan"), None, GROUPS),
    case("any", "match = AtomicIIncrement(p: any, scope, order): int; replace = AtomicIAdd(p, scope, order, 1: result)",
         "ptr_uint", "%r = OpAtomicIIncrement %uint %a %uint_2 %uint_0", "AtomicIAdd(a, 2, 0, 1)"),
    case("signed-atomic", "match = AtomicIAdd(p: any, scope, order, v: int);"
         "replace = AtomicISub(p, scope, order, SNegate(v))", "ptr_int int",
         "%r = OpAtomicIAdd %int %a %uint_2 %uint_0 %b",
         "AtomicISub(a, 2, 0, Bitcast(SNegate(Bitcast(b): uint)): int)"),
    case("no-result", "match = AtomicStore(p: any, scope, order, v: any); replace = AtomicStore(p, 1, order, v)",
         "ptr_int int", "OpAtomicStore %a %uint_2 %uint_0 %b", "AtomicStore(a, 1, 0, b)"),
]  # fmt: skip

WIDENING = (
    "match = IMul(a: int8|int16|int32, b); replace = UConvert(IMul(UConvert(a): wide, UConvert(b): wide)): narrow"
)
IN_32_BITS = "match = SNegate(a: int8|int32); replace = SConvert(Not(SConvert(a): int32)): result"
TYPES = [
    case("wide-and-narrow", WIDENING, "v3uchar v3uchar", "%r = OpIMul %v3uchar %a %b",
         "UConvert(IMul(UConvert(a): v3ushort, UConvert(b): v3ushort)): v3uchar"),
    case("fixed-width", IN_32_BITS, "uchar", "%r = OpSNegate %uchar %a", "SConvert(Not(SConvert(a): uint)): uchar"),
    case("empty-conversion", IN_32_BITS, "uint", "%r = OpSNegate %uint %a", "CopyObject(Not(a))"),
    case("as-wide", "match = FNegate(x: float); replace = Bitcast(BitwiseXor(Bitcast(x): int, 1 << bits - 1)): x",
         "v2half", "%r = OpFNegate %v2half %a", "Bitcast(BitwiseXor(Bitcast(a): v2ushort, [32768])): v2half"),
    case("components", "match = Not(x: int32x1); replace = Bitcast(Not(Bitcast(x): int16x2)): result", "uint",
         "%r = OpNot %uint %a", "Bitcast(Not(Bitcast(a): v2ushort)): uint"),
    case("signed", "match = SDiv(a: int, b); replace = UDiv(a, 3)", "int int", "%r = OpSDiv %int %a %b",
         "Bitcast(UDiv(Bitcast(a): uint, 3)): int"),
    case("typed-number", "match = FNegate(x: float); replace = ConvertUToF(3: int): x", "double",
         "%r = OpFNegate %double %a", "ConvertUToF(3): double"),
    case("bool", "match = LogicalNot(p: bool); replace = LogicalNotEqual(p, 1)", "bool", "%r = OpLogicalNot %bool %a",
         "LogicalNotEqual(a, ConstantTrue())"),
]  # fmt: skip

BY_KIND = "match = FNegate(x: float32); replace = if(kernel, OpenCL.fabs(x), GLSL.FAbs(x))"
UNFUSED = "match = FAdd(a: float, b); replace = FSub(a, FMul(b, -1) @NoContraction)"
BY_POWER = "match = UDiv(x: int, y); where = value(y) > 0; where = value(y) & value(y) - 1 == 0; replace = value(y)"
IF_CONSTANT = "match = IAdd(a: int, b); replace = if(constant(b), a, b)"
EXPRESSIONS = [
    case("let", "match = IAdd(a: int, b); let n = 2; let twice = IMul(a, n); replace = ISub(twice, twice)", "uint uint",
         ADD, "ISub(IMul(a, 2), IMul(a, 2))"),
    case("where", "match = IAdd(a: int, b); where = bits == 32 and lanes == 1; replace = 1", "uint uint", ADD,
         "CopyObject(1)"),
    case("where-not", "match = IAdd(a: int, b); where = bits == 32; where = lanes > 1; replace = 1", "uint uint", ADD,
         None),
    case("first-wins", "match = IAdd(a: int, b); where = kernel; replace = 1; match = IAdd(a: int, b); replace = 2;"
         "match = IAdd(a: int, b); replace = 3", "uint uint", ADD, "CopyObject(2)"),
    case("each", "match = IAdd(a: int, b); replace each = IAdd(a, lanes * 10 + lanes(a))", "v2uint v2uint",
         "%r = OpIAdd %v2uint %a %b",
         "CopyObject(CompositeConstruct(IAdd(CompositeExtract(a, 0), 21), IAdd(CompositeExtract(a, 1), 21)))"),
    case("each-of-a-scalar", "match = IAdd(a: int, b); replace each = ISub(a, b)", "uint uint", ADD, "ISub(a, b)"),
    case("no-contraction", UNFUSED, "float float", FLOAT_ADD, "FSub(a, FMul(b, -1) @NoContraction)"),
    case("no-contraction-in-a-kernel", UNFUSED, "float float", FLOAT_ADD, "FSub(a, FMul(b, -1))", KERNEL),
    case("no-contraction-passes-on", "match = FAdd(a: float, b); replace = FSub(a, Select(IsNan(b), b, FNegate(b)))",
         "float float", f"OpDecorate %r NoContraction; {FLOAT_ADD}",
         "FSub(a, Select(IsNan(b), b, FNegate(b) @NoContraction)) @NoContraction"),
    case("new-decorations", "match = ConvertFToU(x: float): int;"
         "replace = ConvertFToS(x): result @SaturatedConversion @FPRoundingMode(FPRoundingMode.RTZ)", "float", TO_UINT,
         "ConvertFToS(a): uint @SaturatedConversion @FPRoundingMode.RTZ", KERNEL),
    case("same-keeps-decorations", "match = ConvertFToU(x: float): int; replace = Not(same(FNegate(x)))", "float",
         f"OpDecorate %r SaturatedConversion; {ROUNDED}",
         "Not(ConvertFToU(FNegate(a)): uint @SaturatedConversion @FPRoundingMode.RTP)", KERNEL),
    case("no-wrap-is-dropped", "match = IAdd(a: int, b); replace = ISub(a, SNegate(b))", "uint uint",
         f"OpDecorate %r NoSignedWrap; {ADD}", "ISub(a, SNegate(b))", {"target": "spv1.4"}),
    case("pair", "match = SMulExtended(a: int, b); replace = pair(b, Not(b))", "int int",
         "%r = OpSMulExtended %pair_int %a %b",
         "CompositeConstruct(Bitcast(Bitcast(b): uint): int, Bitcast(Not(Bitcast(b): uint)): int)"),
    case("splat", "match = VectorTimesScalar(v: float, s: floatx1); where = bits == bits(s);"
         "replace = FMul(v, splat(s))",
         "v3float float", "%r = OpVectorTimesScalar %v3float %a %b", "FMul(a, CompositeConstruct(b, b, b))"),
    case("volatile", "match = IAdd(a: int, b); replace = IAdd(volatile(a), b)", "uint uint", ADD,
         "Store(variable, a, Volatile); IAdd(Load(variable, Volatile), b)"),
    case("store", "match = GLSL.Modf(x: float, p: any); let whole = GLSL.Trunc(x); store p = whole;"
         "replace = FSub(x, whole)", "float ptr_float", "%r = OpExtInst %float %glsl Modf %a %b",
         "Store(b, Trunc(a)); FSub(a, Trunc(a))"),
    case("if-kernel", BY_KIND, "float", "%r = OpFNegate %float %a", "fabs(a)", KERNEL),
    case("if-shader", BY_KIND, "float", "%r = OpFNegate %float %a", "FAbs(a)"),
    case("is-constant", IF_CONSTANT, "uint", "%r = OpIAdd %uint %a %uint_5", "CopyObject(a)"),
    case("is-not-constant", IF_CONSTANT, "uint uint", ADD, "CopyObject(b)"),
    case("value", BY_POWER, "uint", "%r = OpUDiv %uint %a %uint_8", "CopyObject(8)"),
    case("other-value", BY_POWER, "uint", "%r = OpUDiv %uint %a %uint_6", None),
    case("value-is-signed", BY_POWER, "uchar", "%r = OpUDiv %uchar %a %uchar_128", None),
    case("no-value", BY_POWER, "uint uint", "%r = OpUDiv %uint %a %b", None),
    case("shuffle", "match = Not(v: intx2); replace = VectorShuffle(v, v, 1, 2)", "v2uint", "%r = OpNot %v2uint %a",
         "VectorShuffle(a, a, 1, 2)"),
]  # fmt: skip


@pytest.mark.parametrize(("rule", "operands", "body", "after", "options"), PATTERNS + TYPES + EXPRESSIONS)
def test_rule(apply, rule, operands, body, after, options):
    module = make_module(operands, body, **options)
    mended = apply(module, rule)
    if after is None:
        assert mended == module
    else:
        assert expression_of(mended) == after


@pytest.mark.parametrize(
    ("type", "number", "value"),
    [
        ("ulong", "2 + 3 * 4 - 6 / 4", "13"),
        ("ulong", "(2 + 3) * -4 / -3", "6"),
        ("ulong", "10 - 3 - 2", "5"),
        ("ulong", "1 << 2 + 1 | 0xF0 & 0x3c", "56"),
        ("ulong", "-1 >> 60", "15"),
        ("ulong", "0xffffffffffffffff + 3 + (1 << 64)", "2"),
        ("ulong", "(1 << 63) / -1", str(2**63)),
        ("ulong", "(1 < 2) + (2 <= 2) + (3 > 2) + (2 >= 3) + (1 != 1) + (0.5 == 0x1p-1) + (nan == nan)", "4"),
        ("ulong", "(not 1 == 2) + (1 or 1 / 0) + (0 and 1 / 0) + (0 or 1 and 0) + shader", "3"),
        ("uchar", "-2", "254"),
        ("double", "1 / 4.0 + pow2(-3) + 1e1", "10.375"),
        ("float", "-inf", "-0x1p+128"),
        ("float", "nan", "0x1.8p+128"),
        ("float", "-0.0", "-0"),
        ("half", "0.1", "0x1.998p-4"),
        ("half", "2049", "0x1p+11"),
        ("half", "65519", "0x1.ffcp+15"),
        ("half", "65520", "0x1p+16"),
        ("half", "pow2(-24)", "0x1p-24"),
    ],
)
def test_numbers(apply, type, number, value):
    module = make_module(type, f"%r = OpCopyObject %{type} %a")
    kind = "int" if type.startswith("u") else "float"
    assert expression_of(apply(module, f"match = CopyObject(x: {kind}); replace = {number}")) == f"CopyObject({value})"


def test_the_documented_example_serves_every_width_and_size(apply):
    example = re.search(r"```\n(.*?)```", (ROOT / "docs/rules.md").read_text(), re.DOTALL)[1]
    for type, top in (("uchar", "7"), ("v4ulong", "[63]")):
        mended = apply(make_module(type, f"%r = OpExtInst %{type} %glsl SSign %a"), example)
        assert expression_of(mended) == (
            f"BitwiseOr(ShiftRightArithmetic(a, {top}), ShiftRightLogical(SNegate(a), {top}))"
        )


@pytest.mark.parametrize(
    ("replacement", "options", "added"),
    [
        ("GLSL.SAbs(a)", {}, {"GLSL.std.450"}),
        ("OpenCL.s_abs(a)", KERNEL, {"OpenCL.std"}),
        ("UConvert(UConvert(UConvert(a): int8): int64): result", {}, {"Int8", "Int64"}),
        ("ConvertFToU(FConvert(ConvertUToF(a): float16): float64): result", {}, {"Float16", "Float64"}),
        ("GroupNonUniformShuffle(Scope.Subgroup, a, b)", {}, {"GroupNonUniformShuffle"}),
        ("if(bits > 32, UConvert(UConvert(a): int8): result, Not(a))", {}, set()),
    ],
)
def test_a_rule_adds_what_it_needs_and_no_more(apply, replacement, options, added):
    module = make_module("uint uint", ADD, **options)
    mended = apply(module, f"match = IAdd(a: int32x1, b); replace = {replacement}")
    assert mended != module
    assert declarations_of(mended) - declarations_of(module) == added


@pytest.mark.parametrize(
    ("replacement", "options", "reason"),
    [
        ("OpenCL.s_abs(a)", {}, "cannot have s_abs"),
        ("GLSL.SAbs(a)", KERNEL, "cannot have SAbs"),
        ("GroupNonUniformShuffle(Scope.Subgroup, a, 1)", {"target": "spv1.0"}, "cannot have GroupNonUniformShuffle"),
        ("Bitcast(Not(Bitcast(a): int8x16)): result", {}, "lacks"),
        ("SConvert(SConvert(a): int16 @SaturatedConversion): result", {}, "only a kernel"),
    ],
)
def test_what_a_module_cannot_hold_is_not_written(config_folder, replacement, options, reason):
    (config_folder / "mine.rule").write_text(f"\nmatch = Not(a: int32x4)\nreplace = {replacement}")
    module = make_module("v4uint", "%r = OpNot %v4uint %a", **options)
    path = scratch_file(module)
    done = spvmend("rewrite", path, "-o", path, "--patch", "mine", check=False)
    assert (done.returncode, path.read_bytes()) == (1, module)
    assert reason in done.stderr and "line 2" in done.stderr


def test_a_type_that_is_only_for_storage_stays_so(apply):
    shader = compile_glsl("""#version 450
        #extension GL_EXT_shader_16bit_storage : require
        layout(binding = 0) buffer B { int wide; int16_t narrow; };
        void main() { narrow = int16_t(wide); }""")
    mended = apply(shader, "match = SConvert(x: int32): int16; replace = same(Not(x))")
    assert "OpNot" in disassemble(mended)
    assert declarations_of(mended) == declarations_of(shader)


IN_64_BITS = "match = BitwiseXor(a: int32, b)\nreplace = UConvert(IAdd(UConvert(a): wide, 64)): result\n"
FALLBACK = "match = BitwiseXor(a: int32, b)\nreplace = IAdd(a, 32)\n"


@pytest.mark.parametrize(
    ("rules", "without", "result"),
    [(IN_64_BITS + FALLBACK, "", 65), (IN_64_BITS + FALLBACK, "int64", 33), (IN_64_BITS, "int64", 3)],
)
def test_a_rule_never_adds_what_the_device_lacks(config_folder, rules, without, result):
    (config_folder / "mine.rule").write_text(rules)
    shader = compile_glsl("#version 450\nlayout(binding = 0) buffer B { uint w[]; }; void main() { w[0] ^= w[1]; }")
    buffer, flags = np.array([1, 2], np.uint32), ["--patch", "mine"]
    outcome = run_kernel(LAVAPIPE_26, shader, buffer, mended=flags, without=without, env=VALIDATION, check=False)
    assert (outcome.status, list(outcome.values)) == (0, [result, 2])
    assert ("the device lacks" in outcome.stderr) == (result == 3)


def test_a_patch_is_never_offered_its_own_output(apply):
    rules = "match = IAdd(a: int, b); replace = ISub(IAdd(a, b), b); match = ISub(a: int, b); replace = IAdd(a, b)"
    assert expression_of(apply(make_module("uint uint", ADD), rules)) == "ISub(IAdd(a, b), b)"


def test_two_patches_that_undo_each_other_stop(apply):
    there, back = "match = IAdd(a: int, b); replace = ISub(a, b)", "match = ISub(a: int, b); replace = IAdd(a, Not(b))"
    assert expression_of(apply(make_module("uint uint", ADD), back, there)) == "IAdd(a, Not(b))"


def test_a_chain_ends_after_four_patches(apply):
    files = [f"match = IAdd(a: int, {n}); replace = IAdd(a, {n + 1})" for n in range(6)]
    assert expression_of(apply(make_module("uint", "%r = OpIAdd %uint %a %uint_0"), *files)) == "IAdd(a, 4)"


def test_a_chain_hands_decorations_on(apply):
    first = "match = ConvertFToU(x: float): int; replace = same(FNegate(x))"
    second = "match = ConvertFToU(x: float): int @SaturatedConversion; replace = Not(same(x))"
    mended = apply(make_module("float", SATURATED, kernel=True), first, second)
    assert expression_of(mended) == "Not(ConvertFToU(FNegate(a)): uint @SaturatedConversion)"


REPEATED = """for op, other = IAdd, ISub |  # a line that ends with the bar goes on
                IMul, UDiv
    for type, n = int16, -1 | int32, 0x10
    match = op(a: type, b)
    replace = other(a, n)"""


@pytest.mark.parametrize(
    ("op", "type", "after"),
    [
        ("IAdd", "ushort", "ISub(a, 65535)"),
        ("IAdd", "uint", "ISub(a, 16)"),
        ("IMul", "ushort", "UDiv(a, 65535)"),
        ("IMul", "uint", "UDiv(a, 16)"),
        ("IMul", "ulong", "IMul(a, b)"),
    ],
)
def test_for_repeats_a_rule_for_every_combination(apply, op, type, after):
    assert expression_of(apply(make_module(f"{type} {type}", f"%r = Op{op} %{type} %a %b"), REPEATED)) == after


def test_the_documented_repeats_are_four_rules(apply):
    example = re.findall(r"```\n(for .*?)```", (ROOT / "docs/rules.md").read_text(), re.DOTALL)[0]
    mended = apply(make_module("float", ROUNDED, kernel=True), example)
    assert expression_of(mended) == "ConvertFToU(ceil(a)): uint"


@pytest.mark.parametrize("line_end", ["\r\n", "\r", " \t\n\n"])
def test_repeats_read_the_same_however_they_are_saved(config_folder, line_end):
    (config_folder / "mine.rule").write_bytes(("\ufeff" + REPEATED.upper().replace("\n", line_end)).encode())
    assert expression_of(rewrite(make_module("uint uint", "%r = OpIMul %uint %a %b"), "mine")) == "UDiv(a, 16)"


def test_the_first_round_that_applies_wins(apply):
    rule = "for n = 1 | 2; for m = 1 | 3 | 4; match = IAdd(a: int, b); where = n + m > 2; replace = 10 * n + m"
    assert expression_of(apply(make_module("uint uint", ADD), rule)) == "CopyObject(13)"


def test_for_is_still_free_as_a_name(apply):
    rule = "match = IAdd(for: int, b); replace = Not(for)"
    assert expression_of(apply(make_module("uint uint", ADD), rule)) == "Not(a)"


def test_a_name_is_computed_once(apply):
    mended = apply(make_module("uint uint", ADD), "match = IAdd(a: int, b); let n = Not(a); replace = IMul(n, n)")
    assert disassemble(mended).count("OpNot") == 1


def test_other_users_of_a_nested_instruction_keep_it(apply):
    module = make_module("uint", "%n = OpNot %uint %a; %m = OpSNegate %uint %n; %r = OpIMul %uint %m %n")
    mended = apply(module, "match = SNegate(Not(x: int)); replace = IAdd(x, 1)")
    assert expression_of(mended) == "IMul(IAdd(a, 1), Not(a))"


CLEAN = "summary = Mine\nformat = 1\nmatch = GLSL.SAbs(x: int32)\nlet n = bits - 1\nreplace = GLSL.SMax(x, n)\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.upper(),
        CLEAN.lower().replace(" = ", "=").replace(": ", ":").replace(" - ", "-"),
        CLEAN.replace(" ", " \t ").replace("\n", "  \n\n\t"),
        CLEAN.replace("\n", " # a remark, with ( and =\n"),
        CLEAN.replace("(", "( # more follows\r\n  ").replace(",", ",\n"),
        CLEAN.rstrip(),
    ],
    ids=["bom", "crlf", "cr", "capitals", "tight", "spaces", "comments", "brackets", "no-last-line-end"],
)
def test_a_file_reads_the_same_however_it_is_saved(config_folder, text):
    (config_folder / "mine.rule").write_bytes(text.encode())
    spvmend("check", config_folder)
    assert expression_of(rewrite(make_module("uint", "%r = OpExtInst %uint %glsl SAbs %a"), "mine")) == "SMax(a, 31)"


def test_list_shows_the_summary(config_folder):
    (config_folder / "mine.rule").write_text(CLEAN.replace("Mine", "Fault #7, mended"))
    assert re.search(r"mine +spirv +Fault #7, mended", spvmend("list").stdout)

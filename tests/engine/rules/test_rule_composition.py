"""What a rule must respect around it: a module's float controls, and what other patches write."""

import re

import pytest
from harness import compile_glsl, current_tool, disassemble, produce, rewrite, run, scratch_file
from rule_texts import apply as apply
from rule_texts import declarations_of, expression_of, make_module

CONTROLLED = """OpCapability Shader
OpCapability FloatControls2
OpExtension "SPV_KHR_float_controls2"
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
{more_entry_points}
OpExecutionMode %main LocalSize 1 1 1
{modes}
%void = OpTypeVoid
%signature = OpTypeFunction %void
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%loose = OpConstant %uint 0x70007
%signless = OpConstant %uint 0x4
%x = OpUndef %float
%n = OpUndef %uint
%main = OpFunction %void None %signature
%entry = OpLabel
%r = {instruction}
OpReturn
OpFunctionEnd
%other = OpFunction %void None %signature
%other_entry = OpLabel
OpReturn
OpFunctionEnd
"""
LOOSE = "OpExecutionModeId %main FPFastMathDefault %float %loose\n"
DECORATED = "OpDecorate %r FPFastMathMode NotNaN|AllowContract\n"
LDEXP = "OpExtInst %float %glsl Ldexp %x %n"


def controlled(instruction, modes, more_entry_points=""):
    text = CONTROLLED.format(instruction=instruction, modes=modes, more_entry_points=more_entry_points)
    return produce(current_tool("spirv-as"), "--target-env", "vulkan1.3", source=text, suffix=".spvasm")


def modes_of(module):
    """For each kind of instruction, the decorations that it has."""
    text = run(current_tool("spirv-dis"), scratch_file(module)).stdout
    decorations = dict(re.findall(r"OpDecorate (%\w+) (?:FPFastMathMode )?(\S+)", text))
    found = re.findall(r"(%\w+) = Op(?:ExtInst \S+ \S+ )?(\w+)", text)
    return {name: decorations[id] for id, name in found if id in decorations}


@pytest.mark.parametrize(
    ("modes", "kept", "exact"),
    [
        (LOOSE, "NotNaN|NotInf|NSZ|AllowContract|AllowReassoc|AllowTransform", "NotNaN|NotInf|NSZ"),
        (LOOSE + DECORATED, "NotNaN|AllowContract", "NotNaN"),
        (DECORATED, "NotNaN|AllowContract", "NotNaN"),
        ("", None, "None"),
    ],
    ids=["default", "both", "decoration", "neither"],
)
def test_a_replacement_has_the_instructions_mode_and_never_no_contraction(modes, kept, exact):
    found = modes_of(rewrite(controlled(LDEXP, modes), "split-ldexp"))
    assert (found.get("Ldexp"), found["FMul"]) == (kept, exact)
    assert "ISub" not in found


def test_entry_points_that_differ_get_what_both_allow():
    modes = (
        f"{LOOSE}OpExecutionMode %other LocalSize 1 1 1\nOpExecutionModeId %other FPFastMathDefault %float %signless"
    )
    module = controlled(LDEXP, modes, 'OpEntryPoint GLCompute %other "other"')
    assert modes_of(rewrite(module, "split-ldexp"))["Ldexp"] == "NSZ"


@pytest.mark.parametrize(
    ("patch", "instruction"),
    [("keep-int-to-float", "OpConvertUToF %float %n"), ("precise-sin-cos", "OpExtInst %float %glsl Sin %x")],
)
def test_shipped_rules_leave_such_a_module_valid(patch, instruction):
    found = modes_of(rewrite(controlled(instruction, LOOSE), patch))
    assert found["FMul"] and "NoContraction" not in found.values()


def test_in_a_kernel_only_the_matched_operation_keeps_its_mode(apply):
    module = make_module("float float", "OpDecorate %r FPFastMathMode NSZ; %r = OpFAdd %float %a %b", kernel=True)
    mended = apply(module, "match = FAdd(a: float, b); replace = FMul(same(b, a), a)")
    assert expression_of(mended) == "FMul(FAdd(b, a) @FPFastMathMode.NSZ, a)"


def test_a_rule_that_keeps_an_instruction_stops_only_its_own_file(apply):
    module = make_module("uint uint", "%r = OpIAdd %uint %a %b")
    keeps = "match = IAdd(a: int32, b); replace = same(a, b); match = IAdd(a: int, b); replace = ISub(a, b)"
    assert apply(module, keeps) == module
    assert expression_of(apply(module, keeps, "match = IAdd(a: int, b); replace = IMul(a, b)")) == "IMul(a, b)"


WIDE_TO_FLOAT = """#version 450
    #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
    layout(binding = 0) buffer B { uint64_t wide; float result; uint count; };
    void main() { result = float(wide); count = ~count; }"""


def test_rules_get_what_a_whole_module_pass_writes():
    module = compile_glsl(WIDE_TO_FLOAT)
    mended = rewrite(module, "lower-int64", "widen-unsigned-to-float")
    assert "Int64" not in declarations_of(mended)
    text = disassemble(mended)
    converted = re.findall(r"OpConvertUToF \S+ (%\w+)", text)
    assert converted
    for operand in converted:
        assert re.search(rf"{operand} = Op(ShiftRightLogical \S+ \S+ %uint_16|BitwiseAnd \S+ \S+ %uint_65535)", text)


def test_rules_do_not_get_again_what_the_pass_left(config_folder):
    (config_folder / "mine.rule").write_text("match = Not(a: int32)\nreplace = Not(BitReverse(a))")
    module = compile_glsl(WIDE_TO_FLOAT)
    nots = disassemble(rewrite(module, "lower-int64")).count("OpNot ")
    assert disassemble(rewrite(module, "lower-int64", "mine")).count("OpBitReverse") == nots

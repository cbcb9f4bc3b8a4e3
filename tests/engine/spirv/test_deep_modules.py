"""Modules too deep or too long for a fuzzer to stumble on, with every patch, on a small stack."""

import resource

import pytest
from harness import assemble, scratch_file, spvmend
from hosts import spirv_patches

COUNT = 50_000
STACK = 256 * 1024

HEADS = {
    "shader": """OpCapability Shader
OpCapability Int64
OpCapability GroupNonUniformShuffle
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1""",
    "kernel": """OpCapability Kernel
OpCapability Addresses
OpCapability Int64
OpCapability GroupNonUniformShuffle
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %main "k" """,
}
FRAME = """{head}
%void = OpTypeVoid
%function = OpTypeFunction %void
%bool = OpTypeBool
%int = OpTypeInt 32 0
%long = OpTypeInt 64 0
%float = OpTypeFloat 32
%int_pointer = OpTypePointer Workgroup %int
%cell = OpVariable %int_pointer Workgroup
%true = OpConstantTrue %bool
%zero = OpConstant %int 0
%two = OpConstant %int 2
%three = OpConstant %int 3
%wide = OpConstant %long 5
{globals}
%main = OpFunction %void None %function
%entry = OpLabel
{body}
{work}
OpReturn
OpFunctionEnd
{functions}
"""
WORK = """%loaded{i} = OpLoad %int %cell
%moved{i} = OpGroupNonUniformShuffle %int %three %loaded{i} %zero
%old{i} = OpAtomicIAdd %int %cell %two %zero %moved{i}
%float{i} = OpConvertSToF %float %old{i}
%negative{i} = OpFNegate %float %float{i}
%rest{i} = OpSRem %long %wide %wide
OpControlBarrier %two %two %zero"""


def lines(template, count=COUNT, backwards=False):
    numbers = reversed(range(count)) if backwards else range(count)
    return "\n".join(template.format(i=i, next=i + 1) for i in numbers) + "\n"


def nested_types(kind):
    return {
        "globals": f"%t0 = OpTypeVector %long 2\n{lines('%t{next} = ' + kind)}"
        f"%pointer = OpTypePointer Function %t{COUNT}\n%null = OpConstantNull %t{COUNT}",
        "body": f"%variable = OpVariable %pointer Function\nOpStore %variable %null\n%u = OpUndef %t{COUNT}",
    }


def value_chain():
    body = "%v0 = OpCopyObject %long %wide\n" + lines("%v{next} = OpIAdd %long %v{i} %v{i}")
    body += (
        f"%test = OpIEqual %bool %v{COUNT} %wide\nOpSelectionMerge %end None\nOpBranchConditional %test %then %end\n"
    )
    return {"body": body + f"%then = OpLabel\n{WORK.format(i='_then')}\nOpBranch %end\n%end = OpLabel"}


def pointer_chain():
    body = "%p0 = OpCopyObject %int_pointer %cell\n"
    return {"body": body + lines("%p{next} = OpCopyObject %int_pointer %p{i}\n%v{i} = OpLoad %int %p{next}")}


def constant_chain():
    constants = "%c0 = OpSpecConstant %long 1\n" + lines("%c{next} = OpSpecConstantOp %long IAdd %c{i} %c{i}")
    return {"globals": constants, "body": f"%v = OpIAdd %long %c{COUNT} %wide"}


def call_chain():
    function = "%f{i} = OpFunction %void None %function\n%l{i} = OpLabel\n%c{i} = OpFunctionCall %void %f{next}\n"
    last = f"%f{COUNT} = OpFunction %void None %function\n%last = OpLabel\n{WORK.format(i='_last')}\n"
    end = "OpReturn\nOpFunctionEnd"
    return {"body": "%call = OpFunctionCall %void %f0", "functions": lines(function + end) + last + end}


def nested_branches():
    down = lines("OpSelectionMerge %m{i} None\nOpBranchConditional %true %b{i} %m{i}\n%b{i} = OpLabel")
    return {"body": down + WORK.format(i="_inner") + "\n" + lines("OpBranch %m{i}\n%m{i} = OpLabel", backwards=True)}


def nested_loops():
    down = lines("OpBranch %h{i}\n%h{i} = OpLabel\nOpLoopMerge %m{i} %c{i} None\nOpBranch %b{i}\n%b{i} = OpLabel")
    up = lines(
        "OpBranch %c{i}\n%c{i} = OpLabel\nOpBranchConditional %true %h{i} %m{i}\n%m{i} = OpLabel", backwards=True
    )
    return {"body": down + WORK.format(i="_inner") + "\n" + up}


def wide_switch():
    count = 30_000  # an instruction has at most 65,535 words
    cases = " ".join(f"{i} %case{i // 2}" for i in range(count))
    blocks = lines("%case{i} = OpLabel\n%phi{i} = OpPhi %long %wide %entry\nOpBranch %end", count // 2)
    return {"body": f"OpSelectionMerge %end None\nOpSwitch %two %end {cases}\n{blocks}%end = OpLabel"}


SHAPES = {
    "nested-structs": lambda: nested_types("OpTypeStruct %t{i} %t{i}"),
    "nested-arrays": lambda: nested_types("OpTypeArray %t{i} %two"),
    "value-chain": value_chain,
    "pointer-chain": pointer_chain,
    "constant-chain": constant_chain,
    "call-chain": call_chain,
    "nested-branches": nested_branches,
    "nested-loops": nested_loops,
    "wide-switch": wide_switch,
    "long-block": lambda: {"body": lines(WORK, COUNT // 5)},
}


def set_limits():
    """Recursion over the module would overflow this stack, and quadratic work would take minutes of CPU."""
    for kind, limit in ((resource.RLIMIT_STACK, STACK), (resource.RLIMIT_AS, 2 * 10**9), (resource.RLIMIT_CPU, 20)):
        resource.setrlimit(kind, (limit, limit))


QUICK = ("call-chain", "nested-branches", "nested-structs", "wide-switch")


@pytest.mark.parametrize(
    "shape", [pytest.param(name, marks=[] if name in QUICK else pytest.mark.long) for name in SHAPES]
)
@pytest.mark.parametrize("kind", HEADS)
def test_every_patch_finishes_or_names_its_limit(kind, shape, tmp_path):
    parts = {"head": HEADS[kind], "globals": "", "functions": "", "work": WORK.format(i="")} | SHAPES[shape]()
    module = assemble(FRAME.format(**parts))
    flags = [f"--patch={name}" for name in spirv_patches()]
    output = tmp_path / "out.spv"
    done = spvmend("rewrite", scratch_file(module), "-o", output, *flags, preexec_fn=set_limits, check=False)
    assert "memory" not in done.stderr
    assert done.returncode == (" as it was: " in done.stderr), done.stderr
    assert done.returncode or output.stat().st_size > len(module)

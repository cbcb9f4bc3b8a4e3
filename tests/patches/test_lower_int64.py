"""lower-int64 computes what 64-bit integers do, on a device that was created without them."""

import random

import numpy as np
import pytest
from harness import (
    LAVAPIPE_26,
    VALIDATION,
    VULKAN_DRIVERS,
    assemble,
    compile_cl,
    compile_glsl,
    disassemble,
    produce,
    rewrite,
    run_kernel,
    scratch_file,
    spvmend,
    validate,
)
from int64_programs import EDGES, HEADER, ITEMS, program, random_value

on_each_driver = pytest.mark.parametrize("driver", VULKAN_DRIVERS, ids=str)


def lowered(module, target="vulkan1.1"):
    mended = rewrite(module, "lower-int64")
    validate(mended, "--target-env", target)
    text = disassemble(mended)
    assert "OpTypeInt 64" not in text and "OpCapability Int64" not in text
    return mended


def run_without_int64(driver, module, buffer, groups=1):
    """No flag names the patch: the device's missing feature brings it in."""
    outcome = run_kernel(driver, module, buffer, mended=[], without="int64", groups=groups, env=VALIDATION)
    assert "lower-int64" in outcome.patches
    assert "Validation" not in outcome.stderr, outcome.stderr
    return outcome.values


def assert_same_as_unlowered(driver, module, buffer, target="vulkan1.1"):
    lowered(module, target)
    expected = run_kernel(driver, module, buffer).values
    assert not np.array_equal(expected, buffer)
    np.testing.assert_array_equal(run_without_int64(driver, module, buffer), expected)


def optimised(module):
    return produce("spirv-opt", "-O", source=module, suffix=".spv")


def shader(body, declarations="layout(binding = 0) buffer Data { U w[]; };", items=1):
    return f"{HEADER}layout(local_size_x = {items}) in;\n{declarations}\nvoid main() {{ {body} }}"


def random_words(count):
    rng = random.Random(1)
    return np.array([random_value(rng) for _ in range(count)], np.uint64)


@on_each_driver
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.sample
def test_random_programs(driver, seed):
    source, buffer = program(seed, statements=24)
    module = compile_glsl(source)
    if seed % 2:
        module = optimised(module)
        assert "OpPhi %ulong" in disassemble(module)
    assert_same_as_unlowered(driver, module, buffer)


def signed(x):
    return x - 2**64 if x >> 63 else x


def quotient(x, y):
    return abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)


def float_bits(x, digits, dtype):
    """Rounds to nearest even in integers, as numpy would round twice."""
    excess = max(abs(x).bit_length() - digits, 0)
    kept, rest = divmod(abs(x), 1 << excess)
    kept += 2 * rest > 1 << excess or (2 * rest == 1 << excess and kept & 1)
    return int.from_bytes(dtype((kept << excess) * (-1 if x < 0 else 1)).tobytes(), "little")


# GLSL on x and y, and its value. None stands for undefined.
OPERATIONS = {
    "x + y": lambda x, y: x + y,
    "x - y": lambda x, y: x - y,
    "x * y": lambda x, y: x * y,
    "x / y": lambda x, y: x // y if y else None,
    "x % y": lambda x, y: x % y if y else None,
    "S(x) / S(y)": lambda x, y: quotient(signed(x), signed(y)) if y else None,
    "S(x) % S(y)": lambda x, y: signed(x) % signed(y) if y else None,
    "x << (y & 63ul)": lambda x, y: x << y % 64,
    "x >> (y & 63ul)": lambda x, y: x >> y % 64,
    "S(x) >> (y & 63ul)": lambda x, y: signed(x) >> y % 64,
    "x <= y": lambda x, y: x <= y,
    "S(x) > S(y)": lambda x, y: signed(x) > signed(y),
    "abs(S(x))": lambda x, y: abs(signed(x)),
    "sign(S(x))": lambda x, y: (signed(x) > 0) - (signed(x) < 0),
    "clamp(x, y >> 1, y)": lambda x, y: min(max(x, y >> 1), y),
    "clamp(S(x), -5l, 1l << 40)": lambda x, y: min(max(signed(x), -5), 1 << 40),
    "bitCount(x)": lambda x, y: x.bit_count(),
    "findLSB(x)": lambda x, y: (x & -x).bit_length() - 1,
    "findMSB(x)": lambda x, y: x.bit_length() - 1,
    "findMSB(S(x))": lambda x, y: max(signed(x), ~signed(x)).bit_length() - 1,
    "floatBitsToUint(float(x))": lambda x, y: float_bits(x, 24, np.float32),
    "floatBitsToUint(float(S(x)))": lambda x, y: float_bits(signed(x), 24, np.float32),
    "doubleBitsToUint64(double(x))": lambda x, y: float_bits(x, 53, np.float64),
    "doubleBitsToUint64(double(S(x)))": lambda x, y: float_bits(signed(x), 53, np.float64),
    "float(x & 0xffffful) * 0.25": lambda x, y: (x & 0xFFFFF) // 4,
    "float(x & 0xfffffful << (y % 41ul))": lambda x, y: x & 0xFFFFFF << y % 41,
    "S(-double(x >> 11) * 512.0lf)": lambda x, y: -(x >> 11) * 512,
    "S(float16_t(S(x) >> 53))": lambda x, y: signed(x) >> 53,
}


@on_each_driver
def test_each_operation_against_the_host(driver):
    rounding = [(1 << 40) + (1 << 16) + more for more in (-1, 0, 1, 1 << 17)] + [2**63 + 2**39 + 1, 2**63 + 2**10 + 1]
    values = EDGES + rounding + [int(x) for x in random_words(10)]
    pairs = [(x, y) for x in values for y in values] + [(0x8123456789ABCDEF, amount) for amount in range(64)]
    width = 2 + len(OPERATIONS)
    body = f"uint at = gl_GlobalInvocationID.x * {width}; U x = w[at], y = w[at + 1];"
    body += "".join(f"w[at + {2 + i}] = U({text});\n" for i, text in enumerate(OPERATIONS))
    buffer = np.array([[x, y] + [0] * len(OPERATIONS) for x, y in pairs], np.uint64)

    module = compile_glsl(shader(body, items=8))
    rows = run_without_int64(driver, module, buffer.ravel(), groups=len(pairs) // 8).reshape(buffer.shape)
    for (x, y), row in zip(pairs, rows, strict=True):
        for (text, reference), found in zip(OPERATIONS.items(), row[2:], strict=True):
            right = reference(x, y)
            assert right is None or int(found) == right % 2**64, f"{text} with x = {x:#x}, y = {y:#x}"


AGGREGATES = shader(
    """
    uint i = gl_LocalInvocationIndex;
    Item item = items[i];
    common_values[i] = item.three.xy + uniforms.first;
    barrier();
    u64vec4 four = u64vec4(common_values[3u - i], item.three.z, item.one);
    four[i] += uniforms.rest[i & 1u];
    i64vec4 moved = mix(i64vec4(four).wzyx >> ivec4(1, 32, 33, 63), -item.four, lessThan(four, u64vec4(item.four)));
    items[i].four = moved * twice(item.four);
    items[i].three[i % 3u] = U(all(equal(four.xy, four.yx))) + U(items.length());
    items[i].one = U(dot(vec2(four.xy & 255ul), vec2(3)));
    item.pairs[i & 1u] = u64vec2(uvec2(four.zw)) + doubleBitsToUint64(dvec2(four.xy >> 20));
    items[i].pairs = item.pairs;
    items[i + 4u] = item;
    """,
    """
    struct Item { uint tag; U one; u64vec3 three; i64vec4 four; u64vec2 pairs[2]; };
    layout(binding = 0) buffer Data { U constants[16]; Item items[]; };
    layout(binding = 1) uniform Uniforms { uint tag; U first; U rest[2]; } uniforms;
    shared u64vec2 common_values[4];
    i64vec4 twice(i64vec4 x) { return x + x; }
    """,
    items=4,
)


@on_each_driver
@pytest.mark.parametrize("target", ["vulkan1.0", "vulkan1.2"])
@pytest.mark.parametrize("prepare", [bytes, optimised])
@pytest.mark.sample
def test_vectors_structs_and_arrays_keep_their_layout(driver, target, prepare):
    source = "\n".join(line for line in AGGREGATES.splitlines() if "subgroup" not in line)
    assert_same_as_unlowered(driver, prepare(compile_glsl(source, target=target)), random_words(16 + 8 * 16), target)


@on_each_driver
def test_subgroup_instructions(driver):
    results = [
        "ballotARB(x > 1000ul)",
        "gl_SubGroupEqMaskARB + 3ul * gl_SubGroupGeMaskARB + 5ul * gl_SubGroupGtMaskARB + 7ul * gl_SubGroupLeMaskARB",
        "subgroupBroadcastFirst(x)",
        "subgroupBroadcast(u64vec2(x, ~x), 1u).y",
        "subgroupXor(x)",
        "subgroupInclusiveOr(x)",
        "U(subgroupAllEqual(x << 32)) + 2ul * U(subgroupAllEqual(u64vec2(w[0], 9ul)))",
    ]
    body = "uint i = gl_LocalInvocationIndex; U x = w[i];"
    body += "".join(f"w[{(n + 1) * ITEMS} + i] = {text};" for n, text in enumerate(results))
    assert_same_as_unlowered(driver, compile_glsl(shader(body, items=ITEMS)), random_words(ITEMS * (len(results) + 1)))


@on_each_driver
@pytest.mark.parametrize("size", [7, 32, 45])
@pytest.mark.sample
def test_expressions_on_specialisation_constants(driver, size):
    """Both modules get the constant's value after they are made, as a pipeline would give it."""
    declarations = """layout(binding = 0) buffer Data { U w[]; };
        layout(constant_id = 0) const int SIZE = 1;
        const U FULL = (1ul << SIZE) - 1ul;
        const u64vec2 BOTH = u64vec2(FULL, ~FULL);"""
    results = [
        "FULL",
        "FULL * (FULL + 0x87654321ul)",
        "U(S(-SIZE) >> 2)",
        "BOTH.yx.x",
        "U(int(FULL >> 9))",
        "FULL > 500ul ? 3ul : FULL",
    ]
    source = shader("".join(f"w[{i}] = {text};" for i, text in enumerate(results)), declarations)
    module = compile_glsl(source, target="vulkan1.2")
    assert "OpSpecConstantOp %ulong" in disassemble(module)

    def results_with_size(code):
        code = produce("spirv-opt", f"--set-spec-const-default-value=0:{size}", source=code, suffix=".spv")
        return list(run_kernel(driver, code, np.zeros(len(results), np.uint64)).values)

    expected = results_with_size(module)
    assert expected[0] == 2**size - 1
    assert results_with_size(lowered(module, "vulkan1.2")) == expected


def assembly(body, *, preamble="", interface="", decorations="", declarations="", items=1):
    """`body` has %x and %y from the buffer, and defines %result. The 32-bit types come after the 64-bit ones."""
    return assemble(f"""
        OpCapability Shader
        OpCapability Int64
        {preamble}
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %index {interface}
        OpExecutionMode %main LocalSize {items} 1 1
        OpName %ulong "ulong"
        OpDecorate %index BuiltIn LocalInvocationIndex
        OpDecorate %Row ArrayStride 8
        OpDecorate %Rows ArrayStride 16
        OpDecorate %Data Block
        OpMemberDecorate %Data 0 Offset 0
        OpDecorate %data DescriptorSet 0
        OpDecorate %data Binding 0
        {decorations}
        %ulong = OpTypeInt 64 0
        %long = OpTypeInt 64 1
        %ulong2 = OpTypeVector %ulong 2
        %two = OpConstant %ulong 2
        %Row = OpTypeArray %ulong %two
        %Rows = OpTypeRuntimeArray %Row
        %Data = OpTypeStruct %Rows
        %Data_ptr = OpTypePointer StorageBuffer %Data
        %ulong_ptr = OpTypePointer StorageBuffer %ulong
        %data = OpVariable %Data_ptr StorageBuffer
        %void = OpTypeVoid
        %bool = OpTypeBool
        %uint = OpTypeInt 32 0
        %uint2 = OpTypeVector %uint 2
        %uint4 = OpTypeVector %uint 4
        %zero = OpConstant %uint 0
        %one = OpConstant %ulong 1
        %null = OpConstantNull %ulong
        %uint_input = OpTypePointer Input %uint
        %index = OpVariable %uint_input Input
        %Main = OpTypeFunction %void
        {declarations}
        %main = OpFunction %void None %Main
        %entry = OpLabel
        %i = OpLoad %uint %index
        %wide_i = OpUConvert %ulong %i
        %x_at = OpAccessChain %ulong_ptr %data %zero %wide_i %null
        %y_at = OpAccessChain %ulong_ptr %data %zero %i %one
        %x = OpLoad %ulong %x_at
        %y = OpLoad %ulong %y_at
        {body}
        OpStore %y_at %result
        OpReturn
        OpFunctionEnd
    """)


def results_of(driver, module, pairs):
    lowered(module)
    return [int(y) for y in run_without_int64(driver, module, np.array(pairs, np.uint64).ravel())[1::2]]


@on_each_driver
def test_switch_tells_cases_apart_by_both_words(driver):
    body = """
        OpSelectionMerge %merge None
        OpSwitch %x %other 5 %low 0x500000000 %high 0x500000005 %low 0xffffffffffffffff %merge
        %low = OpLabel
        OpBranch %merge
        %high = OpLabel
        OpBranch %merge
        %other = OpLabel
        OpBranch %merge
        %merge = OpLabel
        %result = OpPhi %ulong %one %low %two %high %null %other %y %entry
    """
    pairs = [(x, 9) for x in (5, 5 << 32, 5 << 32 | 5, 2**64 - 1, 0, 1, 1 << 32 | 5, 2**32 - 1)]
    assert results_of(driver, assembly(body, items=8), pairs) == [1, 2, 1, 9, 0, 0, 0, 0]


SPELLINGS = {
    "remainder": ("%result = OpSRem %ulong %x %y", lambda x, y: signed(x) - quotient(signed(x), signed(y)) * signed(y)),
    "reverse": ("%result = OpBitReverse %ulong %x", lambda x, y: int(f"{x:064b}"[::-1], 2)),
    "regroup": (
        """%both = OpCompositeConstruct %ulong2 %x %y
           %words = OpBitcast %uint4 %both
           %turned = OpVectorShuffle %uint4 %words %words 3 0 1 2
           %again = OpBitcast %ulong2 %turned
           %result = OpCompositeExtract %ulong %again 1""",
        lambda x, y: y << 32 | x >> 32,
    ),
    "dynamic-lanes": (
        """%both = OpCompositeConstruct %ulong2 %two %y
           %odd = OpBitwiseAnd %ulong %wide_i %one
           %changed = OpVectorInsertDynamic %ulong2 %both %x %odd
           %picked = OpVectorExtractDynamic %ulong %changed %odd
           %words = OpBitcast %uint2 %y
           %word = OpVectorExtractDynamic %uint %words %one
           %high = OpUConvert %ulong %word
           %result = OpIAdd %ulong %picked %high""",
        lambda x, y: x + (y >> 32),
    ),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_instructions_that_glslang_does_not_write(name):
    body, reference = SPELLINGS[name]
    pairs = [(int(x), int(y) | 2) for x, y in random_words(32).reshape(-1, 2)]
    found = results_of(LAVAPIPE_26, assembly(body, items=16), pairs)
    assert found == [reference(x, y) % 2**64 for x, y in pairs]


def old_mask_module(builtin, body="%result = OpLoad %ulong %mask"):
    return assembly(
        body,
        preamble='OpCapability SubgroupBallotKHR\nOpExtension "SPV_KHR_shader_ballot"',
        interface="%mask",
        decorations=f"OpDecorate %mask BuiltIn Subgroup{builtin}MaskKHR",
        declarations="%mask_ptr = OpTypePointer Input %ulong\n%mask = OpVariable %mask_ptr Input",
        items=4,
    )


@on_each_driver
@pytest.mark.parametrize(
    ("builtin", "masks"),
    {"Eq": [1, 2, 4, 8], "Ge": [15, 14, 12, 8], "Gt": [14, 12, 8, 0], "Le": [1, 3, 7, 15], "Lt": [0, 1, 3, 7]}.items(),
)
def test_old_64_bit_mask_builtins(driver, builtin, masks):
    assert [mask & 15 for mask in results_of(driver, old_mask_module(builtin), [(0, 0)] * 4)] == masks


BALLOT = shader("w[gl_LocalInvocationIndex] = uint(ballotARB(true) != 0);", "buffer Data { uint w[]; };", items=4)


@on_each_driver
def test_ballot_shader_is_invalid_until_it_is_mended(driver):
    module, buffer = compile_glsl(BALLOT, "--amb"), np.zeros(4, np.uint32)
    assert "(Int64)" in run_kernel(driver, module, buffer, without="int64", env=VALIDATION, check=False).stderr
    assert list(run_without_int64(driver, module, buffer)) == [1] * 4
    assert not run_kernel(driver, module, buffer, mended=[]).patches


def test_a_shader_without_int64_is_untouched():
    module = compile_glsl("#version 450\nlayout(binding = 0) buffer Data { uvec2 w; };\nvoid main() { w += w.yx; }")
    assert rewrite(module, "lower-int64") == module


def test_function_types_that_become_equal_are_merged():
    functions = "U f(U x) { return x; } S g(S x) { return x; } U h() { return 1ul; } uvec2 k() { return uvec2(2); }"
    body = "w[0] = f(w[1]) + U(g(S(w[2]))) + h() + k().x;"
    lowered(compile_glsl(shader(body, f"layout(binding = 0) buffer Data {{ U w[]; }}; {functions}")))


def test_debug_information_survives():
    source = shader("U x = w[0]; w[1] = x * x;")
    assert "DebugLocalVariable" in disassemble(lowered(compile_glsl(source, "-gV")))


def test_decorations_that_would_mislead_are_dropped():
    module = assembly(
        "%result = OpIAdd %ulong %x %y",
        preamble='OpExtension "SPV_KHR_no_integer_wrap_decoration"',
        decorations="OpDecorate %result NoUnsignedWrap\nOpDecorate %x RelaxedPrecision\nOpDecorate %i RelaxedPrecision",
    )
    text = disassemble(lowered(module))
    assert "NoUnsignedWrap" not in text and text.count("RelaxedPrecision") == 1


def test_device_addresses_become_casts_of_two_words():
    declarations = """#extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Far { u64vec2 value; };
        layout(binding = 0) buffer Data { U w[]; };"""
    source = shader("Far far = Far(w[0] + 16ul); far.value += U(far);", declarations)
    assert "OpConvertUToPtr" not in disassemble(lowered(compile_glsl(source, target="vulkan1.2"), "vulkan1.2"))


def with_unknown_instruction():
    words = np.frombuffer(assembly("%result = OpNot %ulong %x"), np.uint32).copy()
    words[np.flatnonzero(words == 4 << 16 | 200)[-1]] = 4 << 16 | 0xFFF0
    return words.tobytes()


ATOMIC = shader("atomicAdd(w[0], w[1] << 1);", "#extension GL_EXT_shader_atomic_int64 : require\nbuffer D { U w[]; };")
REFUSALS = {
    "OpAtomicIAdd on 64-bit integers": lambda: compile_glsl(ATOMIC, "--amb"),
    "OpGroupNonUniformUMax on 64-bit integers": lambda: compile_glsl(shader("w[0] = subgroupMax(w[1]);")),
    "specialisation constant": lambda: compile_glsl(
        shader("w[0] = N;", "layout(constant_id = 0) const U N = 1ul; layout(binding = 0) buffer Data { U w[]; };")
    ),
    "uniform buffer holds a vector": lambda: compile_glsl(
        shader("s = v.x;", "layout(binding = 1) uniform Data { u64vec2 v; }; shared U s;")
    ),
    "input or output": lambda: compile_glsl(
        f"{HEADER}layout(location = 0) in U x; void main() {{ gl_Position = vec4(x); }}", stage="vert"
    ),
    "can only be loaded": lambda: old_mask_module(
        "Eq", "%p = OpCopyObject %mask_ptr %mask\n%result = OpLoad %ulong %p"
    ),
    "unknown instruction, opcode 65520": with_unknown_instruction,
    "OpenCL kernel": lambda: compile_cl("kernel void k(global long *w) { w[0] += 1; }"),
}


@pytest.mark.parametrize("reason", REFUSALS)
def test_what_cannot_be_lowered_whole_is_left_alone(reason):
    module, output = REFUSALS[reason](), scratch_file(b"")
    done = spvmend("rewrite", scratch_file(module), "-o", output, "--patch", "lower-int64", check=False)
    assert done.returncode == 1 and reason in done.stderr
    assert output.read_bytes() == b""


def test_a_refusal_reaches_the_user_of_a_program():
    module, buffer = compile_glsl(ATOMIC, "--amb"), np.array([1, 2], np.uint64)
    outcome = run_kernel(LAVAPIPE_26, module, buffer, mended=[], without="int64", check=False)
    assert "OpAtomicIAdd" in outcome.stderr and not outcome.patches
